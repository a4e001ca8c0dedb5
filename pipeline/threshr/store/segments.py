"""A segment: what one round listed, fetched and parsed. It is open until a commit names its files."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal, TypeVar

import msgspec

from threshr.records.fetching import HostState
from threshr.store.folder import CrawlFolder, segment_name
from threshr.store.manifest import Commit, Files, joined

T = TypeVar("T")
STAGE_NAMES = ("generate", "fetch", "detect_noise", "parse", "update")
Signal = Literal["stop"]  # ends the fetch now


class RoundKind(StrEnum):
    FETCH = "fetch"
    CATCH_UP = "catch_up"  # learns, parses and updates from what is stored
    IMPORT = "import"  # the same, for responses that came from a file


class RoundPlan(msgspec.Struct, frozen=True):
    round: int
    kind: RoundKind
    as_of: datetime  # what was due by then is fetched
    started_at: datetime
    rules: str = ""  # fingerprint of the filters that the fetch list passed
    imported: Files = {}
    only_urls: tuple[str, ...] = ()  # if any are given, the round lists nothing else

    @property
    def stages(self) -> tuple[str, ...]:
        return STAGE_NAMES if self.kind is RoundKind.FETCH else STAGE_NAMES[2:]


class StageResult(msgspec.Struct, frozen=True):
    """Its presence marks a stage as done. Only the files that it names count, so a late task can change nothing."""

    report: dict[str, Any]
    files: Files = {}


@dataclass(frozen=True)
class Segment:
    folder: CrawlFolder
    number: int

    @property
    def records(self) -> str:
        """The folder of its small JSON records."""
        return f"{segment_name(self.number)}/round"

    def file_prefix(self, table: str) -> str:
        return f"{segment_name(self.number)}/{table}/"

    def plan(self) -> RoundPlan | None:
        return self.read_record("plan", RoundPlan)

    def open(self, plan: RoundPlan) -> None:
        self.write_record("plan", plan)

    def discard(self) -> None:
        """Delete a segment that no commit counts."""
        self.folder.storage.delete(self._name("plan"))
        self.folder.storage.delete(segment_name(self.number))

    def report(self, stage: str, kind: type[T]) -> T | None:
        """The stage's report, or None if it is not done."""
        result = self.read_record(stage, StageResult)
        return msgspec.convert(result.report, kind) if result else None

    def finish_stage(self, stage: str, report: object, files: Files) -> None:
        self.write_record(stage, StageResult(msgspec.to_builtins(report), files))

    def next_stage(self) -> str | None:
        """The phase of an open round: its first stage that is not done. Update is done only once it commits."""
        plan = self.plan()
        if plan is None:
            return None
        return next(stage for stage in plan.stages if stage == "update" or not self.has_record(stage))

    def files(self) -> Files:
        """What the finished stages wrote."""
        plan, results = self.plan(), (self.read_record(stage, StageResult) for stage in STAGE_NAMES[:-1])
        return joined(plan.imported if plan else {}, *(result.files for result in results if result))

    def host_states(self) -> list[HostState]:
        """The hosts as the finished fetch left them."""
        return self.read_record("hosts", list[HostState]) or []

    def send(self, signal: Signal) -> None:
        self.write_record(signal, True, durable=False)

    def clear(self, signal: Signal) -> None:
        self.folder.storage.delete(self._name(signal))

    def has_record(self, name: str) -> bool:
        return self.folder.storage.info(self._name(name)) is not None

    def read_record(self, name: str, kind: type[T]) -> T | None:
        return self.folder.read_record(self._name(name), kind)

    def write_record(self, name: str, record: object, *, only_if_absent: bool = False, durable: bool = True) -> None:
        self.folder.write_record(self._name(name), record, only_if_absent=only_if_absent, durable=durable)

    def _name(self, record: str) -> str:
        return f"{self.records}/{record}.json"


def open_segments(folder: CrawlFolder, head: Commit) -> list[Segment]:
    """The rounds that were begun and not committed: one at most, but format 2 could leave two."""
    segments: list[Segment] = []
    while (segment := Segment(folder, head.last_segment + 1 + len(segments))).has_record("plan"):
        segments.append(segment)
    return segments
