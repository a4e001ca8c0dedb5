"""The one reader of the tables that users write: by hand, or saved by a spreadsheet with any delimiter."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import NamedTuple

from threshr.errors import UsageError
from threshr.textfiles import numbered_lines

PADDING = " \t\u00a0\u200b\u2060\u3000"
DELIMITERS = "\t;,|"  # where two fit equally, a comma is more likely part of a cell
MAX_TITLE_ROWS = 4
_SAMPLE_ROWS = 200
_EXCEL_HINT = re.compile(r'"?sep=([\t;,|])')
_QUOTED = re.compile(r'"[^"]*"')


class Row(NamedTuple):
    line: int
    cells: list[str]


class Layout(NamedTuple):
    """What tells the rows of one kind of table apart."""

    header_rank: Callable[[list[str]], int]  # how surely the cells head its columns; 0 if they do not
    is_data: Callable[[list[str]], bool]  # whether the cells, as they are split, are a sound row of it
    is_comment: Callable[[str], object]


class Table(NamedTuple):
    names: list[str]  # empty if it has no header
    rows: Iterator[Row]  # below the header, and so below any title


def read_table(text: str, path: Path, layout: Layout) -> Table:
    """The delimiter is the one that gives a header, or else the most sound rows. `csv.Sniffer` would split URLs."""

    def rows_by(mark: str) -> Iterator[Row]:
        return _split_rows(numbered_lines(text), mark, str(path), layout.is_comment)

    def fit(mark: str) -> tuple[bool, int, bool]:
        sample: list[Row] = []
        with suppress(UsageError):  # of a quote, which is reported if this delimiter is chosen
            sample.extend(islice(rows_by(mark), _SAMPLE_ROWS))
        header = _header(sample, layout)
        is_split = bool(sample) and all(len(row.cells) > 1 for row in sample[-2:])
        has_header = bool(header and len(header.cells) > 1 and (is_split or layout.header_rank(header.cells) > 1))
        is_csv = path.suffix.lower() == ".csv" and all(len(row.cells) > 1 for row in sample)
        return has_header, sum(layout.is_data(row.cells) for row in sample), is_csv

    rows = rows_by(declared_delimiter(text) or max(DELIMITERS, key=fit))
    top = list(islice(rows, MAX_TITLE_ROWS + 2))
    if not (header := _header(top, layout)):
        return Table([], chain(top, rows))
    return Table(header.cells, chain(top[top.index(header) + 1 :], rows))


def declared_delimiter(text: str) -> str | None:
    """Return the delimiter that a first line such as `sep=;` names, as Excel reads it."""
    found = _EXCEL_HINT.match(text)
    return found[1] if found else None


def _header(rows: list[Row], layout: Layout) -> Row | None:
    """A spreadsheet may put a title above its header, and a second header row below it."""
    above = takewhile(lambda row: not layout.is_data(row.cells), rows[: MAX_TITLE_ROWS + 2])
    headers = [row for row in above if layout.header_rank(row.cells)]
    return max(headers, key=lambda row: (layout.header_rank(row.cells), row.line), default=None)


def _split_rows(
    lines: Iterable[tuple[int, str]], delimiter: str, name: str, is_comment: Callable[[str], object]
) -> Iterator[Row]:
    """Yield the rows that are neither empty nor comments. A quoted cell may span lines."""
    lines = iter(lines)
    for number, line in lines:
        if is_comment(line) or (number == 1 and declared_delimiter(line)):
            continue
        cells = line.split(delimiter)
        if '"' in line:
            following = (f"{more}\n" for _, more in lines)
            reader = csv.reader(
                chain([f"{line}\n"], following), delimiter=delimiter, skipinitialspace=True, strict=True
            )
            try:
                cells = next(reader)
            except csv.Error as error:
                if reader.line_num > 1 or line.count('"') % 2:
                    cause = f"a quote opens on this line and is not closed at the end of a cell ({error})."
                    raise UsageError(cause, "close it, or take it out.", f"{name}:{number}") from None
                # Typed by hand, with words or spaces after a closing quote.
                written = re.findall(rf'((?:"[^"]*+"|[^{delimiter}"])*+)[{delimiter}]', line + delimiter)
                cells = [_unquoted(cell) for cell in written]
        cells = [cell.strip(PADDING + "\n") for cell in cells]
        if any(cell.strip(PADDING + DELIMITERS) for cell in cells):
            yield Row(number, cells)


def _unquoted(cell: str) -> str:
    cell = cell.strip(PADDING)
    return cell[1:-1] if _QUOTED.fullmatch(cell) else cell
