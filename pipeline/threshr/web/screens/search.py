"""Search. Its whole state is in the address, marks included, so any view can be shared or gone back to."""

import math
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from threshr.search.searcher import MAX_RESULTS
from threshr.web.rendering import link, render
from threshr.web.searching import SearchParameters
from threshr.web.shown import Shown

PAGE_SIZE, REFINEMENTS = 10, 6
_FACETS = {"host": "Host", "lang": "Language", "type": "Format"}
_KEPT, _MARKS = ("q", "like", "filter", "sort", "correct"), ("relevant", "not_relevant")
_SORTS = {"-published": "Newest", "published": "Oldest", "price": "Lowest price", "-price": "Highest price"}
router = APIRouter()


class ScreenParameters(SearchParameters):
    page: int = Field(1, ge=1, le=MAX_RESULTS // PAGE_SIZE)


@dataclass(frozen=True)
class Address:
    """This search's parameters, and the links that vary them."""

    values: dict[str, list[str]]

    def but(self, **changes: Any) -> str:
        return link("", **self.values | changes)

    def has(self, name: str, value: str) -> bool:
        return value in self.values[name]

    def toggled(self, name: str, value: str) -> str:
        others = {key: [one for one in self.values[key] if one != value] for key in {name, *_MARKS}}
        return self.but(**others | ({} if self.has(name, value) else {name: [*others[name], value]}))


@router.get("/")
def search(request: Request, asked: Annotated[ScreenParameters, Query()], shown: Shown) -> Response:
    options, page = asked.options(), asked.page
    if not (options["query"].strip() or options["like"] or options["filters"]):
        return render(request, "search", query="", results=None)
    marked = [*asked.relevant, *asked.not_relevant]
    indexed = shown.index.among(marked) if marked else None
    gone = [url for url in marked if indexed is not None and url not in indexed]  # an address outlives its pages
    options |= {name: [url for url in options[name] if url not in gone] for name in _MARKS}
    kept = {name: list(filter(None, request.query_params.getlist(name))) for name in _KEPT}
    offset, refinements = (page - 1) * PAGE_SIZE, REFINEMENTS if page == 1 else 0
    results = shown.crawl.search(**options, limit=PAGE_SIZE, offset=offset, facets=[*_FACETS], refinements=refinements)
    last_page = math.ceil(min(results.total, MAX_RESULTS) / PAGE_SIZE)
    names, chosen = shown.crawl.searcher().field_names(), asked.sort
    sorts = {sort: label for sort, label in _SORTS.items() if sort.removeprefix("-") in names}
    return render(
        request,
        "search",
        query=options["query"],
        results=results,
        address=Address(kept | {name: options[name] for name in _MARKS}),
        gone=gone,
        facet_names=_FACETS,
        sorts={"": "Best match", **sorts, **({chosen: _SORTS.get(chosen, chosen)} if chosen else {})},
        sort=chosen,
        page=page,
        last_page=last_page,
        pages=sorted(one for one in {1, *range(page - 2, page + 3), last_page} if 1 <= one <= last_page),
    )
