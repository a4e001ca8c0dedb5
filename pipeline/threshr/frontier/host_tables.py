"""The `[hosts."NAME"]` tables, as they apply to the known URLs."""

from difflib import get_close_matches

from threshr.settings import Settings
from threshr.store.tables import Tables

_MAX_COMPARED = 1000


def unused_host_tables(settings: Settings, tables: Tables) -> list[str]:
    """A warning for each table that applies to no URL, or only to ones that redirect, as a bare name does to `www.`."""
    if not settings.hosts:
        return []
    hosts = tables.column(
        "crawldb", "distinct host", "status != 'redirected' and filtered is distinct from 'out_of_scope'"
    )
    known = {*hosts, *(host.rpartition(":")[0] for host in hosts)}
    warnings = []
    for name in sorted(settings.hosts.keys() - known):
        near = get_close_matches(name, sorted(hosts)[:_MAX_COMPARED], n=1)
        hint = f"; did you mean {near[0]}?" if near else ""
        warnings.append(f'[hosts."{name}"] matches no host that has pages in this crawl{hint}')
    return warnings
