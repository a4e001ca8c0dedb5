"""Download one URL at a time outside a round, through the queue and the fetchers that a round uses."""

import logging
import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from time import sleep
from typing import Literal, Self

from threshr.fetching import robots
from threshr.fetching.connections import Watchdog
from threshr.fetching.host_queue import HostQueue
from threshr.fetching.http import HttpClient
from threshr.fetching.partition import Partition
from threshr.fetching.visit import Fetcher
from threshr.login.fetcher import LoginFetcher
from threshr.login.sessions import SessionStore
from threshr.operations.one_url.borrowed import Borrowed
from threshr.records.fetching import FetchRequest, HostState, Outcome, Response, RobotsFile, StoredPage, origin_of
from threshr.rendering.fetcher import Renderer, RenderingFetcher
from threshr.rendering.gateway import Rules
from threshr.rendering.sheets import KnownSheet, SheetFetcher
from threshr.rounds.fetch_rules import is_sitemap, seed_hosts
from threshr.urls.filters import UrlFilter
from threshr.urls.normalise import Normaliser, host_of

log = logging.getLogger(__name__)

Purpose = Literal["links", "text"]  # a page's text also needs its style sheets
Refusal = Callable[[str], str | None]  # why a redirect to this URL must not be followed

MAX_SHEET_DELAY = 1  # seconds: a person is waiting, and a page may have twenty sheets
_NOTICED_SECONDS = 1.5


class _NothingStored:
    def page(self, url: str) -> StoredPage | None:
        return None

    def working_url(self, host: str) -> str | None:
        return None

    def has_match(self, host: str, regex: str) -> bool:
        return False


class Downloader:
    """Its downloads share cookies, robots.txt files, a browser and each host's pace."""

    def __init__(self, borrowed: Borrowed, typed: str, purpose: Purpose) -> None:
        """The URL that was `typed` may be at a private address. Beside a crawl, only its seeds get credentials."""
        self._borrowed, self._settings, self._purpose = borrowed, borrowed.settings, purpose
        seeds, folder = borrowed.seeds(), borrowed.folder
        trusted = seed_hosts(self._settings, seeds or [typed], [typed])
        self.filter = UrlFilter(self._settings, [*seeds, typed], folder.user_file)
        self.hosts: dict[str, HostState] = {}
        self.seconds: dict[str, list[float]] = defaultdict(list)  # by host, of each answer that needed no browser
        self._began, self._resolve = time.time(), Normaliser(self._settings.scope.rewrite).resolve
        self._sheets: dict[str, dict[str, KnownSheet]] = defaultdict(dict)
        self._announced: set[str] = set()
        self._watchdog = Watchdog()
        self._client = HttpClient(self._settings, self._watchdog, trusted)
        self._renderer = Renderer(Rules(self._settings, trusted, self.filter, _NothingStored()))
        sessions = SessionStore(folder.location if borrowed.has_crawl else None)
        self._pages = LoginFetcher(RenderingFetcher(self._renderer, self._client), sessions, folder.user_file)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pages.close()
        self._client.close()
        self._renderer.close()
        self._watchdog.stop()

    def unsafe(self, url: str) -> str | None:
        """The refusal for a page that a person named: a redirect may leave the scope, but must do no harm."""
        if self.filter.is_domain_refused(host_of(url)):
            return "domain_list"
        return "harmful_link" if self.filter.may_do_harm(url) else None

    def get(self, url: str, refusal: Refusal, *, hops: int = 0, guesses_sitemap: bool = False) -> Response:
        """The answer at the end of the redirects, or why there is none. `hops` have led to `url` already."""
        asked = Counter[str]()
        while not (hops and (reason := refusal(url))):
            answers = self._answers(FetchRequest(url, host_of(url), hops=hops), refusal, guesses_sitemap)
            last = answers[-1]
            if last.outcome is not Outcome.REDIRECT or last.redirect_to is None:
                return last
            asked.update(answer.url for answer in answers)
            url, hops = last.redirect_to, last.hops + 1
            # A queue follows its own host's redirects. Another host may send us back once, as a log-in service does.
            if asked[url] > (host_of(url) != last.host):
                return _unrequested(url, Outcome.FAILED, "redirect_loop")
        return _unrequested(url, Outcome.BLOCKED, reason)

    def robots_rules(self, url: str) -> robots.RobotsRules | str:
        """The rules of the URL's origin, or the reason why they cannot be read."""
        state = self._state(host_of(url))
        partition = self._partition(lambda response: None, self.unsafe)
        queue = HostQueue(partition, self._client, [state], [FetchRequest(url, state.host)])
        while (rules := queue.rules_for(origin_of(url), state)) is None:
            if not self._take_turn(queue, state):
                return state.pause_reason or ""
        return rules.problem or "" if isinstance(rules, RobotsFile) else rules

    def _answers(self, request: FetchRequest, refusal: Refusal, guesses_sitemap: bool) -> list[Response]:
        """Each try and each hop on the request's own host."""
        answers: list[Response] = []

        def record(response: Response) -> None:
            if response.http_status and response.seconds and response.rendered is None:
                self.seconds[response.host].append(response.seconds)
            if not (response.is_robots or response.is_sheet):
                answers.append(response)

        state, partition = self._state(request.host), self._partition(record, refusal)
        partition.claimed.add(request.url)
        partition.is_sitemap = is_sitemap if guesses_sitemap else None
        if state.pause_reason != "retry_after" or state.paused_until <= time.time():
            queue = HostQueue(partition, self._client, [state], [request], self._fetcher(partition))
            while self._take_turn(queue, state):
                pass
        if not answers or answers[-1].outcome is Outcome.RETRY:  # the queue gave the host up
            reason = state.pause_reason or answers[-1].reason
            answers.append(_unrequested(request.url, Outcome.FAILED, reason))
        return answers

    def _fetcher(self, partition: Partition) -> Fetcher:
        if self._purpose == "text":
            sheets = self._sheets
            return SheetFetcher(self._pages, self._client, partition, self.filter, sheets, max_delay=MAX_SHEET_DELAY)
        return self._pages

    def _partition(self, record: Callable[[Response], None], refusal: Refusal) -> Partition:
        return Partition(
            self._settings,
            as_of=self._began,
            record=record,
            resolve=self._resolve,
            is_wanted=lambda url: refusal(url) is None,
            is_known=lambda url: False,
            claimed=set(),
        )

    def _state(self, host: str) -> HostState:
        if host not in self.hosts:
            self.hosts[host] = self._borrowed.host_state(host)
        return self.hosts[host]

    def _take_turn(self, queue: HostQueue, state: HostState) -> bool:
        """Wait for the queue's next turn and take it. Returns False if it has none."""
        if (ready_at := queue.ready_at()) is None:
            return False
        seconds = max(ready_at - time.monotonic(), 0)
        if seconds > _NOTICED_SECONDS and state.backoff:
            log.warning("%s is overloaded, so the next request waits %d s.", state.host, math.ceil(seconds))
        elif state.crawl_delay > MAX_SHEET_DELAY and state.host not in self._announced:
            self._announced.add(state.host)
            log.warning("%s asks for %g s between requests (Crawl-delay).", state.host, state.crawl_delay)
        sleep(seconds)
        queue.take_turn()
        return True


def _unrequested(url: str, outcome: Outcome, reason: str | None) -> Response:
    return Response(url, host_of(url), datetime.now(UTC), outcome, reason)
