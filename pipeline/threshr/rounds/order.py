"""Run the stages of a round in order, each once."""

import logging
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from threshr.errors import UsageError
from threshr.execution.cpu_meter import CpuMeter
from threshr.execution.workspace import Workspace
from threshr.records.reports import STAGE_REPORTS, StageReport
from threshr.rounds.detect_noise import detect_noise
from threshr.rounds.fetch import fetch, keep_what_was_fetched
from threshr.rounds.generate import generate
from threshr.rounds.parse import parse
from threshr.rounds.round import Round
from threshr.rounds.update import update
from threshr.store.segments import STAGE_NAMES, Segment

Stage = Callable[[Round], StageReport]
STAGES: dict[str, Stage] = {
    "generate": generate,
    "fetch": fetch,
    "detect_noise": detect_noise,
    "parse": parse,
    "update": update,
}
log = logging.getLogger(__name__)


@contextmanager
def open_round_context(workspace: Workspace, segment: Segment, deadline: float = math.inf) -> Iterator[Round]:
    plan = segment.plan()
    if plan is None:
        raise UsageError("no round is open.", "run `threshr generate` first, or `threshr crawl` for every stage.")
    with workspace.tables() as tables:
        yield Round(workspace, segment, plan, tables, deadline)


def run_stage(round_: Round, name: str, stage: Stage | None = None) -> StageReport:
    """Run a stage of an open round. If it is done already, or not part of the round, only give its report."""
    segment, due = round_.segment, round_.segment.next_stage() or "update"
    if STAGE_NAMES.index(name) < STAGE_NAMES.index(due):
        return segment.report(name, STAGE_REPORTS[name]) or STAGE_REPORTS[name]()
    if name != due:
        raise UsageError(f"the open round has not been through {due}.", f"run `threshr {due}` first.")
    round_.outputs = {}
    with CpuMeter() as meter:
        report = replace((stage or STAGES[name])(round_), cpu_seconds=meter.seconds)
    log.debug("%s took %.2f CPU s.", name, report.cpu_seconds)
    if name != "update":  # which is done by its commit
        segment.finish_stage(name, report, round_.outputs)
    round_.outputs = {}
    return report


def close_round(workspace: Workspace, segment: Segment, deadline: float = math.inf) -> None:
    """Commit an open round with what it has fetched so far. It makes no request."""
    if segment.next_stage() == "generate":
        segment.discard()
        return
    with open_round_context(workspace, segment, deadline) as round_:
        for name in round_.plan.stages:
            run_stage(round_, name, keep_what_was_fetched if name == "fetch" else None)
