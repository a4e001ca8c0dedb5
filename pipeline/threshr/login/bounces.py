"""A link that answers by sending us back where we came from has done something. No link like it is followed again."""

import re

from threshr.documents.directives import refresh_target
from threshr.fetching.visit import StoredPages, Visit
from threshr.login.answers import Answer
from threshr.records.harm import SENT_BACK
from threshr.rendering.gateway import redirect_target, web_address
from threshr.urls.harm.addresses import address_of
from threshr.urls.harm.rules import pattern_of

MAX_PATTERNS = 1000  # of one host; the oldest go
_MAX_NOTICE_BYTES = 2000
_GOES_BACK = re.compile(rb"<script[^>]*>[^<]*history\.(?:back\(|go\(\s*-1)", re.IGNORECASE)
_INDEX = re.compile(r"(?:/(?:index|default)(?:\.\w+)?)?/?$", re.IGNORECASE)


class Bounces:
    """Those of one queue, in one round."""

    def __init__(self, stored: StoredPages) -> None:
        self._stored = stored
        self._fruitful: set[str] = set()  # patterns that have given a page in this round
        self._last_page = ""

    def is_stopped(self, visit: Visit) -> bool:
        stopped = visit.state.stopped_patterns
        return bool(stopped and visit.request.found_via) and pattern_of(visit.request.url) in stopped

    def note(self, visit: Visit, answer: Answer) -> None:
        request, state = visit.request, visit.state
        pattern = pattern_of(request.url)
        if not (request.found_via and self._sends_back(request.found_via, answer)):
            if answer.is_page:
                self._fruitful.add(pattern)
                self._last_page = request.url
            return
        # A record that is gone, or forbidden, often leads back to its list. That says nothing of the other records.
        if (
            address_of(request.url).names_a_record
            or pattern in self._fruitful
            or self._stored.has_match(state.host, pattern)
        ):
            return
        answer.response.reason = SENT_BACK
        state.stopped_patterns = [*state.stopped_patterns, pattern][-MAX_PATTERNS:]

    def _sends_back(self, source: str, answer: Answer) -> bool:
        """We send no Referer, so "back" may also be the page that we last asked for, the record's own, or the start."""
        response = answer.response
        if answer.is_page and len(response.body or b"") < _MAX_NOTICE_BYTES and _GOES_BACK.search(response.body or b""):
            return True
        forward = answer.is_page and (refresh_target(response.header("refresh") or "") or answer.signs.forwards_to)
        target = web_address(response.url, forward) if forward else redirect_target(response)
        if target is None:
            return False
        here, there = _page_of(response.url), _page_of(target)
        if here == there:
            return there == _page_of(source) and _was_a_command(response.url, target, source)
        return there in (_page_of(source), _page_of(self._last_page)) or here.startswith(f"{there}/")


def _was_a_command(url: str, target: str, source: str) -> bool:
    """Whether the query that a redirect dropped did something. `?page=1` is only another spelling of its page."""
    asked, landed = address_of(url), address_of(target)
    if all(value in ("", "0", "1") for name, value in asked.pairs if (name, value) not in landed.pairs):
        return False
    return landed.pairs == address_of(source).pairs or (bool(asked.ids) and not landed.ids)


def _page_of(url: str) -> str:
    """A redirect back often adds a message to the query."""
    return _INDEX.sub("", re.split("[?#]", url.partition("://")[2], maxsplit=1)[0], count=1)
