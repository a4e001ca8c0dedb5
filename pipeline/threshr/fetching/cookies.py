"""A client's cookies, as RFC 6265 has them, but kept by origin: a browser shares them between ports, which would leak.

Names and values are opaque. They are held as they are sent: each character stands for one byte.
"""

import re
import time
from collections.abc import Iterable
from http.cookiejar import http2time  # type: ignore[attr-defined]
from urllib.parse import urlsplit

import msgspec

from threshr.records.fetching import origin_of

MAX_COOKIES = 180  # of one origin; the oldest go
MAX_COOKIE_BYTES = 4096
MAX_AGE_SECONDS = 400 * 86_400
_BLANKS = " \t"
_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_ADDRESS = re.compile(r"[\d.]+|.*:.*")


class Cookie(msgspec.Struct, frozen=True, rename="camel"):
    """With the names that Playwright gives the fields."""

    name: str
    value: str
    domain: str  # with a leading dot if it is meant for subdomains too
    path: str = "/"
    expires: float = -1
    secure: bool = False
    http_only: bool = False

    def __repr__(self) -> str:
        return f"Cookie({self.name!r})"

    @property
    def key(self) -> tuple[str, str, str]:
        """A later cookie with the same key replaces this one."""
        return self.name, self.domain.lstrip("."), self.path

    def as_bytes(self) -> "Cookie":
        """From the text that a browser or its file has."""
        return msgspec.structs.replace(self, name=as_bytes(self.name), value=as_bytes(self.value))

    def as_text(self) -> "Cookie":
        """Raises UnicodeError unless it `is_text`."""
        name, value = (text.encode("latin-1").decode() for text in (self.name, self.value))
        return msgspec.structs.replace(self, name=name, value=value)


def as_bytes(text: str) -> str:
    return text.encode(errors="replace").decode("latin-1")


def is_text(sent: str) -> bool:
    """Whether the bytes are UTF-8. A browser cannot tell us of others."""
    return as_bytes(sent.encode("latin-1").decode(errors="replace")) == sent


def pairs_of(header: str) -> list[tuple[str, str]]:
    """The names and values in a `Cookie` header."""
    return [_split(pair) if "=" in pair else ("", pair.strip(_BLANKS)) for pair in header.split(";") if pair.strip()]


def header_of(pairs: Iterable[tuple[str, str]]) -> str:
    return "; ".join(f"{name}={value}" if name else value for name, value in pairs)


class Cookies:
    def __init__(self) -> None:
        self._jars: dict[str, dict[tuple[str, str, str], Cookie]] = {}

    def state(self) -> frozenset[tuple[str, str]]:
        return frozenset((cookie.name, cookie.value) for jar in self._jars.values() for cookie in jar.values())

    def of(self, origin: str) -> list[Cookie]:
        now = time.time()
        return [cookie for cookie in self._jars.get(origin, {}).values() if not 0 <= cookie.expires <= now]

    def for_url(self, url: str) -> list[Cookie]:
        """Those to send: longer paths first, and then the older."""
        scheme, _, host, rest = url.split("/", 3)
        path = "/" + re.split("[?#]", rest, maxsplit=1)[0]
        cookies = [
            cookie
            for cookie in self.of(f"{scheme}//{host}")
            if _is_within(path, cookie.path) and (scheme == "https:" or not cookie.secure)
        ]
        return sorted(cookies, key=lambda cookie: -len(cookie.path))

    def add(self, origin: str, cookies: Iterable[Cookie]) -> None:
        """Keep those that are meant for the origin's host. One that has expired deletes its like."""
        host, jar = urlsplit(origin).hostname or "", self._jars.setdefault(origin, {})
        for cookie in cookies:
            domain = cookie.domain.lstrip(".").strip("[]")
            is_parent = cookie.domain.startswith(".") and host.endswith(f".{domain}") and not _ADDRESS.fullmatch(host)
            if not (domain == host or is_parent) or _CONTROLS.search(cookie.name + cookie.value):
                continue
            if 0 <= cookie.expires <= time.time():
                jar.pop(cookie.key, None)
            else:
                jar[cookie.key] = cookie
            if len(jar) > MAX_COOKIES:
                del jar[next(iter(jar))]

    def receive(self, url: str, set_cookies: Iterable[str]) -> None:
        """Take up the `Set-Cookie` headers of the URL's response."""
        self.add(origin_of(url), filter(None, (_parsed(url, header) for header in set_cookies)))

    def remove(self, origin: str, cookies: Iterable[Cookie]) -> None:
        for cookie in cookies:
            self._jars.get(origin, {}).pop(cookie.key, None)

    def clear(self, origin: str) -> None:
        self._jars.pop(origin, None)


def _parsed(url: str, header: str) -> Cookie | None:
    pair, *rest = header.split(";")
    name, value = _split(pair)
    if "=" not in pair or not name or len(name) + len(value) > MAX_COOKIE_BYTES:
        return None
    address = urlsplit(url)
    said = {key.lower(): text for key, text in map(_split, rest) if text or key.lower() != "domain"}
    host, domain = address.hostname or "", said.get("domain", "").lower().removeprefix(".")
    is_shared = "." in domain and not _ADDRESS.fullmatch(domain)  # a browser takes `localhost` for the host alone
    path = said["path"] if said.get("path", "").startswith("/") else address.path.rpartition("/")[0] or "/"
    expires = _expiry(said.get("max-age", ""), said.get("expires", ""))
    return Cookie(
        name, value, f".{domain}" if is_shared else domain or host, path, expires, "secure" in said, "httponly" in said
    )


def _expiry(max_age: str, date: str) -> float:
    now = time.time()
    if re.fullmatch(r"-?[0-9]+", max_age):
        return 0 if max_age.startswith("-") else now + min(int(max_age.lstrip("0")[:12] or 0), MAX_AGE_SECONDS)
    try:
        moment = http2time(date[:100])
    except (ValueError, OverflowError):
        moment = None
    if moment is None:  # which is also its answer for a year before 1970
        return 0 if re.search(r"\b(?:0001|1[6-9]\d\d)\b", date) else -1
    return float(min(max(moment, 0), now + MAX_AGE_SECONDS))


def _split(pair: str) -> tuple[str, str]:
    name, _, value = pair.partition("=")
    return name.strip(_BLANKS), value.strip(_BLANKS)


def _is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder if folder.endswith("/") else f"{folder}/")
