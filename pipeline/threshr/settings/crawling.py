"""Settings of what is fetched, when and how."""

import re
from typing import Annotated, Any, Literal

from msgspec import Meta

from threshr.settings.browsing import LoginSettings, RenderMode
from threshr.settings.section import BadSetting, Section

HOUR, DAY = 3_600, 86_400
CENTURY = 36_500 * DAY
Within = Literal["prefix", "host", "domain", "any"]
SELECTOR_KEYS = ("include", "exclude", "title")  # of a host
_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_HEADER_VALUE = re.compile(r"[\x21-\x7e][\x20-\x7e]*")


def _check_header(key: str, name: str, value: str) -> None:
    if not (_HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(value)):
        raise BadSetting(key, f"{name!r}: {value!r} is not a valid header.", "use one line of printable ASCII.")


class ScopeSettings(Section, frozen=True):
    within: Annotated[Within, Meta(description="How far from its seeds the crawl may go.")] = "host"
    allow_domains: Annotated[
        tuple[str, ...], Meta(description="If any are listed, only these hosts, domains or suffixes are fetched.")
    ] = ()
    deny_domains: Annotated[tuple[str, ...], Meta(description="Hosts, domains or suffixes never to fetch.")] = ()
    rules: Annotated[
        tuple[str, ...], Meta(description="`+regex` or `-regex`. The first match decides, and no match accepts.")
    ] = ()
    rules_file: Annotated[
        str, Meta(description="A Nutch `regex-urlfilter.txt`, relative to the crawl's folder. No match rejects.")
    ] = ""
    rewrite: Annotated[
        tuple[tuple[str, str], ...], Meta(description="`[regex, replacement]` pairs applied to every URL found.")
    ] = ()
    follow_only: Annotated[
        tuple[str, ...], Meta(description="Regexes of URLs whose links are followed but which are not indexed.")
    ] = ()
    keep: Annotated[
        tuple[str, ...], Meta(description="Regexes of URLs to fetch and index, whatever was guessed of them.")
    ] = ()
    max_depth: Annotated[int, Meta(ge=0, le=10**6, description="The most links between a seed and a page.")] = 1000
    max_barren: Annotated[
        int, Meta(ge=1, le=10**6, description="A chain of this many pages that add no new words is a trap.")
    ] = 25
    max_pages: Annotated[int, Meta(ge=0, description="Fetch at most this many distinct URLs; 0 is no limit.")] = 0
    max_seconds: Annotated[
        float, Meta(ge=0, le=CENTURY, description="One `crawl` stops fetching after this long; 0 is no limit.")
    ] = 0
    inherit: Annotated[
        tuple[str, ...], Meta(description="Keys of a seed's metadata that pass down to the pages found from it.")
    ] = ()


class GenerateSettings(Section, frozen=True):
    top_n: Annotated[int, Meta(ge=1, le=10**7, description="The most URLs in one round.")] = 10_000
    per_host: Annotated[int, Meta(ge=0, description="The most URLs of one host in one round; 0 is no limit.")] = 0
    partition_by: Annotated[
        Literal["host", "domain", "ip"], Meta(description="What shares one fetch task, one queue and one delay.")
    ] = "host"


