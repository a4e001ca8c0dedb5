"""Host: its review, the template and the URL patterns that were learnt, and what keeps the crawl polite."""

from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response

from threshr.operations.review import review_of
from threshr.records.reviews import HEADINGS
from threshr.web.figures import current_figures
from threshr.web.rendering import render
from threshr.web.shown import Shown, ShownCrawl

MAX_RULES, MAX_PAGES, MAX_PATTERNS = 200, 10, 50
router = APIRouter()


@router.get("/host")
def host(request: Request, shown: Shown) -> Response:
    name = request.query_params.get("name", "").strip().lower()
    details = shown.read(lambda: _details(shown, name))
    health = current_figures(shown.folder, shown.overrides).status.host_health
    down = next((one for one in health if one.host == name and one.is_down), None)
    review = shown.read(lambda: review_of(shown.workspace, name))
    indexed = shown.index.count(name)
    return render(request, "host", **details, indexed=indexed, down=down, review=review, headings=HEADINGS)


def _details(shown: ShownCrawl, name: str) -> dict[str, Any]:
    with shown.workspace.reading() as tables:
        if not (found := tables.rows("web/host", host=name)):
            raise HTTPException(404, "The crawl has not contacted this host. The overview lists its hosts.")
        return {
            "host": found[0],
            "template": tables.rows("web/template", host=name, max_rows=MAX_RULES),
            "pages": tables.rows("web/best_pages", host=name, max_rows=MAX_PAGES),
            "patterns": tables.rows("web/host_patterns", host=name, max_rows=MAX_PATTERNS),
        }
