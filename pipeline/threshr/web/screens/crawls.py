"""The list of a home's crawls."""

import time
from dataclasses import dataclass

from fastapi import APIRouter, Request, Response

from threshr.errors import ThreshrError
from threshr.operations.discard import may_discard
from threshr.records.reports import Status
from threshr.store.folder import CrawlFolder
from threshr.web.activity import Activity, activity_of
from threshr.web.figures import current_figures, known_figures
from threshr.web.rendering import render
from threshr.web.runner import Runs

_READING_SECONDS = 2  # a long list shows what it has read by then, and the rest as it refreshes itself
_TILE_SECONDS = 600
router = APIRouter()


@dataclass(frozen=True)
class Tile:
    name: str
    status: Status | None = None
    activity: Activity | None = None
    may_discard: bool = False
    problem: str = ""  # why it cannot be read

    @property
    def is_paused(self) -> bool:
        return bool(self.activity and self.activity.state in ("paused", "pausing"))


@router.get("/")
def crawls(request: Request) -> Response:
    deadline, runner = time.monotonic() + _READING_SECONDS, request.app.state.runner
    runs = runner.runs()
    tiles = [_tile(name, folder, runs.get(name), deadline) for name, folder in request.app.state.folders().items()]
    return render(request, "crawls", tiles=tiles, obstacle=runner.obstacle())


def _tile(name: str, folder: CrawlFolder, runs: Runs | None, deadline: float) -> Tile:
    activity = None
    try:
        activity, figures = activity_of(folder, runs), known_figures(folder, seconds=_TILE_SECONDS)
        if figures is None and time.monotonic() < deadline:
            figures = current_figures(folder)
        status = figures.status if figures else None
        return Tile(name, status, activity, bool(status and not status.pages and may_discard(folder)))
    except (ThreshrError, OSError) as error:
        return Tile(name, activity=activity, problem=str(error))
