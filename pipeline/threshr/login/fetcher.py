"""Fetch each page as its origin asks: within a session if it has credentials, and plainly if not."""

from collections.abc import Callable
from pathlib import Path

from threshr.fetching.visit import Visit
from threshr.login.bounces import Bounces
from threshr.login.member import Member
from threshr.login.sessions import SessionStore
from threshr.records.fetching import Outcome, Response, origin_of
from threshr.records.harm import SENT_BACK
from threshr.rendering.fetcher import RenderingFetcher


class LoginFetcher:
    def __init__(self, pages: RenderingFetcher, store: SessionStore, user_file: Callable[[str], Path]) -> None:
        self._pages, self._store, self._user_file = pages, store, user_file
        self._rules = pages.renderer.rules
        self._members: dict[str, Member] = {}
        self._bounces = Bounces(self._rules.stored)

    def close(self) -> None:
        for member in self._members.values():
            member.probes.close()

    def refusal(self, visit: Visit) -> tuple[Outcome, str] | None:
        if (member := self._member_for(visit.request.url)) is None:
            return None
        if self._bounces.is_stopped(visit):
            return Outcome.BLOCKED, SENT_BACK
        # A robots.txt that now forbids every probe page may be the one for strangers, and there is no asking.
        probes = [one for one in member.probes.of(visit) if one.obeys_robots] if visit.request.body_hash else []
        if probes and not any(map(visit.rules.allows, [visit.request.url, *(one.url for one in probes)])):
            return Outcome.FAILED, "session_unchecked"
        return None

    def fetch(self, visit: Visit) -> Response:
        if (member := self._member_for(visit.request.url)) is None:
            return self._pages.fetch(visit)
        answer = member.fetch(visit)
        self._bounces.note(visit, answer)
        return answer.response

    def _member_for(self, url: str) -> Member | None:
        own = self._rules.seed_hosts.trusted_settings(url, self._rules.settings)
        if own is None or not own.has_credentials:
            return None
        if (origin := origin_of(url)) not in self._members:
            self._members[origin] = Member(self._pages, self._store, self._user_file, origin, own)
        return self._members[origin]
