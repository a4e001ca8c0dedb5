"""Add URLs to a crawl between rounds: as seeds, or only as known URLs. Only their shards are rewritten."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from threshr.execution.workspace import Workspace
from threshr.frontier.url_filters import filter_results, seeds_of, url_filter, with_new_urls
from threshr.store.commits import commit_tables
from threshr.store.shards import opened, shards_of_urls
from threshr.store.sql_files import Relation, filtered
from threshr.store.tables import Tables
from threshr.urls.filters import UrlFilter
from threshr.urls.normalise import host_of
from threshr.urls.seeds import Seed

_SEEDS = {"url": "text", "host": "text", "score": "double", "metadata": "text", "interval_seconds": "double"}
_SEEDS |= {"interval_is_fixed": "boolean"}


def with_seeds(crawl: Tables, seeds: Sequence[Seed], wanted: UrlFilter, also: Relation | None = None) -> Tables:
    """A scope for the models in sql/seeds/. It opens the shards of the seeds, and of the URLs in `also`."""
    rows = [(s.url, host_of(s.url), s.score, _as_json(s.metadata), s.interval, s.interval_is_fixed) for s in seeds]
    given = crawl.put(_SEEDS, rows)
    tables = opened(crawl, [*shards_of_urls(crawl, given), *(shards_of_urls(crawl, also) if also else ())])
    return with_new_urls(tables.given(seeds=given), wanted, "unknown_seeds")


def add_seeds(workspace: Workspace, crawl: Tables, seeds: Sequence[Seed]) -> int:
    """Commit the seeds, and return how many are new."""
    wanted = url_filter(workspace, [*seeds_of(crawl), *(seed.url for seed in seeds)])
    # New seeds can only widen the scope, so only URLs that were refused need filtering again.
    refused = "coalesce(filtered != 'rewritten', is_seed)"
    rejudged = crawl.make("rejudged_urls", refilter_results=filter_results(crawl, wanted, crawl["crawldb"], refused))
    tables = with_seeds(crawl, seeds, wanted, also=rejudged)
    if added := tables.count("new_seeds"):
        urls = tables["with_seeds"]
        urls = tables.make(
            "refiltered_urls", known_urls=urls, refilter_results=filter_results(tables, wanted, urls, refused)
        )
        is_caught_up = crawl.commit.is_caught_up and not crawl.has_rows("documents")
        commit_urls(tables, "inject", urls, is_caught_up=is_caught_up)
    return added


def add_known_urls(workspace: Workspace, urls: Sequence[str]) -> None:
    """Make the URLs known. They are not seeds, since a third party's answer must not widen the scope."""
    with workspace.tables() as crawl:
        tables = with_seeds(crawl, [Seed(url) for url in sorted(set(urls))], url_filter(workspace, seeds_of(crawl)))
        if tables.has_rows(filtered(tables["with_named_urls"], "is_asked")):
            commit_urls(tables, "discover", tables["with_named_urls"])


def commit_urls(
    tables: Tables, kind: str, urls: Relation, others: Mapping[str, Relation] | None = None, **changes: Any
) -> None:
    """Commit a change that the user made to the URLs."""
    edited = {"crawldb": urls, "user_urls": tables.make("next_user_urls", later_urls=urls)}
    commit_tables(tables, kind, edited | dict(others or {}), **changes)


def _as_json(metadata: Mapping[str, Any]) -> str | None:
    return json.dumps(metadata) if metadata else None
