"""Write blocks as GitHub-flavoured Markdown: the structure here, and each block's own marks in `inline`."""

import re
from collections.abc import Container, Sequence
from functools import lru_cache
from itertools import groupby

from threshr.output.footnotes import Footnotes, footnotes_in, without_label
from threshr.output.inline import Style, escape, inline
from threshr.output.tables import CELLS, MAX_COLUMNS, Grid, grid_of
from threshr.records.documents import Block, Box, Document

MAX_NESTING = 12  # of lists and quotations
MAX_CELL = 1_000  # characters: a table with a longer cell and no header cell is a page's layout
MAX_REPEATED = 200  # characters of a cell that is written again in each row that it spans
MAX_ALERT_BLOCKS = 30

_LISTS = ("ul", "ol", "menu")
_CONTAINERS = {*_LISTS, "li", "blockquote", "table", "pre"}
_ALERTS = {
    **dict.fromkeys(("note", "info", "seealso", "notice"), "NOTE"),
    **dict.fromkeys(("tip", "hint"), "TIP"),
    **dict.fromkeys(("important", "attention"), "IMPORTANT"),
    "warning": "WARNING",
    **dict.fromkeys(("caution", "danger"), "CAUTION"),
}
_ALERT_CLASS = re.compile(r"(?:(?:theme-|markdown-)?(?:admonition|alert|callout)-{1,2}|starlight-aside--)?([a-z]+)")
_OPENS_LIST = re.compile(r"(?:-|1\.) \S")  # only these can begin a list right under a line of text
_EVERYTHING = Style()
_OPENING_LINES = 20


def to_markdown(document: Document, blocks: Sequence[Block], style: Style = _EVERYTHING) -> str:
    return MarkdownWriter(document, blocks, style).write(blocks)


def alert_of(boxes: Sequence[Box], index: int) -> str:
    """Which of GitHub's alerts a box is, if it is an admonition."""
    box = boxes[index]
    if not box.classes or box.tag not in ("div", "aside", "section", "details", "blockquote"):
        return ""
    return _alert_named(box.classes) if box.end - box.start <= MAX_ALERT_BLOCKS else ""


@lru_cache(maxsize=1024)
def _alert_named(classes: str) -> str:
    names = classes.lower().split()
    words = [found[1] for name in names if (found := _ALERT_CLASS.fullmatch(name))]
    if names in (["info"], ["notice"]):  # on their own, these name all sorts of boxes
        return ""
    return next((_ALERTS[word] for word in words if word in _ALERTS), "NOTE" * ("admonition" in names))


