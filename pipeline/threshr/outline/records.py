"""Find records: tables, definition lists and rows in which a label names a value."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from threshr.outline.parts import children_of
from threshr.records.documents import Block, Box, Document

MAX_LABEL = 40
MAX_VALUE = 300
MAX_VALUE_BLOCKS = 8

_LABELLED = re.compile(r"([^\W\d][^:：\n.!?]{1,39})(?:: |：)\s*(\S.*)")
COLONS = (":", "：")
Form = Literal["header", "term", "colon", "pair"]  # how the markup shows which part is the label


class Row(NamedTuple):
    label: str
    value: str
    form: Form
    blocks: Sequence[int]
    is_link: bool  # its value

    @property
    def is_marked(self) -> bool:
        """Whether its markup says that it is a record's, so that no other page need confirm it."""
        return self.form in ("header", "term")


def find_records(document: Document, controls: Container[int]) -> list[list[Row]]:
    """The rows, grouped by the element that holds them."""
    boxes, blocks = document.boxes, document.blocks
    groups: dict[int, list[Row]] = {}
    for index, box in enumerate(boxes):
        if box.tag == "dt" or box.tag == "tr" or box.end - box.start == 2:
            row = _row(document, index)
            if row and (not (rows := groups.setdefault(box.parent, [])) or rows[-1].blocks != row.blocks):
                rows.append(row)
            elif box.tag == "tr" and (beside := _rows_side_by_side(document, index) or _columns(document, index)):
                groups.setdefault(box.parent, []).extend(beside)
    paired = {at for rows in groups.values() for row in rows if row.form != "pair" for at in row.blocks}
    for at, block in enumerate(blocks):
        text = block.text
        if len(text) > MAX_VALUE or not (
            ": " in text or "：" in text or (len(block.pieces) > 1 and not block.link_size)
        ):
            continue
        if block.kind in ("paragraph", "list item") and at not in paired:
            for row in _rows_within(block, at):
                groups.setdefault(boxes[block.box].parent, []).append(row)
    found = ([row for row in rows if row.blocks[-1] not in controls] for rows in groups.values())
    return [rows for rows in found if len(rows) > 1 or (rows and rows[0].form != "pair")]


def _row(document: Document, index: int) -> Row | None:
    boxes, blocks = document.boxes, document.blocks
    box = boxes[index]
    if box.start == box.end or len(label := blocks[box.start].text) > MAX_LABEL or blocks[box.start].kind == "code":
        return None
    level, last = blocks[box.start].level, blocks[box.end - 1]
    if level == 1 or (level and (last.level or len(last.text) > MAX_LABEL)):
        return None  # the page's heading, or a short section
    end = box.end
    form: Form = "colon" if label.endswith(COLONS) else "pair"
    if box.tag == "dt":
        following = box.stop
        while following < len(boxes) and boxes[following].tag == "dd" and boxes[following].parent == box.parent:
            end, following = boxes[following].end, boxes[following].stop
        form = "term"
    elif box.tag == "tr":
        # A cell between the label and its value may hold only a colon.
        cells = [at for at in children_of(boxes, index) if not _is_colon(document, at)]
        if len(cells) != 2 or boxes[cells[1]].tag == "th" or boxes[cells[0]].end != box.start + 1:
            return None
        form = "header" if boxes[cells[0]].tag == "th" else form
    elif box.stop <= index + 2 or boxes[index + 1].end == end or boxes[index + 1].tag in ("dt", "li"):
        return None  # a wrapper of a row, or a list of two
    elif form == "pair" and _are_alike(boxes[blocks[box.start].box], boxes[last.box]):
        return None  # two badges
    return _labelled(
        blocks, [at for at in range(box.start, end)[: MAX_VALUE_BLOCKS + 2] if blocks[at].text not in COLONS], form
    )


def _are_alike(one: Box, other: Box) -> bool:
    return bool(one.classes) and (one.tag, one.classes) == (other.tag, other.classes)


def _is_colon(document: Document, cell: int) -> bool:
    box = document.boxes[cell]
    return box.end == box.start + 1 and document.blocks[box.start].text in COLONS


def _rows_side_by_side(document: Document, index: int) -> list[Row]:
    """A table row may hold several labels, each before its value. A header cell or a colon must mark every one."""
    boxes, blocks, row = document.boxes, document.blocks, document.boxes[index]
    if row.start == row.end or not (boxes[index + 1].tag == "th" or blocks[row.start].text.endswith(COLONS)):
        return []
    cells = [boxes[at] for at in children_of(boxes, index)]
    if len(cells) < 4 or len(cells) % 2:
        return []
    found = []
    for name, value in zip(cells[::2], cells[1::2], strict=True):
        if name.start == value.end:
            continue
        label = blocks[name.start].text
        is_marked = value.tag != "th" and (name.tag == "th" or label.endswith(COLONS))
        if not is_marked or name.end != name.start + 1 or len(label) > MAX_LABEL:
            return []
        found.append(_labelled(blocks, range(name.start, value.end), "header" if name.tag == "th" else "colon"))
    return [one for one in found if one]


def _columns(document: Document, index: int) -> list[Row]:
    """A table with a row of headers above a single row of values is one record."""
    boxes, row = document.boxes, document.boxes[index]
    table = row.parent if boxes[row.parent].tag == "table" else boxes[row.parent].parent
    if row.start != boxes[table].start or row.stop == index + 1 or boxes[index + 1].tag != "th":
        return []
    rows = list(islice((at for at in range(row.stop, boxes[table].stop) if boxes[at].tag == "tr"), 2))
    if len(rows) != 1:
        return []
    names, values = ([boxes[at] for at in children_of(boxes, one)] for one in (index, rows[0]))
    pairs = zip(names, values, strict=True) if len(names) == len(values) else ()
    held = ([name.start, *range(value.start, value.end)] for name, value in pairs if name.end == name.start + 1)
    return [one for blocks in held if (one := _labelled(document.blocks, blocks, "header"))]


def _labelled(blocks: list[Block], held: Sequence[int], form: Form) -> Row | None:
    """The first block is the label, and the others are its value."""
    if not 1 < len(held) <= 1 + MAX_VALUE_BLOCKS or (form == "pair" and blocks[held[0]].link_size):
        return None
    values = [blocks[at] for at in held[1:]]
    value, label = ", ".join([block.text for block in values]), blocks[held[0]].text.rstrip(":： ")
    if len(value) > MAX_VALUE or not label[:1].isalpha() or any(block.kind == "code" for block in values):
        return None
    is_link = 2 * sum(block.link_size for block in values) > len(value)
    return Row(label, value, form, held, is_link)


def _rows_within(block: Block, at: int) -> Iterator[Row]:
    text = block.text
    if ":" in text or "：" in text:
        for line in text.split("\n"):
            if (found := _LABELLED.fullmatch(line)) and found[1].count(" ") < 4:
                yield Row(found[1].strip(), found[2], "colon", range(at, at + 1), block.link_size * 2 > len(found[2]))
    elif 1 < len(block.pieces) < 6 and not block.link_size and not text.endswith("."):
        words = [" ".join(piece.split()) for piece in block.pieces if not piece.isspace()]
        elements = {inline for piece, inline in zip(block.pieces, block.inlines, strict=False) if piece.strip()}
        # Two like elements are two badges.
        if (
            len(words) == 2
            and not (len(elements) == 1 and "." in elements.pop())
            and len(words[0]) <= MAX_LABEL
            and words[0][:1].isupper()
        ):
            yield Row(words[0], words[1], "pair", range(at, at + 1), False)
