"""Look for a sitemap at its usual address, where robots.txt names none."""

import logging
import time
from collections import deque
from collections.abc import Mapping
from urllib.parse import urlsplit

from threshr.fetching import robots
from threshr.fetching.http import HttpClient
from threshr.fetching.partition import MAX_CLOCK_SKEW_SECONDS, Partition
from threshr.records.fetching import HostState, Outcome, Response, RobotsFile, origin_of

log = logging.getLogger(__name__)

GUESS_BYTES = 64 * 1024  # enough to tell a sitemap from a page


class SitemapGuesses:
    """The site never said that these URLs exist, so their answers are not recorded, and say nothing of its health."""

    def __init__(self, partition: Partition, client: HttpClient) -> None:
        self._partition, self._client = partition, client
        self._waiting: deque[tuple[HostState, str, int]] = deque()  # with the redirects that led to the URL
        self._guessed: set[str] = set()

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, state: HostState, origin: str) -> None:
        """Queue the usual address, as seldom as a URL that has gone is tried again."""
        since = time.time() - state.sitemap_guessed_at
        is_due = not -MAX_CLOCK_SKEW_SECONDS <= since < self._partition.settings.recrawl.gone_interval
        if is_due and self._partition.is_sitemap and state.host not in self._guessed:
            self._guessed.add(state.host)
            self._waiting.append((state, f"{origin}/sitemap.xml", 0))

    def drop(self, host: str) -> None:
        self._waiting = deque(guess for guess in self._waiting if guess[0].host != host)

    def try_next(self, rules_by_origin: Mapping[str, robots.RobotsRules | RobotsFile]) -> Response | None:
        """Request the start of the next guess, if allowed. A sitemap is taken as if robots.txt had named it."""
        partition, (state, url, hops) = self._partition, self._waiting.popleft()
        rules = rules_by_origin.get(origin_of(url))
        if not (isinstance(rules, robots.RobotsRules) and rules.allows(url) and partition.is_wanted(url)):
            return None
        if url in partition.claimed or partition.is_known(url) or not partition.is_allowed(url):
            return None
        response = self._client.get(url, {}, cut_at=GUESS_BYTES)
        self._client.secrets.withhold(response)
        log.debug("A guess at the sitemap %s gave %s", url, response.reason or response.http_status)
        state.sitemap_guessed_at = time.time()
        target = partition.redirect_target(response)
        if response.outcome is Outcome.OK and partition.is_sitemap and partition.is_sitemap(response):
            state.sitemaps = [url]
        elif target and hops < robots.MAX_REDIRECTS and _may_be_sitemap(target, state.host):
            self._waiting.append((state, target, hops + 1))
        return response


def _may_be_sitemap(url: str, host: str) -> bool:
    """As /sitemap_index.xml may, while the home page and /login?next=/sitemap.xml may not."""
    parts = urlsplit(url)
    return parts.netloc == host and "sitemap" in parts.path.lower()
