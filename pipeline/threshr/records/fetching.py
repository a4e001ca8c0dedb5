"""A fetch task's inputs and outputs: requests, responses and each host's state."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from threshr.records.headers import header_values, link_relations

WITHHELD = "threshr-withheld"  # stands where a stored response had a secret
# These end the hash of a page whose data can change while its response does not, so it gets no conditional request.
RENDERED, UNRENDERED = ":rendered", ":unrendered"
BEFORE_SHEETS = "/"  # after this, a page's hash has a mark for each style sheet that it was read under


def origin_of(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


class Outcome(StrEnum):
    OK = "ok"
    UNCHANGED = "unchanged"  # a 304, or the body that is already stored
    REDIRECT = "redirect"
    GONE = "gone"
    BLOCKED = "blocked"  # by robots.txt or the guard against private addresses; no request was made
    SKIPPED = "skipped"  # too large, or of a type that holds no text
    RETRY = "retry"  # a try that failed, with tries left
    FAILED = "failed"


@dataclass(slots=True)
class FetchRequest:
    url: str
    host: str
    unit: str = ""  # what shares a queue: the host, its domain or its address
    etag: str | None = None
    last_modified: str | None = None
    body_hash: str | None = None
    tries: int = 0
    via: str | None = None  # the listed URL whose redirects led here
    hops: int = 0
    found_via: str | None = None  # the page that linked to it, unless it has given a page or the user asked for it


@dataclass(slots=True)
class Response:
    """One request with its response as received, or the reason that there was none."""

    url: str
    host: str
    fetched_at: datetime
    outcome: Outcome = Outcome.FAILED
    reason: str | None = None
    detail: str | None = None
    is_robots: bool = False
    via: str | None = None
    hops: int = 0
    seconds: float | None = None
    address: str | None = None
    request_headers: list[tuple[str, str]] = field(default_factory=list)  # without credentials and cookies
    http_version: str | None = None
    http_status: int | None = None
    http_reason: str | None = None
    headers: list[tuple[str, str]] = field(default_factory=list)
    redirect_to: str | None = None
    body: bytes | None = None  # with its content encoding undone
    body_hash: str | None = None
    rendered: bytes | None = None  # the page as a browser built it, as HTML in UTF-8
    is_sheet: bool = False  # a style sheet, which is no URL of the crawl
    styles: str | None = None  # as JSON: a sheet's rules, or those of a page's sheets that can apply to it

    def header(self, name: str) -> str | None:
        return next((value for key, value in self.headers if key.lower() == name), None)


def body_hash(response: Response) -> str:
    """Hash the body with the headers that change its meaning. Preload links do not, and may differ every time."""
    digest = hashlib.sha1(response.body or b"", usedforsecurity=False)
    meaning = [
        str(response.header("content-type")),
        *(header_values(response.headers, "x-robots-tag") or ["None"]),  # keeps stored hashes valid
        *(f"refresh {value}" for value in header_values(response.headers, "refresh")),
        *(f"{name} {href}" for name, href in link_relations(response.headers)),
    ]
    digest.update("\n".join(meaning).encode(errors="replace"))
    if response.rendered is None:
        return digest.hexdigest()
    return hashlib.sha1(response.rendered + digest.hexdigest().encode(), usedforsecurity=False).hexdigest() + RENDERED


def rehash(response: Response) -> None:
    """Bring the hash up to date with a changed response."""
    if response.body_hash:
        old, sign, marks = response.body_hash.partition(BEFORE_SHEETS)
        response.body_hash = body_hash(response) + (UNRENDERED if old.endswith(UNRENDERED) else "") + sign + marks


@dataclass(frozen=True, slots=True)
class StoredPage:
    """What the crawl holds for a URL that is being fetched again."""

    body: bytes
    content_type: str
    rendered: bytes | None
    detail: str
    text_length: int  # without its template


@dataclass(slots=True)
class RobotsFile:
    origin: str
    text: str | None  # None: unreachable, so that nothing may be fetched
    expires_at: float
    problem: str | None = None


@dataclass(frozen=True, slots=True)
class ProbePage:
    """A page that a stranger is not shown, so that it can tell whether the session is alive. It holds no secret."""

    url: str
    lines: list[str]  # hashes of the longest that a stranger lacks
    size: int  # of its text
    shows_logout: bool  # to a member alone
    shows_login: bool  # even to a member
    has_teaser: bool  # a stranger gets status 200 too
    obeys_robots: bool
    was_denied: bool  # some of its data, even to a member


@dataclass(slots=True)
class HostState:
    """A host's politeness state, kept between processes. Times are seconds since the epoch."""

    host: str
    unit: str = ""
    next_allowed_at: float = 0
    backoff: float = 0
    crawl_delay: float = 0
    paused_until: float = 0
    pause_reason: str | None = None
    pauses: int = 0  # in a row
    silent_rounds: int = 0  # in a row, in which it answered nothing
    robots: list[RobotsFile] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)
    rendered_layouts: list[str] = field(default_factory=list)  # to which a browser added something
    static_layouts: list[str] = field(default_factory=list)  # the others, as rendering/trials.py writes them
    refused_login: str | None = None  # a few bits of a hash of the credentials that it refused
    witnesses: list[ProbePage] = field(default_factory=list)  # the probe pages, under their stored name
    public_pages: int | None = None  # that a stranger got too, before any probe page; None if some were not compared
    stopped_patterns: list[str] = field(default_factory=list)  # regexes of the links that sent the crawler back
    sitemap_guessed_at: float = 0  # when /sitemap.xml was last tried, since robots.txt named no sitemap
    sheet_segments: list[int] = field(default_factory=list)  # which hold the responses of its style sheets
