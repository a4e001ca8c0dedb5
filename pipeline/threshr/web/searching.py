"""The parameters that the Search screen and the API share."""

from typing import Any

from pydantic import Field

from threshr.operations.search import parse_filters
from threshr.search.searcher import MAX_MARKS
from threshr.web.inputs import Parameters

MAX_FILTERS = 32


class SearchParameters(Parameters):
    q: str = Field("", description='Words, "a phrase", -word, prefix* and filters such as site:example.org')
    like: str = Field("", description="A URL to find more pages like")
    sort: str = Field("", description="A date or a number; `-published` is newest first")
    correct: bool = Field(True, description="Search for the likely spelling of a word that no page has")
    filter: list[str] = Field([], max_length=MAX_FILTERS, description="FIELD=VALUE, FIELD=LOW..HIGH or FIELD=<HIGH")
    relevant: list[str] = Field([], max_length=MAX_MARKS, description="URLs that the reader marked as relevant")
    not_relevant: list[str] = Field([], max_length=MAX_MARKS, description="URLs to leave out, and rank away from")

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
