"""How each host is doing, and which hosts' trouble is the whole crawl's."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import fields, replace
from datetime import datetime

from threshr.errors import UsageError, suggest
from threshr.frontier.budgets import with_budgets
from threshr.records.reasons import REFUSALS, down_in_words, in_words
from threshr.records.reports import HostHealth
from threshr.store.sql_files import literal
from threshr.store.tables import Tables

DOWN_SHARE = 0.9  # of a host's tried URLs
MAX_FAILING_SHARE = 0.25
FEW_HOSTS = 50  # among more, some are always down, so only their share counts
MAX_HOSTS_LISTED = 1000
_MAX_HOSTS_NAMED, _MAX_CAUSES = 10, 3
_COLUMNS = ", ".join(field.name for field in fields(HostHealth) if field.name != "alarms")
_GROUPS = {"seeded hosts": "is_seeded", "hosts that had pages": "had_pages", "hosts": "tried > 0 or is_down"}


class Health:
    def __init__(self, tables: Tables, now: datetime) -> None:
        self._tables = tables
        self._hosts = with_budgets(tables).make("host_health", now=now, down_share=DOWN_SHARE)

    def worst_hosts(self, alarms: Counter[str]) -> tuple[HostHealth, ...]:
        """Those that are down, then those with `alarms`, and then the others."""
        first = f"not is_down, host not in (select unnest({literal(list(alarms))}::text[])),"
        return tuple(replace(one, alarms=alarms[one.host]) for one in self._worst("true", MAX_HOSTS_LISTED, first))

    def dead_sites(self) -> tuple[str, ...]:
        """In words: each of a few seeded hosts, or of a few that had pages, that is down; of many, a large share."""
        named: dict[str, HostHealth] = {}
        never_worked = self._tables.column(self._hosts, "host", "is_down and is_seeded and not had_pages")
        shares = []
        for group, where in _GROUPS.items():
            count, down = self._tables.select(self._hosts, "count(*), count(*) filter (is_down)", where)[0]
            if count <= FEW_HOSTS and group != "hosts":
                named |= {one.host: one for one in self._worst(f"is_down and {where}", FEW_HOSTS)}
            elif count > FEW_HOSTS and down > MAX_FAILING_SHARE * count:
                [worst] = self._worst(f"is_down and ({where})", 1)
                shares.append(f"{down:,} of {count:,} {group} are down, e.g. {_trouble(worst)}")
        troubles = [_trouble(one, may_be_mistyped=one.host in never_worked) for one in named.values()]
        return (*at_most(troubles, "hosts are down"), *shares[:1])

    def paused_sites(self) -> tuple[str, ...]:
        """In words: the seeded hosts, and those that had pages, that asked for a pause."""
        asked = self._worst("not is_down and reason = 'retry_after' and (is_seeded or had_pages)", MAX_HOSTS_LISTED)
        pauses = [
            f"{one.host} is paused, with {one.waiting:,} URLs waiting: {in_words('retry_after')}" for one in asked
        ]
        return tuple(at_most(pauses, "hosts are paused"))

    def down_hosts(self) -> set[str]:
        return set(self._tables.column(self._hosts, "host", "is_down"))

    def largest_hosts(self, limit: int) -> list[str]:
        worth_a_look = "(pages > 0 or had_pages or is_seeded)"
        return self._tables.column(self._hosts, "host", f"{worth_a_look} order by pages desc, host limit {limit}")

    def check_host(self, host: str) -> None:
        if not self._tables.has_rows(self._hosts, "host = $host", host=host):
            fix = suggest(host, self.largest_hosts(_MAX_HOSTS_NAMED), "Its largest hosts")
            raise UsageError(f'the crawl has no host "{host[:100]}".', fix)

    def _worst(self, where: str, limit: int, first: str = "") -> list[HostHealth]:
        rows = self._tables.select(self._hosts, _COLUMNS, f"({where}) order by {first} place limit {limit}")
        return [HostHealth(*row) for row in rows]


def failures(tables: Tables, now: datetime, *, must_have_pages: bool) -> list[str]:
    """Why a run of this crawl has failed, in words. Dead links alone are no failure."""
    found = list(Health(tables, now).dead_sites())
    if must_have_pages and not tables.has_rows("documents", "searchable"):
        skipped = with_budgets(tables).rows("report/skipped")
        causes = [f"{in_words(row['reason'])}, e.g. {row['example']}" for row in skipped]
        found.append(f"the crawl holds no page at all: {'; '.join(causes[:_MAX_CAUSES]) or 'it has no seed'}")
    return found


def _trouble(one: HostHealth, *, may_be_mistyped: bool = False) -> str:
    cause = f"{one.host} {down_in_words(one.reason)}: {in_words(one.reason or 'failed')}"
    if one.reason in REFUSALS:
        cause += f' (for a site of your own, see `ignore` under [hosts."{one.host}"])'
    elif may_be_mistyped:
        cause += " (if the address is wrong, remove its seed)"
    return f"{cause}, e.g. {one.example}"


def at_most(lines: list[str], others_are: str) -> Iterator[str]:
    yield from lines[:_MAX_HOSTS_NAMED]
    if others := len(lines[_MAX_HOSTS_NAMED:]):
        yield f"{others:,} more {others_are}"
