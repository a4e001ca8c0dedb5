"""The signs that a host's pages, though fetched, are read wrongly. docs/checking.md lists them."""

from collections import Counter
from collections.abc import Container, Iterator
from itertools import chain
from typing import Any, NamedTuple

from threshr.output.wording import shortened
from threshr.rounds.figures import examining, user_names
from threshr.settings import Settings
from threshr.store.tables import Tables

MAX_TITLE_CHARS = 80
MAX_FALLS = 20  # of one host
_IF_MEANT = "or run `threshr status --accept` if that is right"
_COLUMN_FALL = "host, table_name, column_name, due, due_rows, filled, rows_to_fill, user_names, changed_example"


class Alarm(NamedTuple):
    host: str
    words: str


def alarms(tables: Tables, down_hosts: Container[str]) -> Iterator[Alarm]:
    """What a host that is down has lost is no further news."""
    yield from map(_page_fault, tables.rows("review/page_faults"))
    if not tables.has_rows("host_figures"):
        return
    suspects = examining(tables, tables["suspect_hosts"])
    of_pages = chain(_text_falls(suspects), _column_falls(suspects)) if suspects.has_rows("examined_hosts") else ()
    counts = Counter[str]()
    for one in chain(of_pages, _pattern_falls(tables)):
        counts[one.host] += 1
        if one.host not in down_hosts and counts[one.host] <= MAX_FALLS:
            yield one


def is_users_wish(settings: Settings, table: str, column: str, earlier_names: list[str]) -> bool:
    """Whether a column went because it was hidden or renamed, or because its rule or its new name was taken back."""
    names = settings.tables
    is_renamed = names.name_of(table) != table or names.name_of(table, column) != column
    return is_renamed or not set(earlier_names or ()) <= set(user_names(settings))


def _page_fault(row: dict[str, Any]) -> Alarm:
    some = f"{row['count']:,} of its {row['total']:,} content pages"
    if row["fault"] == "nearly_empty":
        cause = f"{some} are nearly empty"
        fix = "keep with `include` what `threshr explain URL` shows as cut, or give their kind in patterns.kinds"
    else:
        have = f'share the title "{shortened(row["title"], MAX_TITLE_CHARS)}"' if row["title"] else "have no title"
        cause, fix = f"{some} {have}", "set the host's `title` to a selector that `threshr explain URL` offers"
    return _alarm(row["host"], cause, fix, row["example"])


def _text_falls(tables: Tables) -> Iterator[Alarm]:
    for host, had, has, example in tables.select("text_falls", "host, had, has, example", "true order by host"):
        cause = f"its text has fallen from {had:,} to {has:,} characters since the last run"
        yield _alarm(host, cause, f"find the cause with `threshr explain URL`, {_IF_MEANT}", example)


def _column_falls(tables: Tables) -> Iterator[Alarm]:
    settings, lost_table = tables.value("settings"), None
    in_order = "has_fallen order by host, table_name, column_name != 'url', column_name"
    for host, table, column, had, of, has, rows, names, example in tables.stream(
        "column_shares", _COLUMN_FALL, in_order
    ):
        if (host, table) == lost_table:
            continue
        if column == "url":
            lost_table, cause = (host, table), f'its table "{table}" has fallen from {had:,} rows to {has:,}'
        else:
            cause = f'the column "{column}" of its table "{table}" has fallen from {had:,} of {of:,} rows filled'
            cause += f" to {has:,} of {rows:,}"
        if not is_users_wish(settings, table, column, names):
            fix = "correct its rule" if names else "find the cause with `threshr explain URL`"
            yield _alarm(host, f"{cause} since the last run", f"{fix}, {_IF_MEANT}", example)


def _pattern_falls(tables: Tables) -> Iterator[Alarm]:
    rows = tables.select("pattern_falls", "host, pattern, unfetched, example", "true order by host, pattern")
    for host, pattern, unfetched, example in rows:
        cause = f"the URL pattern {pattern} gave content in earlier runs, and now leaves {unfetched:,} of its URLs"
        yield _alarm(host, f"{cause} unfetched", f"name them with a `+` rule in scope.rules, {_IF_MEANT}", example)


def _alarm(host: str, cause: str, fix: str, example: str) -> Alarm:
    """But for its numbers and its example, it stays the same for as long as it lasts."""
    return Alarm(host, f"on {host}, {cause} ({fix}), e.g. {example}")
