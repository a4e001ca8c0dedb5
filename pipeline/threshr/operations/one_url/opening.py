"""Open the page at a URL as a crawl would: through its redirects and refreshes, and under its host's template."""

import logging
from dataclasses import dataclass

from threshr import noise
from threshr.fetching.host_queue import MAX_HOPS
from threshr.operations.one_url.borrowed import Borrowed
from threshr.operations.one_url.downloader import Downloader, Refusal
from threshr.operations.one_url.failures import failure
from threshr.pages.problems import problem_of
from threshr.pages.process import PageProcessor
from threshr.pages.rules import rules_for
from threshr.records.documents import Document
from threshr.records.fetching import Outcome, Response

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Opened:
    """Less than a parse gives: loading the language model alone would double the time to read a page."""

    response: Response
    document: Document
    cleaned: noise.Cleaned
    title: str
    problem: str | None


def document_of(processor: PageProcessor, response: Response) -> Document:
    if response.rendered is None:
        return processor.document(response.url, response.body or b"", response.headers, styles=response.styles)
    headers = [("Content-Type", "text/html; charset=utf-8"), *response.headers]
    return processor.document(response.url, response.rendered, headers, was_rendered=True, styles=response.styles)


def open_alone(url: str, borrowed: Borrowed) -> Opened:
    """The one page that a person asked for."""
    with Downloader(borrowed.without_delay(), url, "text") as downloader:
        page = open_page(url, borrowed, downloader, downloader.unsafe)
    warn_if_partial(page.response)
    return page


def open_page(
    typed: str, borrowed: Borrowed, downloader: Downloader, refusal: Refusal, *, guesses_sitemap: bool = False
) -> Opened:
    """Raises ThreshrError if there is no answer to read, or if it needs a browser and there is none."""
    processor = PageProcessor(borrowed.folder, borrowed.settings, with_marks=True)
    url, hops, passed = typed, 0, set[str]()
    while True:
        response = downloader.get(url, refusal, hops=hops, guesses_sitemap=guesses_sitemap)
        if response.outcome is not Outcome.OK or response.reason == "needs_browser":
            raise failure(typed, response.url, response.reason or "", response.detail)
        page = _opened(response, processor, borrowed)
        if page.problem != "meta_refresh":
            return page
        passed.add(response.url)
        url = next(link.url for link in page.document.links if link.kind == "refresh" and link.url != response.url)
        if (hops := response.hops + 1) > MAX_HOPS or url in passed:
            raise failure(typed, url, "redirect_loop" if url in passed else "too_many_redirects")


def _opened(response: Response, processor: PageProcessor, borrowed: Borrowed) -> Opened:
    settings, document = borrowed.settings, document_of(processor, response)
    document.noindex = False  # nothing is indexed, and it would hide any other problem
    cleaned = processor.cleaned(document, borrowed.template(response.host))
    document = cleaned.document
    ruled = document.ruled_title[0] if document.ruled_title else document.fields.get("title")
    title = str(ruled or cleaned.outline.title.text)
    problem = problem_of(document, cleaned, document.title or title, rules_for(document.url, settings))
    return Opened(response, document, cleaned, title, problem)


def warn_if_partial(response: Response) -> None:
    if response.reason == "not_rendered":
        log.warning("warning: it is read as served, and its scripts may add more (%s).", response.detail)
    elif response.reason == "partly_rendered":
        log.warning("warning: it may not be whole (%s).", response.detail)
