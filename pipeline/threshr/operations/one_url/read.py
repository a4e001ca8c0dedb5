"""Fetch one page and give it as Markdown."""

import logging

from threshr.operations.extract import as_record
from threshr.operations.one_url.borrowed import Borrowed
from threshr.operations.one_url.downloader import Downloader
from threshr.operations.one_url.failures import failure
from threshr.operations.one_url.opening import open_page, warn_if_partial
from threshr.output.inline import Style
from threshr.records.corpus import Page
from threshr.urls.normalise import Normaliser
from threshr.urls.seeds import typed_url

log = logging.getLogger(__name__)


def fetch_page(typed: str, borrowed: Borrowed, style: Style) -> Page:
    """Raises ThreshrError unless there is text, and it is the page's own. A lesser doubt is logged as a warning."""
    url = typed_url(typed, Normaliser(borrowed.settings.scope.rewrite))
    with Downloader(borrowed.without_delay(), url, "text") as downloader:
        response, page = open_page(url, borrowed, downloader, downloader.unsafe)
    parsed = page.parsed
    if parsed.problem not in (None, "utility"):
        raise failure(url, response.url, parsed.problem or "", parsed.error)
    if response.url != url:
        log.warning("%s leads to %s.", url, response.url)
    warn_if_partial(response)
    if parsed.error:
        log.warning("warning: its template may be left in (%s).", parsed.error)
    return as_record(page, style)
