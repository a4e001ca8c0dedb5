"""How each host is doing, and which hosts' trouble is the whole crawl's."""

from collections.abc import Iterator
from dataclasses import fields
from datetime import datetime

from threshr.records.reasons import REFUSALS, down_in_words, in_words
from threshr.records.reports import HostHealth
from threshr.store.tables import Tables

DOWN_SHARE = 0.9  # of a host's tried URLs
MAX_FAILING_SHARE = 0.25
FEW_HOSTS = 50  # among more, some are always down, so only their share counts
MAX_HOSTS_LISTED = 1000
_MAX_HOSTS_NAMED, _MAX_CAUSES = 10, 3
_COLUMNS = ", ".join(field.name for field in fields(HostHealth))
_GROUPS = {"seeded hosts": "is_seeded", "hosts that had pages": "had_pages", "hosts": "tried > 0 or is_down"}


class Health:
    def __init__(self, tables: Tables, now: datetime) -> None:
        self._tables = tables
        self._hosts = tables.make("host_health", now=now, down_share=DOWN_SHARE)

    def worst_hosts(self) -> tuple[HostHealth, ...]:
        return tuple(self._worst("true", MAX_HOSTS_LISTED))

    def dead_sites(self) -> tuple[str, ...]:
        """In words: each of a few seeded hosts, or of a few that had pages, that is down; of many, a large share."""
        named: dict[str, HostHealth] = {}
        shares = []
        for group, where in _GROUPS.items():
            count, down = self._tables.select(self._hosts, "count(*), count(*) filter (is_down)", where)[0]
            if count <= FEW_HOSTS and group != "hosts":
                named |= {one.host: one for one in self._worst(f"is_down and {where}", FEW_HOSTS)}
            elif count > FEW_HOSTS and down > MAX_FAILING_SHARE * count:
                [worst] = self._worst(f"is_down and ({where})", 1)
                shares.append(f"{down:,} of {count:,} {group} are down, e.g. {_trouble(worst)}")
        return (*_at_most([_trouble(one) for one in named.values()], "hosts are down"), *shares[:1])

    def held_up_sites(self, *, is_budget_spent: bool) -> tuple[str, ...]:
        """In words: the seeded hosts, and those that had pages, that are not down and yet are not being crawled."""
        asked = self._worst("not is_down and reason = 'retry_after' and (is_seeded or had_pages)", MAX_HOSTS_LISTED)
        unreached = self._worst(f"{is_budget_spent} and is_seeded and waiting = known_urls and tried = 0", FEW_HOSTS)
        pauses = [
            f"{one.host} is paused, with {one.waiting:,} URLs waiting: {in_words('retry_after')}" for one in asked
        ]
        seeds = [f"{one.host} is seeded, but scope.max_pages was spent before it was fetched" for one in unreached]
        return (*_at_most(pauses, "hosts are paused"), *_at_most(seeds, "seeded hosts were not fetched"))

    def _worst(self, where: str, limit: int) -> list[HostHealth]:
        rows = self._tables.select(self._hosts, _COLUMNS, f"({where}) order by place limit {limit}")
        return [HostHealth(*row) for row in rows]


def failures(tables: Tables, now: datetime, *, must_have_pages: bool) -> list[str]:
    """Why a run of this crawl has failed, in words. Dead links alone are no failure."""
    found = list(Health(tables, now).dead_sites())
    if must_have_pages and not tables.has_rows("documents", "searchable"):
        causes = [f"{in_words(row['reason'])}, e.g. {row['example']}" for row in tables.rows("report/skipped")]
        found.append(f"the crawl holds no page at all: {'; '.join(causes[:_MAX_CAUSES]) or 'it has no seed'}")
    return found


def _trouble(one: HostHealth) -> str:
    cause = f"{one.host} {down_in_words(one.reason)}: {in_words(one.reason or 'failed')}, e.g. {one.example}"
    if one.reason in REFUSALS:
        return f'{cause} (for a site of your own, see `ignore` under [hosts."{one.host}"])'
    return cause


def _at_most(lines: list[str], others_are: str) -> Iterator[str]:
    yield from lines[:_MAX_HOSTS_NAMED]
    if others := len(lines[_MAX_HOSTS_NAMED:]):
        yield f"{others:,} more {others_are}"
