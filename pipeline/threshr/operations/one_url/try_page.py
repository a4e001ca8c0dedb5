"""Show what the crawl would make of one file or URL, so that a rule can be tried without a crawl."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

from threshr.operations.one_url.borrowed import Borrowed
from threshr.operations.one_url.opening import document_of, open_alone
from threshr.pages.process import PageProcessor
from threshr.textfiles import read_bytes
from threshr.urls.normalise import Normaliser, host_of
from threshr.urls.seeds import is_path, typed_url

_SHOWN = ("url", "type", "problem", "title", "language", "charset", "headings", "text", "excluded_text", "error")


def try_document(target: str, borrowed: Borrowed, as_url: str | None) -> dict[str, Any]:
    settings = borrowed.settings
    normalise, processor = Normaliser(settings.scope.rewrite), PageProcessor(borrowed.folder, settings)
    if is_path(target):
        url = typed_url(as_url, normalise) if as_url else f"https://files.invalid/{quote(Path(target).name)}"
        document = processor.document(url, read_bytes(Path(target), settings.fetch.max_bytes), [])
    else:
        document = document_of(processor, open_alone(typed_url(target, normalise), borrowed).response)
    page = processor.page(document, borrowed.template(host_of(document.url)))
    links = [
        {"url": one.to_url, "anchor": one.anchor, "use_for_scoring": one.use_for_scoring} for one in page.outlinks()
    ]
    shown = {name: getattr(page.parsed, name) for name in _SHOWN}
    return shown | {"links": links, "fields": json.loads(page.parsed.fields)}
