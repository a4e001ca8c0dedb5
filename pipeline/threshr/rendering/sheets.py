"""Fetch the style sheets of a page's own host, and store what they say of the page with its response.

So whoever reads the page later needs nothing but its row. A sheet's own response is kept too, marked `is_sheet`, and
spares the request in later rounds. A page's hash has a mark for each of its sheets, so it is new when one of them is.
"""

import logging
import math
import re
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import msgspec

from threshr.documents.charsets import decode
from threshr.documents.styles.linked import may_link_to_sheets, styles_to_store, through_last_sheet
from threshr.documents.styles.sheets import MAX_SHEET_BYTES, Sheet, parse_sheet
from threshr.fetching.http import OVERLOADED, HttpClient
from threshr.fetching.partition import Partition
from threshr.fetching.visit import Fetcher, Visit
from threshr.records.fetching import BEFORE_SHEETS, Outcome, Response, origin_of
from threshr.rendering.gateway import redirect_target, web_address
from threshr.rendering.markup import is_html, parsed
from threshr.urls.filters import UrlFilter
from threshr.urls.normalise import MAX_URL_LENGTH, host_of

MAX_SHEETS = 20  # that a host is asked for, until they are out of date
KEEP_SECONDS = 24 * 3600  # before the run began: an older sheet is out of date
MAX_PAGE_SECONDS = 60  # after which a page asks for no further sheet
MAX_REDIRECTS = 2
MAX_PAGE_ADDRESSES = 100  # that one page and its sheets name
_VERSION = re.compile(r"(?:v|ver|version|rev|t|ts|time|timestamp|cb|_)=.*|\d*")
log = logging.getLogger(__name__)


class KnownSheet(NamedTuple):
    url: str
    fetched_at: float
    styles: str | None  # its `Sheet` as JSON, unless it has never come


@lru_cache(maxsize=128)  # a task may have thousands of hosts, whose sheets are far smaller as JSON
def _decoded(styles: str | None) -> Sheet:
    return msgspec.json.decode(styles or "{}", type=Sheet)


@lru_cache(maxsize=128)
def _mark(key: str, styles: str | None) -> str:
    return f"{crc32(f'{key} {styles}'.encode(errors='replace')):08x}"


def sheet_key(url: str) -> str:
    """The query of a file only defeats caches. That of a script, such as `load.php?skin=dark`, chooses the sheet."""
    path, _, query = url.partition("?")
    choices = [] if path.lower().endswith(".css") else [one for one in query.split("&") if not _VERSION.fullmatch(one)]
    return f"{path}?{'&'.join(choices)}"


