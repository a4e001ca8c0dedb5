"""Decide on each request that a page makes, and make it with our own client. The browser has no other way out."""

import re
from dataclasses import dataclass, field, replace

import ada_url

from threshr.fetching import robots
from threshr.fetching.cookies import Cookie, as_bytes, header_of, is_text, pairs_of
from threshr.fetching.credentials import SeedHosts
from threshr.fetching.http import OVERLOADED, PASSING_FAILURES, HttpClient
from threshr.fetching.visit import StoredPages, Visit
from threshr.records.fetching import Outcome, Response, origin_of
from threshr.records.headers import header_url, header_values
from threshr.rendering.cache import ResourceCache
from threshr.settings import Settings
from threshr.urls.filters import UrlFilter
from threshr.urls.harm.commands import is_command, is_login_link
from threshr.urls.normalise import MAX_URL_LENGTH, host_of

MAX_REQUESTS = 500  # of one page
MAX_BYTES = 200 * 2**20  # that one page may load
_READS = ("GET", "HEAD", "OPTIONS")
_DATA = ("xhr", "fetch")
_LOADED = (*_DATA, "script", "stylesheet", "document")
# Our client sets these itself.
_OWN_HEADERS = ("host", "cookie", "user-agent", "connection", "content-length", "accept-encoding", "accept-language")
_OWN_PREFIXES = ("sec-", "if-", "proxy-", ":")


@dataclass(frozen=True, slots=True)
class BrowserRequest:
    url: str
    kind: str  # DevTools' resource type, in lower case
    method: str = "GET"
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes | None = None


@dataclass(frozen=True)
class Rules:
    """What the gateways of one fetch task share."""

    settings: Settings
    seed_hosts: SeedHosts
    urls: UrlFilter
    stored: StoredPages
    cache: ResourceCache = field(default_factory=ResourceCache)


