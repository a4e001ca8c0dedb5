"""What a run does next. It is a pure function of the pending work, the run so far, and its limits."""

import math
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto

from threshr.runner.pending_work import PendingWork

FULL_INDEX_SECONDS = 600


class Step(Enum):
    FETCH_ROUND = auto()  # finish the open round, or else run a new one
    CLOSE_ROUND = auto()  # commit the open round with what it has, without fetching
    APPLY_CHANGES = auto()  # of the filters, the focus or the marks
    JUDGE_LINKS = auto()  # a catch-up before any fetch, so that no stored link is followed on an old verdict
    KEEP_UP_RANGES = auto()  # evict, merge and refill
    QUEUE_HELD_BACK_URLS = auto()
    INDEX_NEW_PAGES = auto()
    INDEX_ALL_SO_FAR = auto()
    CATCH_UP = auto()  # a round that learns, parses and updates, without fetching
    RANK = auto()
    COMPACT = auto()
    FINAL_INDEX = auto()
    DONE = auto()


@dataclass(frozen=True)
class Limits:
    rounds: float = math.inf
    seconds: float = math.inf
    index_seconds: float = 20  # rounds quicker than this share one pass of the index
    # Most pages are indexed again once their anchors are known. A run that has spent less than this share of its time
    # fetching is short of CPU, so it waits for that.
    fetching_share: float = 0.25


@dataclass(frozen=True)
class RunState:
    """Times are seconds since the run began."""

    as_of: datetime  # when it began: what was due by then is fetched, so a failed URL waits for the next run
    rounds: int = 0
    answered: int = 0
    fetch_seconds: float = 0
    indexed_rounds: int = 0
    indexed_at: float = 0
    fully_indexed_at: float = 0
    exhausted: frozenset[Step] = frozenset()  # steps that have done all they can, and would otherwise repeat for ever


def next_step(pending: PendingWork, run: RunState, limits: Limits, elapsed: float) -> Step:
    if pending.open_round:
        return Step.FETCH_ROUND if may_fetch(run, limits, elapsed) else Step.CLOSE_ROUND
    if pending.filters_changed or pending.focus_changed:
        return Step.APPLY_CHANGES
    if Step.JUDGE_LINKS not in run.exhausted and pending.has_unjudged_links:
        return Step.JUDGE_LINKS
    if pending.range_chore:
        return Step.KEEP_UP_RANGES
    if may_fetch(run, limits, elapsed):
        if pending.has_due_urls:
            return index_step(run, limits, elapsed) or Step.FETCH_ROUND
        if Step.QUEUE_HELD_BACK_URLS not in run.exhausted and pending.has_held_back_urls:
            return Step.QUEUE_HELD_BACK_URLS
    if Step.CATCH_UP not in run.exhausted and pending.needs_catch_up:
        return Step.CATCH_UP
    if pending.needs_ranking:
        return Step.RANK
    if Step.COMPACT not in run.exhausted and pending.needs_compaction:
        return Step.COMPACT
    return Step.DONE if Step.FINAL_INDEX in run.exhausted else Step.FINAL_INDEX


def may_fetch(run: RunState, limits: Limits, elapsed: float) -> bool:
    return run.rounds < limits.rounds and elapsed < limits.seconds and Step.FETCH_ROUND not in run.exhausted


def index_step(run: RunState, limits: Limits, elapsed: float) -> Step | None:
    """The pass of the index that is due between two rounds, if any."""
    if run.indexed_rounds == run.rounds or elapsed - run.indexed_at < limits.index_seconds:
        return None
    if not may_fetch(run, limits, elapsed):  # the final pass is next, and would send the same pages again
        return None
    if elapsed - run.fully_indexed_at >= FULL_INDEX_SECONDS:
        return Step.INDEX_ALL_SO_FAR
    return Step.INDEX_NEW_PAGES if run.fetch_seconds >= limits.fetching_share * elapsed else None
