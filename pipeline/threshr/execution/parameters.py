"""The values and expressions that any query in sql/ may name."""

from datetime import datetime
from typing import Any

from threshr.pages.version import PARSER_VERSION
from threshr.records.harm import SIGNS
from threshr.scoring.filters import ScoringChain
from threshr.settings import Settings
from threshr.store.sql_files import Expression, literal


def parameters(settings: Settings, now: datetime) -> dict[str, Any]:
    return {
        "settings": settings,
        "now": now,
        "version": PARSER_VERSION,
        "refusing": [int(verdict) for verdict in SIGNS],
        "scoring": lambda tables: ScoringChain(settings).expressions(),  # late, so that a reader loads no extension
        "max_depth": host_setting(settings, "max_depth", settings.scope.max_depth),
        "own_delay": host_setting(settings, "delay", settings.fetch.delay),
    }


def host_setting(settings: Settings, name: str, default: float) -> Expression:
    """A numeric setting of a row's `host`, chosen as `Settings.for_host` does."""
    given = {key: value for key, own in settings.hosts.items() if (value := getattr(own, name)) is not None}
    if not given:
        return Expression(literal(default))
    by_host = literal(given)
    return Expression(rf"coalesce({by_host}[host], {by_host}[regexp_replace(host, ':\d+$', '')], {literal(default)})")
