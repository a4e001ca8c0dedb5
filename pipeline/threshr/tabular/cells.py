"""All that one page gives to the crawl's tables, under the names that the user has chosen."""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from threshr.outline import Outline
from threshr.outline.parts import boxes_around
from threshr.outline.slots import ROOT, key_of, key_within, names_of, slot_below
from threshr.records.cells import OWN_ROW, Cell, spelt
from threshr.records.keys import stable_key
from threshr.records.schema import Schema, Table
from threshr.settings.tables import TableSettings
from threshr.store.sql_files import public_views
from threshr.tabular.facts import Facts
from threshr.tabular.found import Search
from threshr.tabular.labels import Labelled
from threshr.tabular.learning import row_column_key
from threshr.tabular.naming import ANY_PAGE, address_name, type_name, unused
from threshr.tabular.own_row import Column, field_columns, with_facts
from threshr.tabular.page_types import type_keys
from threshr.tabular.readings import Style
from threshr.tabular.rows import Rows, list_name, rows_within
from threshr.urls.normalise import host_of

MAX_CELLS = 50_000  # of one page


@dataclass
class PageTables:
    """Its methods add rows. `keys` are those of the host's schema that they depend on."""

    outline: Outline
    schema: Schema
    settings: TableSettings
    style: Style
    cells: list[Cell] = field(default_factory=list)
    keys: set[int] = field(default_factory=set)
    is_cut: bool = False
    _rows: int = 0

    def __post_init__(self) -> None:
        document, heading = self.outline.document, self.outline.heading
        slot = ROOT
        for box in reversed(list(boxes_around(document, heading))) if heading is not None else ():
            slot = slot_below(slot, box, self.schema.common_names)
            self.keys.update(map(key_of, names_of(box.classes, box.id)))
        keys = type_keys(document.url, document.declared.subject, slot)
        self.keys.update(keys)
        self._type = next((self.schema.by_key[key] for key in keys if key in self.schema.by_key), None)
        by_itself = type_name(document.declared.subject) or (ANY_PAGE if document.type == "html" else document.type)
        self._table = self._type or Table(by_itself, ())

    def add_own_row(self, fields: Mapping[str, Any], labelled: dict[str, Labelled] | None) -> dict[str, Any]:
        """Return its `attributes`. With no `labelled` rows, not even none, the row has only the fields."""
        columns = field_columns(self.outline, fields)
        of_fields = {one.name for one in columns}
        if labelled is not None:
            facts = Facts(self.outline, self._table, self.style)
            columns = with_facts(columns, facts.of(labelled))
            self.keys.update(key_within(self._table.name, key) for key in facts.asked)
        row = self._add(self._table.name, OWN_ROW, stable_key(self.outline.document.url), columns)
        # A repeat is an attribute only for its label, or for how it writes a date.
        labels = {one.rows[0].blocks[-1] for one in (labelled or {}).values()}
        others = (one for one in row if one.origin != "field" and (one.column or one.name) not in of_fields)
        others = (
            one for one in others if one.origin != "repeat" or one.at in labels or "date" in one.values[0][1].type
        )
        return {one.name: one.attribute for one in others}

    def add_rows_within(self, kept: Collection[int] | None, title: str, labels: Container[str]) -> bool:
        """Return whether the page is nothing but a list of them."""
        document = self.outline.document
        for name, rows in document.ruled_rows.items():
            self._add_rows(name, title, ([Column.of_field(*pair) for pair in row.items()] for row in rows))
        # On a page of a known type, a table of one row is the page's own record.
        known = () if self._type else self.schema.by_key
        found = rows_within(Search(self.outline, self.style, kept, known, self.keys))
        found = [rows for rows in found if not rows.are_labelled_by(labels)]
        taken = {self._table.name, *(table.name for table in self.schema.page_types)}
        for one in found:
            table = self.schema.by_key.get(one.key) if one.is_main else None
            name = table.name if table else self._name_of(one, taken)
            taken.add(name)
            self.keys |= {one.key, key_of(name), key_of(name.removesuffix("_list"))}
            if name not in document.ruled_rows:
                # The rows beside a page's own text are that page's, even if another page has the same.
                self._add_rows(name, title if one.is_main else None, self._read(one, table or Table(name, ())))
        return not self._type and any(one.is_main for one in found)

    def _name_of(self, rows: Rows, taken: set[str]) -> str:
        own = address_name([self.outline.document.url])
        if rows.is_main and not self._type:
            name = own or rows.name
            return unused(f"{name}_list" if name in taken else name, taken)
        return unused(spelt(f"{self._table.name if self._type else own} {rows.name}"), taken)

    def _read(self, found: Rows, table: Table) -> Iterator[list[Column]]:
        texts: dict[str, list[str]] = {}
        for name, shown in (pair for row in found.rows for pair in row.items()):
            texts.setdefault(name, []).extend(shown.texts)
        styles = {name: self.style.within(some) for name, some in texts.items()}
        self.keys.update(key_within(table.name, row_column_key(found.key, name)) for name in texts)
        kept = {name: table.column_names.get(row_column_key(found.key, name), name) for name in texts}
        for row in found.rows:
            yield [
                Column.read(kept[name], shown.texts, styles[name], "label" if shown.is_labelled else "slot", shown.at)
                for name, shown in row.items()
            ]

    def _add_rows(self, table: str, title: str | None, rows: Iterable[list[Column]]) -> None:
        """The pages of one list are known by their `title`. A row that one page has twice is two rows."""
        url, seen = self.outline.document.url, Counter[str]()
        own_scope = url if title is None else f"{host_of(url)} {list_name(title)}"
        for columns in rows:
            if len(self.cells) + sum(len(one.values) for one in columns) > MAX_CELLS:
                self.is_cut = True
                return
            said = str([one.texts for one in columns])
            seen[said] += 1
            self._rows += 1
            # A row that leads to a page is the same wherever it is listed.
            scope = "" if title is not None and columns[-1].name == "link" else own_scope
            self._add(table, self._rows, stable_key(f"{scope} {said} {seen[said]}"), columns)

    def _add(self, table: str, number: int, key: int, columns: Sequence[Column]) -> list[Column]:
        """Return the columns as the user's settings leave them."""
        name, shown = self.settings.name_of(table), dict[str, Column]()
        for one in columns:
            own = one.column or spelt(one.name)
            if chosen := self.settings.name_of(table, own):
                chosen = unused(chosen, shown) if chosen in shown else chosen
                shown[chosen] = one if chosen == own else one._replace(name=chosen)
        name = f"{name}_table" if name in public_views() else name
        values = ((column, one, value) for column, one in shown.items() for value in one.values) if name else ()
        self.cells += [
            Cell(name, number, key, column, position, text, *reading, one.origin, one.at)
            for position, (column, one, (text, reading)) in enumerate(values)
        ]
        return list(shown.values())
