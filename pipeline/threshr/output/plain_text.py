"""Write blocks as plain text: a blank line between paragraphs, a line for each item or row, a tab between cells."""

from collections.abc import Sequence
from typing import NamedTuple

from threshr.output.tables import CELLS, Grid, grid_of, table_of
from threshr.records.documents import Block, Box, Document
from threshr.records.structure import Formatted

MAX_CELL_BLOCKS = 8
MAX_CELL_CHARS = 1_000  # a row with more in a cell lays out a page


class PlainText(NamedTuple):
    text: str
    starts: list[int]  # of each block, which takes as many characters there as it has
    tables: list[Formatted]


def plain_text(document: Document, blocks: Sequence[Block]) -> PlainText:
    """Each block must have text. An empty cell keeps its tab, so that each value stays in its column."""
    boxes, cells = document.boxes, _cells_by_box(document)
    grids: dict[int, Grid] = {}
    parts, starts, tables = list[str](), list[int](), list[Formatted]()
    kind, size, last_cell, last_column, last_table = "", 0, -1, 0, -1
    for block in blocks:
        text = block.text
        if (cell := cells.get(block.box, -1)) < 0:
            gap = "" if not parts else "\n" if block.kind == kind and kind in ("list item", "code") else "\n\n"
            kind = block.kind
        else:
            row = boxes[cell].parent
            if (table := table_of(boxes, row)) not in grids:
                grids[table] = grid_of(boxes, table)
            column, goes_on = grids[table].places.get(cell, (0, 0))[1], kind == "row" and table == last_table
            if kind == "row" and boxes[last_cell].parent == row:
                gap = " " if cell == last_cell else "\t" * max(column - last_column, 1)
            else:
                gap = ("" if not parts else "\n" if goes_on else "\n\n") + "\t" * column
            text = text.replace("\n", " ")
            first = tables.pop().start if goes_on else size + len(gap) - column
            tables.append(Formatted(first, size + len(gap) + len(text), "table"))
            kind, last_cell, last_column, last_table = "row", cell, column, table
        parts += (gap, text) if gap else (text,)  # so that a text of one block is not copied
        starts.append(size + len(gap))
        size += len(gap) + len(text)
    return PlainText("".join(parts), starts, tables)


def _cells_by_box(document: Document) -> dict[int, int]:
    """For the box of each block in a row of data, the box of its cell."""
    boxes, found = document.boxes, {}
    for index, row in enumerate(boxes):
        if row.tag == "tr":
            found.update(_row_of_data(boxes, document.blocks, index))
    return found


def _row_of_data(boxes: Sequence[Box], blocks: Sequence[Block], row: int) -> dict[int, int]:
    found = {}
    cell, stop = row + 1, boxes[row].stop
    is_alone = cell < stop and boxes[cell].stop == stop
    while cell < stop:
        box = boxes[cell]
        if box.end - box.start > (1 if is_alone else MAX_CELL_BLOCKS) or box.tag not in CELLS:
            return {}
        if box.stop > cell + 1 and any(inner.tag == "table" for inner in boxes[cell : box.stop]):
            return {}
        for block in blocks[box.start : box.end]:
            if block.level or block.kind == "code" or len(block.text) > MAX_CELL_CHARS:
                return {}
            if is_alone and "\n" in block.text:
                return {}
            found[block.box] = cell
        cell = box.stop
    return found
