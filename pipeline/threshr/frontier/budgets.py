"""What keeps a crawl from fetching new URLs: its page budgets, and a focus whose harvest has dried up."""

from collections.abc import Iterator
from dataclasses import dataclass

from threshr.settings import Settings
from threshr.store.sql_files import sql_file
from threshr.store.tables import Tables

HARVEST_PAGES = 50  # `focus.min_harvest` judges this many of the latest pages
_NO_LIMIT = 10**15
_MAX_HOSTS_NAMED = 5
_WAITS = "status = 'new' and excluded is null and not is_added"


@dataclass(frozen=True)
class Budgets:
    """How many new URLs may still be fetched."""

    total: int
    of_hosts: dict[str, int]  # those with a budget of their own
    is_dry: bool


def budgets_of(tables: Tables) -> Budgets:
    settings: Settings = tables.value("settings")
    limit, is_tried = settings.scope.max_pages, sql_file("expressions/is_tried").code
    of_hosts = {}
    if any(own.max_pages for own in settings.hosts.values()):
        tried = tables.select("crawldb", f"host, count_if({is_tried})", "true group by host")
        of_hosts = {host: own - count for host, count in tried if (own := settings.for_host(host).max_pages)}
    return Budgets(limit - tables.count("crawldb", is_tried) if limit else _NO_LIMIT, of_hosts, _is_dry(tables))


def spent_budgets(tables: Tables) -> Iterator[str]:
    """Each limit that holds URLs back, in words."""
    settings, budgets = tables.value("settings"), budgets_of(tables)
    if (budgets.total <= 0 or budgets.is_dry) and (waiting := tables.count("crawldb", _WAITS)):
        if budgets.total <= 0:
            yield f"scope.max_pages = {settings.scope.max_pages} is spent, with {waiting:,} URLs waiting"
        else:
            harvest = f"under focus.min_harvest = {settings.focus.min_harvest:g}"
            yield f"the harvest of the last {HARVEST_PAGES} pages is {harvest}, with {waiting:,} URLs waiting"
    spent = [host for host, left in budgets.of_hosts.items() if left <= 0]
    where = f"{_WAITS} and host in (select unnest($hosts::text[])) group by host order by 2 desc, host"
    waiting_by_host = tables.select("crawldb", "host, count(*)", where, hosts=spent) if spent else []
    for host, waiting in waiting_by_host[:_MAX_HOSTS_NAMED]:
        yield f"max_pages = {settings.for_host(host).max_pages} of {host} is spent, with {waiting:,} URLs waiting"
    if others := len(waiting_by_host[_MAX_HOSTS_NAMED:]):
        yield f"{others:,} more hosts have spent their max_pages"


def waiting_reason(tables: Tables, host: str) -> str:
    """Why a wanted URL of this host has not been fetched."""
    budgets = budgets_of(tables)
    is_spent = min(budgets.total, budgets.of_hosts.get(host, 1)) <= 0
    return "budget_spent" if is_spent else "harvest_dry" if budgets.is_dry else "not_fetched_yet"


def _is_dry(tables: Tables) -> bool:
    focus = tables.value("settings").focus
    if not (focus.is_set and focus.min_harvest):
        return False
    recent = tables.row("focus/recent_harvest", pages=HARVEST_PAGES)
    return bool(recent["pages"] >= HARVEST_PAGES and recent["relevant"] < focus.min_harvest * recent["pages"])
