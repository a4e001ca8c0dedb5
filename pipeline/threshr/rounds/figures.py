"""The figures of each host and page that a run leaves, with which the next one is compared."""

import logging

import duckdb

from threshr.records.cells import spelt
from threshr.settings import Settings
from threshr.store.commits import commit_tables
from threshr.store.sql_files import Relation, filtered
from threshr.store.tables import Tables

log = logging.getLogger(__name__)


def examining(tables: Tables, hosts: Relation) -> Tables:
    """A scope in which the models in sql/review/ are about these hosts. It reads only cells that have no figures."""

    def unmeasured_cells(scope: Tables) -> Relation:
        pages = filtered(scope["unmeasured_pages"], f"searchable and host in (select host from {hosts.source})")
        parses = scope.in_segments("parses", scope.distinct(pages, "parse_segment"))
        return scope.make("page_cells", documents=pages, parses=parses)

    return tables.given(examined_hosts=hosts, unmeasured_cells=unmeasured_cells, round_count=tables.commit.rounds)


def with_kept_layouts(tables: Tables) -> Tables:
    """A scope that reads the cells for the tables' layouts once, if at all."""
    return tables.given(table_layouts=lambda _: tables.keep(tables["table_layouts"]))


def store_figures(tables: Tables, *, accepts: bool = False) -> None:
    """Commit them, unless they are as stored. `tables` has a run's `due_urls`. `accepts` forgets the earlier ones."""
    try:
        hosts = tables["hosts_with_pages" if accepts else "measured_hosts"]
        if tables.has_rows(hosts):
            tables = examining(tables, hosts).given(accepts=accepts, user_names=user_names(tables.value("settings")))
            rows = {"host_figures": tables["next_host_figures"], "page_figures": tables["next_page_figures"]}
            commit_tables(tables, "figures", rows)
    except duckdb.OutOfMemoryException:
        if accepts:
            raise
        # Which must not fail a crawl that is done.
        log.warning("The next run will be compared with older figures than this one's: raise store.memory_megabytes.")


def user_names(settings: Settings) -> list[str]:
    """The names that the user has given to tables and columns."""
    of_rows = (name for rule in settings.tables.rows for name in (rule.name, *(one.name for one in rule.columns)))
    of_fields = (rule.name for rule in settings.parse.fields)
    return sorted({*map(spelt, (*of_rows, *of_fields)), *(name for _, name in settings.tables.rename)})
