"""What a search returns. Every string is plain text: escape it before it goes into HTML."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Hit:
    rank: int  # from 1, counted across pages of results
    url: str
    title: str
    score: float
    snippet: str = ""
    highlights: Sequence[tuple[int, int]] = ()  # where the query's words stand: snippet[start:end]
    language: str = ""
    fields: Mapping[str, Any] = field(default_factory=dict)
    link: str = ""  # the URL, with the fragment of the section that matches
    section: str = ""  # that section's heading
    headings: Sequence[str] = ()  # of a passage: the path to its section
    markdown: str = ""  # of a passage: with its headings, code, tables and lists, but no links or emphasis
    title_highlights: Sequence[tuple[int, int]] = ()  # as `highlights`, in the title


@dataclass(frozen=True, slots=True)
class Refinement:
    word: str
    query: str  # the query to run if the reader accepts


@dataclass(frozen=True, slots=True)
class Results:
    hits: Sequence[Hit] = ()
    total: int = 0  # of matching pages, not only of those returned
    facets: Mapping[str, Mapping[str, int]] = field(default_factory=dict)  # name -> value -> pages, commonest first
    suggestion: str | None = None
    refinements: Sequence[Refinement] = ()
    corrections: Mapping[str, str] = field(default_factory=dict)  # a typed word -> what was searched for in its place
    notices: Sequence[str] = ()  # sentences for the reader, on what was not done as they may have meant

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)

    def __getitem__(self, index: int) -> Hit:
        return self.hits[index]
