"""Learn a host's tables from its sampled pages."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from heapq import nsmallest
from typing import Protocol

from threshr.outline.slots import key_of
from threshr.records.schema import Named, Schema, Table
from threshr.tabular.evidence import SampledPage
from threshr.tabular.lasting import Unnamed, column_names, earlier_names
from threshr.tabular.naming import address_name, unused
from threshr.tabular.page_types import MIN_PAGES, PageType, page_types
from threshr.tabular.places import way_to
from threshr.tabular.rows import Rows
from threshr.tabular.slot_columns import SlotColumns

MAX_COLUMNS = 200  # of each sort and type. Any other labelled row is a column all the same, under its label
MAX_ROW_TABLES = 30
MAX_PAGES = 50  # of one type, whose slots are read


class Slots(Protocol):
    """What the learning of the template has found out."""

    template: set[str]

    def class_names(self, slots: Iterable[str]) -> set[str]:
        """The common ones that it takes to find these slots on a page."""


def label_key(label: str) -> int:
    return key_of(f"label {label}")


def property_key(name: str) -> int:
    return key_of(f"property {name}")


def learn_schema(pages: Sequence[SampledPage], slots: Slots, previous: Schema, *, keeps_names: bool) -> Schema:
    """Without `keeps_names` nobody has seen the earlier names, so the better ones of a larger sample are taken."""
    records = [page for page in pages if not page.evidence.is_listing and not _is_list(page)]
    earlier = previous if keeps_names else Schema()
    types = {one.key: one for one in page_types(records)}
    found = [Unnamed(key, one.name, {page.title: () for page in one.pages}) for key, one in types.items()]
    page_tables = [
        _page_table(name, keys, [types[key.key] for key in keys], slots, previous, earlier)
        for name, keys in _by_name(found, earlier.page_types).items()
    ]
    headings = slots.class_names({page.heading_slot for one in types.values() for page in one.pages} - {""})
    taken = {table.name for table in page_tables}
    return Schema(tuple(page_tables), tuple(_row_tables(pages, earlier, taken)), tuple(sorted(headings)))


def _is_list(page: SampledPage) -> bool:
    return len(page.labelled) < 2 and any(rows.is_main for rows in page.row_tables)


def _by_name(found: Sequence[Unnamed], earlier: Sequence[Table]) -> dict[str, list[Named]]:
    before = earlier_names(found, [key for table in earlier for key in table.keys])
    tables: dict[str, list[Named]] = {}
    for one in found:
        name = before[one.key][1] if one.key in before else one.name
        tables.setdefault(name, []).append(one.named(name))
    return dict(sorted(tables.items()))


def _columns_of(name: str, tables: Sequence[Table]) -> Sequence[Named]:
    return next((table.columns for table in tables if table.name == name), ())


def _page_table(
    name: str, keys: list[Named], types: list[PageType], slots: Slots, previous: Schema, earlier: Schema
) -> Table:
    pages = [page for one in types for page in one.pages]
    # By title, so that the same pages are read before and after a redesign.
    some = nsmallest(MAX_PAGES, pages, key=lambda page: (key_of(page.title), page.url))
    learner = SlotColumns(some, slots.template, {column.key for column in _columns_of(name, previous.page_types)})
    unlabelled = sorted(learner.columns, key=lambda column: -sum(map(len, column.place.values())))[:MAX_COLUMNS]
    found = [
        *_usual(pages, lambda page: {label: one.texts for label, one in page.labelled.items()}, label_key),
        *_usual(pages, lambda page: page.evidence.declared.properties, property_key),
    ]
    for column in unlabelled:
        values = {some[page].title: [value.text for value in held] for page, held in column.place.items()}
        found.append(Unnamed(column.key, column.name, values, column.is_labelled, pages[0].language))
    return Table(
        name,
        tuple(keys),
        tuple(column_names(found, _columns_of(name, earlier.page_types))),
        slots=tuple(sorted(way_to(learner.slots))),
        class_names=tuple(sorted(slots.class_names(learner.slots))),
        leads=tuple(sorted(learner.leads)),
        splits=learner.splits,
        aliases=learner.aliases,
        lists=tuple(sorted(column.key for column in unlabelled if column.is_list)),
    )


def _usual(
    pages: Sequence[SampledPage], values_of: Callable[[SampledPage], Mapping[str, list[str]]], key: Callable[[str], int]
) -> Iterator[Unnamed]:
    by_name: dict[str, dict[str, list[str]]] = {}
    for page in pages:
        for name, texts in values_of(page).items():
            by_name.setdefault(name, {})[page.title] = texts
    for name in sorted(by_name, key=lambda name: (-len(by_name[name]), name))[:MAX_COLUMNS]:
        if len(by_name[name]) >= MIN_PAGES:
            yield Unnamed(key(name), name, by_name[name], key is label_key, pages[0].language, needs_model=False)


def _row_tables(pages: Sequence[SampledPage], earlier: Schema, taken: set[str]) -> Iterator[Table]:
    """Only the rows that are what their pages are for. Those of one shape are one table, whatever their addresses."""
    shapes: dict[int, list[tuple[str, Rows]]] = {}
    for page in pages:
        for rows in page.row_tables:
            shapes.setdefault(rows.key, []).extend([(page.url, rows)] * rows.is_main)
    sizes = Counter({key: sum(len(rows.rows) for _, rows in held) for key, held in shapes.items() if held})
    columns = {
        key: list(_row_columns(key, [rows for _, rows in shapes[key]])) for key, _ in sizes.most_common(MAX_ROW_TABLES)
    }
    found: list[Unnamed] = []
    for key, its_columns in columns.items():
        name = address_name([url for url, _ in shapes[key]]) or shapes[key][0][1].name
        name = unused(f"{name}_list" if name in taken else name, {*taken, *(one.name for one in found)})
        found.append(Unnamed(key, name, {owner: () for column in its_columns for owner in column.values}))
    for name, keys in _by_name(found, earlier.row_tables).items():
        held = [column for key in keys for column in columns[key.key]]
        yield Table(name, tuple(keys), tuple(column_names(held, _columns_of(name, earlier.row_tables))))


def row_column_key(shape: int, name: str) -> int:
    return key_of(f"{shape} {name}")


def _row_columns(shape: int, tables: list[Rows]) -> Iterator[Unnamed]:
    """A row is known by its longest value, which is likely its name."""
    columns: dict[str, dict[str, list[str]]] = {}
    for row in [row for table in tables for row in table.rows][: 10 * MAX_COLUMNS]:
        owner = max((text for name, one in row.items() if name != "link" for text in one.texts), key=len, default="")
        for name, one in row.items():
            columns.setdefault(name, {})[owner] = one.texts
    return (
        Unnamed(row_column_key(shape, name), name, values, True, needs_model=False) for name, values in columns.items()
    )
