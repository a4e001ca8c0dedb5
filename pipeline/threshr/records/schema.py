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
    is_as_written: bool = False  # a label or a property has that name without being known


class Table(msgspec.Struct, frozen=True, dict=True, omit_defaults=True):
    name: str
    keys: tuple[Named, ...]  # a layout and a folder of its pages, or the shape of its rows within pages
    columns: tuple[Named, ...] = ()
    # What it takes to find the columns that have no label.
    slots: tuple[int, ...] = ()  # with those around them
    class_names: tuple[str, ...] = ()  # those by which they are found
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

    @property
    def verdicts(self) -> set[tuple[str, int | str, object]]:
        """All that a page's cells may depend on: its name, each key or text that a page looks up, and the answer."""
        by_key: list[tuple[int | str, object]] = [
            *((key, "leads on") for key in self.slots),
            *((text, "counts") for text in (*self.class_names, *self.leads)),
            *((~one.key if one.is_as_written else one.key, one.name) for one in self.columns),
            *((key, "is a list") for key in self.lists),
            *self.splits.items(),
            *self.aliases.items(),
        ]
        return {(self.name, *pair) for pair in by_key}


class Schema(msgspec.Struct, frozen=True, dict=True, omit_defaults=True):
    page_types: tuple[Table, ...] = ()
    row_tables: tuple[Table, ...] = ()
    class_names: tuple[str, ...] = ()  # those by which the slots of the types' headings are found

    @cached_property
    def by_key(self) -> dict[int, Table]:
        return {one.key: table for table in (*self.page_types, *self.row_tables) for one in table.keys}

    @cached_property
    def common_names(self) -> frozenset[str]:
        return frozenset(self.class_names)

    def changes(self, other: "Schema") -> set[tuple[str, int | str]]:
        """The keys and the texts for which the two have other answers, each with its table's name if it has one."""
        return {(table, key) for table, key, _ in self._verdicts ^ other._verdicts}

    @property
    def _verdicts(self) -> set[tuple[str, int | str, object]]:
        return {
            *(verdict for table in (*self.page_types, *self.row_tables) for verdict in table.verdicts),
            *(("", key, table.name) for key, table in self.by_key.items()),
            *(("", name, "is common") for name in self.class_names),
            *(("", table.name, "is taken") for table in self.page_types),
        }
