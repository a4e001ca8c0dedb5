"""Cut a page's short blocks into phrases, each of which may be one value, and find what may label each."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from threshr.outline.records import COLONS, MAX_LABEL
from threshr.outline.text import is_prose
from threshr.records.documents import MAX_SHORT, Block, Document
from threshr.records.prices import is_price_line
from threshr.tabular.naming import is_of_looks

PARAGRAPH = 120  # characters, from which on a block is taken for running text without being read
MAX_UNIT_WORDS = 2
MAX_GROUP = 3  # blocks of a label and its values
DEEP, LONG_PAGE = 3, 400  # paragraphs, or blocks, on each side of a block that is deep in a text

_LABEL_TAGS = ("dt", "th")
_SEPARATOR = re.compile(r"(?:^|\s)[·•|](?:\s|$)")
_LABELLED = re.compile(r"\s*([^\W\d][^:：.!?]{1,39}(?::(?=\s)|：))(.*\S.*)", re.S)
_EDGES = re.compile(r"^(?:[\s,;:：·•|/»›>]|[-–—](?!\d))+|[\s,;·•|/»›>–—-]+$")
_LINK = re.compile(r"(?:^| )a(?![\w-])")
_NUMBER = re.compile(r"\s*\d[\d.,]*\s*")


class Lead(NamedTuple):
    """A text before a value, which may be its label."""

    text: str
    is_marked: bool  # as a label, by a colon or as a heading


class Line(NamedTuple):
    """A block, with all that is needed of its surroundings."""

    at: int
    block: Block
    leads: tuple[Lead, ...]  # the nearest first
    urls: Mapping[str, str]  # of its links, by their text
    is_amid_prose: bool
    is_deep: bool  # in a long text


class Phrase(NamedTuple):
    line: Line
    text: str
    inline: str  # the inline elements around it, as in `Block.inlines`
    leads: tuple[Lead, ...]
    is_prose: bool = False

    @property
    def url(self) -> str:
        """Of the link that it is, or is in."""
        urls = self.line.urls
        return urls.get(self.text) or next((url for anchor, url in urls.items() if self.text in anchor), "")


@dataclass(frozen=True)
class Lines:
    document: Document

    def at(self, places: Iterable[int]) -> list[Line]:
        blocks = self.document.blocks
        return [
            Line(
                at,
                blocks[at],
                self._leads(at),
                self.urls.get(blocks[at].box, {}) if blocks[at].link_size else {},
                self.is_amid_prose(at),
                self.is_deep(at),
            )
            for at in places
        ]

    @cached_property
    def urls(self) -> dict[int, dict[str, str]]:
        """By box, and by the text of each link."""
        by_box: dict[int, dict[str, str]] = {}
        for link in self.document.links:
            by_box.setdefault(link.box, {}).setdefault(link.anchor, link.url)
        return by_box

    @cached_property
    def _headed(self) -> dict[int, Lead]:
        """By block, the heading or label that stands over it: over its next sibling, and the like ones after that."""
        boxes, headed = self.document.boxes, dict[int, Lead]()
        for block in [one for one in self.document.blocks if not one.link_size and len(one.text) <= MAX_LABEL]:
            box, text = boxes[block.box], block.text
            if not (block.level > 1 or text.endswith(COLONS) or box.tag in _LABEL_TAGS):
                continue
            while box.parent > 0 and boxes[box.parent].end - boxes[box.parent].start == 1:
                box = boxes[box.parent]
            following, end = box.stop, box.end
            while (
                following < len(boxes) and (one := boxes[following]).parent == box.parent and end - box.end < MAX_LABEL
            ):
                first = boxes[box.stop]
                if (one.tag, one.classes) != (first.tag, first.classes) or (one.tag == box.tag and block.level):
                    break
                following, end = one.stop, one.end
            headed |= dict.fromkeys(range(box.end, min(end, box.end + MAX_LABEL)), Lead(label_of(text), True))
        return headed

    def _leads(self, at: int) -> tuple[Lead, ...]:
        """The first of a few blocks that share a box may be a label too, with nothing to mark it."""
        boxes, blocks = self.document.boxes, self.document.blocks
        box = boxes[blocks[at].box]
        while box.start == at and box.parent >= 0 and box.end - at < MAX_GROUP:
            box = boxes[box.parent]
        first = blocks[box.start]
        is_led = (
            box.start < at and box.end - box.start <= MAX_GROUP and len(first.text) <= MAX_LABEL and not first.link_size
        )
        return (*[Lead(label_of(first.text), False)] * is_led, *filter(None, [self._headed.get(at)]))

    @cached_property
    def paragraphs(self) -> list[int]:
        return [at for at, one in enumerate(self.document.blocks) if len(one.text) - one.link_size > PARAGRAPH]

    @cached_property
    def _prose(self) -> list[int]:
        """The paragraphs, less those above the page's first heading, such as a banner's."""
        start = next((at for at, block in enumerate(self.document.blocks) if block.level == 1), 0)
        return self.paragraphs[bisect_right(self.paragraphs, start) :]

    def is_deep(self, at: int) -> bool:
        before, last = bisect_left(self._prose, at), len(self.document.blocks)
        return DEEP <= before <= len(self._prose) - DEEP or (before > 0 and LONG_PAGE < at <= last - LONG_PAGE)

    def is_amid_prose(self, at: int) -> bool:
        """Whether the nearest box that has any prose has some on both sides of the block."""
        boxes, prose = self.document.boxes, self._prose
        if not prose or not prose[0] < at < prose[-1]:
            return False
        before, after = prose[bisect_left(prose, at) - 1], prose[bisect_right(prose, at)]
        box = boxes[self.document.blocks[at].box]
        while box.parent >= 0 and before < box.start and box.end <= after:
            box = boxes[box.parent]
        return box.start <= before and after < box.end


def label_of(text: str) -> str:
    return text.rstrip(":： ")


def is_in_link(inline: str) -> bool:
    return bool(_LINK.search(inline))


@lru_cache(maxsize=4096)
def element_of(inline: str) -> str:
    """Inline elements by their tags and first classes. Later classes tend to be states, as those of looks are."""
    elements = (element.partition(".") for element in _first_classes(inline))
    return " ".join(tag if is_of_looks(name) else tag + dot + name for tag, dot, name in elements)


def _first_classes(inline: str) -> list[str]:
    return [".".join(element.split(".")[:2]) for element in without_inner_link(inline).split()]


def without_inner_link(inline: str) -> str:
    """Of like values, only some may have a page."""
    return inline.removesuffix(" a")


def phrases_of(line: Line) -> list[Phrase]:
    """A block is one value, unless its markup or its punctuation parts it."""
    text = line.block.text
    parts = (
        _parts(text, line.block.pieces if line.block.inlines else (), line.block.inlines)
        if len(text) <= MAX_SHORT
        else []
    )
    if not parts or (not parts[0].is_label and _is_running(text, parts)):
        return [Phrase(line, text, "", line.leads, is_prose=True)] * _has_words(text)
    # Below a heading, a block is one value such as an address, unless it opens with an element or has separators.
    is_plain = not parts[0].inline and not any(part.gap == "|" for part in parts)
    is_headed = is_plain and bool(line.leads) and line.leads[-1].is_marked
    is_lines = all(part.inline == parts[0].inline and part.gap == "\n" for part in parts[1:])
    if not any(part.is_label for part in parts) and (is_lines or (is_headed and not _is_list(parts))):
        return [
            Phrase(line, _EDGES.sub("", text).replace(",\n", "\n").replace("\n", ", "), parts[0].inline, line.leads)
        ]
    return list(_led(line, parts))


@dataclass(slots=True)
class _Part:
    written: str
    inline: str
    gap: str  # what parts it from the one before: a line's end, a separator or nothing
    text: str = ""

    @property
    def is_label(self) -> bool:
        return self.text.endswith(COLONS) and len(self.text) <= MAX_LABEL


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _is_sentence(text: str) -> bool:
    return text.endswith((".", "。", "?", "？")) and is_prose(text) and not text.endswith(".m.")


def _is_running(text: str, parts: list[_Part]) -> bool:
    """A long name is no sentence, and nor is a line of many facts. Stressed words and links within one are no facts."""
    if _is_sentence(text) or len(parts) == 1:
        return _is_sentence(text)
    return not any(part.gap in ("|", "\n") for part in parts) and is_prose(
        " ".join(one.text for one in parts if not one.inline)
    )


def _is_list(parts: list[_Part]) -> bool:
    return len(parts) > 1 and all(
        part.inline and element_of(part.inline) == element_of(parts[0].inline) for part in parts
    )


def _led(line: Line, parts: list[_Part]) -> Iterator[Phrase]:
    """A label leads all that follows on its line. That is one value, unless it is a list."""
    at = 0
    lead: tuple[Lead, ...] = ()
    while at < len(parts):
        part, end = parts[at], at + 1
        if not part.is_label:
            before = parts[at - 1] if at else None
            if not before or _first_classes(before.inline) != _first_classes(part.inline):
                is_led = before and not part.gap and len(before.text) <= MAX_LABEL and before.text not in line.urls
                lead = (Lead(before.text, False),) if before and is_led else ()
            yield Phrase(line, part.text, part.inline, (*lead, *line.leads))
        else:
            while end < len(parts) and not parts[end].is_label and (end == at + 1 or parts[end].gap in ("", ",")):
                end += 1
            held, labelled = parts[at + 1 : end], (Lead(label_of(part.text), True), *line.leads)
            if _is_list(held):
                yield from (Phrase(line, one.text, one.inline, labelled) for one in held)
            elif held:
                whole = _tidy("".join(one.written for one in held))
                yield Phrase(line, whole, held[0].inline, labelled, _is_sentence(whole))
        at = end


@lru_cache(maxsize=8192)
def _parts(text: str, pieces: tuple[str, ...], inlines: tuple[str, ...]) -> list[_Part]:
    """Cached, since a page is cut for each sample and each parse, and many of its lines are other pages' too."""
    parts: list[_Part] = []
    gap = opening = ""
    for written, inline in _pieces(text, pieces, inlines):
        last = parts[-1] if parts else None
        written, opening = opening + written, ""
        if written.strip() == "~~" and not sum(part.written.count("~~") for part in parts) % 2:
            opening = written  # which belongs to the struck text that follows, and not to its label
        elif inline in ("br", "|"):
            gap = "\n" if inline == "br" else gap or "|"
        elif last and not gap and _goes_on(last, written, inline):
            last.written += written
            last.inline = inline if last.inline.startswith(f"{inline} ") else last.inline
        elif _tidy(written):
            parts.append(_Part(written, inline, gap))
            gap = ""
        elif last:
            last.written += written
            gap = gap or "," * bool(written.strip())
    for part in parts:
        part.text = _tidy(part.written)
    return [part for part in parts if _has_words(part.text)]


