"""The buttons that steer a crawl. Each checks first, so that one which cannot do its work changes nothing."""

from collections.abc import Mapping

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from threshr.errors import UsageError
from threshr.operations.discard import discard
from threshr.operations.edits import choose_seeds, choose_urls
from threshr.store.pause import refuse_if_paused
from threshr.web.activity import Activity, activity_of
from threshr.web.inputs import OwnForm
from threshr.web.rendering import link
from threshr.web.runner import Runner, Work
from threshr.web.shown import Shown, ShownCrawl

always, of_home = APIRouter(), APIRouter()


@always.post("/pause")
def pause(form: OwnForm, shown: Shown) -> Response:
    shown.crawl.pause()
    return _back(form)


@always.post("/resume")
def resume(request: Request, form: OwnForm, shown: Shown) -> Response:
    runner, activity = _runner(request), _activity(request, shown)
    if activity.state == "pausing":  # it may have decided to end, and nobody would then go on
        raise UsageError("the run is still saving what it has.", "press Resume once the crawl is paused.")
    # Without a schedule, a crawl that was idle before its pause waits for its user's next command.
    has_work = activity.is_unfinished or runner.has_schedule
    needs_run = activity.state in ("paused", "interrupted") and has_work
    if needs_run:
        runner.check(shown.folder, Work("resume"))
    shown.crawl.resume()
    if needs_run:
        runner.start(shown.folder, Work("resume"))
    return _back(form)


@of_home.post("/refresh")
def refresh(request: Request, form: OwnForm, shown: Shown) -> Response:
    refuse_if_paused(shown.folder)
    if prefix := form.get("prefix", "").strip():
        with shown.workspace.reading() as tables:  # so that a mistake is answered here, and not in a run's log
            choose_urls(shown.workspace, tables, [prefix], prefix=True)
    return _back(form, "refresh" if start_run(request, shown, Work("refresh", prefix)) else "same-refresh")


@of_home.post("/remove-seed")
def remove_seed(request: Request, form: OwnForm, shown: Shown) -> Response:
    with shown.workspace.reading() as tables:
        choose_seeds(shown.workspace, tables, [form.get("url", "")])
    start_run(request, shown, Work("removal", form.get("url", "")))
    return _back(form, "removal")


@of_home.post("/remove-crawl")
def remove_crawl(request: Request, _form: OwnForm, shown: Shown) -> Response:
    if _activity(request, shown).runs.is_active:
        raise UsageError("the crawl has a run that has not ended.", "remove it once that has.")
    discard(shown.workspace)
    return _back({"from": "list"}, "discard")


def start_run(request: Request, shown: ShownCrawl, work: Work) -> bool:
    _runner(request).check(shown.folder, work)
    return _runner(request).start(shown.folder, work)


def _runner(request: Request) -> Runner:
    runner: Runner = request.app.state.runner
    return runner


def _activity(request: Request, shown: ShownCrawl) -> Activity:
    return activity_of(shown.folder, _runner(request).runs().get(shown.name))


def _back(form: Mapping[str, str], done: str = "") -> Response:
    return RedirectResponse(link("../../" if form.get("from") == "list" else "overview", done=done), 303)
