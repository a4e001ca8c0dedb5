"""Create a crawl, having first checked all that it is given, so that a mistake leaves nothing behind."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from threshr.rounds.checks import check_settings
from threshr.settings import Settings
from threshr.settings.loading import load_settings
from threshr.settings.writing import settings_file_text
from threshr.store.commits import create_crawl
from threshr.store.folder import CrawlFolder
from threshr.textfiles import read_text
from threshr.urls.normalise import Normaliser
from threshr.urls.seeds import Seed, read_seeds

# A subject is spread over many sites, so a new crawl for one may go anywhere, and a budget ends it.
FOCUSED_DEFAULTS: dict[str, Any] = {"scope.within": "any", "scope.max_pages": 1000}


def create(
    folder: CrawlFolder,
    sources: list[str | Path],
    chosen: Mapping[str, Any],
    check: Callable[[Settings, list[Seed]], None] = lambda settings, seeds: None,
) -> list[Seed]:
    """Create the crawl unless it exists, and return the seeds. A threshr.toml that is there gets `chosen` added.

    `check` may refuse the rest of what the caller was asked to do, while nothing is written yet.
    """
    prepared = folder.settings_file if folder.settings_file.is_file() else None
    with folder.naming_originals():
        settings = load_settings(prepared, chosen)
    check_settings(folder, settings)
    if settings.search.semantic:
        from threshr.search.semantic.extra import graph_class  # late, since it loads the search package

        graph_class()  # without the extra, the crawl would fail at every run
    seeds = read_seeds(sources, Normaliser(settings.scope.rewrite))
    check(settings, seeds)
    if not folder.exists():
        create_crawl(folder, settings_file_text(chosen, read_text(prepared) if prepared else None))
    return seeds
