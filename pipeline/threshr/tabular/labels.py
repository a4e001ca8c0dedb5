"""The values of a page's labelled rows."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice, pairwise
from typing import NamedTuple

from threshr.outline.records import Row
from threshr.outline.text import ENDINGS, is_prose
from threshr.records.cells import CellOrigin
from threshr.records.documents import Document
from threshr.tabular.phrases import Lines, element_of, is_in_link

MAX_LABELS = 100
MAX_PLAIN_VALUE = 120  # characters, where no header cell marks the row


class Labelled(NamedTuple):
    texts: list[str]  # several, if it is a list
    rows: list[Row]
    origin: CellOrigin


def labelled_values(document: Document, records: Iterable[list[Row]]) -> dict[str, Labelled]:
    """A label that comes again further on belongs to a list of things, none of which is the page's subject."""
    by_label: dict[str, list[Row]] = {}
    facts, lines = [row for rows in records for row in rows if _is_fact(row)], Lines(document)
    held = Counter(at for row in facts for at in row.blocks)
    for row in facts:
        # A line with a colon that stands alone in a text is a caption or a remark.
        [at, *more] = row.blocks
        if more or held[at] > 1 or held[at - 1] or held[at + 1] or not lines.is_amid_prose(at):
            by_label.setdefault(row.label, []).append(row)
    found = {}
    for label, rows in by_label.items():
        rows = [row for row in rows if row.is_marked] or rows  # a table outranks a line
        is_together = all(after.blocks[0] <= before.blocks[-1] + 1 for before, after in pairwise(rows))
        if len({row.value for row in rows}) == 1 or (is_together and len(by_label) > 1):
            texts, first = list(dict.fromkeys(text for row in rows for text in _items(document, row))), rows[0]
            is_marked = first.is_marked or (first.form == "colon" and len(first.blocks) > 1)
            is_sure = first.form == "header" or (is_marked and not lines.is_deep(first.blocks[0]))
            is_text = len(texts) == 1 and is_prose(first.value) and first.value.endswith(ENDINGS)
            found[label] = Labelled(texts, rows, "prose" if is_text else "label" if is_sure else "line")
    return dict(islice(found.items(), MAX_LABELS))


def _is_fact(row: Row) -> bool:
    """A manual's definition of a function, or a note that opens with "Note:", says nothing of the page's subject."""
    is_sentence = row.value.endswith((".", ":", "。")) and row.value.count(" ") > (1 if row.form == "pair" else 3)
    is_code = "_" in row.label or "(" in row.label.replace(" (", "")
    return row.form == "header" or not (is_sentence or is_code or len(row.value) > MAX_PLAIN_VALUE)


def _items(document: Document, row: Row) -> list[str]:
    """A value is a list if it is made of list items, or of nothing but like inline elements, such as links."""
    blocks = [document.blocks[at] for at in row.blocks[1:] or row.blocks]
    if len(blocks) > 1 and all(document.boxes[block.box].tag in ("li", "dd") for block in blocks):
        return [block.text for block in blocks]
    pieces = [pair for block in blocks for pair in zip(block.pieces, block.inlines, strict=False)]
    if len(pieces) < 2:
        return [row.value]
    worded = [
        (text, element_of(inline)) for piece, inline in pieces if any(map(str.isalnum, text := " ".join(piece.split())))
    ]
    element = worded[-1][1] if worded else ""
    items = [text for text, its_element in worded if its_element == element and ("." in element or is_in_link(element))]
    is_all = re.findall(r"\w", "".join(items)) == re.findall(r"\w", row.value)
    return items if len(items) > 1 and is_all else [row.value]
