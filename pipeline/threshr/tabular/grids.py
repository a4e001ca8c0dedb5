"""Read the rows of a page's HTML tables."""

from collections import Counter
from collections.abc import Iterator, Sequence

from threshr.documents.written_dates import is_weekday
from threshr.outline.text import words_of
from threshr.output.tables import grid_of
from threshr.records.cells import spelt
from threshr.records.documents import Document
from threshr.tabular.found import Found, Row, Search, Shown
from threshr.tabular.naming import MAX_WORDS, markup_name, unused
from threshr.tabular.readings import Style, read

MAX_HEADER = 80  # characters
MAX_CELL_BLOCKS = 12  # a table with a larger cell lays the page out
MIN_UNHEADED = 3  # rows, and columns
TYPED_ROWS = 20  # that are read to tell a column's type
MOST = 0.8
DAYS = 7
MAX_SECTIONS = 4  # like tables, which together may be what a page is for

_DASHES = "-–— "  # a cell with nothing else is empty
Cells = list[int | None]  # by column, the box of the cell that covers it


def grids(search: Search) -> Iterator[Found]:
    document = search.outline.document
    boxes, heading = document.boxes, search.outline.heading or 0
    for index in [index for index, box in enumerate(boxes) if box.tag == "table" and box.end > heading]:
        box = boxes[index]
        if box.end - box.start < 4 or not search.is_own((box.start + box.end) // 2):
            continue
        if search.min_size and search.size([range(box.start, box.end)]) * MAX_SECTIONS < search.min_size:
            continue
        inner = boxes[index + 1 : box.stop]
        tags = Counter([one.tag for one in inner])
        is_wide = tags["td"] + tags["th"] > tags["tr"]
        if (
            not is_wide
            or tags["table"]
            or any(one.tag == "td" and one.end - one.start > MAX_CELL_BLOCKS for one in inner)
        ):
            continue
        found = _Table(search, index).read()
        if found and (len(found.rows) > 1 or search.may_be_few(found.shape)):
            yield found


class _Table:
    def __init__(self, search: Search, index: int) -> None:
        self.document, self.controls, self.style = search.outline.document, search.outline.controls, search.style
        self.index, self.lines, self.urls = index, _lines(self.document, index), search.lines.urls
        boxes, blocks = self.document.boxes, self.document.blocks
        self._texts: dict[int | None, str] = {
            cell: "\n".join([block.text for block in blocks[boxes[cell].start : boxes[cell].end]])
            for cell in {index + 1, *(cell for cells in self.lines for cell in cells if cell)}
        }

    def read(self) -> Found | None:
        boxes = self.document.boxes
        lines = [cells for cells in self.lines if any(map(self._text, cells))]
        while lines and len(set(lines[0])) == 1:  # a title above the header
            del lines[0]
        if len(lines) < 2 or self._is_calendar(lines):
            return None
        headers = self._header_count(lines)
        names = self._names(lines[:headers], lines[headers:]) if headers < len(lines) else []
        if not names:
            return None
        rows = list(self._rows(names, lines[headers:], lines[:headers]))
        rows = _by_entry(names, rows, self.style) if headers else rows
        box, shape = boxes[self.index], " ".join(map(spelt, names))
        caption = self._text(self.index + 1) if boxes[self.index + 1].tag == "caption" else ""
        name = "_".join((spelt(caption) or spelt(shape)).split("_")[:MAX_WORDS])
        return Found(f"table {shape}", name, rows, [range(box.start, box.end)]) if rows else None

    def _text(self, cell: int | None) -> str:
        return self._texts.get(cell, "")

    def _shown(self, cell: int) -> Shown:
        block = self.document.blocks[at := self.document.boxes[cell].start]
        return Shown([self._text(cell)], at, not (block.link_size or at in self.controls))

    def _is_calendar(self, lines: list[Cells]) -> bool:
        days = [text for cells in lines[1:7] for text in map(self._text, cells) if text]
        return len(lines[0]) == DAYS and days[:DAYS] == [str(day + 1) for day in range(DAYS)]

    def _header_count(self, lines: list[Cells]) -> int:
        """Header cells make a header. So does a first row that is bold, or only words above a column of figures."""
        boxes, blocks = self.document.boxes, self.document.blocks

        def is_header(cells: Cells) -> bool:
            held = [boxes[cell] for cell in cells if cell is not None and self._text(cell)]
            return len(held) > 1 and all(
                box.tag == "th" or boxes[boxes[box.parent].parent].tag == "thead" for box in held
            )

        def is_bold(cells: Cells) -> bool:
            held = [blocks[boxes[cell].start] for cell in cells if cell is not None and self._text(cell)]
            return all({"b", "strong"} & set(" ".join(block.inlines).split()) for block in held)

        count = next((number for number, cells in enumerate(lines) if not is_header(cells)), len(lines))
        texts = list(map(self._text, lines[0]))
        if count or len(texts) < MIN_UNHEADED or not all(0 < len(text) <= MAX_HEADER for text in texts[1:]):
            return count
        is_words = all(read(text, self.style).type == "text" for text in texts)
        if not texts[0] and all(self._text(cells[0]) for cells in lines[1:]):
            return 1  # the corner above the rows' own names
        return int(is_words and ((is_bold(lines[0]) and not is_bold(lines[1])) or any(self._types(lines[1:]))))

    def _types(self, lines: list[Cells]) -> list[str]:
        """Of each column, or an empty string for text."""
        columns = zip(*lines[:TYPED_ROWS], strict=True)
        kinds = (
            Counter(read(self._text(cell), self.style).type for cell in cells).most_common(1)[0] for cells in columns
        )
        return [kind if kind != "text" and count >= MOST * len(lines[:TYPED_ROWS]) else "" for kind, count in kinds]

    def _names(self, headers: list[Cells], lines: list[Cells]) -> list[str]:
        """With no header, it must have a column of figures, since a layout has none."""
        is_named = bool(headers) and all(map(self._text, headers[-1]))
        types = [""] * len(lines[0]) if is_named else self._types(lines)
        if not headers and not (len(types) >= MIN_UNHEADED and len(lines) >= MIN_UNHEADED and any(types)):
            return []
        names: list[str] = []
        for column, (kind, cell) in enumerate(zip(types, lines[0], strict=True)):
            written = " ".join(" ".join(dict.fromkeys(self._text(cells[column]) for cells in headers)).split())
            by_class = (
                markup_name(".".join(["td", *self.document.boxes[cell or 0].classes.split()]), "") if cell else ""
            )
            name = written[:MAX_HEADER] if spelt(written) else by_class or kind or "text"
            names.append(unused(name, {"url", *map(spelt, names)}))
        return names

    def _rows(self, names: list[str], lines: list[Cells], headers: list[Cells]) -> Iterator[Row]:
        """A line that is one wide cell names the rows below it, and one that repeats the header is none."""
        boxes, group = self.document.boxes, Row()
        link, repeated = unused("link", map(spelt, names)), [list(map(self._text, cells)) for cells in headers]
        for cells in lines:
            texts = list(map(self._text, cells))
            if texts in repeated or not "".join(texts).strip(_DASHES):
                continue
            held = {
                cell: name
                for name, cell, text in reversed(list(zip(names, cells, texts, strict=True)))
                if cell and text.strip(_DASHES)
            }
            row = {name: self._shown(cell) for cell, name in reversed(held.items())}
            if len(set(cells)) == 1:
                group = {unused("group", map(spelt, names)): row[names[0]]}
                continue
            linked = (at for cell in sorted(held) for at in range(cell, boxes[cell].stop) if at in self.urls)
            first = next(linked, None)
            yield (
                group
                | row
                | ({link: Shown([next(iter(self.urls[first].values()))], boxes[first].start)} if first else {})
            )


def _lines(document: Document, table: int) -> list[Cells]:
    grid, boxes = grid_of(document.boxes, table), document.boxes
    lines: dict[int, Cells] = {}
    for (row, column), cell in [*grid.above.items(), *((place, cell) for cell, place in grid.places.items())]:
        lines.setdefault(row, [None] * grid.width)[column] = cell
    for cells in lines.values():
        for column in range(1, grid.width):
            before = cells[column - 1]
            if cells[column] is None and before is not None and boxes[before].number > column - cells.index(before):
                cells[column] = before
    return [lines[row] for row in sorted(lines)]


def _by_entry(names: Sequence[str], rows: list[Row], style: Style) -> list[Row]:
    """In a timetable with a column for each day or room, each cell is an entry, and so a row."""
    first, *others = names
    times = [row[first].texts[0] for row in rows if first in row]
    if len(others) < 2 or sum(text[:1].isdigit() and ":" in text for text in times) < MOST * len(rows):
        return rows
    are_days = all(
        read(name, style).type == "date" or any(is_weekday(w, style.language) for w in words_of(name))
        for name in others
    )
    shared = set.intersection(*({word for word in words_of(name) if word.isalpha()} for name in others))
    if not (are_days or shared):
        return rows
    across = unused("day" if are_days else min(shared), [spelt(first)])
    entries: dict[int, Row] = {}  # an entry that spans several times is at its first
    for row in rows:
        beside = {
            name: one for name, one in row.items() if name not in others and read(one.texts[0], style).type != "link"
        }
        for name in filter(row.__contains__, others):
            entries.setdefault(row[name].at, beside | {across: Shown([name], row[name].at), "entry": row[name]})
    return list(entries.values())
