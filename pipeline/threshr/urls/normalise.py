"""Normalise URLs: parse by the WHATWG standard, and drop fragments, credentials, session ids and tracking.

A fragment that is a route, as `#/guide` or `#!guide` is, stays in a typed URL and in the links of a rendered page.
"""

import re
from collections.abc import Sequence

import ada_url

from threshr.records.fetching import WITHHELD, origin_of
from threshr.urls.patterns import Pattern, compile_pattern, substitute

MAX_URL_LENGTH = 8192
_CACHE_SIZE = 100_000
_SESSION_IN_PATH = re.compile(r";(?:jsessionid|phpsessid|sessionid)=[^/;?]*", re.I)
_DROPPED_PARAMETER = re.compile(
    r"(?:utm_[a-z_]+|gclid|gclsrc|dclid|gbraid|wbraid|fbclid|msclkid|yclid|twclid|igshid|mc_cid|mc_eid|_ga|_gl"
    r"|_hsenc|_hsmi|mkt_tok|phpsessid|jsessionid|aspsessionid[a-z]*|cftoken|cfid|oscsid|zenid)(?:=.*)?"
    # These names also mean other things, such as a story or a conference session, so the value must look random.
    r"|(?:sid|sessid|sessionid|session_id)=[0-9a-z]{26,}"
    # A session's key that was taken out of its page. The cookie or header that it repeated is still sent.
    rf"|(?:[^=]*=)?{WITHHELD}-*",
    re.I,
)


class Normaliser:
    def __init__(self, rewrite: Sequence[tuple[str, str]] = ()) -> None:
        self._rewrite: list[tuple[Pattern, str]] = [(compile_pattern(p, "scope.rewrite"), to) for p, to in rewrite]
        self._cache: dict[tuple[str, str], str | None] = {}
        self._base = ("", "", "")

    def __call__(self, url: str) -> str | None:
        """Return the absolute URL normalised, or None if it is not an http or https address."""
        try:
            return self._with_route(ada_url.normalize_url(url))
        except ValueError:
            return None

    def resolve_route(self, base: str, href: str) -> str | None:
        """Return the normalised target of a link on a rendered page."""
        if "#/" not in href and "#!" not in href:
            return self.resolve(base, href)
        try:
            return self._with_route(ada_url.join_url(base, href))
        except ValueError:
            return None

    def _with_route(self, url: str) -> str | None:
        route = url.split("#", 2)[1] if "#" in url else ""
        is_route = route.startswith(("/", "!")) and route.strip("!/")
        address = self._clean(url)
        return f"{address}#{route}" if address and is_route else address

    def resolve(self, base: str, href: str) -> str | None:
        """Return the normalised target of a link on the page at `base`."""
        if base != self._base[0]:
            path = base.partition("?")[0].partition("#")[0]
            self._base = (base, path[: path.rfind("/") + 1], origin_of(path))
        href, mark, _ = href.partition("#")
        # Menus repeat, so cache by as little of the base as the link depends on.
        first = href[:1]
        if first == "/" or href.startswith(("http://", "https://")):
            key = (self._base[2], href + mark)
        else:
            key = (self._base[1] if first > " " and first != "?" and ":" not in href else base, href + mark)
        try:
            return self._cache[key]
        except KeyError:
            if len(self._cache) >= _CACHE_SIZE:
                self._cache.clear()
        try:
            target = self._clean(ada_url.join_url(base, href + mark))
        except ValueError:
            target = None
        self._cache[key] = target
        return target

    def _clean(self, url: str) -> str | None:
        url = _strip(url)
        if self._rewrite and url:
            for pattern, replacement in self._rewrite:
                url = substitute(pattern, replacement, url)
            url = _strip(ada_url.normalize_url(url))
        return url or None


def _strip(url: str) -> str:
    if not url.startswith(("http://", "https://")) or len(url) > MAX_URL_LENGTH:
        return ""
    url = url.partition("#")[0]
    if "@" in url:
        scheme, _, authority, path = url.split("/", 3)
        url = f"{scheme}//{authority.rpartition('@')[2]}/{path}"
    path, mark, query = url.partition("?")
    if ";" in path:
        path = _SESSION_IN_PATH.sub("", path)
    if query:
        query = "&".join(pair for pair in query.split("&") if not _DROPPED_PARAMETER.fullmatch(pair))
        mark = mark if query else ""
    return path + mark + query


def host_of(url: str) -> str:
    """The host of a normalised URL, with its port unless that is the default."""
    parts = url.split("/", 3)
    return parts[2] if len(parts) > 2 else ""
