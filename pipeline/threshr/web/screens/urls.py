"""URLs: the list behind a count."""

from typing import Any

from fastapi import APIRouter, Request, Response

from threshr.errors import UsageError, suggest
from threshr.frontier.budgets import with_budgets
from threshr.web.rendering import render
from threshr.web.shown import Shown, ShownCrawl

PAGE_SIZE = 100
_LISTS = {"failing": "Failing URLs", "waiting": "URLs never fetched", "held": "Held deletions", "seeds": "Seeds"}
router = APIRouter()


@router.get("/urls")
def urls(request: Request, shown: Shown) -> Response:
    asked = {name: request.query_params.get(name, "") for name in ("only", "reason", "host", "after")}
    if asked["only"] not in ("", *_LISTS):
        raise UsageError(f"there is no list called {asked['only'][:40]!r}.", suggest(asked["only"], _LISTS, "Lists"))
    rows = shown.read(lambda: _listed(shown, asked))
    title = _LISTS.get(asked["only"], "Not in the index" if asked["reason"] else "Known URLs")
    return render(request, "urls", title=title, rows=rows[:PAGE_SIZE], has_more=len(rows) > PAGE_SIZE, **asked)


def _listed(shown: ShownCrawl, asked: dict[str, str]) -> list[dict[str, Any]]:
    with shown.workspace.reading() as tables:
        return with_budgets(tables).rows("web/listed_urls", **asked, max_rows=PAGE_SIZE + 1)
