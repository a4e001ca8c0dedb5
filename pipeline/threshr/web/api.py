"""The routes that programs may rely on, and their description."""

from dataclasses import dataclass
from importlib.metadata import version
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Query, Request, Response
from fastapi.openapi.utils import get_openapi
from pydantic import Field
from starlette.types import Scope

from threshr.errors import UsageError
from threshr.records.corpus import Page
from threshr.search.results import Results
from threshr.search.searcher import MAX_RESULTS
from threshr.web.inputs import Parameters
from threshr.web.searching import SearchParameters
from threshr.web.shown import Shown

MAX_HITS, MAX_FACETS, MAX_REFINEMENTS = 100, 10, 20
SEARCH_PATH, PAGE_PATH, MCP_PATH, DESCRIPTION_PATH = "/api/search", "/api/page", "/mcp", "/openapi.json"


@dataclass(frozen=True)
class Failure:
    error: str
    fix: str


@dataclass(frozen=True)
class SearchAnswer(Results):
    query: str = ""


class ApiParameters(SearchParameters):
    limit: int = Field(10, ge=0, le=MAX_HITS)
    offset: int = Field(0, ge=0, le=MAX_RESULTS)
    facet: list[str] = Field([], max_length=MAX_FACETS, description="`host`, `lang`, `type` or a field to count by")
    refinements: int = Field(0, ge=0, le=MAX_REFINEMENTS, description="How many narrowing words to offer")
    as_you_type: bool = Field(False, description="Take the last word as unfinished")
    passages: bool = Field(False, description="Give the best passages, each with its Markdown, instead of pages")


class PageParameters(Parameters):
    url: str = Field("", description="The page's address. Required")
    links: bool = Field(True, description="Whether the Markdown has links, or only their text")
    images: bool = True


_FAILURES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Failure, "description": "A mistake (400), a refusal (401, 403), or no such page (404)"},
    503: {"model": Failure, "description": "The crawl or its index cannot be read just now"},
}
searching, reading = APIRouter(responses=_FAILURES), APIRouter(responses=_FAILURES)


def is_api(scope: Scope) -> bool:
    return bool(scope["path"].endswith((SEARCH_PATH, PAGE_PATH, MCP_PATH, DESCRIPTION_PATH)))


@searching.get(SEARCH_PATH, operation_id="search", response_model=SearchAnswer)
def search(request: Request, asked: Annotated[ApiParameters, Query()], shown: Shown) -> Response:
    """Search the crawl. It needs `q`, `like` or `filter`."""
    if not {"q", "like", "filter"} & request.query_params.keys():
        raise UsageError("there is no query.", "ask for /api/search?q=some+words.")
    results = shown.crawl.search(
        **asked.options(),
        limit=asked.limit,
        offset=asked.offset,
        facets=asked.facet,
        refinements=asked.refinements,
        as_you_type=asked.as_you_type,
        passages=asked.passages,
    )
    return _json({"query": asked.q, **msgspec.to_builtins(results)})


@reading.get(PAGE_PATH, operation_id="page", response_model=Page)
def page(asked: Annotated[PageParameters, Query()], shown: Shown) -> Response:
    """Give a stored page, with its text and its Markdown. It fetches nothing."""
    if not asked.url:
        raise UsageError("there is no URL.", "ask for /api/page?url=https://example.org/.")
    return _json(shown.read(lambda: shown.crawl.page(asked.url, links=asked.links, images=asked.images)))


@searching.get(DESCRIPTION_PATH, include_in_schema=False)
def description() -> Response:
    # The server is relative to this document, so that it holds behind a proxy and under Airflow's prefix too.
    routes, servers = [*searching.routes, *reading.routes], [{"url": "."}]
    described = get_openapi(title="threshr", version=version("threshr"), routes=routes, servers=servers)
    described["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return _json(described | {"security": [{"token": []}, {}]})


def _json(answer: object) -> Response:
    return Response(msgspec.json.encode(answer), media_type="application/json")
