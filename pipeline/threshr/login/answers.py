"""An answer as it is compared between a member and a stranger: its signs of a log-in, and the lines of its text."""

import hashlib
from functools import cached_property

from threshr.fetching.http import PASSING_FAILURES
from threshr.login.signs import LoginSigns, signs_of, tree_in
from threshr.records.fetching import Outcome, ProbePage, Response
from threshr.rendering.markup import lines_of

MAX_PROBE_LINES = 16
_MIN_PRIVATE_CHARS = 100


class Answer:
    def __init__(self, response: Response, login_url: str, *, was_denied: bool = False) -> None:
        """`was_denied` is whether its scripts were refused some data."""
        self.response, self._login_url, self._was_denied = response, login_url, was_denied
        self.is_page = response.outcome is Outcome.OK

    @property
    def is_outage(self) -> bool:
        """Whether the server, or our browser, failed. It then says nothing of who is asking."""
        response = self.response
        has_no_browser = response.reason in ("needs_browser", "browser_crashed", "render_timeout")
        return not response.http_status or response.reason in PASSING_FAILURES or (has_no_browser and not self.is_page)

    @cached_property
    def signs(self) -> LoginSigns:
        return signs_of(self.response, self._login_url)

    @cached_property
    def lines(self) -> dict[str, None]:
        """A file that is no HTML is one line."""
        response = self.response
        if (tree := tree_in(response)) is not None:
            return lines_of(tree)
        return {hashlib.sha512(response.body).hexdigest(): None} if response.body else {}

    @property
    def size(self) -> int:
        return sum(map(len, self.lines))

    def seems_more_private_than(self, stranger: "Answer") -> bool:
        own, other = self.signs, stranger.signs
        asks_more = (other.is_wall and not own.is_wall) or (other.offers_login and not own.offers_login)
        return not stranger.is_page or asks_more or (own.offers_logout and not other.offers_logout)

    def says_more_than(self, stranger: "Answer", private_lines: list[str]) -> bool:
        """A greeting, a clock or a teaser that rotates is not enough."""
        private = sum(map(len, private_lines))
        public = sum(len(line) for line in stranger.lines if line not in self.lines)
        return private * 3 > self.size or private >= max(2 * public, _MIN_PRIVATE_CHARS)

    def as_probe(self, stranger: "Answer", private_lines: list[str], *, obeys_robots: bool) -> ProbePage:
        longest = sorted(private_lines, key=len, reverse=True)[:MAX_PROBE_LINES]
        return ProbePage(
            self.response.url,
            lines=list(map(_hash, longest)),
            size=self.size,
            shows_logout=self.signs.offers_logout and not stranger.signs.offers_logout,
            shows_login=self.signs.offers_login,
            has_teaser=stranger.is_page,
            obeys_robots=obeys_robots,
            was_denied=self._was_denied,
        )

    def has_lines_of(self, probe: ProbePage) -> bool:
        return self.is_page and bool(probe.lines) and set(map(_hash, self.lines)).issuperset(probe.lines)

    def is_newly_denied(self, probe: ProbePage) -> bool:
        """An application goes on offering to log out for as long as it holds a token, valid or not."""
        return self._was_denied and not probe.was_denied and not self.has_lines_of(probe)

    def is_members(self, probe: ProbePage) -> bool:
        """Whether this answer of the probe page's URL still shows what strangers were not shown."""
        if probe.shows_logout and not self.is_newly_denied(probe):
            return self.is_page and self.signs.offers_logout
        return self.has_lines_of(probe)


def _hash(line: str) -> str:
    return hashlib.sha256(line.encode(errors="replace")).hexdigest()[:8]
