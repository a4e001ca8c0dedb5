"""What a stage of a round is given."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from threshr.execution.workspace import Workspace
from threshr.records.reports import GenerateReport
from threshr.settings import Settings
from threshr.store.manifest import Files, Shard, StoredFile, joined
from threshr.store.segments import RoundPlan, Segment
from threshr.store.shards import opened, shards_of_urls, shards_to_catch_up
from threshr.store.sql_files import Relation
from threshr.store.tables import Tables


@dataclass
class Round:
    workspace: Workspace
    segment: Segment
    plan: RoundPlan
    crawl: Tables  # all of it, as last committed
    deadline: float = math.inf  # of the run, by `time.monotonic`
    on_progress: Callable[[int], None] = field(default=lambda answered: None)
    outputs: Files = field(default_factory=dict)  # what the running stage has written so far

    @cached_property
    def tables(self) -> Tables:
        """For the stages after the fetch: the round's shards, and what its earlier stages wrote."""
        return opened(self.crawl, self._shards()).given(
            round=self.plan.round,
            segment=self.segment.number,
            as_of=self.plan.as_of,
            is_catch_up=self.is_catch_up,
            round_responses=self.read("responses"),
            new_models=lambda tables: self.read("new_models"),
            newly_stale=lambda tables: self.read("newly_stale"),
            round_parses=lambda tables: self.read("parses"),
        )

    @property
    def settings(self) -> Settings:
        return self.workspace.settings

    @property
    def listed(self) -> GenerateReport:
        return self.segment.report("generate", GenerateReport) or GenerateReport()

    @property
    def is_catch_up(self) -> bool:
        """A round with nothing to fetch does the work that other rounds put off."""
        return not self.listed.urls

    @property
    def seconds_left(self) -> float:
        return max(self.deadline - time.monotonic(), 0)

    @property
    def is_out_of_time(self) -> bool:
        """Whether the run's time is nearly spent, so that templates which are only a little behind should wait."""
        return self.seconds_left < self.settings.fetch.round_seconds / 10

    def files(self, table: str) -> tuple[StoredFile, ...]:
        """What the round's stages have written of `table`."""
        return joined(self.segment.files(), self.outputs).get(table, ())

    def read(self, table: str) -> Relation:
        return self.crawl.scan(table, self.files(table))

    def in_segments(self, table: str, numbers: Iterable[int]) -> Relation:
        """The rows of `table` in some segments, of which this round's may be one."""
        return self.crawl.in_segments(table, numbers, self.files(table))

    def write(self, table: str, rows: Relation, order_by: str = "") -> None:
        self.add_files({table: self.crawl.store(table, rows, self.segment.file_prefix(table), order_by)})

    def add_files(self, files: Files) -> None:
        self.outputs = joined(self.outputs, files)

    def _shards(self) -> Sequence[Shard]:
        # A focus reorders every URL in each round, and some scoring filters rescore each by its own columns.
        if self.settings.focus.is_set or not self.crawl.value("scoring").is_uniform:
            return self.crawl.shards
        if self.is_catch_up and not self.files("responses"):
            return shards_to_catch_up(self.crawl)
        return shards_of_urls(self.crawl, self.read("responses"))
