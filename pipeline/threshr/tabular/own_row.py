"""A page's own row in the table of its type: its usual fields, labelled rows, main item and unlabelled slots."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from threshr.documents.marks import join_address
from threshr.outline import Outline
from threshr.outline.text import is_prose, words_of
from threshr.records.cells import CellOrigin, Reading, spelt
from threshr.records.documents import MAX_SHORT
from threshr.records.schema import Table
from threshr.tabular.evidence import MAX_LINES, may_state_fact, own_lines
from threshr.tabular.labels import Labelled, labelled_values
from threshr.tabular.learning import label_key, property_key
from threshr.tabular.naming import unused
from threshr.tabular.phrases import Lines, phrases_of
from threshr.tabular.places import blocks_in_slots, by_place, narrowest
from threshr.tabular.readings import MACHINE, TEXT, Style, as_value, read

MAX_ITEMS = 100  # of a list

_FIRST = ("title", "published", "modified", "author", "categories", "price", "currency", "sku", "brand", "in_stock")
_NO_COLUMNS = ("structured", "attributes", "description", "html_title", "truncated")
_ONLY_TEXT = ("title", "author", "sku", "brand")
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
    return [Column.of_field(name, fields[name], places.get(name)) for name in plain]


def with_facts(
    fields: list[Column], outline: Outline, labelled: dict[str, Labelled], table: Table, style: Style
) -> list[Column]:
    """Of two that have one name, the first stands. One that says what a field does shows where that field is."""
    row = {spelt(field.name): field for field in fields}
    facts: dict[str, Column] = {}
    for one in _facts(outline, labelled, table, style):
        facts.setdefault(spelt(one.name), one)
    for name, one in facts.items():
        repeated = next((spelt(field.name) for field in fields if _repeats(one, field)), None)
        if repeated and row[repeated].at is None:
            row[repeated] = row[repeated]._replace(at=one.at)
        row[unused(name, {"url", *row}) if name == "url" or name in row else name] = (
            one._replace(origin="repeat") if repeated else one
        )
    return [one._replace(column=name) for name, one in row.items() if name]


def _facts(outline: Outline, labelled: dict[str, Labelled], table: Table, style: Style) -> Iterator[Column]:
    names = table.column_names
    # Where a label has few values, cleaning may take each of them for template.
    known = (
        [
            row
            for row in rows
            if label_key(row.label) in names and row.label not in labelled and _is_own(outline, row.blocks[0])
        ]
        for rows in outline.records
    )
    labelled = labelled | labelled_values(outline.document, known)
    for label, one in labelled.items():
        yield Column.read(names.get(label_key(label), label), one.texts, style, one.origin, one.rows[0].blocks[-1])
    yield from _unlabelled(outline, labelled, table, style) if table.slots else ()
    for name, texts in outline.document.declared.properties.items():
        column = names.get(property_key(name), name)
        if name == "image" and (address := join_address(outline.document.url, texts[0]) or "").startswith("http"):
            yield Column(column, [(address, Reading("image", address))], "item", None)
        elif len(texts) > 1 or not is_prose(texts[0]):
            yield Column.read(column, texts, MACHINE, "item", None)


def _is_own(outline: Outline, at: int) -> bool:
    return at in outline.near or not (at in outline.said or outline.is_aside(at) or at < (outline.heading or 0))


def _unlabelled(outline: Outline, labelled: dict[str, Labelled], table: Table, style: Style) -> Iterator[Column]:
    document, heading = outline.document, -1 if outline.heading is None else outline.heading
    slots = dict(blocks_in_slots(document, table))
    own = own_lines((at for at in slots if may_state_fact(outline, at)), heading, outline.in_teasers, labelled)
    lines = Lines(document).at(sorted(own)[:MAX_LINES])
    places = by_place(((phrase, slots[line.at]) for line in lines for phrase in phrases_of(line)), heading, table.leads)
    for key, values in narrowest(places, table):
        texts = list(dict.fromkeys(value.text for value in values if len(value.text) <= MAX_SHORT))[:MAX_ITEMS]
        first = values[0]
        by_label = None if first.phrase.is_prose else table.column_names.get(label_key(first.lead))
        if texts and (name := table.column_names.get(key) or by_label):
            yield Column.read(
                name,
                texts,
                style,
                "slot" if key in table.column_names else "line",
                first.phrase.line.at,
                key in table.lists,
            )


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
