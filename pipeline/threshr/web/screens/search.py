"""Search. Its whole state is in the address, marks included, so any view can be shared or gone back to."""

import math
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from threshr.crawl import Crawl
from threshr.search.filters import BY_YEAR
from threshr.search.results import Results
from threshr.search.searcher import MAX_RESULTS
from threshr.search.syntax import parse_query
from threshr.search.tags import BUILT_IN
from threshr.web.rendering import link, render
from threshr.web.searching import SearchParameters
from threshr.web.shown import Shown

PAGE_SIZE, REFINEMENTS = 10, 6
_FACETS = {"host": "Host", "lang": "Language", "type": "Format", "kind": "Kind", "published.year": "Year"}
_SHOWN_VALUES = 12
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
    names, chosen = shown.crawl.searcher().field_names(), asked.sort
    facets = [name for name in _FACETS if name in BUILT_IN or name.removesuffix(BY_YEAR) in names]
    results = shown.crawl.search(**options, limit=PAGE_SIZE, offset=offset, facets=facets, refinements=refinements)
    last_page = math.ceil(min(results.total, MAX_RESULTS) / PAGE_SIZE)
    sorts = {sort: label for sort, label in _SORTS.items() if sort.removeprefix("-") in names}
    return render(
        request,
        "search",
        query=options["query"],
        results=results,
        address=Address(kept | {name: options[name] for name in _MARKS}),
        gone=gone,
        facets={name: choices for name in facets if (choices := _choices(name, results, options, shown.crawl))},
        facet_names=_FACETS,
        narrowing_words=_narrowing_words(options["query"]),
        sorts={"": "Best match", **sorts, **({chosen: _SORTS.get(chosen, chosen)} if chosen else {})},
        sort=chosen,
        page=page,
        last_page=last_page,
        pages=sorted(one for one in {1, *range(page - 2, page + 3), last_page} if 1 <= one <= last_page),
    )


def _choices(name: str, results: Results, options: dict[str, Any], crawl: Crawl) -> dict[str, int]:
    """The values of a facet that narrow the search. They are counted without its own filter, so that they stay."""
    others = dict(options["filters"])
    chosen = others.pop(name, ())
    if chosen and (others or options["query"].strip() or options["like"]):
        widened: dict[str, Any] = {**options, "filters": others, "sort": None}
        results = crawl.search(**widened, limit=0, facets=[name])
    commonest = list(results.facets[name].items())[:_SHOWN_VALUES]
    narrowing = [(value, pages) for value, pages in commonest if pages < results.total or value in chosen]
    return dict(sorted(narrowing, reverse=True) if name.endswith(BY_YEAR) else narrowing)


def _narrowing_words(query: str) -> dict[str, str]:
    """Each `+word` of the query, with the query that is left without it."""
    parts = query.split()
    return {word: " ".join(one for one in parts if one != f"+{word}") for word in parse_query(query).required}
