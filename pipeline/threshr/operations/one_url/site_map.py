"""List the URLs that a crawl would take in from a site's first page, its sitemaps and its feeds."""

import logging
import statistics
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from threshr.errors import ThreshrError
from threshr.fetching.robots import RobotsRules
from threshr.operations.one_url.borrowed import Borrowed
from threshr.operations.one_url.downloader import Downloader
from threshr.operations.one_url.failures import cause_of, failure
from threshr.operations.one_url.opening import document_of, open_page, warn_if_partial
from threshr.pages.links import outlinks_of
from threshr.pages.process import PageProcessor
from threshr.records.documents import Document
from threshr.records.fetching import Outcome, origin_of
from threshr.records.harm import Verdict
from threshr.records.pages import Outlink
from threshr.urls.domains import site_of
from threshr.urls.normalise import host_of

log = logging.getLogger(__name__)

MAX_URLS = 5_000_000  # that were met, after which no further sitemap is read
MAX_ORIGINS = 20  # whose robots.txt is read for the sake of listed URLs


@dataclass(slots=True)
class MapReport:
    """A source is a `page`, a `sitemap` or a `feed`."""

    urls: Counter[str] = field(default_factory=Counter)  # by the source that first named them
    read: Counter[str] = field(default_factory=Counter)  # by source
    left_out: Counter[str] = field(default_factory=Counter)  # by reason
    failed: int = 0  # sitemaps and feeds that could not be read, or not to their end
    unread: int = 0  # those beyond the limit
    is_full: bool = False  # that limit was MAX_URLS
    estimate: int | None = None  # of all the URLs, if the unread sitemaps are like those that were read
    pace: float = 0  # seconds a page, at the host that would take longest
    is_pace_asked: bool = False  # by its robots.txt
    seconds: float = 0  # to crawl the URLs that were listed
    is_rendered: bool = False


@dataclass(frozen=True, slots=True)
class _Listing:
    url: str
    kind: str  # sitemap or feed
    depth: int