class FetchSettings(Section, frozen=True):
    delay: Annotated[
        float, Meta(ge=0, le=HOUR, description="Seconds from the end of a host's response to its next request.")
    ] = 1.0
    max_crawl_delay: Annotated[
        float, Meta(ge=0, le=DAY, description="A host whose robots.txt asks for a longer delay is left alone.")
    ] = 300
    round_seconds: Annotated[
        float,
        Meta(gt=0, le=DAY, description="A round starts no request after this long."),
    ] = 30
    threads: Annotated[int, Meta(ge=1, le=1000, description="The most requests at once in one fetch task.")] = 64
    timeout: Annotated[float, Meta(gt=0, le=HOUR, description="Seconds of silence that fail a request.")] = 10
    deadline: Annotated[float, Meta(gt=0, le=HOUR, description="Seconds that a whole response may take.")] = 30
    max_bytes: Annotated[int, Meta(ge=1, le=2**30, description="The largest body, once decompressed.")] = 50 * 2**20
    tries: Annotated[int, Meta(ge=1, le=10, description="Tries of a failing URL in one run.")] = 3
    contact: Annotated[str, Meta(description="A URL or mail address for site owners, sent in the user agent.")] = ""
    user_agent: Annotated[str, Meta(description="Replaces the whole user agent.")] = ""
    proxy: Annotated[str, Meta(description="An HTTP proxy's URL. Give one with a password as a variable.")] = ""
    ca_bundle: Annotated[str, Meta(description="A PEM file of the authorities to trust instead of the usual.")] = ""
    allow_private: Annotated[
        bool, Meta(description="Connect to private and loopback addresses of hosts that are not seeds.")
    ] = False
    robots_tokens: Annotated[
        tuple[str, ...], Meta(description="Your own names in robots.txt and robots directives, beside `threshr`.")
    ] = ()
    accept_language: Annotated[str, Meta(description="The `Accept-Language` header, such as `de,en;q=0.5`.")] = ""

    def __post_init__(self) -> None:
        for token in self.robots_tokens:
            if not re.fullmatch(r"[\w-]+", token):
                fix = "give only the name, without a version: letters, digits, - and _."
                raise BadSetting("robots_tokens", f'"{token}" is not a robots.txt token.', fix, token)
        if self.accept_language:
            _check_header("accept_language", "Accept-Language", self.accept_language)
        for key in ("contact", "user_agent"):
            if value := getattr(self, key):
                _check_header(key, "User-Agent", value)
        if self.proxy and not self.proxy.startswith(("http://", "https://")):
            raise BadSetting("proxy", "not an http or https address.", "write it as http://proxy.example.org:3128.")

    @property
    def robot_names(self) -> frozenset[str]:
        return frozenset(token.lower() for token in ("threshr", *self.robots_tokens))


class RecrawlSettings(Section, frozen=True):
    schedule: Annotated[str, Meta(description="`adaptive`, `fixed` or an extension's name.")] = "adaptive"
    interval: Annotated[float, Meta(gt=0, le=CENTURY, description="Seconds to a page's first refetch.")] = 7 * DAY
    min_interval: Annotated[float, Meta(gt=0, le=CENTURY, description="`adaptive` goes no lower.")] = HOUR
    max_interval: Annotated[
        float, Meta(gt=0, le=CENTURY, description="After this many seconds a page is downloaded, come what may.")
    ] = 90 * DAY
    gone_interval: Annotated[
        float, Meta(gt=0, le=CENTURY, description="Seconds to the first new try of a gone URL; it then grows by half.")
    ] = 30 * DAY
    failing_grace: Annotated[
        float, Meta(ge=0, le=CENTURY, description="Seconds that a page may keep failing and stay in the index.")
    ] = 14 * DAY
    hold_count: Annotated[
        int, Meta(ge=0, description="A host may lose this many pages with no hold, unless they are nearly all it has.")
    ] = 10
    hold_share: Annotated[
        float, Meta(ge=0, le=1, description="Deletions are held above this share of a host's refetched pages.")
    ] = 0.3
    hold_seconds: Annotated[float, Meta(ge=0, le=CENTURY, description="How long deletions are held.")] = 3 * DAY
    history_seconds: Annotated[
        float,
        Meta(
            ge=0,
            le=CENTURY,
            description="How long a page's replaced bodies, the rows of `changes` and a URL's last ten `fetches` stay.",
        ),
    ] = 90 * DAY


class ScoringSettings(Section, frozen=True):
    method: Annotated[str, Meta(description="`opic`, `opic-nutch`, `pagerank` or an extension's name.")] = "opic"
    filters: Annotated[
        tuple[str, ...], Meta(description="Scoring filters that run before the method, and give it `initScore`.")
    ] = ()
    internal_factor: Annotated[float, Meta(ge=0, le=100, description="Scales what a link within a host pays.")] = 1.0
    external_factor: Annotated[float, Meta(ge=0, le=100, description="Scales what a link to another pays.")] = 1.0
    damping: Annotated[
        float, Meta(ge=0, le=1, description="The share of a payment that follows links; the crawl shares the rest.")
    ] = 0.85
    half_life: Annotated[
        float, Meta(ge=1, le=10**6, description="`opic`: score halves while all cash changes hands this often.")
    ] = 10
    power: Annotated[float, Meta(ge=0, le=10, description="The boost is `score ^ power * initScore`.")] = 0.5


class DuplicateSettings(Section, frozen=True):
    hide_near: Annotated[bool, Meta(description="Keep near duplicates out of the index and of exports.")] = False


