"""Show what the crawl would make of one file or URL, so that a rule can be tried without a crawl."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

from threshr.errors import ThreshrError
from threshr.fetching.connections import Watchdog
from threshr.fetching.credentials import SeedHosts
from threshr.fetching.host_queue import MAX_HOPS
from threshr.fetching.http import HttpClient
from threshr.frontier.url_filters import seeds_of
from threshr.pages.process import PageProcessor
from threshr.pages.stored import stored_model
from threshr.records.fetching import Outcome, Response
from threshr.records.headers import header_url
from threshr.settings import Settings
from threshr.store.faults import explained_faults
from threshr.store.folder import CrawlFolder
from threshr.store.tables import Tables
from threshr.textfiles import read_bytes
from threshr.urls.normalise import Normaliser, host_of
from threshr.urls.seeds import is_path, typed_url

_SHOWN = ("url", "type", "problem", "title", "language", "charset", "headings", "text", "excluded_text", "error")


def try_document(target: str, settings: Settings, folder: CrawlFolder, as_url: str | None) -> dict[str, Any]:
    """A crawl in `folder` lends its template for the document's host."""
    normalise, processor = Normaliser(settings.scope.rewrite), PageProcessor(folder, settings)
    model = None
    seeds: list[str] = []
    if folder.exists():
        with explained_faults(folder), Tables(folder, settings.store) as tables:
            seeds = seeds_of(tables)
    if is_path(target):
        url = typed_url(as_url, normalise) if as_url else f"https://files.invalid/{quote(Path(target).name)}"
        document = processor.document(url, read_bytes(Path(target), settings.fetch.max_bytes), [])
    else:
        response = _download(typed_url(target, normalise), settings, normalise, seeds)
        document = processor.document(response.url, response.body or b"", response.headers)
    if folder.exists():
        with explained_faults(folder), Tables(folder, settings.store) as tables:
            model = stored_model(tables, host_of(document.url))
    page = processor.page(document, model)
    links = [
        {"url": one.to_url, "anchor": one.anchor, "use_for_scoring": one.use_for_scoring} for one in page.outlinks()
    ]
    shown = {name: getattr(page.parsed, name) for name in _SHOWN}
    return shown | {"links": links, "fields": json.loads(page.parsed.fields)}


def _download(url: str, settings: Settings, normalise: Normaliser, seeds: list[str]) -> Response:
    """One page that a person asked for, as a browser would get it: robots.txt is not consulted."""
    watchdog = Watchdog()
    client = HttpClient(settings, watchdog, SeedHosts(seeds or [url], also_reachable=[url]))
    try:
        for _ in range(1 + MAX_HOPS):
            response = client.get(url, {})
            client.secrets.withhold(response)
            target = normalise.resolve(response.url, header_url(response.header("location") or ""))
            if response.outcome is not Outcome.REDIRECT or target is None:
                break
            url = target
    finally:
        client.close()
        watchdog.stop()
    if response.outcome is not Outcome.OK:
        cause = f"cannot be fetched: {response.reason or 'too_many_redirects'} {response.detail or ''}".strip()
        raise ThreshrError(f"{cause}.", "check the address in a browser.", response.url)
    return response
