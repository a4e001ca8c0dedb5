"""Overview: the rounds as they run, the hosts, what changed, the frontier, and why URLs were skipped."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import APIRouter, Request, Response

from threshr.frontier.budgets import with_budgets
from threshr.web.activity import activity_of
from threshr.web.charts import round_charts
from threshr.web.figures import current_figures
from threshr.web.rendering import render
from threshr.web.shown import Shown, ShownCrawl

MAX_ROUNDS, MAX_HOSTS, MAX_LISTED = 60, 25, 8
router = APIRouter()


@router.get("/overview")
def overview(request: Request, shown: Shown) -> Response:
    with ThreadPoolExecutor(1) as aside:
        read = aside.submit(current_figures, shown.folder, shown.overrides)
        indexed = shown.index.count()
        tables = shown.remembered("overview", lambda: _tables(shown), indexed)
        figures = read.result()
    runner = request.app.state.runner
    return render(
        request,
        "overview",
        **tables,
        status=figures.status,
        indexed=indexed,
        index_lag=figures.index_lag,
        down={host.host: host for host in figures.status.host_health if host.is_down},
        doubted={host.host for host in figures.status.host_health if host.alarms},
        activity=activity_of(shown.folder, runner.runs().get(shown.name)),
        obstacle=runner.obstacle(),
    )


def _tables(shown: ShownCrawl) -> dict[str, Any]:
    with shown.workspace.reading() as tables:
        rounds = tables.rows("web/latest_rounds", max_rows=MAX_ROUNDS)
        hosts = tables.rows("web/notable_hosts", max_rows=MAX_HOSTS)
        frontier = with_budgets(tables).rows("web/frontier", max_rows=MAX_LISTED)
        changes = tables.rows("web/latest_changes", max_rows=MAX_LISTED)
    hosts = [host | {"indexed": shown.index.count(host["host"])} for host in hosts]
    return {"rounds": rounds, "charts": round_charts(rounds), "hosts": hosts, "frontier": frontier, "changes": changes}
