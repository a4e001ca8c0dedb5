"""Refuse what a run is asked to do before any of it is done, so that a mistake in one field changes nothing."""

from threshr.airflow.request import Request
from threshr.errors import UsageError
from threshr.execution.workspace import Workspace
from threshr.operations.edits import choose_seeds, choose_urls
from threshr.operations.webhook import webhook_of
from threshr.settings import Settings
from threshr.store.folder import CrawlFolder
from threshr.urls.normalise import Normaliser
from threshr.urls.seeds import Seed, typed_url


def check_request(request: Request, folder: CrawlFolder, settings: Settings, seeds: list[Seed]) -> None:
    webhook_of(settings)
    adding, prefix, unwanted = [seed.url for seed in seeds], request.prefix(), request.urls_to_remove()
    must_be_known = bool(prefix) and not _starts_any(prefix, adding, settings)
    if not folder.exists():
        if must_be_known:
            raise UsageError(f"no seed of this new crawl starts with {prefix[:200]}.", "empty Refresh only under.")
        if unwanted:
            raise UsageError("a new crawl has no seed to remove.", "check its name, or empty Seeds to remove.")
    elif must_be_known or unwanted:
        workspace = Workspace.open(folder, request.settings())
        with workspace.reading() as tables:
            if must_be_known:
                choose_urls(workspace, tables, [prefix], prefix=True)
            choose_seeds(workspace, tables, unwanted, adding)


def _starts_any(prefix: str, urls: list[str], settings: Settings) -> bool:
    start = typed_url(prefix, Normaliser(settings.scope.rewrite))
    starts = (start,) if "://" in prefix else (start, start.replace("https://", "http://", 1))
    return any(url.startswith(starts) for url in urls)
