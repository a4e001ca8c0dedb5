"""One turn of a queue at one page, which may take several requests: to log in, or for the page's scripts."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from threshr.fetching.robots import RobotsRules
from threshr.records.fetching import FetchRequest, HostState, Outcome, Response, StoredPage

_POLL_SECONDS = 0.2


class Abandoned(Exception):
    """The fetch was told to stop. Nothing is recorded, so the URL stays due."""


class HostStopped(Exception):
    """None of the host's pages can be fetched in this run. They stay as they are."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


@dataclass(slots=True)
class Visit:
    request: FetchRequest
    state: HostState
    rules: RobotsRules
    delay: float
    may_go_on: Callable[[], bool]
    is_last_try: bool = True
    is_check: bool = False  # of the session, so that it must neither use nor leave any cached data
    has_begun: bool = False
    overloaded: Response | None = None  # a 429 or 503 to one of the other requests, which the queue must heed
    denied: frozenset[str] = frozenset()  # the page's own data that was answered with 401 or 403

    def conditions(self) -> dict[str, str]:
        conditions = {"If-None-Match": self.request.etag, "If-Modified-Since": self.request.last_modified}
        return {name: value for name, value in conditions.items() if value}

    def wait_for_turn(self) -> None:
        """Call it before each page load. The queue has already waited for the first."""
        ready_at = time.monotonic() + self.delay
        while self.has_begun:
            if not self.may_go_on():
                raise Abandoned
            if (left := ready_at - time.monotonic()) <= 0:
                break
            time.sleep(min(left, _POLL_SECONDS))
        self.has_begun = True


class StoredPages(Protocol):
    """What earlier rounds have given."""

    def page(self, url: str) -> StoredPage | None: ...

    def working_url(self, host: str) -> str | None:
        """One of the host's whose last fetch succeeded."""

    def has_match(self, host: str, regex: str) -> bool:
        """Whether such a URL matches."""


class Fetcher(Protocol):
    def refusal(self, visit: Visit) -> tuple[Outcome, str] | None:
        """What to record instead of making the request, if it must not be made. It comes before robots.txt's."""

    def fetch(self, visit: Visit) -> Response: ...

    def close(self) -> None: ...
