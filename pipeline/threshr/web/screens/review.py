"""Review: a focused crawl's pages, one key each."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import Field

from threshr.errors import UsageError
from threshr.operations.focus import EXCERPT_CHARS, Candidate, review_candidates
from threshr.web.inputs import OwnForm, Parameters
from threshr.web.rendering import link, render
from threshr.web.shown import Shown, ShownCrawl

_BATCH = 60
_MARKS = {"yes": True, "no": False, "forget": None}
router, changes = APIRouter(), APIRouter()


class ReviewParameters(Parameters):
    skipped: int = Field(0, ge=0, le=_BATCH)
    last: str = ""  # the page whose mark has just changed
    was: str = ""  # its mark before, if that change can be undone
    retrained: str = ""


@router.get("/review")
def review(request: Request, asked: Annotated[ReviewParameters, Query()], shown: Shown) -> Response:
    if not shown.has_topic:
        return render(request, "review")
    marks = shown.crawl.focus.marks()
    waiting = _waiting(shown, marks)
    skipped = asked.skipped % max(1, len(waiting))
    waiting = waiting[skipped:] + waiting[:skipped]
    if asked.last and asked.last not in marks:  # it has lost its mark, and so is asked about first
        offered = shown.read(lambda: review_candidates(shown.workspace, list(marks), 1, None, first=asked.last))
        waiting = [page for page in offered if page.url == asked.last] + [p for p in waiting if p.url != asked.last]
    return render(
        request,
        "review",
        waiting=waiting,
        excerpt=shown.read(lambda: _excerpt(shown, waiting[0].url)) if waiting else "",
        skipped=skipped,
        marks=marks,
        listed_marks=list(marks.items())[::-1],
        last=asked.last,
        was=asked.was if asked.was in _MARKS else "",
        retrained=asked.retrained,
    )


@changes.post("/mark")
def mark(asked: Annotated[ReviewParameters, Query()], form: OwnForm, shown: Shown) -> Response:
    if form.get("mark") not in _MARKS or "url" not in form:
        raise UsageError("a mark needs a page and a verdict.", "use the buttons of the Review screen.")
    url, before = form["url"], shown.crawl.focus.marks().get(form["url"])
    shown.crawl.focus.mark({url: _MARKS[form["mark"]]}, retrain=False)
    if form["mark"] == "forget":
        shown.forget("review")  # the batch may have been drawn without it
    was = "" if "undo" in form else next(name for name, value in _MARKS.items() if value is before)
    return RedirectResponse(link("review", skipped=asked.skipped, last=url, was=was), 303)


@changes.post("/retrain")
def retrain(_form: OwnForm, shown: Shown) -> Response:
    has_retrained = shown.crawl.focus.mark({})
    return RedirectResponse(link("review", retrained="now" if has_retrained else "later"), 303)


def _waiting(shown: ShownCrawl, marks: dict[str, bool]) -> list[Candidate]:
    """A batch is worked through in order, so that its three kinds of page take turns. Half-way, a new one is drawn."""
    batch = shown.remembered(
        "review", lambda: review_candidates(shown.workspace, list(marks), _BATCH, None), len(marks) // (_BATCH // 2)
    )
    return [page for page in batch if page.url not in marks]


def _excerpt(shown: ShownCrawl, url: str) -> str:
    with shown.workspace.reading() as tables:
        return "".join(tables.column("live_pages", f"left(text, {EXCERPT_CHARS})", "url = $url", url=url))
