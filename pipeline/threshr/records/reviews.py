"""What a reviewer would look at on one host. All are frozen, small, and fit in JSON."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Topic = Literal["nearly_empty", "shared_title", "in_sitemap", "guessed", "beyond_budget", "close_verdict"]
HEADINGS: dict[Topic, str] = {
    "nearly_empty": "Nearly empty",
    "shared_title": "Sharing a title",
    "in_sitemap": "In a sitemap or feed, not indexed",
    "guessed": "Not fetched, by a guess",
    "beyond_budget": "Beyond the budget",
    "close_verdict": "Closest verdicts",
}


@dataclass(frozen=True, slots=True)
class Finding:
    """Some of a host's URLs that are worth a look for one reason."""

    topic: Topic
    subject: str  # the kind of page, the title, the reason or the verdict
    count: int
    words: str  # that follow the count
    examples: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ColumnShare:
    table: str
    column: str
    rows: int  # that the host's pages give to the table
    share: float  # of those, that fill the column
    last_share: float | None  # None if there is no last run, or if it had no such table
    has_fallen: bool  # so that the check fails
    example: str  # a page that has lost it, or else one that lacks it, or else one that has it


@dataclass(frozen=True, slots=True)
class HostReview:
    host: str
    content_pages: int
    text_length: int  # the characters of its searchable pages
    last_text_length: int | None
    last_run_at: datetime | None  # the end of the run that it is compared with
    problems: tuple[str, ...]  # those of its pages and patterns that fail the check
    findings: tuple[Finding, ...]
    columns: tuple[ColumnShare, ...]

    def about(self, topic: Topic) -> tuple[Finding, ...]:
        return tuple(one for one in self.findings if one.topic == topic)

    def by_table(self) -> dict[str, list[ColumnShare]]:
        tables: dict[str, list[ColumnShare]] = {}
        for one in self.columns:
            tables.setdefault(one.table, []).append(one)
        return tables
