"""Host: its review, the template and the URL patterns that were learnt, and what keeps the crawl polite."""

from fastapi import APIRouter, HTTPException, Request, Response

from threshr.operations.review import review_of
from threshr.operations.screens import host_details
from threshr.records.reviews import HEADINGS
from threshr.web.rendering import render
from threshr.web.shown import Shown, current_figures

MAX_RULES, MAX_PAGES, MAX_PATTERNS = 200, 10, 50
router = APIRouter()


@router.get("/host")
def host(request: Request, shown: Shown) -> Response:
    name = request.query_params.get("name", "").strip().lower()
    found = shown.read(
        lambda: host_details(shown.workspace, name, rules=MAX_RULES, pages=MAX_PAGES, patterns=MAX_PATTERNS)
    )
    if found is None:
        raise HTTPException(404, "The crawl has not contacted this host. The overview lists its hosts.")
    health = current_figures(shown.folder, shown.overrides).status.host_health
    down = next((one for one in health if one.host == name and one.is_down), None)
    review = shown.read(lambda: review_of(shown.workspace, name))
    indexed = shown.index.count(name)
    return render(request, "host", **vars(found), indexed=indexed, down=down, review=review, headings=HEADINGS)
