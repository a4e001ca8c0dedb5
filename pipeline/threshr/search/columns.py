"""A column of the crawl's tables, as the index has it now: its units, and the tags that a filter on it matches."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from threshr.search.backend import Backend, Clause, Plan, TagRange
from threshr.search.column_tags import (
    BOOLEAN,
    DATE,
    NUMBER,
    TIME,
    UNIT_COUNTS,
    Unit,
    order_key,
    order_prefix,
    read_unit_tag,
    read_value,
    sort_prefix,
    tag_name,
    unit_of,
    units_prefix,
)
from threshr.search.tags import COMPARISON, LAST, Value, as_number, as_text, before, tags_starting

_UNIT_TAGS = 1000  # how many of the commonest are counted
_PLAIN_SHARE = 0.9  # as in the tables, a few stray units do not make a column of bare numbers theirs
_ISO_DATE = re.compile(r"[0-9]{4}(?:-\d\d(?:-\d\d(?:T\d\d(?::\d\d){0,2})?)?)?", re.I)
_ISO_TIME = re.compile(r"\d\d:\d\d(?::\d\d)?")


class _Bound(NamedTuple):
    unit: Unit
    value: str | float  # a date or a time stands for all that starts so


@dataclass(frozen=True)
class Column:
    """The columns of one name, in all tables."""

    name: str
    units: list[Unit]  # the commonest first
    main_unit: Unit  # what a bare number is in
    language: str  # in which a filter's value is read

    @property
    def ordered_units(self) -> list[Unit]:
        return [unit for unit in self.units if unit.is_ordered]

    @property
    def sort_prefix(self) -> str:
        return sort_prefix(self.name, next(iter(self.ordered_units), NUMBER))

    def clause(self, wanted: Value | date) -> Clause:
        """Match one value, a range `low..high` of which either end may be left out, or a comparison such as `<20`."""
        text = as_text(wanted)
        low, is_range, high = text.lower().partition("..")
        if is_range and not self.ordered_units and all(as_number(end) is None for end in (low, high)):
            return (*self.as_written(text), TagRange(self._text_tag(low), self._text_tag(high) + LAST))
        return (*self.as_written(text), *self.as_typed(text))

    def as_written(self, text: str) -> Clause:
        texts = [text.lower()]
        if BOOLEAN in self.units and (reading := read_value(text, self.language)).type == "boolean":
            texts.append(str(reading.value))
        return tuple(TagRange(tag, tag) for tag in map(self._text_tag, texts))

    def as_typed(self, text: str) -> Clause:
        """Nothing, unless the column has values that the text can be compared with."""
        if not self.ordered_units:
            return ()
        compared = COMPARISON.fullmatch(text)
        low, is_range, high = text.partition("..")
        if compared:
            low, high = ("", compared[3]) if compared[1] == "<" else (compared[3], "")
        elif not is_range:
            high = low
        ends = {end: self._bounds(end.strip()) for end in (low, high) if end}
        # In `1..2kg`, both are kilograms.
        named = [one.unit for bounds in ends.values() for one in bounds if one.unit.name]
        keys = {end: self._keys(bounds, named[0] if named else self.main_unit) for end, bounds in ends.items()}
        is_strict = bool(compared and not compared[2])
        return tuple(
            _between(prefix, keys[low][prefix] if low else "", keys[high][prefix] if high else "", is_strict)
            for prefix in dict.fromkeys(order_prefix(self.name, unit) for unit in self.ordered_units)
            if keys and all(prefix in by_prefix for by_prefix in keys.values())
        )

    def _bounds(self, text: str) -> list[_Bound]:
        """All that the text may be: 2031 is a number and a year."""
        shapes = {DATE: _ISO_DATE, TIME: _ISO_TIME}
        bounds = [_Bound(unit, text) for unit, shape in shapes.items() if shape.fullmatch(text)]
        if (number := as_number(text)) is not None and math.isfinite(number):
            bounds.append(_Bound(NUMBER, number))
        if bounds:
            return bounds
        reading = read_value(text, self.language)
        return [_Bound(unit, str(reading.value))] if (unit := unit_of(reading)).is_ordered else []

    def _keys(self, bounds: list[_Bound], implied: Unit) -> dict[str, str]:
        """Where the bounds lie among the tags of each measure."""
        keys, main = {}, self.main_unit
        for written, value in bounds:
            unit = implied if written == NUMBER else written
            keys[order_prefix(self.name, unit)] = order_key(value, unit)
            if unit.kind == "quantity" and unit.measure == main.measure:  # a cell with no unit is in the main one
                keys[order_prefix(self.name, NUMBER)] = order_key(float(value) * unit.scale / main.scale, NUMBER)
        return keys

    def _text_tag(self, text: str) -> str:
        return f"{tag_name(self.name)}~{text}"


def find_column(backend: Backend, name: str, language: str) -> Column | None:
    cells: Counter[Unit] = Counter()
    for tag, pages in _unit_tags(backend, units_prefix(name)).items():
        _, unit, on_each = read_unit_tag(tag)
        cells[unit] += pages * on_each
    units = sorted(cells, key=lambda unit: (-cells[unit], -unit.scale, unit))  # ties fall as they do in the tables
    named = [unit for unit in units if unit.name]
    is_plain = not named or cells[NUMBER] >= _PLAIN_SHARE * cells.total()
    return Column(name, units, NUMBER if is_plain else named[0], language) if units else None


def commonest_columns(backend: Backend) -> set[str]:
    return {read_unit_tag(tag)[0] for tag in _unit_tags(backend, UNIT_COUNTS)}


def _unit_tags(backend: Backend, prefix: str) -> dict[str, int]:
    return backend.count_tags(Plan(required=[(tags_starting(prefix),)], open_ended=True), prefix, _UNIT_TAGS)


def _between(prefix: str, low: str, high: str, is_strict: bool) -> TagRange:
    """An end that is empty is open."""
    if is_strict:
        low, high = low and low + LAST, high and before(high)
    return TagRange(prefix + low, prefix + high + LAST)
