"""A session is alive, whatever the site tells strangers, while some page shows us more than it shows them.

Such pages are called probe pages. They are stored with the crawl, since the machine that finds a session lost may be
another than the one that saw it work.
"""

import copy
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property

from threshr.fetching.cookies import header_of
from threshr.fetching.http import OVERLOADED, HttpClient
from threshr.fetching.visit import Visit
from threshr.login.answers import Answer
from threshr.records.fetching import FetchRequest, Outcome, ProbePage, origin_of
from threshr.rendering.fetcher import RenderingFetcher

MAX_PROBES = 3  # of one origin, since pages go away or become public
MAX_PUBLIC_PAGES = 50  # after so many that strangers get too, only a sample is compared
_SAMPLE_EVERY = 10
_MAX_FAILED_COMPARISONS = 3  # in one round


class Standing(Enum):
    ALIVE = auto()
    LOST = auto()
    UNKNOWN = auto()  # the site failed when it was asked


class Probes:
    """Those of one origin, for one round."""

    def __init__(self, pages: RenderingFetcher, origin: str, login_url: str) -> None:
        self._pages, self._origin, self._login_url = pages, origin, login_url
        self._rules = pages.renderer.rules
        self._proven: ProbePage | None = None  # that was compared with a stranger's answer in this round
        self._silent: set[str] = set()  # that have shown no more than a stranger gets
        self._is_in_doubt = False
        self._folders: set[str] = set()
        self._pages_seen = self._failures = 0

    def close(self) -> None:
        if "_stranger" in vars(self):
            self._stranger.client.close()

    def of(self, visit: Visit) -> list[ProbePage]:
        own = (one for one in visit.state.witnesses if origin_of(one.url) == self._origin)
        return [one for one in own if self._rules.urls.reason_against(one.url) is None]

    def ask_again(self) -> None:
        """The session is a new one."""
        self._silent, self._is_in_doubt = set(), False

    def standing(self, visit: Visit, answer: Answer, *, may_have_expired: bool) -> Standing:
        """Ask the probe pages, and then the page itself.

        A session that `may_have_expired` may be told something else than a stranger, so a probe page that has lost its
        log-out link or half of its text is then no proof.
        """
        if proven := self._proven:
            own = answer if proven.url == answer.response.url else self._ask(self._pages, visit, proven.url)
            if own.is_members(proven):
                return Standing.ALIVE
        self._proven, standing = None, Standing.LOST
        probes = [one for one in self.of(visit) if visit.rules.allows(one.url)]
        for probe in sorted(probes, key=lambda one: one.url != answer.response.url):
            if probe.url in self._silent:
                continue
            own = answer if probe.url == answer.response.url else self._ask(self._pages, visit, probe.url)
            has_shrunk = own.size * 2 < probe.size or (probe.shows_logout and not own.signs.offers_logout)
            is_doubtful = own.is_newly_denied(probe) or (own.is_page and may_have_expired and has_shrunk)
            self._is_in_doubt |= is_doubtful
            is_private = None if own.is_outage else not is_doubtful and self.compare(visit, own)
            if is_private:
                return Standing.ALIVE
            if is_private is None:
                standing = Standing.UNKNOWN
            elif own.has_lines_of(probe) and not has_shrunk:
                visit.state.witnesses = [one for one in visit.state.witnesses if one != probe]  # it is public now
                visit.state.public_pages = None  # which others may not be
            else:
                self._silent.add(probe.url)
        is_asked = any(one.url == answer.response.url for one in probes)
        if not is_asked and not self._is_in_doubt and self.compare(visit, answer):
            return Standing.ALIVE
        return Standing.LOST if self._silent else standing

    def wants(self, visit: Visit) -> bool:
        """Whether to compare this page, in search of a probe page. Until there is one, none is known to be private."""
        if self._failures >= _MAX_FAILED_COMPARISONS:
            return False
        self._pages_seen += 1
        if known := self.of(visit):
            return len(known) < MAX_PROBES and self._pages_seen <= MAX_PROBES
        folder = visit.request.url.partition("?")[0].rpartition("/")[0].split("/")[3:4]
        is_first = (name := "".join(folder)) not in self._folders
        self._folders.add(name)
        return (visit.state.public_pages or 0) < MAX_PUBLIC_PAGES or is_first or not self._pages_seen % _SAMPLE_EVERY

    def compare(self, visit: Visit, own: Answer) -> bool | None:
        """Whether a stranger gets less, which makes the page a probe page. None means that there is no telling."""
        if not own.is_page or own.signs.is_wall:
            return False
        url = own.response.url
        stranger = self._ask_stranger(visit, url)
        lines = [line for line in own.lines if line not in stranger.lines]
        is_plain = own.seems_more_private_than(stranger) and not stranger.is_outage
        if not is_plain and own.says_more_than(stranger, lines) and stranger.response.http_status not in OVERLOADED:
            # Text that changes by itself, or a passing fault, would not do the same again.
            again, other = self._ask(self._pages, visit, url), self._ask_stranger(visit, url)
            lines = [line for line in lines if line in again.lines and line not in other.lines]
            is_plain = other.response.reason == stranger.response.reason and own.says_more_than(other, lines)
        if not is_plain:
            self._failures += stranger.is_outage
            return None if stranger.is_outage else False
        if not self.of(visit):
            self._pages_seen = 0  # the search for more begins here
        self._proven = own.as_probe(stranger, lines, obeys_robots=self._rules.settings.obeys_robots(visit.request.host))
        kept = [one for one in self.of(visit) if one.url != url and one.url not in self._silent][: MAX_PROBES - 1]
        others = [one for one in visit.state.witnesses if origin_of(one.url) != self._origin]
        visit.state.witnesses = [*others, self._proven, *kept]
        self.ask_again()
        return True

    def is_key(self, visit: Visit, name: str) -> bool | None:
        """Whether the session needs this cookie, or it is enough by itself. None means that there is no telling."""
        probe = self._proven or next((one for one in self.of(visit) if visit.rules.allows(one.url)), None)
        cookies = self._pages.client.cookies_for(probe.url) if probe else []
        if probe is None or name not in dict(cookies):
            return None
        without = self._try(visit, self._pages.client.fresh(), probe, [one for one in cookies if one[0] != name])
        if not without.is_members(probe):
            return None if without.is_outage else True
        alone = self._try(visit, self._pages.client.stranger(), probe, [one for one in cookies if one[0] == name])
        return None if alone.is_outage else alone.is_members(probe)

    def _try(self, visit: Visit, client: HttpClient, probe: ProbePage, cookies: list[tuple[str, str]]) -> Answer:
        visit.wait_for_turn()
        try:
            return Answer(client.get(probe.url, {"Cookie": header_of(cookies)}), self._login_url)
        finally:
            client.close()

    @cached_property
    def _stranger(self) -> RenderingFetcher:
        return RenderingFetcher(self._pages.renderer, self._pages.client.stranger())

    def _ask_stranger(self, visit: Visit, url: str) -> Answer:
        cookies = self._stranger.client.cookies.state()
        answer = self._ask(self._stranger, visit, url)
        # Some sites send any newcomer back to the same page with a cookie.
        is_newcomer = answer.response.outcome is Outcome.REDIRECT and answer.signs.redirects_to == url.partition("?")[0]
        if is_newcomer and self._stranger.client.cookies.state() != cookies:
            return self._ask(self._stranger, visit, url)
        return answer

    def _ask(self, pages: RenderingFetcher, visit: Visit, url: str) -> Answer:
        """Fetch a page as the crawl would, and leave no trace of it in the host's state."""
        request, state = FetchRequest(url, visit.request.host), copy.deepcopy(visit.state)
        check = replace(visit, request=request, state=state, is_check=True, is_last_try=True, denied=frozenset())
        response = pages.fetch(check)
        visit.overloaded = check.overloaded or (response if response.http_status in OVERLOADED else None)
        return Answer(response, self._login_url, was_denied=bool(check.denied))
