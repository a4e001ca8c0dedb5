"""Host: the template that was learnt, and what keeps the crawl polite."""

from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response

from threshr.store.tables import Tables
from threshr.web.rendering import render
from threshr.web.shown import Shown, read_steadily

MOST_PIECES, MOST_PAGES = 200, 10
router = APIRouter()


@router.get("/host")
def host(request: Request, shown: Shown) -> Response:
    name = request.query_params.get("name", "").strip().lower()

    def read() -> dict[str, Any]:
        with Tables(shown.folder) as tables:
            found = tables.rows("web/host", host=name)
            if not found:
                raise HTTPException(404, "The crawl has not contacted this host. The overview lists its hosts.")
            return {
                "host": found[0],
                "template": tables.rows("web/template", host=name, most=MOST_PIECES),
                "pages": tables.rows("web/best_pages", host=name, most=MOST_PAGES),
            }

    return render(request, "host", **read_steadily(read))
