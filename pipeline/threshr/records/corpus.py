"""What an export gives to a program: pages, their chunks, and what changed since a cursor."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True, slots=True, kw_only=True)
class Page:
    url: str
    title: str
    language: str | None
    type: str
    kind: str  # content, listing or utility
    changed_at: datetime | None  # when the crawl last saw it change
    duplicate_of: str | None
    fields: dict[str, Any]
    text: str
    markdown: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Chunk:
    id: str  # a UUID, from the page's URL, the headings and the chunk's place under them
    hash: str  # of its headings, text and Markdown
    url: str
    link: str  # to its section, or to its page of a PDF
    title: str
    language: str | None
    kind: str
    published: str | None
    modified: str | None
    changed_at: datetime | None
    fields: dict[str, Any]  # the page's, less the bulky `structured`
    chunk: int  # its number in the page, from 0
    page: int | None  # of a PDF, from 1
    headings: list[str]
    is_comment: bool  # whether it is what readers say below the page
    text: str
    markdown: str  # under a line that names its page and section


@dataclass(frozen=True, slots=True)
class Change:
    """A page with all its present chunks, or with none and the reason why it was removed."""

    url: str
    chunks: list[Chunk]
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Changes:
    """Iterate over it, and keep `cursor` for the next time once every change is applied."""

    cursor: str
    _read: Callable[[], Iterator[Change]] = field(repr=False)

    def __iter__(self) -> Iterator[Change]:
        return self._read()
