"""Discovery over a crawl: its index or an outside engine gives the seeds, and its rounds do the fetching."""

from collections.abc import Sequence
from functools import cached_property

from threshr.errors import UsageError
from threshr.execution.workspace import Workspace
from threshr.focus.discovery import StoredText
from threshr.focus.providers import Providers
from threshr.focus.vectors import MAX_CHARS
from threshr.operations.search import open_searcher
from threshr.rounds.inject import inject
from threshr.rounds.loop import catch_up
from threshr.rounds.named_urls import fetch_only
from threshr.urls.seeds import Seed

SEED_PAGES = 60
BACKGROUND_PAGES = 1000
BACKLINKS_PER_PAGE = 200
LIMITS = {"iterations": 10, "limit": 1000, "recruits": 2000}
MAX_KEYWORD_CHARS, MAX_CATEGORY_URLS = 500, 1000


def check_request(keywords: str, category: Sequence[object], **counts: int) -> None:
    if bool(keywords.strip()) == bool(category):
        raise UsageError("discovery needs keywords or a category's URLs.", "give one of the two.")
    if len(keywords) > MAX_KEYWORD_CHARS or len(category) > MAX_CATEGORY_URLS:
        cause = f"discovery takes at most {MAX_KEYWORD_CHARS} characters of keywords, or {MAX_CATEGORY_URLS:,} URLs."
        raise UsageError(cause, "give fewer.")
    for name, count in counts.items():
        if not 1 <= count <= LIMITS[name]:
            raise UsageError(f"{name} cannot be {count}.", f"give a number from 1 to {LIMITS[name]:,}.")


class CrawlWeb:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._providers = workspace, Providers(workspace.settings)
        self._has_provider = bool(workspace.settings.focus.backlinks_url)
        self.backlink_source = "the provider in focus.backlinks_url" if self._has_provider else "the crawl's links"

    def seed_set(self, keywords: str, category: Sequence[Seed]) -> tuple[list[str], str]:
        """The URLs to begin with, and what gave them."""
        settings = self._workspace.settings
        if category:
            inject(self._workspace, category)
            return [seed.url for seed in category], "the category"
        if settings.focus.search_url:
            return self._providers.search(keywords, SEED_PAGES), "the engine in focus.search_url"
        catch_up(self._workspace)
        searcher = open_searcher(self._workspace.folder, settings)
        hits = searcher.search(keywords, limit=SEED_PAGES, plain=True)
        return [hit.url for hit in hits], f"the crawl's {settings.index.backend} index"

    def pages(self, urls: Sequence[str]) -> tuple[dict[str, StoredText], dict[str, str]]:
        fetch_only(self._workspace, urls)
        with self._workspace.tables() as tables:
            texts = tables.rows("focus/stored_texts", asked_urls=list(urls), chars=MAX_CHARS)
        rows = {row["asked"]: row for row in texts}
        stored = {url: row for url in urls if (row := rows[url])["text"] is not None}
        pages = {
            url: StoredText(row["url"], row["title"] or "", row["text"], tuple(row["links"] or ()), row["inlink_count"])
            for url, row in stored.items()
        }
        return pages, {url: rows[url]["reason"] for url in urls if url not in stored}

    def backlinks(self, urls: Sequence[str]) -> list[tuple[str, str]]:
        if self._has_provider:
            return [(source, url) for url in urls for source in self._providers.backlinks(url, BACKLINKS_PER_PAGE)]
        with self._workspace.tables() as tables:
            return tables.run("focus/backlinks", urls=list(urls), max_rows=BACKLINKS_PER_PAGE).fetchall()

    @cached_property
    def background(self) -> list[tuple[str, str]]:
        with self._workspace.tables() as tables:
            return tables.run("focus/background", max_rows=BACKGROUND_PAGES, chars=MAX_CHARS).fetchall()
