"""What was learnt of a host's tables: its types of page, their columns, and the names that both keep."""

from functools import cached_property
from typing import Literal

import msgspec

# How the values that share a place are told apart.
Split = Literal["element", "markup", "wording", "type", "position"]


class Named(msgspec.Struct, frozen=True, array_like=True):
    """A table or a column. Several may have one name, as the old and the new place do during a redesign."""

    key: int
    name: str
    marks: tuple[int, ...] = ()  # hashes of some of its values, by which it is known after a redesign


class Table(msgspec.Struct, frozen=True, dict=True, omit_defaults=True):
    name: str
    keys: tuple[Named, ...]  # a layout and a folder of its pages, or the shape of its rows within pages
    columns: tuple[Named, ...] = ()
    # What it takes to find the columns that have no label.
    slots: tuple[int, ...] = ()  # with those around them
    class_names: tuple[str, ...] = ()  # the common ones on and beside the way to them
    leads: tuple[str, ...] = ()  # the texts that name what follows them
    splits: dict[int, Split] = {}
    aliases: dict[int, int] = {}  # the places that stand in for another
    lists: tuple[int, ...] = ()  # the columns that hold several values

    @cached_property
    def column_names(self) -> dict[int, str]:
        return {column.key: column.name for column in self.columns}

    @cached_property
    def common_names(self) -> frozenset[str]:
        return frozenset(self.class_names)

    @cached_property
    def effect(self) -> object:
        """All that a page's cells depend on."""
        finding = self.slots, self.class_names, self.leads, self.splits, self.aliases, self.lists
        return self.name, self.column_names, finding


class Schema(msgspec.Struct, frozen=True, dict=True, omit_defaults=True):
    page_types: tuple[Table, ...] = ()
    row_tables: tuple[Table, ...] = ()
    class_names: tuple[str, ...] = ()  # the common ones on and beside the way to the types' headings

    @cached_property
    def by_key(self) -> dict[int, Table]:
        return {one.key: table for table in (*self.page_types, *self.row_tables) for one in table.keys}

    @cached_property
    def words(self) -> set[str]:
        """Those that decide a page's type, or whether the rows within it may take a name."""
        return {*self.class_names, *(table.name for table in self.page_types)}

    def changed_keys(self, other: "Schema") -> set[int]:
        """The keys under which the two give a page other cells."""
        effects = [{key: table.effect for key, table in one.by_key.items()} for one in (self, other)]
        return {key for key in effects[0].keys() | effects[1].keys() if effects[0].get(key) != effects[1].get(key)}
