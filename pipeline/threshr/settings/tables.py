"""Settings of the crawl's tables: the user's own rules for rows, and other names for tables and columns."""

from functools import cached_property
from typing import Annotated

from msgspec import Meta

from threshr.records.cells import spelt
from threshr.settings.parsing import FieldRule
from threshr.settings.section import BadSetting, Section

_SPELLING = "use lower-case letters, digits and single underscores"


class RowRule(Section, frozen=True):
    name: str
    css: str = ""
    xpath: str = ""
    url: str = ""
    columns: tuple[FieldRule, ...] = ()

    @property
    def selector(self) -> FieldRule:
        return FieldRule("text", self.xpath, self.css, url=self.url)

    def __post_init__(self) -> None:
        if not self.name or spelt(self.name) != self.name:
            raise BadSetting("rows", f'"{self.name}" cannot name a table.', f"{_SPELLING}.", self.name)
        if bool(self.css) == bool(self.xpath):
            raise BadSetting(
                "rows", f'"{self.name}" needs css or xpath.', "give one, which matches each row.", self.name
            )
        names = [column.name for column in self.columns]
        if "url" in names or len(set(names)) < len(names) or any(one.json_ld or one.fragment for one in self.columns):
            fix = "give each a name of its own other than url, and css or xpath."
            raise BadSetting("rows", f'the columns of "{self.name}" cannot be used.', fix, self.name)
        self.selector.as_xpath()


class TableSettings(Section, frozen=True, dict=True):
    rename: Annotated[
        tuple[tuple[str, str], ...], Meta(description="`[name, new name]` pairs. A name is `TABLE` or `TABLE.COLUMN`.")
    ] = ()
    hide: Annotated[tuple[str, ...], Meta(description="Tables and columns to leave out, named as in `rename`.")] = ()
    rows: Annotated[
        tuple[RowRule, ...], Meta(description="Rules that give a row for each match, each `[[tables.rows]]`.")
    ] = ()

    def name_of(self, table: str, column: str = "") -> str:
        """What a table or a column is to be called, or an empty string if it is hidden.

        A column's table may be given by either of its names.
        """
        if not self._chosen:
            return column or table
        renamed = self._chosen.get((table,), table)
        if not column:
            return "" if self._chosen.get((renamed,)) == "" else renamed
        return self._chosen.get((table, column), self._chosen.get((renamed, column), column))

    @cached_property
    def _chosen(self) -> dict[tuple[str, ...], str]:
        return {_parts(name): new for name, new in (*self.rename, *((name, "") for name in self.hide))}

    def __post_init__(self) -> None:
        for key, name in (*(("rename", name) for name, _ in self.rename), *(("hide", name) for name in self.hide)):
            if len(parts := _parts(name)) > 2 or not all(parts) or parts[1:] == ("url",):
                fix = "write TABLE or TABLE.COLUMN, as `threshr tables` shows them. Each table keeps its url."
                raise BadSetting(key, f'"{name}" names no table or column.', fix, name)
        for _, new in self.rename:
            if not new or spelt(new) != new or new == "url":
                raise BadSetting("rename", f'"{new}" cannot be a name.', f"{_SPELLING}, and not url.", new)


def _parts(name: str) -> tuple[str, ...]:
    return tuple(map(spelt, name.split(".")))