class SheetFetcher:
    """Adds `styles` to the new pages that another fetcher gives."""

    def __init__(
        self,
        pages: Fetcher,
        client: HttpClient,
        partition: Partition,
        urls: UrlFilter,
        known: Mapping[str, dict[str, KnownSheet]],
        segment: int = 0,
        max_delay: float = math.inf,
    ) -> None:
        """`known` are each host's sheets, by their keys. `segment` is where the responses go.

        A host with a longer delay than `max_delay` is asked for no sheet.
        """
        self._pages, self._client, self._partition, self._urls = pages, client, partition, urls
        self._known, self._segment, self._max_delay = known, segment, max_delay

    def refusal(self, visit: Visit) -> tuple[Outcome, str] | None:
        return self._pages.refusal(visit)

    def close(self) -> None:
        self._pages.close()

    def fetch(self, visit: Visit) -> Response:
        request = visit.request
        stored_hash, _, stamp = (request.body_hash or "").partition(BEFORE_SHEETS)
        marks = set(stamp.split())
        try:
            visit.request = replace(request, body_hash=stored_hash or None)  # the other fetchers compare bodies alone
            response = self._pages.fetch(visit)
            if response.outcome is Outcome.UNCHANGED and not self._are_current(visit, marks):
                visit.request = replace(visit.request, etag=None, last_modified=None)
                response = self._pages.fetch(visit)
        finally:
            visit.request = request
        if response.outcome is Outcome.OK and may_link_to_sheets(response.rendered or response.body or b""):
            self._client.secrets.withhold(response)  # so that no address of a sheet is stored with a secret in it
            is_same, used = response.body_hash == stored_hash, dict[str, bool]()
            if not (is_same and marks and self._are_current(visit, marks)) and is_html(response):
                response.styles = self._styles(visit, response, used)
            # A sheet that fails to come is no reason to read the same body anew.
            if is_same and not any(has_come and mark not in marks for mark, has_come in used.items()):
                response.body_hash, response.styles = request.body_hash, None
            elif used:
                response.body_hash = f"{response.body_hash}{BEFORE_SHEETS}{' '.join(sorted(used))}"
        return response

    def _are_current(self, visit: Visit, marks: set[str]) -> bool:
        """Whether these sheets still have the same rules. Those that are out of date are asked for again."""
        known = self._known[visit.request.host]
        keys = [key for key, one in known.items() if _mark(key, one.styles) in marks] if marks else []
        deadline = time.monotonic() + MAX_PAGE_SECONDS
        for key in keys:
            url = known[key].url  # the key is the address that was linked, if that redirected
            self._refresh(visit, url if sheet_key(url) == key else key.removesuffix("?"), deadline)
        return marks == {_mark(key, known[key].styles) for key in keys}

    def _styles(self, visit: Visit, page: Response, used: dict[str, bool]) -> str | None:
        """`used` gains the mark of each sheet, and whether that has ever come."""
        content_type = "text/html; charset=utf-8" if page.rendered else page.header("content-type") or ""
        markup, _ = decode(page.rendered or page.body or b"", content_type, markup=True)
        tree = parsed(through_last_sheet(markup))
        named = tree.css_first("base[href]")
        page_base = (named and web_address(page.url, named.attributes["href"] or "")) or page.url
        deadline, seen = time.monotonic() + MAX_PAGE_SECONDS, set[str]()

        def sheets_at(href: str, base: str = page_base) -> list[Sheet]:
            url = _on_own_host(web_address(base, href), page.url)
            if url is None or sheet_key(url) in seen or len(seen) >= MAX_PAGE_ADDRESSES:
                return []
            seen.add(sheet_key(url))
            self._refresh(visit, url, deadline)
            if (known := self._known[page.host].get(sheet_key(url))) is None:
                return []
            used[_mark(sheet_key(url), known.styles)] = known.styles is not None
            sheet = _decoded(known.styles)
            return [*(one for imported in sheet.imports for one in sheets_at(imported, known.url)), sheet]

        styles = styles_to_store(tree, markup.encode(errors="replace"), sheets_at)
        if seen and visit.delay > self._max_delay:
            log.warning("warning: its style sheets would take too long at that pace, so it is read without them.")
        return styles

    def _refresh(self, visit: Visit, url: str, deadline: float) -> None:
        """Ask for the sheet once, whatever comes of it, unless it is known or the host has had its share."""
        if visit.overloaded or time.monotonic() > deadline or visit.delay > self._max_delay:
            return
        known, key, since = self._known[visit.state.host], sheet_key(url), self._partition.as_of - KEEP_SECONDS
        fresh = {name for name, one in known.items() if one.fetched_at > since}
        if key in fresh or len(fresh) >= MAX_SHEETS or not self._may_request(visit, url):
            return
        response = self._download(visit, url)
        response.is_sheet, response.via = True, url
        content_type = response.header("content-type") or ""
        if response.outcome is Outcome.OK and "html" not in content_type.lower():
            sheet = parse_sheet(decode(response.body or b"", content_type, markup=False)[0])
            response.styles = msgspec.json.encode(sheet).decode()
        else:  # a passing failure must not change how the host's pages read
            log.debug("The style sheet %s gave %s", url, response.reason or content_type or response.http_status)
            response.body, response.body_hash, response.styles = None, None, known[key].styles if key in known else None
        known[key] = KnownSheet(response.url, response.fetched_at.timestamp(), response.styles)
        visit.state.sheet_segments = sorted({*visit.state.sheet_segments, self._segment})[-MAX_SHEETS:]
        self._partition.record(response)

    def _download(self, visit: Visit, url: str) -> Response:
        for _ in range(1 + MAX_REDIRECTS):
            visit.wait_for_turn()
            response = self._client.get(url, {"Accept": "text/css,*/*;q=0.1"}, cut_at=MAX_SHEET_BYTES)
            self._client.secrets.withhold(response)
            if response.http_status in OVERLOADED:
                visit.overloaded = response
            target = (redirect_target(response) or "").partition("#")[0]
            if origin_of(target) != origin_of(url) or not self._may_request(visit, target):
                break
            url = target
        return response

    def _may_request(self, visit: Visit, url: str) -> bool:
        """The scope and its rules choose pages, and a site keeps its sheets outside the folder that is crawled."""
        if len(url) > MAX_URL_LENGTH or not visit.rules.allows(url) or self._client.reason_against(url, {}, None):
            return False
        return not self._urls.may_do_harm(url)


def _on_own_host(url: str | None, page_url: str) -> str | None:
    """With the page's scheme, which its robots.txt and its credentials are for."""
    if url is None or host_of(url) != host_of(page_url):
        return None
    return origin_of(page_url) + url.partition("#")[0].removeprefix(origin_of(url))