class SiteMap:
    def __init__(self, seed: str, borrowed: Borrowed, downloader: Downloader, max_sitemaps: int) -> None:
        self._seed, self._borrowed, self._downloader, self._max_sitemaps = seed, borrowed, downloader, max_sitemaps
        self._settings, self._filter = borrowed.settings, downloader.filter
        self._waiting: deque[_Listing] = deque()
        self._listings: set[str] = set()  # read or waiting
        self._met: set[str] = set()  # the URLs that were left out, and the identities of those that were listed
        self._rules: dict[str, RobotsRules | str] = {}
        self._per_host = Counter[str]()
        self._sizes: list[int] = []  # the new URLs of each sitemap that lists pages
        self.report = MapReport()

    def urls(self) -> Iterator[str]:
        """Yield each as it is found, so that a reader who has seen enough costs the site no more requests."""
        yield from self._first_page()
        for _ in range(self._max_sitemaps):
            self._note_robots_sitemaps()
            if not self._waiting or len(self._met) >= MAX_URLS:
                break
            yield from self._listing(self._waiting.popleft())
        self._finish_report()

    def _first_page(self) -> Iterator[str]:
        try:
            document = self._open_seed()
        except ThreshrError as error:
            self._note_robots_sitemaps()
            if not self._waiting:
                raise
            log.warning("warning: %s: %s Only the sitemaps are read.", error.where, error.cause)
            return
        self._listings |= {self._seed, document.url}
        self._note_robots_sitemaps()
        self._met.add(_identity(self._seed))  # it may only redirect
        if document.kind == "page":
            yield self._listed(document.url, "page")
        if document.kind == "page" and document.nofollow:
            log.warning("warning: %s says nofollow, so a crawl follows none of its links.", document.url)
        yield from self._links(document, depth=0)

    def _open_seed(self) -> Document:
        refusal = self._filter.reason_against
        if reason := refusal(self._seed):
            raise failure(self._seed, self._seed, reason)
        page = open_page(self._seed, self._borrowed, self._downloader, refusal, guesses_sitemap=True)
        response = page.response
        if page.document.problem:  # a bot check, say, whose links are not the site's
            raise failure(self._seed, response.url, page.document.problem, page.document.error)
        if page.problem == "needs_javascript":
            log.warning("warning: %s is empty without JavaScript, so its links may be missing.", response.url)
        warn_if_partial(response)
        self.report.is_rendered = response.rendered is not None
        return page.document

    def _note_robots_sitemaps(self) -> None:
        """Not those of a host that was only asked for another's sitemap."""
        for host, state in self._downloader.hosts.items():
            for url in () if self._filter.refuses_host(host) else state.sitemaps:
                self._add_listing(_Listing(url, "sitemap", 0))

    def _add_listing(self, listing: _Listing) -> None:
        if listing.url not in self._listings and not self._refusal(listing.url, listing.kind):
            self._listings.add(listing.url)
            self._waiting.append(listing)

    def _refusal(self, url: str, kind: str) -> str | None:
        return self._filter.reason_against(url, is_sitemap=kind == "sitemap")

    def _listing(self, listing: _Listing) -> Iterator[str]:
        response = self._downloader.get(listing.url, lambda url: self._refusal(url, listing.kind))
        if response.outcome is not Outcome.OK:
            self._note_failure(listing, cause_of(response.reason or "", response.detail))
            return
        document = document_of(PageProcessor(self._borrowed.folder, self._settings), response)
        if document.problem or document.kind == "page":
            self._note_failure(listing, cause_of(document.problem) if document.problem else f"is no {listing.kind}")
            return
        self._listings.add(document.url)
        yield from self._links(document, listing.depth)

    def _note_failure(self, listing: _Listing, cause: str) -> None:
        self.report.failed += 1
        log.warning("warning: the %s %s: %s.", listing.kind, listing.url, cause)

    def _links(self, document: Document, depth: int) -> Iterator[str]:
        source, before = document.kind, self.report.urls.total()
        self.report.read[source] += 1
        if loss := document.fields.get("truncated"):
            self._note_failure(_Listing(document.url, source, depth), loss)
        feeds = {link.url for link in document.links if link.kind == "feed"}  # a page may link to its feed as well
        for link in outlinks_of(document, [False] * len(document.links), self._settings):
            if not link.follow:
                continue
            if link.kind == "sitemap" or (link.to_url in feeds and link.kind != "harmful"):
                self._add_listing(_Listing(link.to_url, "sitemap" if link.kind == "sitemap" else "feed", depth + 1))
            elif source == "feed" and link.kind == "next":
                self._add_listing(_Listing(link.to_url, "feed", depth))
            elif self._is_new(link.to_url):
                if reason := self._reason_against(link, depth + 1):
                    self._met.add(link.to_url)
                    self.report.left_out[reason] += 1
                else:
                    yield self._listed(link.to_url, source)
        if source == "sitemap" and any(link.kind == "entry" for link in document.links):
            self._sizes.append(self.report.urls.total() - before)

    def _is_new(self, url: str) -> bool:
        return not (url in self._listings or url in self._met or _identity(url) in self._met)

    def _listed(self, url: str, source: str) -> str:
        self._met.add(_identity(url))
        self.report.urls[source] += 1
        self._per_host[host_of(url)] += 1
        return url

    def _reason_against(self, link: Outlink, depth: int) -> str | None:
        """As sql/expressions/excluded.sql has it, and then robots.txt."""
        url = link.to_url
        if reason := self._filter.reason_against(url):
            return reason
        is_unvouched = link.verdict != Verdict.VOUCHED_FOR and self._filter.needs_vouching(url)
        if (link.kind == "harmful" or is_unvouched) and not self._filter.is_allowed(url):
            return "harmful_link"
        own_depth = self._settings.for_host(host_of(url)).max_depth
        if depth > (self._settings.scope.max_depth if own_depth is None else own_depth):
            return "max_depth"
        if (origin := origin_of(url)) not in self._rules:
            if len(self._rules) >= MAX_ORIGINS:
                return "too_many_origins"
            self._rules[origin] = self._downloader.robots_rules(url)
        if isinstance(rules := self._rules[origin], str):
            return rules
        if rules.crawl_delay > self._settings.fetch.max_crawl_delay:
            return "crawl_delay_too_long"
        return None if rules.allows(url) else "robots_disallowed"

    def _finish_report(self) -> None:
        self._note_robots_sitemaps()
        report = self.report
        report.unread, report.is_full = len(self._waiting), len(self._met) >= MAX_URLS
        if self._sizes and (sitemaps := sum(listing.kind == "sitemap" for listing in self._waiting)):
            report.estimate = report.urls.total() + round(statistics.mean(self._sizes) * sitemaps)
        for host, count in self._per_host.items():  # hosts are crawled side by side
            asked, own = self._downloader.hosts[host].crawl_delay, self._settings.delay_for(host)
            pace = max(asked, own) + statistics.median(self._downloader.seconds[host] or [0])
            if count * pace >= report.seconds:
                report.seconds, report.pace, report.is_pace_asked = count * pace, pace, asked > own


def _identity(url: str) -> str:
    """The same over HTTP and HTTPS, and with or without `www.`, since a sitemap often has the site's old address."""
    _, _, host, path = url.split("/", 3)
    return f"{site_of(host)}/{path}"
