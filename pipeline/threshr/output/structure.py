"""Find a page's sections, code, tables and list items among its blocks, and place them in its plain text."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import compress, count
from typing import NamedTuple

from threshr.output.markdown import alert_of
from threshr.output.plain_text import PlainText
from threshr.output.sections import TOP
from threshr.output.wording import shortened
from threshr.records.documents import Block, Box, Document
from threshr.records.structure import Formatted, Section, SectionKind, Structure

COMMENTS = "Comments"
MAX_HEADING = 300  # characters of a section's name

_AFTER_NAME = re.compile(r"(?<=\S)(?: ?\(|: | = | →)")  # in a signature
_LETTER = re.compile(r"[^\W\d_]")


class _Entry(NamedTuple):
    term: Block  # the first that has an id
    terms_stop: int  # the first box after its terms
    stop: int  # and after its description


class _Open(NamedTuple):
    section: Section
    level: int = 0  # of a heading
    stop: int = 0  # of an entry


def structure_of(document: Document, blocks: Sequence[Block], plain: PlainText, comments: Container[int]) -> Structure:
    """`plain` was written from `blocks`, which all have text. `comments` has the boxes of readers' comments."""
    sections = _Sections(document, blocks, plain.starts).find(comments)
    return Structure(sections, sorted([*plain.tables, *_code_and_items(document.boxes, blocks, plain)]))


class _Sections:
    def __init__(self, document: Document, blocks: Sequence[Block], starts: Sequence[int]) -> None:
        self.boxes, self.blocks, self.starts = document.boxes, blocks, starts
        self.entries = _entries(document, blocks)
        self.path: list[_Open] = []
        self.found: list[Section] = []
        self.page = 0

    def find(self, comments: Container[int]) -> list[Section]:
        path, blocks, is_in_comments = self.path, self.blocks, False
        for at, block in enumerate(blocks):
            start, depth, has_turned = self.starts[at], len(path), block.page not in (0, self.page)
            self.page = block.page or self.page
            if self.entries:
                self.close(one.stop and block.box >= one.stop for one in path)
            # A heading right above the comments is theirs.
            is_comment = blocks[at + (block.level > 1 and at + 1 < len(blocks))].box in comments
            if (is_comment or block.box in comments) != is_in_comments:
                if is_in_comments := not is_in_comments:
                    self.open(start, COMMENTS, block.anchor, "comments", len(block.text) * bool(block.level))
                    continue
                self.close(one.section.kind == "comments" for one in path)
            if block.level and not alert_of(self.boxes, max(self.boxes[block.box].parent, 0)):
                while path and path[-1].level >= block.level:
                    path.pop()
                self.open(start, block.text, block.anchor, "heading", len(block.text), level=block.level)
            elif entry := self.entries.get(at):
                size = self.terms_size(at, entry)
                self.open(start, _name(entry.term), entry.term.anchor, "entry", size, stop=entry.stop)
            elif len(path) < depth or has_turned:
                outer = path[-1].section if path else TOP
                kind: SectionKind = "rest" if len(path) < depth else "page"
                self.found.append(Section(start, outer.heading, self.anchor(outer.anchor), outer.depth, kind))
        return self.found

    def close(self, has_ended: Iterable[object]) -> None:
        """Leave the outermost of the open sections that has ended, and those within it."""
        del self.path[next(compress(count(), has_ended), len(self.path)) :]

    def open(
        self, start: int, heading: str, anchor: str, kind: SectionKind, size: int, level: int = 0, stop: int = 0
    ) -> None:
        anchor = self.anchor(anchor or (self.path[-1].section.anchor if self.path else ""))
        section = Section(start, shortened(heading, MAX_HEADING), anchor, len(self.path) + 1, kind, size)
        self.path.append(_Open(section, level, stop))
        self.found.append(section)

    def anchor(self, nearest: str) -> str:
        return f"page={self.page}" if self.page else nearest

    def terms_size(self, first: int, entry: _Entry) -> int:
        last = first
        while last + 1 < len(self.blocks) and self.blocks[last + 1].box < entry.terms_stop:
            last += 1
        return self.starts[last] + len(self.blocks[last].text) - self.starts[first]


def _entries(document: Document, blocks: Sequence[Block]) -> dict[int, _Entry]:
    """By its first block, each run of terms of which one has an id. A footnote's label is no term."""
    if not any(block.anchor and not block.level for block in blocks):
        return {}
    boxes, owners, entries, index = document.boxes, [block.box for block in blocks], {}, 0
    while index < len(boxes):
        if boxes[index].tag != "dt":
            index += 1
            continue
        terms_stop = _after_siblings(boxes, index, boxes[index].parent, "dt")
        first, past = bisect_left(owners, index), bisect_left(owners, terms_stop)
        named = (term for term in blocks[first:past] if term.anchor and not term.level and _LETTER.search(term.text))
        if term := next(named, None):
            entries[first] = _Entry(term, terms_stop, _after_siblings(boxes, terms_stop, boxes[index].parent, "dd"))
        index = terms_stop
    return entries


def _after_siblings(boxes: Sequence[Box], index: int, parent: int, tag: str) -> int:
    while index < len(boxes) and boxes[index].parent == parent and boxes[index].tag == tag:
        index = boxes[index].stop
    return index


def _name(term: Block) -> str:
    line = term.text.partition("\n")[0]
    return _AFTER_NAME.split(line, maxsplit=1)[0] if term.is_signature else line


def _code_and_items(boxes: Sequence[Box], blocks: Sequence[Block], plain: PlainText) -> Iterator[Formatted]:
    numbers: dict[int, int] = {}  # by an ordered list's box, how many items it has had
    listed, code_from = set[int](), None
    for at, block in enumerate(blocks):
        start = plain.starts[at]
        end = start + len(block.text)
        if block.kind == "code" or block.is_signature:
            code_from = start if code_from is None else code_from
            if at + 1 == len(blocks) or plain.starts[at + 1] > end + 1 or not _is_like(blocks[at + 1], block):
                yield Formatted(code_from, end, "code")
                code_from = None
            continue
        item = block.box if block.kind == "list item" and boxes[block.box].tag == "li" else boxes[block.box].parent
        if item >= 0 and boxes[item].tag == "li" and item not in listed and not block.level:
            listed.add(item)
            if boxes[outer := boxes[item].parent].tag == "ol":
                numbers[outer] = numbers.get(outer, boxes[outer].number - 1) + 1
            yield Formatted(start, end, "item", numbers.get(outer))


def _is_like(block: Block, other: Block) -> bool:
    return (block.kind, block.is_signature) == (other.kind, other.is_signature) and not block.anchor
