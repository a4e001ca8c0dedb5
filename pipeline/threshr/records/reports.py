"""What each stage, and a whole run, reports. All are frozen, small, and fit in JSON.

A stage's `cpu_seconds` include those of its Dask tasks.
"""

from dataclasses import dataclass, field
from datetime import datetime

from threshr.records.changes import RunOutcome
from threshr.records.reviews import HostReview


@dataclass(frozen=True, slots=True)
class InjectReport:
    added: int = 0
    already_seeds: int = 0
    refused: dict[str, str] = field(default_factory=dict)  # the first few seeds that the filters refuse, and why


@dataclass(frozen=True, slots=True)
class GenerateReport:
    urls: int = 0
    hosts: int = 0
    due: int = 0
    cpu_seconds: float = field(default=0, compare=False)


@dataclass(frozen=True, slots=True)
class FetchReport:
    answered: int = 0
    bytes: int = 0
    seconds: float = 0
    workers: tuple[str, ...] = ()  # Dask workers' addresses, or "local"
    cpu_seconds: float = field(default=0, compare=False)


@dataclass(frozen=True, slots=True)
class NoiseReport:
    hosts_learnt: int = 0
    pages_sampled: int = 0
    pages_affected: int = 0
    cpu_seconds: float = field(default=0, compare=False)


@dataclass(frozen=True, slots=True)
class ParseReport:
    parsed: int = 0
    reparsed: int = 0
    seconds: float = 0
    workers: tuple[str, ...] = ()
    cpu_seconds: float = field(default=0, compare=False)


@dataclass(frozen=True, slots=True)
class UpdateReport:
    listed: int = 0
    fetched: int = 0
    unchanged: int = 0
    redirected: int = 0
    gone: int = 0
    skipped: int = 0
    failed: int = 0
    changed: int = 0
    held: int = 0
    discovered: int = 0
    cpu_seconds: float = field(default=0, compare=False)


StageReport = GenerateReport | FetchReport | NoiseReport | ParseReport | UpdateReport
STAGE_REPORTS: dict[str, type[StageReport]] = {
    "generate": GenerateReport,
    "fetch": FetchReport,
    "detect_noise": NoiseReport,
    "parse": ParseReport,
    "update": UpdateReport,
}


@dataclass(frozen=True, slots=True)
class IndexReport:
    upserts: int = 0
    boosts: int = 0
    deletes: int = 0
    failed: int = 0
    failures: dict[str, str] = field(default_factory=dict)  # the first few, by URL
    unavailable: str = ""  # why the back end could not be reached, if it could not
    embedded: int = 0  # passages
    cpu_seconds: float = field(default=0, compare=False)


@dataclass(frozen=True, slots=True)
class CompactReport:
    bytes_before: int = 0
    bytes_after: int = 0


@dataclass(frozen=True, slots=True)
class VerifyReport:
    problems: tuple[str, ...] = ()  # that remain; empty if the crawl and its index are whole
    repaired: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()  # what could be neither rebuilt nor fetched again
    # The searchable pages around a repair. None: nothing was repaired, or no whole record of them was left.
    pages_before: int | None = None
    pages_after: int | None = None


@dataclass(frozen=True, slots=True)
class Skipped:
    reason: str
    count: int
    example: str


@dataclass(frozen=True, slots=True)
class Refusal:
    """URLs of one pattern that were not requested, since that may do harm."""

    count: int
    example: str
    sign: str  # the example's, in words
    rule: str  # for `scope.rules`, which would allow them


@dataclass(frozen=True, slots=True)
class Harvest:
    round: int
    pages: int  # that it newly brought, examples aside
    relevant: int  # as the focus now judges them


@dataclass(frozen=True, slots=True)
class ErrorCount:
    """Exceptions that were caught, so that they cost only their page or their host."""

    source: str  # the cleaner, the template learner, the reader, or a processor's name
    count: int
    example: str  # a URL or a host
    message: str  # the example's

    @property
    def is_ours(self) -> bool:
        """Whether a page's text is wrong because of it. A file that cannot be read is only data."""
        return self.source in ("cleaner", "template learner")

    def in_words(self) -> str:
        return f"{self.source} failed {self.count:,} times, e.g. on {self.example}: {self.message.partition(': ')[2]}"


@dataclass(frozen=True, slots=True)
class LearntPattern:
    host: str
    pattern: str
    verdict: str  # retired or alias
    tried: int
    unfetched: int
    example: str


@dataclass(frozen=True, slots=True)
class PausedHost:
    host: str
    reason: str
    until: datetime
    waiting: int  # URLs


@dataclass(frozen=True, slots=True)
class HostHealth:
    host: str
    pages: int
    known_urls: int
    waiting: int
    failing: int
    is_down: bool
    reason: str | None  # its commonest trouble, if it has any
    example: str  # a URL that has it
    beyond_budget: int = 0  # URLs that are not waiting, since a budget is spent
    alarms: int = 0  # the signs that its pages are read wrongly, each of which fails the check


@dataclass(frozen=True, slots=True)
class Status:
    pages: int
    known_urls: int
    due: int
    failing: int
    held: int
    hosts: int
    rounds: int
    last_round_at: datetime | None
    next_fetch_at: datetime | None
    skipped: tuple[Skipped, ...]
    writer: str  # who holds the lease, if anyone
    problems: tuple[str, ...]  # empty if the crawl is healthy
    harvest: tuple[Harvest, ...] = ()  # of a focused crawl
    pending: tuple[str, ...] = ()  # the work that the next run will do, in words
    errors: tuple[ErrorCount, ...] = ()
    paused_hosts: tuple[PausedHost, ...] = ()
    host_health: tuple[HostHealth, ...] = ()  # the worst thousand hosts, worst first
    limits: tuple[str, ...] = ()  # the budgets that leave URLs out, in words
    warnings: tuple[str, ...] = ()  # of settings that have no effect
    paused_at: datetime | None = None
    reviews: tuple[HostReview, ...] = ()  # of fifty hosts: those with a problem, and then the largest


@dataclass(frozen=True, slots=True)
class CrawlReport:
    rounds: int
    seconds: float
    totals: UpdateReport
    index: IndexReport
    pages: int  # searchable, in the whole crawl
    due: int
    skipped: tuple[Skipped, ...]  # in the whole crawl, as are those below
    errors: tuple[ErrorCount, ...] = ()
    paused_hosts: tuple[PausedHost, ...] = ()
    patterns: tuple[LearntPattern, ...] = ()  # those that leave the most URLs unfetched
    warnings: tuple[str, ...] = ()  # of hosts that are down, pages that may not be whole, and unused settings
    limits: tuple[str, ...] = ()  # the budgets and limits that ended the run, in words
    relevant_pages: int | None = None  # of a focused crawl
    refusals: tuple[Refusal, ...] = ()  # the commonest
    outcome: RunOutcome = field(default_factory=RunOutcome)


@dataclass(frozen=True, slots=True)
class Progress:
    round: int
    stage: str
    answered: int  # in this run
    due: int  # known, within `scope.max_pages`, and not answered yet
