"""Apply the URL filters: to URLs as they are found, and to the known ones when the filters change."""

from collections.abc import Iterable
from itertools import product, starmap
from typing import Any

from threshr.execution.workspace import Workspace, fingerprint
from threshr.records.harm import Verdict
from threshr.store.manifest import NORMALISER_VERSION
from threshr.store.sql_files import Relation
from threshr.store.tables import Source, Tables
from threshr.urls.filters import UrlFilter
from threshr.urls.harm import HARM_VERSION
from threshr.urls.normalise import Normaliser, host_of
from threshr.urls.seeds import typed_page
from threshr.urls.shapes import patterns_of

_FILTER_RESULTS = {"url": "text", "host": "text", "filtered": "text", "follow_only": "boolean", "rewritten_to": "text"}
_FILTER_RESULTS |= {"is_named": "boolean", "patterns": "text[]", "is_allowed": "boolean", "link_verdict": "smallint"}
_FILTER_RESULTS |= {"is_kept": "boolean"}


def seeds_of(tables: Tables) -> list[str]:
    return tables.column("user_urls", "url", "is_seed and host != ''")


def scope_seeds(workspace: Workspace, tables: Tables) -> list[str]:
    """Enough seeds to give the scope. Unless it goes by their paths, one of each origin will do."""
    settings = workspace.settings
    by_path = "prefix" in {settings.scope.within, *(own.within for own in settings.hosts.values())}
    if (key := (by_path, tables.commit.files.get("user_urls"))) not in workspace.scope_seeds or not key[1]:
        workspace.scope_seeds = {key: [url for (url,) in tables.run("seeds/scope_seeds", by_path=by_path).fetchall()]}
    return workspace.scope_seeds[key]


def scope_filter(workspace: Workspace, tables: Tables) -> UrlFilter:
    """The filter for URLs that are not seeds."""
    return url_filter(workspace, scope_seeds(workspace, tables))


def url_filter(workspace: Workspace, seeds: Iterable[str]) -> UrlFilter:
    return UrlFilter(workspace.settings, seeds, workspace.folder.user_file)


def known_spelling(workspace: Workspace, tables: Tables, typed: str, *, prefix: bool = False) -> str:
    """The key of a typed URL, as the crawl knows it: from before `scope.rewrite`, or with http if it has no scheme."""
    normalisers = (Normaliser(), Normaliser(workspace.settings.scope.rewrite))
    exact, rewritten = (typed_page(typed, normalise) for normalise in normalisers)
    plain = [] if "://" in typed else [normalise(f"http://{typed}") for normalise in normalisers]
    spellings = [url for url in dict.fromkeys([exact, rewritten, *plain]) if url]
    if len(spellings) == 1:
        return exact
    matches = "starts_with(url, $url)" if prefix else "url = $url"
    return next((url for url in spellings if tables.has_rows("crawldb", matches, url=url)), rewritten)


def similar_urls(tables: Tables, url: str) -> list[str]:
    """The known URLs that differ from it only in the scheme, in `www.`, or in how the path ends."""
    address, mark, query = url.partition("://")[2].removeprefix("www.").partition("?")
    parts = product(("http://", "https://"), ("", "www."), [address.rstrip("/")], ("", "/", "/index.html"))
    spellings = ["".join(one) + mark + query for one in parts]
    return sorted(tables.column("crawldb", "url", "list_contains($urls::text[], url)", urls=spellings))


def rules_fingerprint(workspace: Workspace) -> str:
    settings, scope = workspace.settings, workspace.settings.scope
    file_rules = [rule[:2] for rule in url_filter(workspace, ()).file_rules or ()]
    withins = {host: own.within for host, own in settings.hosts.items() if own.within}
    filters = (scope.within, withins, scope.allow_domains, scope.deny_domains, scope.rules, file_rules)
    limits = (scope.max_depth, scope.max_barren, settings.focus.is_set)
    # These change which documents are searchable and their boosts, which the next update follows.
    visibility = (scope.follow_only, settings.duplicates.hide_near, settings.scoring)
    ignored = sorted((host, own.ignore) for host, own in settings.hosts.items() if own.ignore)
    of_hosts = [(host, own.rules, own.max_depth) for host, own in sorted(settings.hosts.items())]
    # Only what is set, so that a new setting does not have every crawl filtered again.
    chosen = (*ignored, *(one for one in of_hosts if one[1:] != ((), None)), *settings.fetch.robots_tokens)
    kept = [{"keep": pattern} for pattern in scope.keep]
    versions, learns = (NORMALISER_VERSION, HARM_VERSION), settings.patterns.learn
    always = (filters, limits, visibility, scope.rewrite, versions, learns, settings.private_hosts)
    return fingerprint(*always, *chosen, *kept)


def filter_results(
    tables: Tables,
    wanted: UrlFilter,
    urls: Relation,
    where: str = "true",
    normalise: Normaliser | None = None,
    anchor: str = "null",
) -> Relation:
    """What the filters say of each row's `url` and `is_sitemap`. With `normalise`, also what it would rewrite.

    `anchor` names the column with the text of the link to each URL.
    """

    def result(url: str, is_sitemap: bool, anchor: str | None) -> tuple[Any, ...]:
        target = normalise(url) if normalise else None
        # A rewrite that would change its own result again says nothing of a URL that it has already been through.
        if normalise and target and target != url and normalise(target) == target:
            return url, host_of(url), "rewritten", False, target, False, None, False, None, False
        # A sitemap may lie outside the scope. If it turns out to be a page, it is not indexed.
        follow_only = wanted.is_follow_only(url) or (is_sitemap and not wanted.is_in_scope(url))
        reason = wanted.reason_against(url, is_sitemap=is_sitemap)
        patterns = None if reason else patterns_of(url, anchor)
        is_named, is_allowed = not reason and wanted.is_named(url), not reason and wanted.is_allowed(url)
        verdict = Verdict.VERB if not is_sitemap and wanted.needs_vouching(url) else None
        is_kept = not reason and wanted.is_kept(url)
        return url, host_of(url), reason, follow_only, None, is_named, patterns, is_allowed, verdict, is_kept

    return tables.put(_FILTER_RESULTS, starmap(result, tables.stream(urls, f"url, is_sitemap, {anchor}", where)))


def with_new_urls(tables: Tables, wanted: UrlFilter, unknown: Source, round_number: int | None = None) -> Tables:
    """A scope whose `new_urls` are the rows of crawldb for URLs that the crawl meets for the first time."""
    return tables.given(
        unfiltered_urls=tables[unknown],
        filter_results=filter_results(tables, wanted, tables[unknown], anchor="anchor"),
        found_round=tables.commit.rounds if round_number is None else round_number,
    )


def with_filters_applied(workspace: Workspace, tables: Tables) -> Tables:
    """A scope for the models in sql/filters/, which put every known URL under the present filters and rewrites."""
    rewrite, wanted, known = (
        workspace.settings.scope.rewrite,
        url_filter(workspace, seeds_of(tables)),
        tables["crawldb"],
    )
    may_rewrite = rewrite or tables.commit.normaliser != NORMALISER_VERSION
    results = filter_results(tables, wanted, known, normalise=Normaliser(rewrite) if may_rewrite else None)
    return with_new_urls(tables.given(known_urls=known, refilter_results=results), wanted, "rewrite_targets")
