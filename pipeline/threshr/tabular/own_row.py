"""A page's own row in the table of its type: its usual fields, and then its other facts."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from threshr.outline import Outline
from threshr.outline.text import words_of
from threshr.records.cells import CellOrigin, Reading, spelt
from threshr.records.documents import USUAL_FIELDS
from threshr.tabular.naming import unused
from threshr.tabular.readings import MACHINE, TEXT, Style, as_value, read

_FIRST = ("title", *USUAL_FIELDS)
_NO_COLUMNS = ("structured", "attributes", "description", "html_title", "truncated")
_ONLY_TEXT = ("title", "author", "sku", "brand")
# Software fills these in from others when it knows no better. A table has them if any of its pages says more.
_COPIED_FROM = {"modified": "published", "brand": "title", "sku": "title"}
_LIST = Reading("list")


class Column(NamedTuple):
    """What one row has in a column."""

    name: str  # as written
    values: list[tuple[str, Reading]]
    origin: CellOrigin
    at: int | None
    column: str = ""  # unless that is `name` as it is spelt

    @classmethod
    def read(
        cls, name: str, texts: list[str], style: Style, origin: CellOrigin, at: int | None, is_list: bool = False
    ) -> "Column":
        return cls(
            name, [(text, _LIST if is_list or len(texts) > 1 else read(text, style)) for text in texts], origin, at
        )

    @classmethod
    def of_field(cls, name: str, field: Any, at: int | None = None) -> "Column":
        """A field has its type already."""
        if isinstance(field, list | tuple):
            values = [(str(one), _LIST) for one in field]
        elif isinstance(field, bool):
            values = [(str(field).lower(), Reading("boolean", str(field).lower()))]
        elif isinstance(field, int | float):
            values = [(as_value(field), Reading("money" if name == "price" else "number", as_value(field)))]
        else:
            values = [(str(field), TEXT if name in _ONLY_TEXT else read(str(field), MACHINE))]
        return cls(name, values, "field", at)

    @property
    def texts(self) -> list[str]:
        return [text for text, _ in self.values]

    @property
    def attribute(self) -> str | list[str]:
        return self.texts if self.values[0][1].type == "list" else self.texts[0]


def field_columns(outline: Outline, fields: Mapping[str, Any]) -> list[Column]:
    """`fields` holds the title too."""
    names = [*filter(fields.__contains__, _FIRST), *sorted(fields.keys() - {*_FIRST, *_NO_COLUMNS, "url"})]
    places = {"title": outline.heading, "price": next(iter(outline.price), None)}
    plain = (name for name in names if fields[name] not in (None, "", []) and not isinstance(fields[name], dict))
    copies = {name for name, source in _COPIED_FROM.items() if fields.get(name) == fields.get(source)}
    copies.difference_update(outline.document.ruled_fields)
    columns = (Column.of_field(name, fields[name], places.get(name)) for name in plain)
    return [one._replace(origin="repeat") if one.name in copies else one for one in columns]


def with_facts(fields: list[Column], found: Iterable[Column]) -> list[Column]:
    """Of two that have one name, the first stands. One that says what a field does shows where that field is."""
    row = {spelt(field.name): field for field in fields}
    facts: dict[str, Column] = {}
    for one in found:
        facts.setdefault(spelt(one.name), one)
    for name, one in facts.items():
        repeated = next((spelt(field.name) for field in fields if _repeats(one, field)), None)
        if repeated and row[repeated].at is None:
            row[repeated] = row[repeated]._replace(at=one.at)
        row[unused(name, {"url", *row}) if name == "url" or name in row else name] = (
            one._replace(origin="repeat") if repeated else one
        )
    return [one._replace(column=name) for name, one in row.items() if name]


def _repeats(fact: Column, field: Column) -> bool:
    reading, known = fact.values[0][1], field.values[0][1]
    if known.type in ("date", "datetime") and reading.type in ("date", "datetime"):
        return str(known.value)[:10] == str(reading.value)[:10]
    if known.type == "money":
        return reading.type in ("money", "number") and reading.value == known.value
    texts, known_texts = [_plain(text) for text in fact.texts], [_plain(text) for text in field.texts]
    if field.name == "author" and texts[0].endswith(f" {known_texts[0]}"):  # as in "Started by Ann"
        return len(texts) == 1
    return known.type in ("text", "list") and (
        " ".join(texts) == " ".join(known_texts) or set(texts) <= set(known_texts)
    )


@lru_cache(maxsize=1024)
def _plain(text: str) -> str:
    return " ".join(words_of(text))
