"""The parameters that the Search screen and the API share."""

from typing import Any

from fastapi import Request

from threshr.errors import UsageError
from threshr.search.searcher import MOST_MARKS
from threshr.web.inputs import several

MOST_FILTERS = 32


def search_options(request: Request) -> dict[str, Any]:
    """As keywords of `Crawl.search`."""
    filters: dict[str, list[str]] = {}
    for assignment in several(request, "filter", MOST_FILTERS):
        name, _, value = assignment.partition("=")
        if not value:
            raise UsageError(f"the filter {assignment[:100]!r} has no value.", "write it as lang=de or price=10..20.")
        filters.setdefault(name, []).append(value)
    return {
        "query": request.query_params.get("q", ""),
        "filters": filters,
        "like": request.query_params.get("like") or None,
        "relevant": several(request, "relevant", MOST_MARKS),
        "not_relevant": several(request, "not_relevant", MOST_MARKS),
    }