def _pieces(text: str, pieces: tuple[str, ...], inlines: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """With their inline elements, or `br` for the end of a line, or `|` for a separator."""
    plain = [piece for line in text.split("\n") for piece in (("", "br"), (line, ""))][1:]
    for piece, inline in zip(pieces, inlines, strict=False) if inlines else plain:
        for number, written in enumerate(_SEPARATOR.split(piece)):
            if number:
                yield "", "|"
            if not is_in_link(inline) and (labelled := _LABELLED.fullmatch(written)):
                yield from ((labelled[1], inline), (labelled[2], inline))
            else:
                yield written, inline


def _goes_on(last: _Part, written: str, inline: str) -> bool:
    """Whether a piece belongs to the part before it, as a colon, an amount after its sign or a unit does."""
    if written.strip() in COLONS or not _has_words(last.written):
        return True
    if last.written.rstrip().endswith(COLONS) or written.rstrip().endswith(COLONS) or not _tidy(written):
        return False
    is_nested = inline.startswith(f"{last.inline} ") or last.inline.startswith(f"{inline} ")
    is_tight = not (last.written[-1].isspace() or written[0].isspace() or written[0] in ",;")
    is_unit = (
        _NUMBER.fullmatch(last.written) and len(written.split()) <= MAX_UNIT_WORDS and not re.search(r"[\d,]", written)
    )
    is_amount = (
        _NUMBER.match(written) and len(last.written.split()) == 1 and is_price_line(_tidy(last.written + written))
    )
    return (
        bool(is_unit or is_amount) or not _has_words(written) or (is_nested and is_tight) or inline == last.inline == ""
    )


def _tidy(written: str) -> str:
    return _EDGES.sub("", " ".join(written.split()))
