"""/api/search, the one route that programs may rely on."""

import msgspec
from fastapi import APIRouter, Request, Response
from starlette.types import Scope

from threshr.errors import UsageError
from threshr.search.searcher import MOST_RESULTS
from threshr.web.inputs import several, whole_number
from threshr.web.searching import search_options
from threshr.web.shown import Shown

MOST_HITS, MOST_FACETS, MOST_REFINEMENTS = 100, 10, 20
_PATH = "/api/search"
router = APIRouter()


def is_api(scope: Scope) -> bool:
    return bool(scope["path"].endswith(_PATH))


@router.get(_PATH)
def search(request: Request, shown: Shown) -> Response:
    if not {"q", "like", "filter"} & request.query_params.keys():
        raise UsageError("there is no query.", "ask for /api/search?q=some+words.")
    options = search_options(request)
    results = shown.crawl.search(
        **options,
        limit=whole_number(request, "limit", 10, 0, MOST_HITS),
        offset=whole_number(request, "offset", 0, 0, MOST_RESULTS),
        facets=several(request, "facet", MOST_FACETS),
        refinements=whole_number(request, "refinements", 0, 0, MOST_REFINEMENTS),
    )
    answer = {"query": options["query"], **msgspec.to_builtins(results)}
    return Response(msgspec.json.encode(answer), media_type="application/json")
