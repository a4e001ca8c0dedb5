"""Find records: tables, definition lists and rows in which a label names a value."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from threshr.noise.regions import children_of, without_numbers
from threshr.noise.thresholds import THRESHOLDS
from threshr.records.documents import Block, Document

MAX_LABEL = 40
MAX_VALUE = 300
MAX_VALUE_BLOCKS = 8
MAX_LABELS = 200  # that one host's model holds

_LABELLED = re.compile(r"([^\W\d][^:：\n.!?]{1,39})(?:: |：)\s*(\S.*)")
_COLONS = (":", "：")
_CLOCK = re.compile(r"\d:\d\d|\d ?m?s(?:ec\w*)?\b")
Form = Literal["header", "term", "colon", "pair"]  # how the markup shows which part is the label


class Row(NamedTuple):
    label: str
    value: str
    form: Form
    blocks: range
    is_link: bool  # its value


def find_records(document: Document) -> list[list[Row]]:
    """The rows, grouped by the element that holds them."""
    boxes, blocks = document.boxes, document.blocks
    groups: dict[int, list[Row]] = {}
    for index, box in enumerate(boxes):
        if box.tag == "dt" or box.tag == "tr" or box.end - box.start == 2:
            row = _row(document, index)
            if row and (not (rows := groups.setdefault(box.parent, [])) or rows[-1].blocks != row.blocks):
                rows.append(row)
            elif box.tag == "tr" and (beside := _rows_side_by_side(document, index)):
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
    return [rows for rows in groups.values() if len(rows) > 1 or rows[0].form in ("header", "term")]


def _row(document: Document, index: int) -> Row | None:
    boxes, blocks = document.boxes, document.blocks
    box = boxes[index]
    if box.start == box.end or len(label := blocks[box.start].text) > MAX_LABEL or blocks[box.start].kind == "code":
        return None
    level, last = blocks[box.start].level, blocks[box.end - 1]
    if level == 1 or (level and (last.level or len(last.text) > MAX_LABEL)):
        return None  # the page's heading, or a short section
    end = box.end
    form: Form = "colon" if label.endswith(_COLONS) else "pair"
    if box.tag == "dt":
        following = box.stop
        while following < len(boxes) and boxes[following].tag == "dd" and boxes[following].parent == box.parent:
            end, following = boxes[following].end, boxes[following].stop
        form = "term"
    elif box.tag == "tr":
        cells = children_of(boxes, index)
        if len(cells) != 2 or boxes[cells[1]].tag == "th" or boxes[cells[0]].end != box.start + 1:
            return None
        form = "header" if boxes[cells[0]].tag == "th" else form
    elif box.stop <= index + 2 or boxes[index + 1].end == end or boxes[index + 1].tag in ("dt", "li"):
        return None  # a wrapper of a row, or a list of two
    return _labelled(blocks, range(box.start, end), form)


def _rows_side_by_side(document: Document, index: int) -> list[Row]:
    """A table row may hold several labels, each before its value. A header cell or a colon must mark every one."""
    boxes, blocks, row = document.boxes, document.blocks, document.boxes[index]
    if row.start == row.end or not (boxes[index + 1].tag == "th" or blocks[row.start].text.endswith(_COLONS)):
        return []
    cells = [boxes[at] for at in children_of(boxes, index)]
    if len(cells) < 4 or len(cells) % 2:
        return []
    found = []
    for name, value in zip(cells[::2], cells[1::2], strict=True):
        if name.start == value.end:
            continue
        label = blocks[name.start].text
        is_marked = value.tag != "th" and (name.tag == "th" or label.endswith(_COLONS))
        if not is_marked or name.end != name.start + 1 or len(label) > MAX_LABEL:
            return []
        found.append(_labelled(blocks, range(name.start, value.end), "header" if name.tag == "th" else "colon"))
    return [one for one in found if one]


def _labelled(blocks: list[Block], held: range, form: Form) -> Row | None:
    """The first block is the label, and the others are its value."""
    if not 1 < len(held) <= 1 + MAX_VALUE_BLOCKS or (form == "pair" and blocks[held.start].link_size):
        return None
    values = blocks[held.start + 1 : held.stop]
    value, label = ", ".join([block.text for block in values]), blocks[held.start].text.rstrip(":： ")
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
        if len(words) == 2 and len(words[0]) <= MAX_LABEL and words[0][:1].isupper():
            yield Row(words[0], words[1], "pair", range(at, at + 1), False)


def labelled_values(records: Iterable[list[Row]]) -> dict[str, int]:
    """A hash of each label's value on one page. A link after "Next:" is no value, and a clock's time is no change."""
    return {
        row.label: hash(without_numbers(row.value) if _CLOCK.search(row.value) else row.value)
        for rows in records
        for row in rows
        if not row.is_link or row.form in ("header", "term")
    }


def varying_labels(pages: list[dict[str, int]], before: frozenset[str]) -> list[str]:
    """The labels that many pages have, with values that differ. One that was known before needs half as many."""
    counts = Counter(label for page in pages for label in page)
    values = Counter(label for label, _ in {pair for page in pages for pair in page.items()})
    least = THRESHOLDS.label_share * len(pages)
    found = [
        label
        for label, count in counts.items()
        if values[label] > 1 and count >= max(THRESHOLDS.min_pages, least / 2 if label in before else least)
    ]
    return sorted(sorted(found, key=lambda label: (-counts[label], label))[:MAX_LABELS])
