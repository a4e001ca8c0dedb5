"""Convert spreadsheets and CSV files to HTML tables."""

import csv
import io
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

from threshr.documents.charsets import decode
from threshr.documents.converters import TSV_TYPE, Converted, table
from threshr.documents.converters.cell_formats import Shown, formats_of
from threshr.records.delimited import DELIMITERS, declared_delimiter

MAX_CELLS = 200_000  # of one file; the rest are left out
_SAMPLE_CHARS = 8192


def read_workbook(body: bytes, type_name: str) -> Converted:
    from python_calamine import CalamineWorkbook, PasswordError

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(body))
    except PasswordError:
        return Converted(type_name, problem="encrypted")
    sheets = ((name, workbook.get_sheet_by_name(name)) for name in workbook.sheet_names)
    formats = formats_of(body, type_name, MAX_CELLS)
    return _tables(type_name, ((name, _shown_rows(sheet, formats(name))) for name, sheet in sheets if sheet.height))


def _shown_rows(sheet: Any, formats: dict[tuple[int, int], Shown]) -> Iterator[list[Any]]:
    """calamine gives bare values, from the first row but from the first column that has any."""
    for row, values in enumerate(sheet.iter_rows()):
        for column, value in enumerate(values if formats else ()):
            if shown := formats.get((row, column + sheet.start[1])):
                values[column] = shown(value)
        yield values


def read_csv(body: bytes, content_type: str) -> Converted:
    text = decode(body, content_type, markup=False)[0].replace("\0", "")
    file = io.StringIO(text, newline=None)
    if delimiter := declared_delimiter(text):
        file.readline()
    else:
        delimiter = "\t" if TSV_TYPE in content_type.lower() else _delimiter("".join(file.readlines(_SAMPLE_CHARS)))
        file.seek(0)
    csv.field_size_limit(len(text) + 1)
    return _tables("csv", [("", csv.reader(file, delimiter=delimiter))])


def _delimiter(sample: str) -> str:
    sample, sniffer = sample[: 2 * _SAMPLE_CHARS], csv.Sniffer()
    sniffer.preferred = list(DELIMITERS)
    try:
        return sniffer.sniff(sample, DELIMITERS).delimiter
    except csv.Error:  # the rows differ in length
        return max(DELIMITERS, key=lambda mark: sum(mark in line for line in sample.split("\n")))


def _tables(type_name: str, sheets: Iterable[tuple[str, Iterable[list[Any]]]]) -> Converted:
    """Render each sheet under its name, up to `MAX_CELLS` in all. The empty cells that end a row do not count."""
    html, cells_left = [], MAX_CELLS
    for name, rows in sheets:
        kept = []
        for row in rows:
            while row and row[-1] == "":
                row.pop()
            if row:
                kept.append(row[:cells_left])
            if (cells_left := cells_left - len(row)) < 0:
                break
        html.append((f"<h2>{escape(name)}</h2>" if name else "") + table(kept))
        if cells_left < 0:
            return Converted(type_name, "".join(html), truncated=f"only the first {MAX_CELLS:,} cells were read")
    return Converted(type_name, "".join(html))
