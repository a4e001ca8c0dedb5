"""/metrics, in Prometheus's text format."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.routing import Match, Route
from starlette.types import Scope

from threshr.errors import ThreshrError
from threshr.web.access import Access
from threshr.web.figures import Figures, current_figures
from threshr.web.shown import Shown

_HELP = {
    "readable": "1 if the crawl could be read.",
    "pages": "Searchable pages.",
    "known_urls": "Known URLs that the filters accept.",
    "due_urls": "URLs that are due now: the queue.",
    "failing_urls": "URLs whose last fetch failed.",
    "unindexed_urls": "URLs that are not in the index.",
    "errors": "Pages or hosts on which a part of the chain raised an exception.",
    "index_lag_changes": "Changes that the index has yet to get.",
    "last_round_age_seconds": "Time since the last round ended.",
    "hosts_down": "Hosts that fail as a whole.",
    "problems": "Problems that `threshr status --check` names.",
    "running": "1 while the crawl is being written.",
    "paused": "1 while the crawl is paused.",
}
_LABELS = {"failing_urls": ["reason"], "unindexed_urls": ["reason"], "errors": ["source"]}
log = logging.getLogger("threshr.web")
of_crawl, of_home = APIRouter(), APIRouter()


@of_crawl.get("/metrics")
def crawl_metrics(shown: Shown) -> Response:
    return _answer({shown.name: current_figures(shown.folder, shown.overrides)})


@of_home.get("/metrics")
def home_metrics(request: Request) -> Response:
    crawls: dict[str, Figures | None] = {}
    for name, folder in request.app.state.folders().items():
        try:
            crawls[name] = current_figures(folder)
        except ThreshrError as error:
            log.error("%s", error)
            crawls[name] = None
    return _answer(crawls)


class TokenRoute(Route):
    """A home's metrics for a request with the token, since Airflow's own expire. Any other goes on to the log-in."""

    def __init__(self, access: Access) -> None:
        super().__init__("/metrics", home_metrics)
        self._access = access

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        is_offered = scope["type"] == "http" and self._access.is_token_offered(Request(scope))
        return super().matches(scope) if is_offered else (Match.NONE, {})


def _answer(crawls: Mapping[str, Figures | None]) -> Response:
    return Response(generate_latest(_Gauges(crawls)), media_type=CONTENT_TYPE_LATEST)


@dataclass
class _Gauges(Collector):
    crawls: Mapping[str, Figures | None]

    def collect(self) -> Iterator[Metric]:
        gauges = {
            name: GaugeMetricFamily(f"threshr_{name}", text, labels=["crawl", *_LABELS.get(name, ())])
            for name, text in _HELP.items()
        }
        for crawl, figures in self.crawls.items():
            gauges["readable"].add_metric([crawl], figures is not None)
            for name, labels, value in _samples(figures) if figures else ():
                gauges[name].add_metric([crawl, *labels], value)
        yield from gauges.values()


def _samples(figures: Figures) -> Iterator[tuple[str, list[str], float]]:
    status = figures.status
    plain: dict[str, float] = {
        "pages": status.pages,
        "known_urls": status.known_urls,
        "due_urls": status.due,
        "index_lag_changes": figures.index_lag,
        "hosts_down": sum(host.is_down for host in status.host_health),
        "problems": len(status.problems),
        "running": bool(status.writer),
        "paused": bool(status.paused_at),
    }
    if status.last_round_at:
        plain["last_round_age_seconds"] = (datetime.now(UTC) - status.last_round_at).total_seconds()
    yield from ((name, [], value) for name, value in plain.items())
    yield from (("failing_urls", [reason], count) for reason, count in figures.failing.items())
    yield from (("unindexed_urls", [one.reason], one.count) for one in status.skipped)
    yield from (("errors", [one.source], one.count) for one in status.errors)
