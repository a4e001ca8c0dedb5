"""The values of a page's labelled rows."""

import re
from collections.abc import Iterable
from itertools import islice, pairwise
from typing import NamedTuple

from threshr.outline.records import Row
from threshr.records.documents import Document

MAX_LABELS = 100
MAX_PLAIN_VALUE = 120  # characters, where no header cell marks the row


class Labelled(NamedTuple):
    texts: list[str]  # several, if it is a list
    rows: list[Row]


def labelled_values(document: Document, records: Iterable[list[Row]]) -> dict[str, Labelled]:
    """A label that comes again further on belongs to a list of things, none of which is the page's subject."""
    by_label: dict[str, list[Row]] = {}
    for row in (row for rows in records for row in rows if _is_fact(row)):
        by_label.setdefault(row.label, []).append(row)
    found = {}
    for label, rows in by_label.items():
        rows = [row for row in rows if row.is_marked] or rows  # a table outranks a line
        is_together = all(after.blocks[0] <= before.blocks[-1] + 1 for before, after in pairwise(rows))
        if len({row.value for row in rows}) == 1 or (is_together and len(by_label) > 1):
            found[label] = Labelled(list(dict.fromkeys(text for row in rows for text in _items(document, row))), rows)
    return dict(islice(found.items(), MAX_LABELS))


def _is_fact(row: Row) -> bool:
    """A manual's definition of a function, or a note that opens with "Note:", says nothing of the page's subject."""
    is_sentence = row.value.endswith((".", ":", "。")) and row.value.count(" ") > 3
    is_code = "_" in row.label or "(" in row.label.replace(" (", "")
    return row.form == "header" or not (is_sentence or is_code or len(row.value) > MAX_PLAIN_VALUE)


def _items(document: Document, row: Row) -> list[str]:
    """A value is a list if it is made of list items, or of nothing but links."""
    blocks = [document.blocks[at] for at in row.blocks[1:] or row.blocks]
    if len(blocks) > 1 and all(document.boxes[block.box].tag in ("li", "dd") for block in blocks):
        return [block.text for block in blocks]
    pieces = (pair for block in blocks for pair in zip(block.pieces, block.inlines, strict=False))
    linked = [
        text for piece, inline in pieces if re.search(r"(?:^| )a\b", inline) and (text := " ".join(piece.split()))
    ]
    is_all = re.findall(r"\w+", " ".join(linked)) == re.findall(r"\w+", row.value)
    return linked if len(linked) > 1 and is_all else [row.value]
