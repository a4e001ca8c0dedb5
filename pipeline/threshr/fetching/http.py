"""Make one request within limits of time and size. A failure is returned as a Response too."""

import socket
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from importlib.metadata import version

import requests
import urllib3
from msgspec.structs import replace
from requests.structures import CaseInsensitiveDict

from threshr.fetching.connections import Exchange, GuardedAdapter, PrivateAddressError, Watchdog, public_addresses
from threshr.fetching.cookies import Cookies, header_of, pairs_of
from threshr.fetching.credentials import SeedHosts, given_secrets, without_credentials
from threshr.fetching.environment import ca_bundle, proxy_for
from threshr.fetching.response_head import BadResponseError
from threshr.fetching.secrets import Secrets
from threshr.records.fetching import WITHHELD, Outcome, Response, body_hash, origin_of
from threshr.records.headers import header_values
from threshr.settings import FetchSettings, Settings

WebStorage = dict[str, dict[str, str]]  # the items of `localStorage` and of `sessionStorage`
OVERLOADED = (429, 503)
PASSING_FAILURES = {"connection_failure", "timeout", "cut_off", "dns_failure", "proxy_failure"} | {
    f"http_{status}" for status in (408, 425, 429, 500, 502, 503, 504)
}
_READ_BYTES = 256 * 1024
_TEXTLESS_TYPES = ("image/", "audio/", "video/", "font/", "text/css", "text/javascript", "application/javascript")
_REDIRECTS = (301, 302, 303, 307, 308)
_ERROR_REASONS = (
    (BadResponseError, "bad_response"),
    (urllib3.exceptions.NameResolutionError, "dns_failure"),
    (urllib3.exceptions.ProxyError, "proxy_failure"),
    (urllib3.exceptions.SSLError, "tls_failure"),
    (urllib3.exceptions.NewConnectionError, "connection_failure"),
    (urllib3.exceptions.TimeoutError, "timeout"),
    (urllib3.exceptions.DecodeError, "bad_encoding"),
)


@cache
def user_agent(settings: FetchSettings) -> str:
    contact = f"; +{settings.contact}" if settings.contact else ""
    tokens = ", ".join([*settings.robots_tokens, "threshr"])
    return settings.user_agent or f"threshr/{version('threshr')} (web crawler; robots.txt token: {tokens}{contact})"


def retry_after(response: Response) -> float:
    value = (response.header("retry-after") or "").strip()
    try:
        return float(int(value[:12])) if value.isdigit() else parsedate_to_datetime(value).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0


@dataclass(frozen=True, slots=True)
class _Message:
    headers: Mapping[str, str]
    method: str = "GET"
    body: bytes | None = None
    cut_at: int | None = None
    reads_any_body: bool = False
    reads_missing: bool = False


