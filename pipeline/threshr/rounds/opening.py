"""Open rounds and close them. The stages are imported late, which spares an idle run."""

import math
from datetime import datetime

from threshr.execution.workspace import Workspace
from threshr.frontier.url_filters import rules_fingerprint
from threshr.records.reports import STAGE_REPORTS, StageReport
from threshr.store.folder import CrawlFolder
from threshr.store.manifest import Files
from threshr.store.segments import RoundKind, RoundPlan, Segment, open_segments


def first_open_round(workspace: Workspace) -> Segment | None:
    return next(iter(open_segments(workspace.folder, workspace.folder.head())), None)


def empty_segment(workspace: Workspace) -> Segment:
    """The segment after the committed ones, cleared of what a killed writer left. No round may be open."""
    segment = Segment(workspace.folder, workspace.folder.head().last_segment + 1)
    segment.discard()
    return segment


def open_round(
    workspace: Workspace,
    as_of: datetime,
    kind: RoundKind = RoundKind.FETCH,
    *,
    only_urls: tuple[str, ...] = (),
    imported: tuple[Segment, Files] | None = None,
) -> Segment:
    head = workspace.folder.head()
    segment, files = imported or (empty_segment(workspace), {})
    number = head.rounds if kind is RoundKind.IMPORT else head.rounds + 1
    segment.open(RoundPlan(number, kind, as_of, workspace.clock(), rules_fingerprint(workspace), files, only_urls))
    return segment


def close_open_rounds(workspace: Workspace, deadline: float = math.inf) -> None:
    """Commit the open round with what it has fetched so far. It makes no request."""
    while segment := first_open_round(workspace):
        from threshr.rounds.order import close_round

        close_round(workspace, segment, deadline)


def report_if_over(folder: CrawlFolder, segment_number: int | None, stage: str) -> StageReport | None:
    """A stage's report if its round is committed, dropped or was never opened, or else None. It needs no lease."""
    kind = STAGE_REPORTS[stage]
    if segment_number is None:
        return kind()
    segment = Segment(folder, segment_number)
    is_open = segment_number > folder.head().last_segment and segment.plan() is not None
    return None if is_open else segment.report(stage, kind) or kind()