class DaskSettings(Section, frozen=True):
    scheduler: Annotated[
        str,
        Meta(description="`auto` starts a local cluster for large rounds, `local` for all; or `tls://host:port`."),
    ] = "auto"
    workers: Annotated[int, Meta(ge=0, le=1024, description="Processes of a local cluster; 0 is one a core.")] = 0

    def __post_init__(self) -> None:
        if self.scheduler not in ("auto", "local") and not self.scheduler.startswith(("tcp://", "tls://")):
            raise BadSetting("scheduler", f'"{self.scheduler}" is no scheduler.', "use auto, local or tls://host:port.")


class StoreSettings(Section, frozen=True):
    memory_megabytes: Annotated[
        int, Meta(ge=100, le=2**24, description="DuckDB's memory in each process. Beyond it, DuckDB spills to disk.")
    ] = 600
    range_rows: Annotated[
        int, Meta(ge=10, le=10**8, description="A crawl with more URLs than this is cut into shards.")
    ] = 250_000


class HostSettings(Section, frozen=True):
    within: Annotated[Within | None, Meta(description="`scope.within` for this host's seeds.")] = None
    delay: Annotated[Annotated[float, Meta(ge=0, le=HOUR)] | None, Meta(description="Its `fetch.delay`.")] = None
    interval: Annotated[
        Annotated[float, Meta(gt=0, le=CENTURY)] | None, Meta(description="Its `recrawl.interval`.")
    ] = None
    include: Annotated[tuple[str, ...], Meta(description="CSS selectors of what is always content.")] = ()
    exclude: Annotated[tuple[str, ...], Meta(description="CSS selectors of what is always template.")] = ()
    headers: Annotated[dict[str, str], Meta(description="Headers to send, other than secrets.")] = {}
    headers_env: Annotated[dict[str, str], Meta(description="Secret headers: each names a variable.")] = {}
    basic_env: Annotated[str, Meta(description="The variable that holds `user:password`.")] = ""
    bearer_env: Annotated[str, Meta(description="The variable that holds a bearer token.")] = ""
    cookies_env: Annotated[str, Meta(description="The variable that holds `name=value; name=value`.")] = ""
    login: Annotated[LoginSettings | None, Meta(description="How to log in: a table of its own.")] = None
    render: Annotated[RenderMode | None, Meta(description="Its `render.mode`.")] = None
    script_methods: Annotated[
        tuple[Literal["POST", "PUT", "PATCH", "DELETE"], ...],
        Meta(description="What its pages' scripts may send besides GET, even with credentials."),
    ] = ()
    ignore: Annotated[
        tuple[Literal["robots.txt", "noindex", "nofollow"], ...],
        Meta(description="For a site of your own: which of `robots.txt`, `noindex` and `nofollow` to overrule."),
    ] = ()
    rules: Annotated[tuple[str, ...], Meta(description="Its own URL rules, tried before `scope.rules`.")] = ()
    max_depth: Annotated[Annotated[int, Meta(ge=0, le=10**6)] | None, Meta(description="Its `scope.max_depth`.")] = None
    max_pages: Annotated[
        Annotated[int, Meta(ge=0, le=10**15)] | None,
        Meta(description="Fetch at most this many of its URLs. They count against `scope.max_pages` too."),
    ] = None
    secrets_to: Annotated[
        tuple[str, ...],
        Meta(description="Other origins, such as its API's, to which its scripts may send its secrets."),
    ] = ()
    title: Annotated[
        tuple[str, ...] | str, Meta(description="A CSS selector of a page's title, or several. The first match wins.")
    ] = ()

    def __post_init__(self) -> None:
        for name, value in self.headers.items():
            if name.lower() in ("authorization", "cookie", "proxy-authorization"):
                fix = "put it in a variable, and name that in basic_env, bearer_env, cookies_env or headers_env."
                raise BadSetting("headers", f"{name} is a secret, and this file is stored with the crawl.", fix)
            _check_header("headers", name, value)
        for name, variable in self.headers_env.items():
            _check_header("headers_env", name, variable)
        for origin in self.secrets_to:
            if not re.fullmatch(r"https?://[a-z0-9.:\[\]-]+", origin):
                fix = "write it as https://api.example.org, in lower case and with no path."
                raise BadSetting("secrets_to", f'"{origin}" is not an origin.', fix, origin)

    def selectors(self, key: str) -> tuple[str, ...]:
        """Those of one of `SELECTOR_KEYS`. One title selector may be written without a list."""
        written: tuple[str, ...] | str = getattr(self, key)
        return written if not isinstance(written, str) else (written,) if written else ()

    @property
    def has_credentials(self) -> bool:
        return bool(self.login or self.headers_env or self.basic_env or self.bearer_env or self.cookies_env)


ExtensionOptions = dict[str, dict[str, Any]]