class HttpClient:
    """The connections, cookies and secrets of one queue, which makes one request at a time."""

    def __init__(self, settings: Settings, watchdog: Watchdog, seed_hosts: SeedHosts) -> None:
        self._settings, self._watchdog, self._seed_hosts = settings, watchdog, seed_hosts
        self._adapter = GuardedAdapter(pool_connections=2, pool_maxsize=1)
        self.cookies, self.secrets = Cookies(), Secrets()
        self.storage: dict[str, WebStorage] = {}  # by origin, where it is part of a session
        self._proxies: dict[str, str | None] = {}
        self._headers = {
            "User-Agent": user_agent(settings.fetch),
            "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "Accept-Encoding": "gzip, deflate, br",
        }
        if settings.fetch.accept_language:
            self._headers["Accept-Language"] = settings.fetch.accept_language

    def fresh(self, *, trusted: bool = True) -> "HttpClient":
        """Return a client without cookies. Unless `trusted`, it has no secrets and reaches no private seed."""
        if trusted:
            return HttpClient(self._settings, self._watchdog, self._seed_hosts)
        return HttpClient(replace(self._settings, hosts={}), self._watchdog, SeedHosts(()))

    def stranger(self) -> "HttpClient":
        """Return a client that reaches the same hosts, with no credentials. It guards the same secrets."""
        hosts = {name: without_credentials(own) for name, own in self._settings.hosts.items()}
        stranger = HttpClient(replace(self._settings, hosts=hosts), self._watchdog, self._seed_hosts)
        stranger.secrets = self.secrets
        return stranger

    def has_credentials(self, url: str) -> bool:
        own = self._seed_hosts.trusted_settings(url, self._settings)
        return bool(own and own.has_credentials)

    def cookies_for(self, url: str) -> list[tuple[str, str]]:
        return self.with_pasted(url, [(cookie.name, cookie.value) for cookie in self.cookies.for_url(url)])

    def with_pasted(self, url: str, cookies: list[tuple[str, str]]) -> list[tuple[str, str]]:
        """Add the cookies in `cookies_env`, but for those that the site has set anew."""
        pasted = pairs_of(self._seed_hosts.secrets_for(url, self._settings).get("Cookie", ""))
        names = {name for name, _ in cookies}
        return cookies + [pair for pair in pasted if pair[0] not in names]

    def note_secrets(self, origin: str) -> None:
        """Bring the origin's secrets up to date with its cookies and storage."""
        own = self._seed_hosts.trusted_settings(f"{origin}/", self._settings)
        if own is None or not own.has_credentials:
            return
        if origin not in self.secrets:
            self.secrets.give(origin, given_secrets(origin.partition("://")[2], own), own.secrets_to)
            self.secrets.note(origin, self.with_pasted(f"{origin}/", []))
        items = [item for area in self.storage.get(origin, {}).values() for item in area.items()]
        self.secrets.note(origin, [*items, *((cookie.name, cookie.value) for cookie in self.cookies.of(origin))])

    def close(self) -> None:
        self._adapter.close()

    def get(
        self, url: str, conditions: Mapping[str, str], *, cut_at: int | None = None, reads_missing: bool = False
    ) -> Response:
        """Fetch the URL. With `cut_at`, truncate a longer body to that size instead of refusing it.

        With `reads_missing`, a 404 has its body too. Before a response is stored, `secrets.withhold` must see it.
        """
        return self._request(url, _Message(conditions, cut_at=cut_at, reads_missing=reads_missing))

    def send(self, method: str, url: str, headers: Mapping[str, str], body: bytes | None = None) -> Response:
        """Make a request for a script or a log-in, whose response has any body. A `Cookie` header replaces our own."""
        return self._request(url, _Message(headers, method, body, reads_any_body=True))

    def reason_against(self, url: str, headers: Mapping[str, str], body: bytes | None) -> str | None:
        if WITHHELD in url:
            return "holds_secret"
        sent: list[str | bytes] = [
            url,
            body or b"",
            *(text for name, text in headers.items() if name.lower() != "cookie"),
        ]
        return "carries_secret" if self.secrets.would_leak(origin_of(url), sent) else None

    def _request(self, url: str, message: _Message) -> Response:
        _, _, host, path = url.partition("#")[0].split("/", 3)
        response = Response(url, host, datetime.now(UTC))
        self.note_secrets(origin_of(url))
        if reason := self.reason_against(url, message.headers, message.body):
            response.outcome, response.reason = Outcome.BLOCKED, reason
            return response
        began = time.monotonic()
        may_be_private = self._settings.fetch.allow_private or host in self._seed_hosts
        exchange = Exchange(f"/{path}", began + self._settings.fetch.deadline, may_be_private)
        try:
            with self._watchdog.watching(exchange):
                self._exchange(response, exchange, message)
        except PrivateAddressError as error:
            response.outcome, response.reason, response.detail = Outcome.BLOCKED, "private_address", str(error)
        except (requests.RequestException, urllib3.exceptions.HTTPError, OSError, ValueError) as error:
            response.outcome = Outcome.FAILED
            response.reason, detail = _describe_error(error, answered=response.http_status is not None)
            response.detail = self.secrets.withheld(detail)[:300]
        if exchange.expired:  # a body without a length would look whole
            response.outcome, response.reason, response.body = Outcome.FAILED, "deadline", None
            response.detail = f"not complete after {self._settings.fetch.deadline:g} s"
        if response.outcome is Outcome.FAILED and not (response.reason or "").startswith("http_"):
            self.close()  # the rest of the response may still come
        response.seconds, response.address = time.monotonic() - began, exchange.address
        return response

    def _exchange(self, response: Response, exchange: Exchange, message: _Message) -> None:
        limits, own = self._settings.fetch, self._settings.for_host(response.host)
        request = requests.PreparedRequest()
        # Not prepared, which would re-encode the URL.
        request.method, request.url, request.body = message.method, response.url.partition("#")[0], message.body
        request.headers = CaseInsensitiveDict({**self._headers, **own.headers, **message.headers})
        request.prepare_content_length(message.body)
        request.headers.pop("Cookie", None)
        response.request_headers = list(request.headers.items())
        secrets, origin = self._seed_hosts.secrets_for(response.url, self._settings), origin_of(response.url)
        request.headers.update({name: value for name, value in secrets.items() if name != "Cookie"})
        if cookies := message.headers.get("Cookie", header_of(self.cookies_for(response.url))):
            request.headers["Cookie"] = cookies
        proxies = self._proxies_for(response.url, exchange)
        bundle = ca_bundle(limits) if origin.startswith("https:") else None
        answer = self._adapter.send(
            request, stream=True, timeout=limits.timeout, verify=bundle or True, proxies=proxies
        )
        with answer:
            response.http_status, response.http_reason = answer.status_code, answer.reason
            response.http_version = "HTTP/1.0" if answer.raw.version == 10 else "HTTP/1.1"
            response.headers = list(answer.raw.headers.items())
            if "set-cookie" in answer.headers:
                self.cookies.receive(response.url, header_values(response.headers, "set-cookie"))
                self.note_secrets(origin)
            response.outcome, response.reason = _outcome_of(answer.status_code, "location" in answer.headers)
            if response.outcome is Outcome.OK and not (message.cut_at or message.reads_any_body or _is_text(response)):
                response.outcome, response.reason = Outcome.SKIPPED, "not_text"
                response.detail = response.header("content-type")
            elif response.outcome is Outcome.OK or message.reads_any_body:
                _read_body(response, answer.raw, message.cut_at or limits.max_bytes, may_cut=bool(message.cut_at))
            elif message.reads_missing and answer.status_code == 404:
                _read_body(response, answer.raw, _READ_BYTES, may_cut=True)
            else:
                # The body is read only to keep the connection, which urllib3 closes if this fails.
                with suppress(urllib3.exceptions.HTTPError, OSError):
                    answer.raw.read(_READ_BYTES, decode_content=False)

    def _proxies_for(self, url: str, exchange: Exchange) -> dict[str, str]:
        if (origin := origin_of(url)) not in self._proxies:
            self._proxies[origin] = proxy_for(url, self._settings.fetch)
        if proxy := self._proxies[origin]:
            # The proxy makes the connection, and may itself be private. Check the target, if we can resolve it.
            if not exchange.may_be_private:
                with suppress(socket.gaierror):
                    public_addresses(urllib3.util.parse_url(url).host or "")
            exchange.may_be_private = True
        return {"all": proxy} if proxy else {}


