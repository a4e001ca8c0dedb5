"""One origin's session, whatever its credentials. An answer that may be a stranger's is checked before it counts."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import msgspec

from threshr.fetching.credentials import login_credentials, secret_headers
from threshr.fetching.host_queue import RETRYABLE
from threshr.fetching.http import PASSING_FAILURES
from threshr.fetching.visit import HostStopped, Visit
from threshr.login.answers import Answer
from threshr.login.attempt import Attempt
from threshr.login.cookie_files import read_cookie_file
from threshr.login.probes import Probes, Standing
from threshr.login.sessions import Session, SessionStore
from threshr.login.signs import is_login_address, signs_of_page
from threshr.records.fetching import Outcome, ProbePage, Response
from threshr.records.reasons import in_words
from threshr.rendering.breakage import Change
from threshr.rendering.fetcher import RenderingFetcher
from threshr.rendering.gist import Gist
from threshr.rendering.markup import tree_of
from threshr.settings import HostSettings


class Member:
    def __init__(
        self,
        pages: RenderingFetcher,
        store: SessionStore,
        user_file: Callable[[str], Path],
        origin: str,
        own: HostSettings,
    ) -> None:
        self._pages, self._client, self._store, self._user_file = pages, pages.client, store, user_file
        self._origin, self._own, self._stored = origin, own, pages.renderer.rules.stored
        self._login_url = own.login.url if own.login else ""
        self._has_password = bool(own.login and own.login.password_env)
        self.probes = Probes(pages, origin, self._login_url)
        self._session = Session()
        self._saved: bytes | None = None  # until the session is open
        self._is_new = False  # it began in this round
        self._may_log_in = self._has_password  # not twice with no sign of life between
        self._is_lost = False
        self._always_denied: frozenset[str] = frozenset()  # data that is refused even within a session

    def fetch(self, visit: Visit) -> Answer:
        has_logged_in = self._saved is None and self._open(visit)
        answer = self._get(visit)
        standing = self._standing(visit, answer, has_logged_in)
        is_crash = standing is Standing.UNKNOWN and answer.response.http_status == 500  # as on a token that has expired
        if (standing is Standing.LOST or is_crash) and self._may_log_in:
            self._log_in(visit)
            has_logged_in, answer = True, self._get(visit)
            standing = self._standing(visit, answer, has_logged_in)
        if standing is Standing.LOST:
            self._lose(visit, answer, has_logged_in)
        elif standing is Standing.UNKNOWN:
            if visit.request.body_hash:
                self._fail(visit, answer.response, "session_unchecked")
        else:
            self._accept(visit, answer, is_proven=standing is Standing.ALIVE)
        return answer

    def _open(self, visit: Visit) -> bool:
        """Take up the saved session, or begin one. Returns whether it has just logged in."""
        login, host, session = self._own.login, visit.request.host, self._store.load(self._origin)
        saved = read_cookie_file(self._user_file(login.cookies_file)) if login and login.cookies_file else None
        user = login_credentials(host, login)[0] if login and login.password_env else ""
        given = [self._login_url, user, saved, *secret_headers(host, self._own).values()]
        source = hashlib.sha256(msgspec.json.encode(given)).hexdigest()
        self._is_new = session.source != source or (self._has_password and not (session.cookies or session.storage))
        if self._is_new:
            session = Session(source)
        if saved and not (session.cookies or session.storage):
            session.cookies, session.storage = saved.cookies, saved.storage_of(self._origin)
        self._session = session
        self._client.cookies.add(self._origin, session.cookies)
        self._client.storage[self._origin], self._client.secrets.verdicts[self._origin] = session.storage, session.keys
        if visit.state.public_pages is None and not self._stored.working_url(host):
            visit.state.public_pages = 0
        must_log_in = self._is_new and self._has_password and not saved
        if must_log_in:
            self._log_in(visit)
        self._saved = self._saved or b""
        return must_log_in

    def _get(self, visit: Visit) -> Answer:
        visit.denied = frozenset()
        response = self._pages.fetch(visit)
        return Answer(response, self._login_url, was_denied=bool(visit.denied))

    def _standing(self, visit: Visit, answer: Answer, has_logged_in: bool) -> Standing | None:
        """None means that nothing hangs on it, or that the site shows strangers the same."""
        response, probes = answer.response, self.probes.of(visit)
        is_denied = bool(visit.denied - self._always_denied)
        shows_logout = answer.signs.offers_logout and any(one.shows_logout for one in probes)
        if not is_denied and (shows_logout or not self._is_suspect(visit, answer, probes)):
            is_wanted = answer.is_page and (self._is_lost or self.probes.wants(visit))
            if is_wanted and not probes:
                return self._without_probe(visit, answer)
            is_private = is_wanted and self.probes.compare(visit, answer)
            return Standing.ALIVE if is_private or shows_logout else None
        if visit.overloaded or response.http_status == 429 or (answer.is_outage and response.header("retry-after")):
            return Standing.UNKNOWN  # no further request is welcome
        if not probes:
            return self._without_probe(visit, answer)
        has_cookies = bool(self._own.login or self._own.cookies_env)
        standing = self.probes.standing(visit, answer, may_have_expired=has_cookies and not self._is_new)
        if standing is Standing.LOST and not self.probes.of(visit):
            return self._without_probe(visit, answer)  # they have all become public
        is_confirmed = has_logged_in and self._session.has_worked and not self._is_walled(visit, answer)
        return Standing.ALIVE if is_confirmed else standing

    def _is_suspect(self, visit: Visit, answer: Answer, probes: list[ProbePage]) -> bool:
        """Whether a lost session could explain the answer. Sites tell strangers anything: 404, a teaser, go home."""
        response, signs, stored_hash = answer.response, answer.signs, visit.request.body_hash
        if not response.http_status or response.outcome is Outcome.UNCHANGED or response.reason == "needs_browser":
            return False
        if response.reason in RETRYABLE:
            return visit.is_last_try and bool(stored_hash)
        if response.outcome is Outcome.REDIRECT:
            return signs.is_wall or _plain_address(signs.redirects_to) != _plain_address(response.url)
        if not answer.is_page:
            return response.outcome is not Outcome.SKIPPED or bool(stored_hash)
        if stored_hash:
            return self._hash_as_stored(response) != stored_hash
        may_be_teaser = any(
            one.shows_logout or one.has_teaser or (signs.offers_login and not one.shows_login) for one in probes
        )
        return self._is_lost or signs.is_wall or (signs.is_html and may_be_teaser)

    def _hash_as_stored(self, response: Response) -> str | None:
        stored = replace(response)
        self._client.secrets.withhold(stored)
        return stored.body_hash

    def _without_probe(self, visit: Visit, answer: Answer) -> Standing | None:
        """If every stored page was compared with a stranger's, none is private, and so none is at stake."""
        state, is_stored = visit.state, bool(visit.request.body_hash)
        is_private = self.probes.compare(visit, answer)
        if is_private:
            return Standing.ALIVE
        if is_private is None:
            state.public_pages = None
        # Where it can, it logs in again to be sure.
        if self._may_log_in or (self._is_walled(visit, answer) and (is_stored or self._own.login)):
            return Standing.LOST
        if state.public_pages is None and is_stored and not self._has_password and self._is_a_loss(answer):
            return Standing.UNKNOWN if answer.is_outage else Standing.LOST
        if state.public_pages is not None and answer.is_page:
            state.public_pages += 1
        return None

    def _is_a_loss(self, answer: Answer) -> bool:
        stored = self._stored.page(answer.response.url)
        if stored is None or not answer.is_page:
            return stored is not None
        offered_login = signs_of_page(tree_of(stored.rendered or stored.body)).offers_login
        return Change(stored, answer.lines).has_turned_thin or (answer.signs.offers_login and not offered_login)

    def _is_walled(self, visit: Visit, answer: Answer) -> bool:
        """Whether it asks to log in, or is an application that was refused its data and has nothing to show."""
        response, signs = answer.response, answer.signs
        if visit.denied and (response.rendered is None or Gist(tree_of(response.rendered)).is_thin):
            return not signs.offers_logout or bool(visit.request.body_hash)
        # Just after a log-in, a doubtful wall is the only sign that it was refused.
        is_wall = signs.may_be_wall if self._has_password and not self._session.has_worked else signs.is_wall
        return is_wall and not is_login_address(visit.request.url, self._login_url)

    def _accept(self, visit: Visit, answer: Answer, *, is_proven: bool) -> None:
        if is_proven:
            self._is_lost, self._may_log_in = False, self._has_password
        if answer.is_page and not answer.signs.is_wall:
            self._always_denied |= visit.denied
            self._session.has_worked = True
        for name in sorted(self._client.secrets.in_doubt(self._origin, answer.response)):
            if (is_key := self.probes.is_key(visit, name)) is not None:
                self._session.keys[name] = is_key
        if not self._is_lost:
            self._save()

    def _lose(self, visit: Visit, answer: Answer, has_logged_in: bool) -> None:
        login, self._is_lost = self._own.login, True
        if login and has_logged_in and not self._session.has_worked and self._is_walled(visit, answer):
            raise self._noted(visit, Attempt(self._pages, visit, login, {}).refused())
        if not self._has_password:  # so that the next run begins with what the user gave, and no stranger's cookie
            self._store.save(self._origin, Session(self._session.source))
            self._saved = b""
        if login and not self._has_password:
            fix = "Log in with a browser, and save the file again."
            raise HostStopped("login_expired", f"the session in {login.cookies_file} has ended. {fix}")
        self._fail(visit, answer.response, "session_lost")

    def _fail(self, visit: Visit, response: Response, reason: str) -> None:
        if response.reason in PASSING_FAILURES:  # the queue must still learn that the host is failing
            visit.overloaded = visit.overloaded or replace(response)
        response.detail = response.detail or (response.reason and in_words(response.reason))
        response.outcome, response.reason = Outcome.FAILED, reason
        response.body = response.body_hash = response.rendered = None

    def _log_in(self, visit: Visit) -> None:
        assert self._own.login is not None
        attempt = Attempt(self._pages, visit, self._own.login, self._session.storage)
        if visit.state.refused_login and visit.state.refused_login == self._fingerprint(visit):
            raise attempt.refused()
        self._pages.forget(self._origin)
        try:
            signs = attempt.run()
        except HostStopped as stop:
            raise self._noted(visit, stop) from None
        visit.state.refused_login, self._session.has_worked = None, signs.offers_logout
        self._is_new, self._may_log_in, self._is_lost = True, False, False
        self.probes.ask_again()
        self._save()

    def _noted(self, visit: Visit, stop: HostStopped) -> HostStopped:
        if stop.reason == "login_refused":
            visit.state.refused_login = self._fingerprint(visit)
            self._store.save(self._origin, Session())
        return stop

    def _fingerprint(self, visit: Visit) -> str:
        """Enough bits to notice a new password, and too few to confirm a guess: it is stored with the crawl."""
        assert self._own.login is not None
        user, password = login_credentials(visit.request.host, self._own.login)
        salt = msgspec.json.encode([self._origin, user, self._own.login])
        return hashlib.pbkdf2_hmac("sha256", password.encode(errors="replace"), salt, 100_000, 2).hex()

    def _save(self) -> None:
        self._session.cookies = self._client.cookies.of(self._origin)
        if (encoded := msgspec.json.encode(self._session)) != self._saved:
            self._store.save(self._origin, self._session)
            self._saved = encoded


def _plain_address(url: str) -> str:
    """The URL without what a redirect may add for anyone: HTTPS, `www.` or a last slash."""
    return url.partition("://")[2].removeprefix("www.").rstrip("/")
