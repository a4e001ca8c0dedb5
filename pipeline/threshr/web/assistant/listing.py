"""The answers of the tools `sites` and `rows`."""

from collections.abc import Mapping, Sequence
from typing import Any

from threshr.operations.catalog import NO_TABLES, column_named, layout_named, typed_columns
from threshr.operations.table_rows import Paging, matching_rows
from threshr.output.inline import address
from threshr.output.wording import counted
from threshr.store.formats import as_readable
from threshr.web.assistant.writing import quoted
from threshr.web.shown import ShownCrawl

MAX_LISTED = 20  # sites, and tables
MAX_ROWS, MAX_COLUMNS = 100, 50
DEFAULT_COLUMNS = 12
MAX_CELL = 120  # characters


def sites(shown: ShownCrawl, offset: int) -> str:
    hosts = shown.remembered("sites", lambda: _hosts(shown))
    tables = [layout.table for layout in shown.catalog().layouts.values()]
    lines = [f"{counted(len(hosts), 'site')}. Give one to `search` as the filter `site`.", ""]
    for host, pages, unfetched, fetched_at in hosts[offset : offset + MAX_LISTED]:
        about = [counted(pages, "page"), *[f"{counted(unfetched, 'URL')} not fetched"] * bool(unfetched)]
        about += [f"last fetched {fetched_at:%Y-%m-%d}"] if fetched_at else []
        lines.append(f"- {quoted(host)}: {', '.join(about)}")
    lines += ["", f"{counted(len(tables), 'table')}. {'Give one to `rows`.' if tables else NO_TABLES}", ""]
    for table in tables[offset : offset + MAX_LISTED]:
        columns = typed_columns(table)
        names = [f"{one.name} ({', '.join(filter(None, [one.type, one.unit]))})" for one in columns[:DEFAULT_COLUMNS]]
        more = f", and {len(columns) - DEFAULT_COLUMNS} more" * (len(columns) > DEFAULT_COLUMNS)
        lines.append(f"- {table.name}, {counted(table.rows, 'row')}: {quoted(', '.join(names), 1000)}{more}")
    if offset + MAX_LISTED < max(len(hosts), len(tables)):
        lines += ["", f"For more, give offset={offset + MAX_LISTED}."]
    return "\n".join(lines).strip()


def rows(
    shown: ShownCrawl, name: str, filters: Mapping[str, Any], names: Sequence[str], sort: str, limit: int, offset: int
) -> str:
    layout = layout_named(shown.catalog().layouts, name)
    table = layout.table
    asked = [column_named(table, one) for one in [*names, *filters, *filter(None, [sort.removeprefix("-")])]]
    usual = [] if names else typed_columns(table)[:DEFAULT_COLUMNS]
    columns = list(dict.fromkeys([table.columns[0], *usual, *asked]))
    found, total = matching_rows(shown.workspace, layout, columns, filters, Paging(sort, offset, limit))
    if not found:
        fix = "a lower offset" if total else "fewer filters"
        return f"{counted(total, 'row')} of {table.rows:,} match, so there is none to show. Give {fix}."
    header = [quoted(one.name + f" ({one.unit})" * bool(one.unit)) for one in columns]
    cells = [[address(url), *(_cell(value) for value in values)] for url, *values in found]
    written = "\n".join(f"| {' | '.join(line)} |" for line in [header, ["---"] * len(columns), *cells])
    notes = [f"Rows {offset + 1:,} to {offset + len(found):,} of {total:,}."]
    notes += [f"For more, give offset={offset + limit}."] * (offset + limit < total)
    if others := [one.name for one in typed_columns(table) if one not in columns and not names]:
        notes.append(f"Other columns: {quoted(', '.join(others), 1000)}.")
    return f"{written}\n\n{' '.join(notes)}"


def _hosts(shown: ShownCrawl) -> list[tuple[Any, ...]]:
    with shown.workspace.reading() as tables:
        columns = "host, searchable_pages, unfetched, last_fetched_at"
        return tables.select("hosts", columns, "searchable_pages > 0 order by searchable_pages desc, host")


def _cell(value: Any) -> str:
    return "" if value is None else quoted(as_readable(value), MAX_CELL)