def _outcome_of(status: int, has_location: bool) -> tuple[Outcome, str | None]:
    if status in (200, 203):
        return Outcome.OK, None
    if status == 304:
        return Outcome.UNCHANGED, None
    if status in _REDIRECTS and has_location:
        return Outcome.REDIRECT, None
    return Outcome.GONE if status in (404, 410, 451) else Outcome.FAILED, f"http_{status}"


def _is_text(response: Response) -> bool:
    return not (response.header("content-type") or "").lower().startswith(_TEXTLESS_TYPES)


def _read_body(response: Response, raw: urllib3.BaseHTTPResponse, max_bytes: int, *, may_cut: bool) -> None:
    length = response.header("content-length") or ""
    parts, size = [], 0
    if not may_cut and length.isascii() and length.isdigit() and int(length[:20]) > max_bytes:
        size = max_bytes + 1
    else:
        for part in raw.stream(_READ_BYTES, decode_content=True):
            parts.append(part)
            if (size := size + len(part)) > max_bytes:
                break
    if size > max_bytes and not may_cut:
        response.outcome, response.reason, response.detail = Outcome.SKIPPED, "too_large", f"over {max_bytes:,} bytes"
        return
    # urllib3 accepts a gzip stream that stops short when the server gave no length.
    inflater = getattr(getattr(raw, "_decoder", None), "_obj", None)
    if not length and not getattr(raw, "chunked", False) and size <= max_bytes and not getattr(inflater, "eof", True):
        raise urllib3.exceptions.ProtocolError("the compressed body stops short")
    response.body = b"".join(parts)[:max_bytes]
    response.body_hash = body_hash(response)


def _describe_error(error: BaseException, *, answered: bool) -> tuple[str, str]:
    """Return a network error's reason code and its innermost message."""
    chain: list[BaseException] = [error]
    while len(chain) < 10:
        last = chain[-1]
        inner = [getattr(last, "reason", None), *last.args, last.__cause__]
        if (cause := next((e for e in inner if isinstance(e, BaseException)), None)) is None:
            break
        chain.append(cause)
    kind = next((name for error_type, name in _ERROR_REASONS if any(isinstance(e, error_type) for e in chain)), None)
    return kind or ("cut_off" if answered else "connection_failure"), str(chain[-1])
