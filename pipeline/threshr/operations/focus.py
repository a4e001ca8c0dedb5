"""`Crawl.focus`: review, marks, the harvest and discovery."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from threshr.errors import CrawlBusyError, UsageError
from threshr.execution.workspace import Workspace
from threshr.focus.marks import add_marks, read_marks
from threshr.operations.correcting.correction import Correction
from threshr.operations.correcting.saving import save_correction
from threshr.operations.status import harvest_by_round
from threshr.records.reports import Harvest
from threshr.rounds.changes import apply_changes
from threshr.rounds.loop import catch_up
from threshr.rounds.writing import reload_settings, writing
from threshr.search.indexing.stage import index
from threshr.urls.normalise import Normaliser
from threshr.urls.seeds import read_seeds, typed_page

if TYPE_CHECKING:
    from threshr.focus.discovery import Discovery, Step

MAX_OFFERED = 1000
EXCERPT_CHARS = 600
log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Candidate:
    """Every string is plain text: escape it before it goes into HTML."""

    url: str
    title: str
    excerpt: str
    why: str  # hub, near or uncertain
    relevance: float
    topic: str | None


def review_candidates(
    workspace: Workspace, marked: list[str], limit: int, excerpt_chars: int | None, first: str = ""
) -> list[Candidate]:
    """With no `excerpt_chars`, the excerpts are empty, which spares a scan of every page's text.

    `first` is a page whose mark was taken back. It leads, with the `why` "again".
    """
    with workspace.reading() as tables:
        rows = tables.rows("focus/review", marked=marked, max_rows=limit, chars=excerpt_chars, first=first)
    return [Candidate(**row) for row in rows]


def add_examples(workspace: Workspace, urls: Sequence[str]) -> None:
    """Save them in threshr.toml, so that the topic outlasts the run."""
    known = workspace.settings.focus.like
    if not set(urls) <= set(known):
        examples = list(dict.fromkeys([*known, *urls]))
        save_correction(workspace, Correction.of("crawl for pages like these", {("focus", "like"): examples}))
        reload_settings(workspace)


class Focus:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @property
    def has_topic(self) -> bool:
        """Whether there is a classifier to review and to teach."""
        return self._workspace.settings.focus.has_topic

    def review(self, limit: int = 15) -> list[Candidate]:
        """The unmarked pages most worth a mark. It takes no lease."""
        self._need_topic()
        if not 1 <= limit <= MAX_OFFERED:
            raise UsageError(f"limit cannot be {limit}.", f"give a number from 1 to {MAX_OFFERED:,}.")
        return review_candidates(self._workspace, list(self.marks()), limit, EXCERPT_CHARS)

    def marks(self) -> dict[str, bool]:
        return read_marks(self._workspace.folder)

    def mark(self, marks: Mapping[str, bool | None], *, retrain: bool = True) -> bool:
        """Say of pages that they are relevant or not; None takes a mark back. Returns whether it has retrained.

        While another writer holds the crawl, or without `retrain`, the marks wait for the next round.
        """
        self._need_topic()
        normalise = Normaliser(self._workspace.settings.scope.rewrite)
        named = {typed_page(url, normalise): mark for url, mark in marks.items()}
        if not all(mark is None or isinstance(mark, bool) for mark in named.values()):
            raise UsageError("a mark is True, False or None.", "give one of those for each URL.")
        with self._workspace.reading() as tables:
            is_named_page = "kind = 'page' and list_contains($urls::text[], url)"
            stored = tables.column("documents", "url", is_named_page, urls=[*named])
        if unknown := sorted({url for url, mark in named.items() if mark is not None} - set(stored)):
            raise UsageError(f"the crawl holds no page at {unknown[0]}.", "fetch it first: threshr crawl URL.")
        add_marks(self._workspace.folder, named)
        return retrain and self.retrain()

    def retrain(self) -> bool:
        """Apply the marks now and reorder the frontier. Returns False if another writer will do so instead."""
        try:
            with writing(self._workspace) as workspace:
                apply_changes(workspace)
                indexed = index(workspace, embed=False)  # a page's relevance is in the index too
        except CrawlBusyError:
            return False
        if indexed.unavailable:
            log.warning("The marks are learnt, and the index follows in the next run: %s", indexed.unavailable)
        return True

    def harvest(self) -> tuple[Harvest, ...]:
        with self._workspace.reading() as tables:
            return harvest_by_round(tables)

    def discover(
        self,
        keywords: str = "",
        *,
        category: Iterable[str | Path] = (),
        iterations: int = 2,
        limit: int = 20,
        recruits: int = 150,
        plain: bool = False,
        on_step: Callable[[Step], None] = lambda step: None,
    ) -> Discovery:
        """A subject's authorities and hubs, or those that a `category` (URLs or seed files) lacks."""
        from threshr.focus.discovery import Discoverer
        from threshr.operations.discover import CrawlWeb, check_request

        sources = [category] if isinstance(category, str | Path) else list(category)
        seeds = read_seeds(sources, Normaliser(self._workspace.settings.scope.rewrite))
        check_request(keywords, seeds, iterations=iterations, limit=limit, recruits=recruits)
        with writing(self._workspace, between_rounds=True) as workspace:
            apply_changes(workspace)
            web, keywords = CrawlWeb(workspace), keywords.strip()
            urls, source = web.seed_set(keywords, seeds)
            found = Discoverer(web, recruits, on_step, plain=plain).run(urls, source, iterations, limit, keywords)
            catch_up(workspace)
            return found

    def _need_topic(self) -> None:
        if not self.has_topic:
            fix = "start one with `threshr crawl --like URL...`, or set focus.like or focus.taxonomy."
            raise UsageError("has no topical focus.", fix, str(self._workspace.folder.location))
