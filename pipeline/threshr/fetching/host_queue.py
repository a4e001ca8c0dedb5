"""Fetch one host's URLs in order, after its robots.txt, with delays, retries and redirects."""

import logging
import time
from collections import Counter, defaultdict, deque
from datetime import UTC, datetime

from threshr.fetching import robots
from threshr.fetching.http import OVERLOADED, PASSING_FAILURES, HttpClient, retry_after
from threshr.fetching.partition import MAX_CLOCK_SKEW_SECONDS, Partition
from threshr.fetching.sitemap_guesses import SitemapGuesses
from threshr.fetching.visit import Abandoned, Fetcher, HostStopped, Visit
from threshr.records.fetching import FetchRequest, HostState, Outcome, Response, RobotsFile, origin_of

log = logging.getLogger(__name__)

MAX_HOPS = 10
MAX_BACKOFF_SECONDS = 60
MAX_WAIT_SECONDS = 60  # a longer Retry-After is left for a later run
MAX_PAUSE_SECONDS = 24 * 3600
FIRST_RETRY_SECONDS = 0.5
MAX_CONSECUTIVE_FAILURES = 5
MAX_OTHER_SECTIONS = 2  # that are tried after those failures
MAX_SILENT_ROUNDS = 2
RETRYABLE = PASSING_FAILURES | {"browser_crashed", "render_incomplete"}
_HOST_FAILURES = (PASSING_FAILURES | {"deadline", "tls_failure"}) - {"http_500", "cut_off"}


