"""Write a range of a page's stored text as Markdown, from its stored structure and without reading its body again."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import contextmanager

from threshr.output.markdown import to_markdown
from threshr.records.documents import Block, BlockKind, Box, Document
from threshr.records.structure import Structure

_MAX_HEADER_CHARS = 500  # of a table's first row, which is repeated above a later part of the table


def stored_markdown(text: str, structure: Structure, start: int, end: int) -> str:
    """It has headings, code, tables and flat lists. Links and emphasis are not stored."""
    sections, formatted = structure
    first = max(bisect_right(formatted, start, key=lambda one: one.start) - 1, 0)
    marks: list[tuple[int, int, str, int | None]] = [
        *formatted[first : bisect_left(formatted, end, key=lambda one: one.start)]
    ]
    marks += [
        (one.start, one.start + one.heading_chars, "heading", min(one.depth, 6))
        for one in sections
        if one.start < end and one.heading_chars and one.kind != "entry"
    ]
    page, at = _Builder(), start
    with page.box("body"):
        for begin, finish, kind, number in sorted(marks, key=lambda mark: mark[0]):
            if finish <= at:
                continue
            page.paragraphs(text[at:begin])
            own, at = text[max(begin, at) : min(finish, end)], min(finish, end)
            if kind == "table":
                header = text[begin : min(start, begin + _MAX_HEADER_CHARS)].partition("\n")
                page.table(header[0] + header[1] + own if header[1] else own)
            elif kind == "item":
                page.item(own, number)
            else:
                page.block("p", own, "code" if kind == "code" else "heading", number or 0)
        page.paragraphs(text[at:end])
    return to_markdown(page.document, page.document.blocks)


class _Builder:
    """Makes a document, so that the one Markdown writer does the escaping."""

    def __init__(self) -> None:
        self.document, self.parent = Document(""), -1

    @contextmanager
    def box(self, tag: str, number: int = 1) -> Iterator[int]:
        boxes, blocks, index = self.document.boxes, self.document.blocks, len(self.document.boxes)
        boxes.append(box := Box(tag, parent=self.parent, start=len(blocks), number=number))
        self.parent = index
        yield index
        self.parent, box.end, box.stop = box.parent, len(blocks), len(boxes)

    def block(self, tag: str, text: str, kind: BlockKind = "paragraph", level: int = 0) -> None:
        with self.box(tag) as index:
            if text.strip():
                self.document.blocks.append(Block(text, index, kind, level))

    def paragraphs(self, text: str) -> None:
        for paragraph in text.split("\n\n") if text.strip() else ():
            self.block("p", paragraph.strip())

    def table(self, text: str) -> None:
        with self.box("table"):
            for row in text.split("\n"):
                with self.box("tr"):
                    for cell in row.split("\t"):
                        self.block("td", cell, "cell")

    def item(self, text: str, number: int | None) -> None:
        with self.box("ul" if number is None else "ol", 1 if number is None else number):
            self.block("li", text, "list item")