class Gateway:
    """Serves one page, one request at a time."""

    def __init__(self, rules: Rules, client: HttpClient, visit: Visit, url: str) -> None:
        self._rules, self._client, self._visit = rules, client, visit
        self.origin = origin_of(url)
        # A page that the user did not name must not read, through us, what only we may reach.
        self._others = client if host_of(url) in rules.seed_hosts else client.fresh(trusted=False)
        self._robots = {origin_of(visit.request.url): visit.rules}
        self._requests = self._bytes = 0
        self.refused: dict[str, str] = {}  # why, by URL
        self.failed: dict[str, str] = {}  # the scripts and data that may come at another try
        self.errors: dict[str, str] = {}  # those that were answered with an error, which the page was shown
        self.has_data = False  # whether any that it asked for has come
        self.unshared: set[str] = set()  # the names of the cookies that the browser would not take

    def close(self) -> None:
        if self._others is not self._client:
            self._others.close()

    def cookies(self) -> list[Cookie]:
        return self._client.cookies.of(self.origin)

    def keep_cookies(self, written: list[Cookie], deleted: list[Cookie]) -> None:
        """Take up what scripts have done."""
        self._client.cookies.remove(self.origin, deleted)
        self._client.cookies.add(self.origin, written)
        self._client.note_secrets(self.origin)

    def answer(self, request: BrowserRequest) -> Response | None:
        """Return the response, or None if it is refused or fails. Each hop of a redirect is a request of its own."""
        is_worker = request.kind == "other" and request.url.partition("?")[0].endswith((".js", ".mjs"))
        if request.kind not in _LOADED and request.method != "OPTIONS" and not is_worker:
            return None
        if reason := self._reason_against(request):
            self.refused[_shown(request.url)] = reason
            return None
        response = self._fetch(request)
        if response.reason in PASSING_FAILURES or response.reason == "deadline":
            is_needed = request.kind != "stylesheet" and origin_of(request.url) == self.origin
            (self.failed if is_needed else self.refused)[_shown(request.url)] = response.reason or ""
        elif response.body is None:
            self.refused[_shown(request.url)] = response.reason or ""
        elif (response.http_status or 0) >= 400:
            self.errors[_shown(request.url)] = response.reason or ""
        else:
            self.has_data |= request.kind in _DATA and request.method == "GET"
        is_denied = response.http_status in (401, 403) or is_login_link(redirect_target(response) or "")
        if is_denied and request.kind in _DATA and self._client.has_credentials(request.url):
            self._visit.denied |= {_shown(request.url)}
        return None if response.body is None else response

    def _reason_against(self, request: BrowserRequest) -> str | None:
        url = request.url
        if not url.startswith(("http://", "https://")) or len(url) > MAX_URL_LENGTH or "@" in host_of(url):
            return "bad_address"
        if self._visit.overloaded:
            return self._visit.overloaded.reason
        if self._requests >= MAX_REQUESTS or self._bytes >= MAX_BYTES:
            return "too_many_requests"
        if self._rules.urls.is_domain_refused(host_of(url)):
            return "domain_list"
        return self._client.reason_against(url, request.headers, request.body) or self._reason_against_action(request)

    def _reason_against_action(self, request: BrowserRequest) -> str | None:
        url, settings, urls = request.url, self._rules.settings, self._rules.urls
        is_private = settings.has_credentials(host_of(url)) or settings.has_credentials(host_of(self.origin))
        named = settings.for_host(host_of(url)).script_methods
        if request.method not in (*_READS, *named, *([] if is_private else ["POST"])):
            return f"method_{request.method[:10].lower()}"
        is_change = request.kind in _DATA and urls.needs_vouching(url)  # such as to mark its notices as read
        if (is_change or is_command(url)) and not urls.is_allowed(url):
            return "harmful_link"
        rules = self._robots_for(origin_of(url))
        return rules if isinstance(rules, str) else None if rules.allows(url) else "robots_disallowed"

    def _robots_for(self, origin: str) -> robots.RobotsRules | str:
        """Return the rules, or why they cannot be had."""
        if not self._rules.settings.obeys_robots(host_of(origin)):
            return robots.RobotsRules("")
        if origin not in self._robots:
            response = self._rules.cache.get(self.origin, origin) or self._fetch_robots(origin)
            if not self._visit.is_check:
                self._rules.cache.put(self.origin, origin, response)
            if not robots.is_answer(response):
                return f"robots_{response.reason}" if response.http_status else response.reason or ""
            names = self._rules.settings.fetch.robot_names
            self._robots[origin] = robots.RobotsRules(robots.robots_text(response.body or b""), names)
        return self._robots[origin]

    def _fetch_robots(self, origin: str) -> Response:
        response = self._others.get(f"{origin}/robots.txt", {}, cut_at=robots.MAX_BYTES)
        for _ in range(robots.MAX_REDIRECTS):
            target = redirect_target(response)
            if target is None or self._rules.urls.is_domain_refused(host_of(target)) or is_command(target):
                break
            response = self._others.get(target, {}, cut_at=robots.MAX_BYTES)
        return response

    def _fetch(self, request: BrowserRequest) -> Response:
        headers = {
            name.title(): value
            for name, value in request.headers.items()
            if name not in _OWN_HEADERS and not name.startswith(_OWN_PREFIXES)
        }
        is_own, is_data = origin_of(request.url) == self.origin, request.kind in _DATA
        if is_own:
            headers["Cookie"] = self._cookie_header(request)
            self._client.secrets.note(self.origin, _credentials_in(headers))
        varies_by = (item for item in headers.items() if item[0] != "Referer" and (is_data or item[0] != "Cookie"))
        key = (request.url, tuple(sorted(varies_by)))
        may_cache = request.method == "GET" and self._may_cache() and not (is_data and self._visit.is_check)
        if may_cache and (cached := self._rules.cache.get(self.origin, key)):
            return cached
        response = (self._client if is_own else self._others).send(request.method, request.url, headers, request.body)
        self._requests, self._bytes = self._requests + 1, self._bytes + len(response.body or b"")
        if response.http_status in OVERLOADED and is_own:
            self._visit.overloaded = response
        is_for_one_use = is_data and "no-store" in " ".join(header_values(response.headers, "cache-control")).lower()
        may_cache = may_cache and not is_for_one_use and not self._visit.is_check
        if may_cache and response.body is not None and response.http_status in (200, 301, 308, 404):
            without_cookies = [pair for pair in response.headers if pair[0].lower() != "set-cookie"]
            self._rules.cache.put(self.origin, key, replace(response, headers=without_cookies))
        return response

    def _cookie_header(self, request: BrowserRequest) -> str:
        """The browser's cookies count, since it has ours and what scripts have written since."""
        pairs = pairs_of(as_bytes(request.headers.get("cookie", "")))
        names, ours = {name for name, _ in pairs}, self._client.cookies.for_url(request.url)
        unshared = (one for one in ours if one.name in self.unshared or not is_text(one.value))
        pairs += [(one.name, one.value) for one in unshared if one.name not in names]
        return header_of(self._client.with_pasted(request.url, pairs))

    def _may_cache(self) -> bool:
        return True


def _credentials_in(headers: dict[str, str]) -> list[tuple[str, str]]:
    """A script may keep its token where we cannot see it, until it sends it."""
    named = ((name, value) for name, value in headers.items() if re.search("Authorization|Token|Key", name))
    return [(name, value.rpartition(" ")[2]) for name, value in named]


def redirect_target(response: Response) -> str | None:
    """Return where a redirect leads. Unlike a link's target it is not normalised, since it may need its session id."""
    if response.outcome is not Outcome.REDIRECT:
        return None
    return web_address(response.url, header_url(response.header("location") or ""))


def web_address(base: str, href: str) -> str | None:
    try:
        url = ada_url.join_url(base, href)
    except ValueError:
        return None
    return url if url.startswith(("http://", "https://")) and "@" not in host_of(url) else None


def _shown(url: str) -> str:
    """A query may hold a token."""
    return url.partition("?")[0]