class HostQueue:
    """The pending requests of one host, or of several if the crawl is partitioned by domain or IP."""

    def __init__(
        self,
        partition: Partition,
        client: HttpClient,
        hosts: list[HostState],
        requests: list[FetchRequest],
        fetcher: Fetcher | None = None,
    ) -> None:
        self._fetcher = fetcher
        self._partition, self._client, self._limits = partition, client, partition.settings.fetch
        self._hosts = {state.host: state for state in hosts}
        self._waiting = deque(requests)
        self._retries: deque[tuple[float, FetchRequest]] = deque()
        self._probes: deque[FetchRequest] = deque()
        self._guesses = SitemapGuesses(partition, client)
        self._next_allowed_at = max(map(self._stored_time, hosts)) + partition.clock_offset
        self._rules: dict[str, robots.RobotsRules | RobotsFile] = {}
        self._robots_requests: dict[str, FetchRequest] = {}
        self._request_counts: Counter[str] = Counter()
        self._cookies_before: dict[str, object] = {}
        self._failing: dict[str, list[str]] = defaultdict(list)  # by host, the URLs that have failed in a row
        self._answered: set[str] = set()
        self._last_fetched: dict[str, str] = {}

    def _stored_time(self, state: HostState) -> float:
        """Return the host's next allowed time, but no further ahead than could have been set: clocks can jump."""
        longest = self._delay_for(state)
        if state.backoff:  # it may have sent Retry-After
            longest = max(longest, MAX_WAIT_SECONDS)
        if self._partition.settings.generate.partition_by != "host":  # the wait may be another host's
            longest = max(longest, self._limits.max_crawl_delay)
        state.next_allowed_at = min(state.next_allowed_at, time.time() + longest)
        return state.next_allowed_at

    def _delay_for(self, state: HostState) -> float:
        return max(self._partition.settings.delay_for(state.host), state.crawl_delay) + state.backoff

    def ready_at(self) -> float | None:
        if self._waiting or self._probes or (self._guesses and not self._retries):
            return self._next_allowed_at
        return max(self._next_allowed_at, self._retries[0][0]) if self._retries else None

    def close(self) -> None:
        self._client.close()
        if self._fetcher:
            self._fetcher.close()

    def take_turn(self) -> None:
        if self._probes:
            self._probe(self._probes.popleft())
            return
        if not (self._waiting or self._retries):  # a guess goes last, so that its answer can cost no page
            if response := self._guesses.try_next(self._rules):
                self._schedule_next(self._hosts[response.host], response)
            return
        # A retry waits behind the other URLs, so that a few bad pages do not make a live host look dead.
        request = self._waiting.popleft() if self._waiting else self._retries.popleft()[1]
        if not self._partition.is_allowed(request.url):
            return
        origin = origin_of(request.url)
        rules = self.rules_for(origin, self._hosts[request.host])
        if rules is None:
            self._waiting.appendleft(request)
            self._fetch_robots(origin, self._hosts[request.host])
        elif isinstance(rules, RobotsFile):
            reason = rules.problem or ""
            self._record_unrequested(
                request, Outcome.BLOCKED if reason == "private_address" else Outcome.FAILED, reason
            )
        else:
            self._visit(request, rules)

    def _record_unrequested(self, request: FetchRequest, outcome: Outcome, reason: str) -> None:
        now = datetime.now(UTC)
        self._partition.record(Response(request.url, request.host, now, outcome, reason, via=request.via))

    def rules_for(self, origin: str, state: HostState) -> robots.RobotsRules | RobotsFile | None:
        """Return the origin's rules; its RobotsFile if unreachable in this run; or None if it must be fetched."""
        if origin not in self._rules:
            stored = next((file for file in state.robots if file.origin == origin), None)
            now = time.time()
            latest = now + MAX_CLOCK_SKEW_SECONDS
            if stored and stored.text is not None and now < stored.expires_at <= latest + robots.CACHE_SECONDS:
                self._rules[origin] = self._read_rules(stored.text, state)
            elif stored and stored.text is None and self._partition.as_of <= stored.expires_at <= latest:
                self._rules[origin] = robots.RobotsRules("") if self._is_overruled(state) else stored
        return self._rules.get(origin)

    def _read_rules(self, text: str, state: HostState) -> robots.RobotsRules:
        return robots.RobotsRules(text, self._limits.robot_names, is_overruled=self._is_overruled(state))

    def _is_overruled(self, state: HostState) -> bool:
        return not self._partition.settings.obeys_robots(state.host)

    def _fetch_robots(self, origin: str, state: HostState) -> None:
        request = self._robots_requests.setdefault(origin, FetchRequest(f"{origin}/robots.txt", state.host))
        response = self._client.get(request.url, {}, cut_at=robots.MAX_BYTES)
        response.is_robots = True
        self._client.secrets.withhold(response)
        target = self._partition.redirect_target(response)
        if target and request.hops < robots.MAX_REDIRECTS:
            request.url, request.hops = target, request.hops + 1
        elif robots.is_answer(response):
            text = robots.robots_text(response.body or b"")
            self._store_robots(state, RobotsFile(origin, text, time.time() + robots.CACHE_SECONDS))
        elif response.reason in RETRYABLE and request.tries + 1 < self._limits.tries:
            request.tries += 1
            response.outcome = Outcome.RETRY
        else:
            problem = f"robots_{response.reason}" if response.http_status else response.reason
            self._store_robots(state, RobotsFile(origin, None, time.time(), problem))
        self._schedule_next(
            state, response, FIRST_RETRY_SECONDS * request.tries if response.outcome is Outcome.RETRY else 0
        )
        self._partition.record(response)

    def _store_robots(self, state: HostState, file: RobotsFile) -> None:
        state.robots = [other for other in state.robots if other.origin != file.origin] + [file]
        if file.text is None and self._is_overruled(state):
            self._rules[file.origin] = robots.RobotsRules("")
            return
        if file.text is None:
            self._rules[file.origin] = file
            if file.problem != "private_address" and all(other.text is None for other in state.robots):
                self._pause(state, file.problem)
            return
        rules = self._rules[file.origin] = self._read_rules(file.text, state)
        state.crawl_delay = rules.crawl_delay if rules.crawl_delay <= self._limits.max_crawl_delay else 0
        found = (self._partition.resolve(f"{file.origin}/robots.txt", url) for url in rules.sitemaps)
        state.sitemaps = [url for url in found if url]

    def _visit(self, request: FetchRequest, rules: robots.RobotsRules) -> None:
        state = self._hosts[request.host]
        visit = Visit(request, state, rules, self._delay_for(state), lambda: self._partition.is_allowed(request.url))
        visit.is_last_try = request.tries + 1 >= self._limits.tries
        if refusal := self._refusal(visit):
            self._record_unrequested(request, *refusal)
            return
        try:
            self._fetch_page(visit)
        except (Abandoned, HostStopped) as stop:
            self._schedule_next(state, visit.overloaded or Response(request.url, request.host, datetime.now(UTC)))
            if isinstance(stop, HostStopped):
                log.warning("%s: %s", state.host, self._client.secrets.withheld(str(stop)))
                self._pause(state, stop.reason, max(state.paused_until - time.time(), 0))  # until the next run
                self._drop_requests(state.host)

    def _refusal(self, visit: Visit) -> tuple[Outcome, str] | None:
        if self._fetcher and (refusal := self._fetcher.refusal(visit)):
            return refusal
        if visit.rules.crawl_delay > self._limits.max_crawl_delay:
            return Outcome.BLOCKED, "crawl_delay_too_long"
        return None if visit.rules.allows(visit.request.url) else (Outcome.BLOCKED, "robots_disallowed")

    def _fetch_page(self, visit: Visit) -> None:
        request, state = visit.request, visit.state
        cookies = self._cookies_before.pop(request.url, self._client.cookies.state())
        response = self._fetcher.fetch(visit) if self._fetcher else self._client.get(request.url, visit.conditions())
        self._client.secrets.withhold(response)
        response.via, response.hops = request.via, request.hops
        self._request_counts[request.url] += 1
        if response.outcome is Outcome.REDIRECT:
            self._follow_redirect(request, response, cookies)
        elif response.outcome is Outcome.OK and response.body_hash == request.body_hash:
            response.outcome, response.body, response.rendered = Outcome.UNCHANGED, None, None
        elif response.outcome is Outcome.UNCHANGED and not request.body_hash:
            response.outcome, response.reason = Outcome.FAILED, "http_304"
        elif response.reason in RETRYABLE and not visit.is_last_try:
            request.tries += 1
            response.outcome = Outcome.RETRY
            self._retries.append((time.monotonic() + FIRST_RETRY_SECONDS * request.tries, request))
        self._schedule_next(state, visit.overloaded or response)
        # The host is given the rest that a sheet's answer asks for, but only its pages tell whether it is down.
        self._track_failures(
            state, visit.overloaded if visit.overloaded and not visit.overloaded.is_sheet else response
        )
        self._partition.record(response)
        if response.outcome in (Outcome.OK, Outcome.UNCHANGED) and not visit.rules.sitemaps:
            self._guesses.add(state, origin_of(request.url))

    def _follow_redirect(self, request: FetchRequest, response: Response, cookies_before: object) -> None:
        partition, target = self._partition, self._partition.redirect_target(response)
        if target is None or request.hops >= MAX_HOPS:
            response.outcome, response.reason = Outcome.FAILED, "too_many_redirects" if target else "bad_redirect"
            return
        response.redirect_to = target
        host = target.split("/", 3)[2]
        is_ours = host in self._hosts and partition.is_wanted(target)  # another queue's host waits a round
        is_new = is_ours and target not in partition.claimed and not partition.is_known(target)
        is_pending = target in partition.claimed and not self._request_counts[target]
        set_cookie = is_ours and not is_pending and self._client.cookies.state() != cookies_before
        if is_new or (set_cookie and self._request_counts[target] < 2):
            partition.claimed.add(target)
            self._cookies_before[target] = cookies_before
            hop = FetchRequest(target, host, tries=request.tries, via=request.via or request.url, hops=request.hops + 1)
            self._waiting.appendleft(hop)
            if target == request.url and request.tries + 1 < self._limits.tries:
                response.outcome, response.reason = Outcome.RETRY, "cookie_wall"
        elif target == request.url:
            response.outcome, response.reason, response.redirect_to = Outcome.FAILED, "redirect_loop", None

    def _schedule_next(self, state: HostState, response: Response, at_least: float = 0) -> None:
        """Set the time of the next request, counting from the end of this response."""
        if response.http_status in OVERLOADED:
            state.backoff = min(max(state.backoff * 2, FIRST_RETRY_SECONDS), MAX_BACKOFF_SECONDS)
            if (asked := retry_after(response)) > MAX_WAIT_SECONDS:
                self._pause(state, "retry_after", min(asked, MAX_PAUSE_SECONDS))
                self._drop_requests(state.host)
            else:
                at_least = max(at_least, asked)
        elif response.http_status:
            state.backoff = state.backoff / 2 if state.backoff > FIRST_RETRY_SECONDS else 0
        wait = max(self._delay_for(state), at_least)
        state.next_allowed_at, self._next_allowed_at = time.time() + wait, time.monotonic() + wait

    def _track_failures(self, state: HostState, response: Response) -> None:
        """After several failures in a row, find out whether the host is down or only a section of it."""
        if response.reason not in _HOST_FAILURES:
            self._mark_alive(state)
            if response.outcome in (Outcome.OK, Outcome.UNCHANGED):
                self._last_fetched[state.host] = response.url
            return
        failing = self._failing[state.host]
        failing.append(response.url)
        if len(failing) < MAX_CONSECUTIVE_FAILURES:
            return
        if response.http_status != 429 and state.paused_until <= time.time():  # those hold for every URL
            sections = set(map(_section_of, failing))
            self._waiting = deque(sorted(self._waiting, key=lambda request: _section_of(request.url) in sections))
            following = next((request.url for request in self._waiting if request.host == state.host), response.url)
            if _section_of(following) not in sections and len(failing) < MAX_CONSECUTIVE_FAILURES + MAX_OTHER_SECTIONS:
                return
            if url := self._probe_url(response):
                self._probes.append(FetchRequest(url, state.host))
                return
        self._mark_down(state, response.reason)

    def _probe_url(self, failed: Response) -> str | None:
        """Return a URL of the host that has worked before, and may be requested."""
        partition, home = self._partition, f"{origin_of(failed.url)}/"
        url = self._last_fetched.get(failed.host) or partition.working_url(failed.host)
        url = url or (home if partition.is_wanted(home) and partition.is_known(home) else None)
        if url is None or url in self._failing[failed.host]:
            return None
        rules = self._rules.get(origin_of(url))
        return url if isinstance(rules, robots.RobotsRules) and rules.allows(url) else None

    def _probe(self, request: FetchRequest) -> None:
        """Request a URL only to learn whether its host is up. The URL is not due, so nothing is recorded."""
        if not self._partition.is_allowed(request.url):
            return
        state, response = self._hosts[request.host], self._client.get(request.url, {})
        log.info("%s keeps failing; a probe of %s gave %s", state.host, request.url, response.reason or "a response")
        if response.reason in _HOST_FAILURES:
            self._mark_down(state, response.reason)
        else:
            self._mark_alive(state)
            state.backoff = 0
        self._schedule_next(state, response)

    def _mark_alive(self, state: HostState) -> None:
        self._answered.add(state.host)
        self._failing.pop(state.host, None)
        state.pauses = state.silent_rounds = 0

    def _mark_down(self, state: HostState, reason: str | None) -> None:
        # The next round begins with other URLs. Only a host that fails those too is left for a later run.
        state.silent_rounds = 0 if state.host in self._answered else state.silent_rounds + 1
        if state.silent_rounds >= MAX_SILENT_ROUNDS and state.paused_until < self._partition.as_of:
            self._pause(state, reason)
        self._drop_requests(state.host)

    def _drop_requests(self, host: str) -> None:
        self._waiting = deque(request for request in self._waiting if request.host != host)
        self._probes = deque(request for request in self._probes if request.host != host)
        self._guesses.drop(host)
        self._retries = deque(retry for retry in self._retries if retry[1].host != host)

    def _pause(self, state: HostState, reason: str | None, seconds: float | None = None) -> None:
        """Pause the host: until the next run at first, then with exponential back-off."""
        if seconds is None:
            seconds = min(60 * (4 ** min(state.pauses, 10) - 1) / 3, MAX_PAUSE_SECONDS)
        state.paused_until, state.pause_reason, state.pauses = time.time() + seconds, reason, state.pauses + 1


def _section_of(url: str) -> str:
    """Return the URL up to the end of its first folder."""
    return "/".join(url.partition("?")[0].split("/")[:-1][:4])
