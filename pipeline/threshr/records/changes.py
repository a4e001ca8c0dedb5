"""How pages changed on their sites, and what a run tells of that."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True, slots=True)
class PageChange:
    url: str
    change: str  # added, edited or removed
    reason: str | None  # why it was removed
    changed_at: datetime
    title: str
    kind: str
    fields: dict[str, list[Any]] = field(default_factory=dict)  # the old and the new value of each that differs
    diff: str = ""  # the lines of clean text that differ, as a unified diff with no context


@dataclass(frozen=True, slots=True)
class Diff:
    """Iterate it for the pages that changed: the edited ones first, then the removed and the added."""

    cursor: str  # for the next call
    _read: Callable[[], Iterator[PageChange]] = field(repr=False)

    def __iter__(self) -> Iterator[PageChange]:
        return self._read()


@dataclass(frozen=True, slots=True)
class RunOutcome:
    """What is new since the last run ended."""

    added: int = 0
    edited: int = 0
    removed: int = 0
    problems: tuple[str, ...] = ()  # of `status --check`
    old_problems: int = 0  # that remain
    reasons: tuple[str, ...] = ()  # that keep more URLs out of the index than they did
    webhook_failure: str = ""  # why its messages wait for the next run

    def changes_in_words(self) -> str:
        counts = [f"{count:,} {name}" for name in ("added", "edited", "removed") if (count := getattr(self, name))]
        return f"Pages: {', '.join(counts)}." if counts else "No page changed."
