"""Reduce a sampled page to what learning needs of it."""

import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest

from threshr.documents.written_dates import orders_shown
from threshr.noise.model import text_key
from threshr.outline import Outline, outline_of
from threshr.outline.cards import blocks_in
from threshr.outline.outline import MIN_ENTRIES
from threshr.outline.parts import boxes_around, children_of
from threshr.outline.records import Row
from threshr.outline.slots import edge_openings, names_of
from threshr.outline.text import CUT_SHORT, is_prose, without_numbers, words_of
from threshr.outline.titles import Name, written_title
from threshr.records import words
from threshr.records.documents import Block, Document
from threshr.records.prices import marks_shown
from threshr.tabular.evidence import TableEvidence, table_evidence
from threshr.urls.steps import steps_of

SHORT = 200  # characters: a template fills no date, link or name into a longer block
EXAMPLE_SIZE = 80
_FLAGS = ("is_heading", "is_card", "is_listed", "is_control", "is_sentence")
COLUMNS = ("exact", "wording", "size", "plain", "sayable", *_FLAGS)

_MOMENT = re.compile(r"\d(?::\d\d|\d{8}|[-/.]\d\d?[-/.]\d\d|(?<=\b[12])[90]\d\d\b|\.\d+ ?m?s(?:ec|\b))")
_CLOCK = re.compile(r"\d:\d\d|\d ?m?s(?:ec\w*)?\b")

Signature = tuple[str, str, str]  # tag, classes and id


@dataclass(slots=True)
class PageEvidence:
    """Its rows are its blocks, or their lines where preformatted text lays the page out."""

    order: tuple[str, int, int]
    noindex: bool
    title: str
    sort: tuple[str, ...]  # what it declares of its language and its type, and whether it has a price
    signatures: list[Signature]  # by box, as are `parents`, `starts` and `ends`
    spine: list[Signature]  # of the boxes around its heading
    entry_numbers: set[str]  # the names that only tell its entries apart
    parents: Sequence[int]
    starts: Sequence[int]
    ends: Sequence[int]
    openings: list[tuple[int, str]]
    row_boxes: Sequence[int]
    columns: dict[str, Sequence[int]]
    examples: list[str]
    card_weight: float
    names: list[Name]  # with their rows
    anchors: set[tuple[str, str]]  # the URL and the text of each link
    price: int | None  # the row of the first that is its own
    records: list[list[Row]]  # with their rows
    values: set[str]  # each `field=value` that it declares or marks
    decimal_marks: set[str]
    date_orders: set[str]
    language_clues: tuple[str, str, str]  # for `language_of`
    tables: TableEvidence


def page_evidence(document: Document, shared: dict[Signature, Signature]) -> PageEvidence:
    """`shared` interns the signatures, to save memory."""
    boxes, blocks, outline = document.boxes, document.blocks, outline_of(document)
    rows, row_boxes, examples, firsts = list[tuple[int, ...]](), array("i"), [], []
    for block, parts in zip(blocks, _rows(outline), strict=True):
        firsts.append(len(rows))
        for text, row in parts:
            rows.append(row)
            row_boxes.append(block.box)
            examples.append(text[:EXAMPLE_SIZE])
    firsts.append(len(rows))
    openings = []
    for index, box in enumerate(boxes):
        if (box.end - box.start) * 3 >= len(blocks) and box.stop > index + 2:
            openings += edge_openings(boxes, blocks, children_of(boxes, index))
    short = "\n".join(block.text for block in blocks if len(block.text) < SHORT and block.kind != "code")
    longest = nlargest(3, (block.text for block in blocks), key=len)
    return PageEvidence(
        order=(document.url, len(boxes), sum(len(block.text) for block in blocks)),
        noindex=document.noindex,
        title=written_title(document),
        sort=(document.declared_language, *document.declared.types, "priced" * bool(outline.price)),
        signatures=[shared.setdefault(signature := (box.tag, box.classes, box.id), signature) for box in boxes],
        spine=[(box.tag, box.classes, box.id) for box in boxes_around(document, outline.heading or 0)],
        entry_numbers=_entry_numbers(outline),
        parents=array("i", [box.parent for box in boxes]),
        starts=array("i", [firsts[box.start] for box in boxes]),
        ends=array("i", [firsts[box.end] for box in boxes]),
        openings=openings,
        row_boxes=row_boxes,
        columns={name: array("q", values) for name, values in zip(COLUMNS, zip(*rows, strict=True), strict=True)},
        examples=examples,
        card_weight=outline.card_weight,
        names=[name._replace(at=firsts[name.at]) for name in outline.names],
        anchors={(link.url, link.anchor) for link in document.links if link.url != document.url},
        price=next((firsts[at] for at in outline.asking), None),
        records=[[row._replace(blocks=[firsts[at] for at in row.blocks]) for row in rows] for rows in outline.records],
        values=stated_values(document),
        decimal_marks={mark for at in outline.priced for mark in marks_shown(blocks[at].text)},
        date_orders=set(orders_shown(short)),
        language_clues=(" ".join(text[:SHORT] for text in longest), document.declared_language, document.charset),
        tables=table_evidence(outline),
    )


