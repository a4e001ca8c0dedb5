"""The tags of a page's cells, by which search filters, counts and sorts by the columns of the crawl's tables.

`.name=Text` and `.name~text` are as for a field. `.name#MEASURE:KEY` orders the values that can be compared with each
other, and `.name^MEASURE:KEY` is the first of them on its page. `%name:...` says how many cells of one unit it has.
`&TAG PAGE TABLE ROW` says which row has a tag, for the columns of the tables within a page.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import msgspec

from threshr.records.cells import OWN_ROW, Cell, Reading, spelt
from threshr.records.search import IndexDocument
from threshr.search.tags import MAX_FIELDS, MAX_VALUE_CHARS, SORT_MARK, as_text, simple_values, sortable, url_tag

MAX_CELLS = 10_000  # of one page
MAX_COLUMNS = 300
UNIT_COUNTS = "%"  # the prefix of the tags that say which columns a page has, and in what units
ROW_MARK = "&"
QUANTITIES = ("number", "money", "duration")


class Unit(NamedTuple):
    """What a cell's value is in. Dates, times, booleans and text each have one unit, with no name."""

    kind: str  # quantity, date, time, boolean or text
    name: str = ""
    measure: str = ""
    scale: float = 1.0

    @property
    def is_ordered(self) -> bool:
        return self.kind in ("quantity", "date", "time")


NUMBER, DATE, TIME, BOOLEAN, TEXT = map(Unit, ("quantity", "date", "time", "boolean", "text"))
_PLAIN_UNITS = {"date": DATE, "datetime": DATE, "time": TIME, "boolean": BOOLEAN}


class Row(NamedTuple):
    table: int = 0  # from 1 for the tables within a page, and 0 for its own row
    number: int = OWN_ROW


class ColumnTags(NamedTuple):
    tags: list[str]
    sort_tags: list[str]  # those of `tags` that a back end also stores, to put the pages that it found in order


def column_tags(page: IndexDocument) -> ColumnTags:
    tags: list[str] = []
    firsts: dict[str, str] = {}
    names: set[str] = set()
    units: Counter[tuple[str, Unit]] = Counter()
    values: dict[tuple[str, str, Reading], list[Row]] = defaultdict(list)
    for value, row in _values(page):
        values[value].append(row)
    in_tables = {name for (name, _, _), rows in values.items() if any(row.table for row in rows)}
    page_tag = url_tag(page.url)
    for (name, text, reading), rows in values.items():
        if name not in names and len(names) == MAX_COLUMNS:
            continue
        names.add(name)
        unit, start, text = unit_of(reading), tag_name(name), text[:MAX_VALUE_CHARS]
        units[name, unit] += len(rows)
        matched = [f"{start}~{text.lower()}"]
        if reading.value is not None and unit.is_ordered:
            key = order_key(reading.value, unit)
            matched.append(order_prefix(name, unit) + key)
            firsts.setdefault(sort_prefix(name, unit), key)
        elif reading.value is not None:  # "Yes" is also `true`, and a link also its address
            matched.append(f"{start}~{reading.value[:MAX_VALUE_CHARS].lower()}")
        tags += [f"{start}={text}", *matched]
        if name in in_tables:
            tags += [f"{ROW_MARK}{tag} {page_tag} {row.table} {row.number}" for tag in matched for row in rows]
    tags += [units_prefix(name) + msgspec.json.encode([cells, unit]).decode() for (name, unit), cells in units.items()]
    sort_tags = [prefix + key for prefix, key in firsts.items()]
    return ColumnTags(list(dict.fromkeys(tags + sort_tags)), sort_tags)


def unit_of(reading: Reading) -> Unit:
    if reading.value is None:
        return TEXT
    if reading.type in QUANTITIES:
        return Unit("quantity", reading.unit, reading.measure, reading.scale)
    return _PLAIN_UNITS.get(reading.type, TEXT)


def order_key(value: str | float, unit: Unit) -> str:
    """A string that sorts as the value does. A quantity is rounded, so that 700 g and 0.7 kg are equal."""
    return sortable(float(f"{float(value) * unit.scale:.14g}")) if unit.kind == "quantity" else str(value).lower()


def tag_name(name: str) -> str:
    """No field's name starts with a dot."""
    return f".{name}"


def order_prefix(name: str, unit: Unit) -> str:
    return f"{tag_name(name)}#{_measure_key(unit)}:"


def sort_prefix(name: str, unit: Unit) -> str:
    return f"{tag_name(name)}{SORT_MARK}{_measure_key(unit)}:"


def units_prefix(name: str) -> str:
    return f"{UNIT_COUNTS}{name}:"


def read_unit_tag(tag: str) -> tuple[str, Unit, int]:
    """The column's name, the unit, and how many of one page's cells are in it."""
    name, _, rest = tag.removeprefix(UNIT_COUNTS).partition(":")
    cells, unit = msgspec.json.decode(rest, type=tuple[int, Unit])
    return name, unit, cells


def read_row_tag(tag: str) -> tuple[str, str, Row]:
    """The cell's tag, its page's tag, and its row."""
    own, page, table, number = tag.removeprefix(ROW_MARK).rsplit(" ", 3)
    return own, page, Row(int(table), int(number))


@lru_cache(maxsize=1024)
def _measure_key(unit: Unit) -> str:
    """A hash, since a measure is crawled text and may hold the marks of a tag."""
    return blake2b(f"{unit.kind} {unit.measure}".encode(errors="replace"), digest_size=4).hexdigest()


def _values(page: IndexDocument) -> Iterator[tuple[tuple[str, str, Reading], Row]]:
    cells = [cell for cell in page.cells[:MAX_CELLS] if not _is_tagged_as_field(cell, page)]
    for value in _attributes(page, {cell.column_name for cell in cells if cell.row_number == OWN_ROW}):
        yield value, Row()
    tables: dict[str, int] = {}
    for cell in cells:
        table = 0 if cell.row_number == OWN_ROW else tables.setdefault(cell.table_name, len(tables) + 1)
        reading = Reading(cell.type, cell.value, cell.unit, cell.measure, cell.scale)
        yield (cell.column_name, cell.text, reading), Row(table, cell.row_number)


def _is_tagged_as_field(cell: Cell, page: IndexDocument) -> bool:
    """A rule's "500 g" is only text as a field, so its column is tagged too."""
    if cell.origin != "field" or cell.row_number != OWN_ROW or cell.column_name not in page.fields:
        return False
    return cell.type not in QUANTITIES or isinstance(page.fields[cell.column_name], int | float)


def _attributes(page: IndexDocument, in_cells: set[str]) -> Iterator[tuple[str, str, Reading]]:
    """The labelled values that have no cell: those of an added document, of an older parse or of a page in no table."""
    attributes = page.fields.get("attributes")
    for label, field in list(attributes.items())[:MAX_FIELDS] if isinstance(attributes, dict) else ():
        if (name := spelt(str(label))) and name not in in_cells:
            for value in simple_values(field):
                yield name, as_text(value), read_value(value, page.language)


def read_value(value: str | float, language: str) -> Reading:
    if isinstance(value, str):
        from threshr.tabular.readings import Style, read  # late, since it loads the parsers, which few searches need

        return read(value, Style(language))
    return Reading("boolean" if isinstance(value, bool) else "number", as_text(value))
