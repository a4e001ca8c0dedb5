"""The part of a round that one fetch task has: what its queues may request, and where their answers go."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from threshr.records.fetching import Outcome, Response
from threshr.records.headers import header_url
from threshr.settings import Settings

MAX_CLOCK_SKEW_SECONDS = 60  # between workers; a stored time that is further ahead means the clock was set back


@dataclass(slots=True)
class Partition:
    """What the queues of one fetch task share."""

    settings: Settings
    as_of: float  # when the run began: what failed since then is left for the next
    record: Callable[[Response], None]
    resolve: Callable[[str, str], str | None]
    is_wanted: Callable[[str], bool]  # in scope, and past the filters
    is_known: Callable[[str], bool]  # fetched in an earlier round
    claimed: set[str]  # listed in this round, or reached by a redirect in it
    # Asked right before each request, of listed sitemaps too. A URL that it refuses is neither requested nor recorded.
    is_allowed: Callable[[str], bool] = lambda url: True
    working_url: Callable[[str], str | None] = lambda host: None  # one of the host's whose last fetch succeeded
    is_sitemap: Callable[[Response], bool] | None = None  # by the start of its body; without it, none is guessed
    # From stored times to the monotonic clock. It is taken once, so that hosts with equal times keep their order.
    clock_offset: float = field(default_factory=lambda: time.monotonic() - time.time())

    def redirect_target(self, response: Response) -> str | None:
        if response.outcome is not Outcome.REDIRECT:
            return None
        target = self.resolve(response.url, header_url(response.header("location") or ""))
        return target and target + "".join(response.url.partition("#")[1:])  # a route is kept, as in a browser
