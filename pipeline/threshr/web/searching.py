"""The parameters that the Search screen and the API share."""

from typing import Any

from pydantic import Field

from threshr.operations.search import parse_filters
from threshr.search.searcher import MAX_MARKS
from threshr.web.inputs import Parameters

MAX_FILTERS = 32


class SearchParameters(Parameters):
    q: str = ""
    like: str = ""
    sort: str = ""
    correct: bool = True
    filter: list[str] = Field([], max_length=MAX_FILTERS)
    relevant: list[str] = Field([], max_length=MAX_MARKS)
    not_relevant: list[str] = Field([], max_length=MAX_MARKS)

    def options(self) -> dict[str, Any]:
        """The parameters as keywords of `Crawl.search`."""
        return {
            "query": self.q,
            "filters": parse_filters(self.filter),
            "like": self.like or None,
            "sort": self.sort or None,
            "correct": self.correct,
            "relevant": self.relevant,
            "not_relevant": self.not_relevant,
        }
