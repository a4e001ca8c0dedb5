"""What the name in a filter, a facet or a sort stands for: a field, or else a column of the crawl's tables."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from difflib import get_close_matches
from itertools import islice
from typing import Any

from threshr.errors import UsageError, suggest
from threshr.records.cells import spelt
from threshr.records.documents import DATE_FIELDS
from threshr.search.backend import Clause
from threshr.search.column_tags import Unit, tag_name
from threshr.search.columns import Column, commonest_columns, find_column
from threshr.search.syntax import MAX_OPERATORS, TypedQuery
from threshr.search.tags import (
    AUTOMATIC,
    BUILT_IN,
    MAX_VALUE_CHARS,
    SORT_MARK,
    YEAR_MARK,
    Value,
    as_text,
    filter_clause,
    is_comparison,
    values_of,
)
from threshr.search.vocabulary import Vocabulary

COLUMN = "attributes."  # before a name, it says that the column is meant
BY_YEAR = ".year"  # after a date field's name, it makes a facet of years
MAX_FILTER_VALUES = 100
_MAX_NOTICES = _UNITS_SHOWN = 5
_DATE = r"\d{4}(?:-\d\d(?:-\d\d(?:[Tt ][\d:+Zz-]*)?)?)?"
_DATE_FILTER = re.compile(rf"(?:[<>]=?\s*)?{_DATE}|(?:{_DATE})?\.\.(?:{_DATE})?")


class Filters:
    """Serves one search. Columns are looked up by name, since an index may have too many to list."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._fields = vocabulary, {*BUILT_IN, *vocabulary.field_names}
        self._columns: dict[str, Column | None] = {}

    def check(self, names: Iterable[str]) -> None:
        for name in names:
            if name.removesuffix(BY_YEAR) not in self._fields and not self._column(name):
                columns = get_close_matches(_column_name(name), commonest_columns(self._vocabulary.backend))
                fix = suggest(name, {*self._fields, *columns}, "Fields")
                cause = f"no indexed page has a field or a column called {name!r}."
                raise UsageError(cause, f"{fix} `threshr tables` lists the columns.")

    def columns_among(self, pairs: Mapping[str, Sequence[str]]) -> dict[str, str]:
        """Of a query's `name:value` pairs that name no field, the names that filter, with the column of each.

        A manual's tables have columns such as `error` and `note`, so a name alone does not make a filter.
        """
        names = {name: _column_name(name) for name in islice(pairs, MAX_OPERATORS)}
        meant = {column for name, column in names.items() if self._is_meant(name, pairs[name])}
        return {name: COLUMN + column for name, column in names.items() if column in meant}

    def clause(self, name: str, values: Sequence[Value | date]) -> Clause:
        column, values = self._column(name), values[:MAX_FILTER_VALUES]
        field = name.removesuffix(BY_YEAR)
        clauses = (column.clause(value) if column else filter_clause(field, value) for value in values)
        return tuple(part for clause in clauses for part in clause)

    def is_column(self, name: str) -> bool:
        return self._column(name) is not None

    def facet_prefix(self, name: str) -> str:
        if not (column := self._column(name)) and name.endswith(BY_YEAR):
            return name.removesuffix(BY_YEAR) + YEAR_MARK
        return f"{tag_name(column.name) if column else 'host' if name == 'site' else name}="

    def sort_prefix(self, name: str) -> str:
        column = self._column(name)
        return column.sort_prefix if column else name + SORT_MARK

    def notices(self, typed: TypedQuery, given: Mapping[str, Any]) -> list[str]:
        """What the filters of a query, and those given beside it, do that its reader may not expect."""
        unknown = islice(typed.unknown.items(), MAX_OPERATORS)
        notices = [self._why_words(name, as_text(values[0])) for name, values in unknown if name[0].isalpha()]
        for name, values in [*typed.filters.items(), *given.items(), *typed.excluded_filters]:
            if len(values_of(values)) > MAX_FILTER_VALUES:
                notices.append(f'Only the first {MAX_FILTER_VALUES} values of "{name}" were used.')
            if any(isinstance(value, str) and len(value) > MAX_VALUE_CHARS for value in values_of(values)):
                notices.append(f'"{name}" was compared by its first {MAX_VALUE_CHARS} characters only.')
        for name, values in [*typed.filters.items(), *given.items()]:
            notices += self._filter_notices(name, [as_text(value) for value in values_of(values)[:MAX_FILTER_VALUES]])
        return list(dict.fromkeys(notices))[:_MAX_NOTICES]

    def _why_words(self, name: str, text: str) -> str:
        if not (column := self._find(name)):
            return f'No page has a field called "{name}", so it was searched for as words.'
        why = _why_not_compared(column, text) or f'No page has "{text}" in the column "{column.name}"'
        return f"{why}, so it was searched for as words."

    def _filter_notices(self, name: str, texts: Sequence[str]) -> list[str]:
        if column := self._column(name):
            return [notice for text in texts if (notice := self._column_notice(column, text))]
        if name in AUTOMATIC and name not in self._fields:
            return [f'No page has a field called "{name}", so none matches its filter.']
        if name in DATE_FIELDS and (odd := [text for text in texts if not _DATE_FILTER.fullmatch(text)]):
            return [f'"{name}" cannot be compared with "{odd[0]}". Write a date as 2024, 2024-03 or 2024-03-05.']
        hidden = self._find(name) if texts else None
        if (
            hidden
            and not self._vocabulary.matches(self.clause(name, texts))
            and self._vocabulary.matches(self.clause(COLUMN + name, texts))
        ):
            return [f'"{name}" is a field, and no page matches it. For the column, write {COLUMN}{hidden.name}.']
        return []

    def _column_notice(self, column: Column, text: str) -> str | None:
        if (why := _why_not_compared(column, text)) and not self._vocabulary.matches(column.clause(text)):
            return f"{why}, so no page matches its filter."
        main = column.main_unit
        others = [unit for unit in column.units if unit.name and unit != main]
        is_bare = not text.strip("<>=-.0123456789 ") and column.as_typed(text)
        if is_bare and main.name and any((unit.measure, unit.scale) != (main.measure, main.scale) for unit in others):
            return f'"{text}" was taken to be in {main.name}. The column "{column.name}" also has {_listed(others)}.'
        return None

    def _is_meant(self, name: str, values: Sequence[str]) -> bool:
        if not any(map(str.isalpha, name)) or not (column := self._find(name)):  # as in 16:9
            return False
        if name.lower().startswith(COLUMN):
            return True
        texts = [as_text(value) for value in values[:MAX_OPERATORS]]
        if any(is_comparison(text) and column.as_typed(text) for text in texts):
            return True
        return self._vocabulary.matches(
            tuple(part for text in texts for part in column.as_written(text) + column.as_typed(text))
        )

    def _column(self, name: str) -> Column | None:
        """A field wins a clash of names."""
        return None if name in self._fields else self._find(name)

    def _find(self, written: str) -> Column | None:
        if (name := _column_name(written)) not in self._columns:
            self._columns[name] = find_column(self._vocabulary.backend, name, self._vocabulary.languages[0])
        return self._columns[name]


def _column_name(written: str) -> str:
    return spelt(written[len(COLUMN) :] if written.lower().startswith(COLUMN) else written)


def _why_not_compared(column: Column, text: str) -> str | None:
    if not is_comparison(text) or column.as_typed(text):
        return None
    if not column.ordered_units:
        return f'The column "{column.name}" holds only text, which cannot be compared with "{text}"'
    return f'The column "{column.name}" holds {_listed(column.ordered_units)}, which cannot be compared with "{text}"'


def _listed(units: Sequence[Unit]) -> str:
    plain = {"quantity": "numbers", "date": "dates", "time": "times"}
    return ", ".join(unit.name or plain[unit.kind] for unit in units[:_UNITS_SHOWN])