def stated_values(document: Document) -> set[str]:
    stated = {f"{one.name}={one.value}" for one in document.declared.candidates() if one.name != "description"}
    return stated | {f"{clue.name}={clue.text}" for clue in document.clues if clue.name in ("author", "published")}


def is_sentence(block: Block) -> bool:
    """Whether it is prose, and no stamp with a date or a time."""
    return is_prose(block.text) and (len(block.text) >= SHORT or not _MOMENT.search(block.text))


def comparable(row: Row) -> str:
    """A row's value, in which a clock's time is no change."""
    return without_numbers(row.value) if _CLOCK.search(row.value) else row.value


def _rows(outline: Outline) -> Iterator[list[tuple[str, tuple[int, ...]]]]:
    """For each block, the text and the `COLUMNS` of its rows.

    `exact` is the same for blocks that differ only by the page's name. `wording` also ignores dates and the text of
    links, which a template fills in. `sayable` is the text that is the page's own if no other page has that wording.
    """
    document, teasers, controls = outline.document, outline.in_teasers, outline.controls
    name = outline.names[0].text if outline.heading is not None else ""
    # The first sentence is about the page's subject, even if it says the same of each.
    below = range((outline.heading or 0) + 1, len(document.blocks))
    unmasked = (outline.heading, next((at for at in below if is_prose(document.blocks[at].text)), None))
    listed, trails = blocks_in(card.blocks for card in outline.cards), _trails(document)
    anchors: dict[int, str] = {}
    targets: dict[int, list[str]] = {}
    for link in document.links:
        targets.setdefault(link.box, []).append(link.url)
        if len(so_far := anchors.get(link.box, "")) < SHORT:
            anchors[link.box] = f"{so_far} {link.anchor}"
    for at, whole in enumerate(document.blocks):
        rows: list[tuple[str, tuple[int, ...]]] = []
        for block in _lines(whole) if whole.kind == "code" and whole.link_size else [whole]:
            text, size = block.text, len(block.text)
            plain = size - block.link_size
            if size < SHORT and name and at not in unmasked and name in text:
                text, plain = text.replace(name, ""), max(plain - len(name), 0)
                text = without_numbers(text) if block.level else text  # "3 thoughts on …"
            if block.box in trails and plain * 2 < size:
                text = ""
            is_cut_short = at in listed and text.endswith(CUT_SHORT)
            is_of_another = at in teasers or is_cut_short or block.link_size * 2 > size or text in document.link_titles
            sayable = size if at == outline.heading else 0 if is_of_another else plain
            exact = text_key(text)
            wording = _wording(block, text, anchors.get(block.box, "")) if size < SHORT and sayable else exact
            tells = sayable > 0 and is_sentence(block) and not any(map(_is_form, targets.get(block.box, ())))
            flags = (block.level > 0, at in teasers, at in listed, at in controls, tells)
            rows.append((block.text, (exact, wording, size, plain, sayable, *flags)))
        yield rows


def _is_form(url: str) -> bool:
    """A sentence that leads to one, such as "Sign in to reply", invites the reader and tells nothing."""
    return not words.listed("form_paths").isdisjoint(steps_of(url)[1])


def _wording(block: Block, text: str, anchors: str) -> int:
    if block.link_size and not block.level:  # "Posted by <a>Ann</a> in <a>Bees</a>"
        # A footnote links only to its mark, and its numbers are its own.
        said = set(words_of(without_numbers(text) if anchors else text)).difference(words_of(anchors))
        return text_key(" ".join(sorted(said)))
    return text_key(without_numbers(text) if not block.level and _MOMENT.search(text) else text)


def _entry_numbers(outline: Outline) -> set[str]:
    """Such as `row-3` or `post-5575`, which a few entries beside it have with other numbers."""
    boxes, cards = outline.document.boxes, {card.blocks for card in outline.cards if len(card.blocks) > 1}
    series: dict[tuple[int, str], set[str]] = {}
    for box in boxes if cards else ():
        for name in names_of(box.classes, box.id) if range(box.start, box.end) in cards else ():
            series.setdefault((box.parent, without_numbers(name)), set()).add(name)
    return {name for names in series.values() if len(names) >= MIN_ENTRIES for name in names}


def _trails(document: Document) -> set[int]:
    """The boxes whose links all lead to the folders above the page, as breadcrumbs do."""
    onward = [link for link in document.links if link.url != document.url]
    elsewhere = {link.box for link in onward if not document.url.startswith(folder_of(link.url))}
    return {link.box for link in onward} - elsewhere


def folder_of(url: str) -> str:
    """One spelling for `/rye`, `/rye/`, `/rye.html` and `/rye/index.html`, with which the pages below them begin."""
    return url.removesuffix("index.html").removesuffix(".html").rstrip("/") + "/"


def _lines(block: Block) -> list[Block]:
    lines = filter(None, map(str.strip, block.text.split("\n")))
    return [Block(line, block.box, link_size=block.link_size * len(line) // len(block.text)) for line in lines]
