"""Fetch one page and give it as Markdown."""

import logging
from dataclasses import dataclass

from threshr.operations.one_url.borrowed import Borrowed
from threshr.operations.one_url.failures import failure
from threshr.operations.one_url.opening import open_alone
from threshr.output.inline import Style
from threshr.output.markdown import to_markdown, with_title
from threshr.urls.normalise import Normaliser
from threshr.urls.seeds import typed_url

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Fetched:
    url: str  # where its redirects ended
    markdown: str  # under its title
    truncated: str | None  # what part of the document was not read


def fetch_page(typed: str, borrowed: Borrowed, style: Style) -> Fetched:
    """Raises ThreshrError unless there is text, and it is the page's own. A lesser doubt is logged as a warning."""
    url = typed_url(typed, Normaliser(borrowed.settings.scope.rewrite))
    page = open_alone(url, borrowed)
    document, cleaned = page.document, page.cleaned
    if page.problem:
        raise failure(url, document.url, page.problem, document.error)
    if document.url != url:
        log.warning("%s leads to %s", url, document.url)
    if cleaned.failure:
        log.warning("warning: its template may be left in (%s).", cleaned.failure)
    markdown = with_title(page.title, cleaned.text, to_markdown(document, cleaned.illustrated_blocks, style))
    return Fetched(document.url, markdown, document.fields.get("truncated"))