class MarkdownWriter:
    """Writes any runs of a page's `shown` blocks. A part of a table gets the table's header."""

    def __init__(self, document: Document, shown: Sequence[Block], style: Style) -> None:
        self.document, self.boxes, self.style = document, document.boxes, style
        self.containers = {index for index, box in enumerate(self.boxes) if box.tag in _CONTAINERS}
        self.containers |= {index for index in range(len(self.boxes)) if alert_of(self.boxes, index)}
        self.listings = {index for index in self.containers if self.boxes[index].tag == "pre"}
        self.by_id = {box.id: index for index, box in enumerate(self.boxes) if box.id}
        self.notes = Footnotes({}, {})
        self.cells: dict[int, list[Block]] = {}  # by the box of the innermost cell
        for block in shown:
            if (cell := self.innermost(block.box, 0, CELLS)) >= 0 and (block.text or style.images):
                self.cells.setdefault(cell, []).append(block)
        self.filled = frozenset(self.cells)
        self.grids: dict[int, tuple[Grid, list[int]] | None] = {}
        self.numbers: dict[int, int] = {}

    def write(self, blocks: Sequence[Block]) -> str:
        self.notes = footnotes_in(self.document, blocks, self.by_id)
        return self.within(blocks, inside=0, depth=0)

    def within(self, blocks: Sequence[Block], inside: int, depth: int) -> str:
        """Write blocks that all lie in the box `inside`."""
        containers = self.containers if depth < MAX_NESTING * 2 else self.listings
        in_list, parts, indent = self.boxes[inside].tag in _LISTS, list[str](), ""
        for index, run in groupby(blocks, lambda block: self.outermost(block.box, inside, containers)):
            group, tag = list(run), self.boxes[index].tag if index >= 0 else ""
            part = self.container(index, group, depth + 1) if index >= 0 else self.leaves(group)
            if not part:
                continue
            is_tight = tag in _LISTS and self.boxes[inside].tag == "li" and bool(_OPENS_LIST.match(part))
            if in_list and tag == "li" and index not in self.notes.boxes:
                is_tight, indent = bool(indent), " " * len(self.marker(index))
            elif in_list and tag in _LISTS and indent:  # editors write it beside its item, and not inside
                part, is_tight = indent + _indented(part, indent), bool(_OPENS_LIST.match(part))
            else:
                indent = ""
            parts += ["\n" if is_tight else "\n\n", part]
        return "".join(parts[1:])

    def outermost(self, index: int, inside: int, containers: Container[int]) -> int:
        found = -1
        while index > inside:
            if index in containers or index in self.notes.boxes:
                found = index
            index = self.boxes[index].parent
        return found

    def innermost(self, index: int, inside: int, tags: Container[str]) -> int:
        while index > inside and self.boxes[index].tag not in tags:
            index = self.boxes[index].parent
        return index if index > inside else -1

    def container(self, index: int, blocks: list[Block], depth: int) -> str:
        tag = self.boxes[index].tag
        if label := self.notes.boxes.get(index):
            return f"[^{label}]: " + _indented(self.within(without_label(blocks, label), index, depth), "    ")
        if tag == "pre":
            return _listing(blocks)
        if tag == "table" and (table := self.table(index, blocks)):
            return table
        alert = alert_of(self.boxes, index)
        if alert and len(blocks) > 1 and not blocks[0].level and blocks[0].text.rstrip(":").upper() == alert:
            blocks = blocks[1:]
        text = self.within(blocks, index, depth)
        if text and (alert or tag == "blockquote"):
            return "\n".join(
                f"> {line}" if line else ">" for line in (f"[!{alert}]\n" * bool(alert) + text).split("\n")
            )
        if text and tag == "li":
            marker = self.marker(index)
            return marker + _indented(text, " " * len(marker))
        return text

    def marker(self, item: int) -> str:
        parent = self.boxes[item].parent
        if self.boxes[parent].tag != "ol":
            return "- "
        if item not in self.numbers:
            number, index = self.boxes[parent].number, parent + 1
            while index < self.boxes[parent].stop:
                self.numbers[index] = number
                number, index = number + (self.boxes[index].tag == "li"), self.boxes[index].stop
        return f"{self.numbers[item]}. "

    def leaves(self, blocks: list[Block]) -> str:
        return "\n\n".join(filter(None, map(self.leaf, blocks)))

    def leaf(self, block: Block) -> str:
        # A term that links to its own page, as in an index, would lose that link in a fence.
        is_linked = self.style.links and any(span.kind == "link" and not span.start for span in block.spans)
        if block.kind == "code" or (block.is_signature and not is_linked):
            return _listing([block])
        text = inline(block, self.style, self.notes.labels)
        if block.level:
            return f"{'#' * block.level} " + re.sub(r"(?<![^ ])#+$", r"\\\g<0>", text.replace("\n", " "))
        return text.replace("\n", "  \n")

    def table(self, table: int, blocks: list[Block]) -> str:
        """Return nothing for a table that lays out a page, or holds what a Markdown cell cannot."""
        if table not in self.grids:
            self.grids[table] = self.grid(table)
        if (laid_out := self.grids[table]) is None:
            return ""
        grid, header = laid_out
        cells: dict[int, list[Block]] = {}
        for block in blocks:
            cells.setdefault(self.innermost(block.box, table, CELLS), []).append(block)
        captions = self.leaves(cells.pop(-1, []))
        cells = {cell: self.cells.get(cell, []) for cell in header} | cells
        rows: dict[int, list[str]] = {}
        for cell in cells.keys() & grid.places.keys():
            row, column = grid.places[cell]
            rows.setdefault(row, [""] * grid.width)[column] = self.cell(cell, cells[cell])
        for row, texts in rows.items() if grid.above else ():
            for column in range(grid.width):
                spanning = self.cells.get(cell := grid.above.get((row, column), -1), [])
                if spanning and sum(len(block.text) for block in spanning) <= MAX_REPEATED:
                    texts[column] = self.cell(cell, spanning)
        lines = [*[[""] * grid.width] * (not header), *(rows[row] for row in sorted(rows))]
        lines.insert(1, ["---"] * grid.width)
        written = "\n".join(f"| {' | '.join(line)} |" for line in lines) if rows else ""
        return "\n\n".join(filter(None, [captions, written]))

    def grid(self, table: int) -> tuple[Grid, list[int]] | None:
        """Where the cells stand, and those of the header, which a table of labelled rows lacks."""
        box = self.boxes[table]
        inner, blocks = self.boxes[table + 1 : box.stop], self.document.blocks[box.start : box.end]
        has_headers = any(one.tag == "th" for one in inner)
        if any(one.tag in ("table", "pre") for one in inner):
            return None
        grid = grid_of(self.boxes, table, self.filled)
        sizes = (sum(len(block.text) for block in self.cells.get(cell, ())) for cell in grid.places)
        if not has_headers and (grid.width < 2 or any(block.level for block in blocks) or max(sizes) > MAX_CELL):
            return None
        if not 0 < grid.width <= MAX_COLUMNS:
            return None
        top = min(row for row, _ in grid.places.values())
        first = [cell for cell, (row, _) in grid.places.items() if row == top]
        tags = [self.boxes[cell].tag for cell in first if cell in self.cells]
        return grid, [] if tags[:1] == ["th"] and "td" in tags else first

    def cell(self, cell: int, blocks: list[Block]) -> str:
        """A cell is one line, so its paragraphs and lists are HTML."""
        text, open_tags = "", list[int]()
        for block in blocks:
            lists, index = [], block.box
            while index > cell:
                lists += [index] if self.boxes[index].tag in ("ul", "ol", "li") else []
                index = self.boxes[index].parent
            lists.reverse()
            shared = sum(one == other for one, other in zip(lists, open_tags, strict=False))
            tags = [f"</{self.boxes[index].tag}>" for index in reversed(open_tags[shared:])]
            tags += [f"<{self.boxes[index].tag}>" for index in lists[shared:]]
            written = inline(block, self.style, self.notes.labels, in_cell=True).replace("\n", "<br>")
            written = f"<h{block.level}>{written}</h{block.level}>" if block.level else written
            text += ("".join(tags) or "<br>" * bool(text)) + written
            open_tags = lists
        return text + "".join(f"</{self.boxes[index].tag}>" for index in reversed(open_tags))


def _indented(text: str, indent: str) -> str:
    return re.sub(r"\n(?=.)", f"\n{indent}", text)


def _listing(blocks: list[Block]) -> str:
    code = "\n".join(block.text for block in blocks if block.text)
    language = next((span.target for block in blocks for span in block.spans if span.kind == "language"), "")
    return fenced(code, language)


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return "\n".join([fence + language, *code.splitlines(), fence]) if code else ""


def with_title(title: str, text: str, markdown: str) -> str:
    """Put the title over the Markdown, unless that opens with a first-level heading or its first lines say it."""
    title, opening = " ".join(title.split()), text.split("\n", _OPENING_LINES)[:_OPENING_LINES]
    if not title or markdown.startswith("# ") or _letters(title) in map(_letters, opening):
        return markdown
    return f"# {escape(title)}\n\n{markdown}"


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()
