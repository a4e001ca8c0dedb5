"""Correct a page: see what a rule would change, and save it in threshr.toml."""

import threading
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import Field

from threshr.errors import ThreshrError, UsageError
from threshr.operations.correcting.asked import Chosen, for_blocks, preview_correction
from threshr.operations.correcting.correction import Correction
from threshr.operations.correcting.saving import save_correction
from threshr.pages.fingerprints import fingerprint
from threshr.records.previews import CHANGES
from threshr.store.pause import paused_since
from threshr.web.controls import start_run
from threshr.web.inputs import OwnForm, Parameters
from threshr.web.rendering import link, render
from threshr.web.runner import Work
from threshr.web.shown import Shown, ShownCrawl

MAX_PAGES = 200  # that a preview reads, so that a click is answered in seconds
MAX_LISTED = 200
changes = APIRouter()
_saving = threading.Lock()


class Asked(Parameters):
    url: str = ""
    action: str = ""  # reverse, title, verdict or kind
    block: int = Field(-1, ge=-1, le=10**9)  # by its place among the page's
    last: int = Field(-1, ge=-1, le=10**9)  # of a run


def has_button(correction: Correction | None) -> bool:
    """What widens the scope, overrules a site's wishes or allows a harmful link is for the file's owner to write."""
    return correction is not None and correction.settings.keys() <= {"scope.keep", "scope.follow_only"}


@changes.get("/correction")
def look(request: Request, shown: Shown, asked: Annotated[Asked, Query()]) -> Response:
    chosen = shown.read(lambda: _chosen(shown, asked))
    found = shown.read(lambda: preview_correction(shown.workspace, chosen.correction, asked.url, MAX_PAGES))
    return render(
        request,
        "correction",
        asked=asked,
        chosen=chosen,
        seen=fingerprint(chosen.correction.settings),
        preview=found,
        others={url for effect in found.effects for url in effect.urls} - {asked.url},
        changes=CHANGES,
        most_listed=MAX_LISTED,
    )


@changes.post("/correction")
def save(request: Request, form: OwnForm, shown: Shown) -> Response:
    """The form carries no rule. That is worked out again, and saved only if it is the one that was shown."""
    asked = Asked.model_validate(form)
    with _saving:
        correction = shown.read(lambda: _chosen(shown, asked)).correction
        if form.get("seen") != fingerprint(correction.settings):
            detail = "The page or the settings have changed since this rule was shown, so nothing more was saved."
            raise HTTPException(409, f"{detail} Open the page again.")
        save_correction(shown.workspace, correction)
    state = (
        "paused" if paused_since(shown.folder) else "started" if request.app.state.runner.has_schedule else "waiting"
    )
    if state == "started":
        try:
            start_run(request, shown, Work("correction"))
        except ThreshrError as error:
            raise ThreshrError(f"the rule is saved, but no run was started: {error.cause}", error.fix) from None
    return RedirectResponse(link("page", url=asked.url, saved=state), 303)


def _chosen(shown: ShownCrawl, asked: Asked) -> Chosen:
    if asked.action in ("reverse", "title"):
        last = max(asked.block, asked.last)
        return for_blocks(shown.workspace, asked.url, asked.block, last, as_title=asked.action == "title")
    if asked.action in ("verdict", "kind") and asked.url:
        found = shown.crawl.explain(asked.url)
        correction = found.kind_correction if asked.action == "kind" else found.correction
        if correction and (asked.action == "kind" or has_button(correction)):
            return Chosen(correction, [])
    raise UsageError("there is no such correction for this page.", "open the page, and use one of its buttons.")
