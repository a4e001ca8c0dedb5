"""What keeps a crawl from fetching new URLs: its page budgets, and a focus whose harvest has dried up."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from threshr.output.wording import counted
from threshr.settings import Settings
from threshr.store.sql_files import sql_file
from threshr.store.tables import Tables

HARVEST_PAGES = 50  # `focus.min_harvest` judges this many of the latest pages
_NO_LIMIT = 10**15
_MAX_HOSTS_NAMED = 5


@dataclass(frozen=True)
class Budgets:
    """How many new URLs may still be fetched."""

    total: int
    of_hosts: dict[str, int]  # those with a budget of their own
    is_dry: bool

    @property
    def has_spent(self) -> bool:
        """Whether any URL may lie beyond them."""
        return self.is_dry or min(self.total, *self.of_hosts.values(), 1) <= 0


def budgets_of(tables: Tables) -> Budgets:
    settings: Settings = tables.value("settings")
    limit, is_tried = settings.scope.max_pages, sql_file("expressions/is_tried").code
    of_hosts = {}
    if any(own.max_pages for own in settings.hosts.values()):
        tried = tables.select("crawldb", f"host, count_if({is_tried})", "true group by host")
        of_hosts = {host: own - count for host, count in tried if (own := settings.for_host(host).max_pages)}
    return Budgets(limit - tables.count("crawldb", is_tried) if limit else _NO_LIMIT, of_hosts, _is_dry(tables))


def with_budgets(tables: Tables) -> Tables:
    """A scope in which queries can name `$budgets`."""
    return tables.given(budgets=budgets_of)


def spent_budgets(tables: Tables) -> Iterator[str]:
    """Each limit that leaves URLs out, in words."""
    tables = with_budgets(tables)
    settings, budgets = tables.value("settings"), tables.value("budgets")
    if not budgets.has_spent:
        return
    by_host = tables.select("urls_beyond_budget", "host, count(*)", "true group by host order by 2 desc, host")
    of_own = {host: count for host, count in by_host if budgets.of_hosts.get(host, 1) <= 0}
    if left_out := sum(count for host, count in by_host if host not in of_own or budgets.total <= 0):
        spent = f"the limit of {counted(settings.scope.max_pages, 'page')} is reached (scope.max_pages)"
        dry = (
            f"the harvest of the last {HARVEST_PAGES} pages is under {settings.focus.min_harvest:g} (focus.min_harvest)"
        )
        yield _leaving(spent if budgets.total <= 0 else dry, left_out)
    for host, count in islice(of_own.items(), _MAX_HOSTS_NAMED):
        limit = counted(settings.for_host(host).max_pages, "page")
        yield _leaving(f"{host} has reached its limit of {limit} (its max_pages)", count)
    if (others := len(of_own) - _MAX_HOSTS_NAMED) > 0:
        yield f"{others:,} more hosts have reached their limits of pages"


def _leaving(limit: str, urls: int) -> str:
    return f"{limit}, which leaves out {counted(urls, 'URL')}"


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
