"""What the index stage hands to a search back end."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from threshr.records.cells import Cell
from threshr.records.structure import Formatted, Section

Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class IndexDocument:
    url: str
    title: str
    text: str
    host: str = ""
    headings: Sequence[str] = ()
    anchors: Sequence[tuple[str, int]] = ()  # each anchor of the content links to it, with how many pages use it
    excluded_text: str = ""
    language: str = ""  # ISO 639-1, or empty if unknown
    type: str = "html"  # a short name of the format: html, pdf, docx...
    link_share: float = 0.0  # how much of `text` is link text
    boost: float = 1.0
    fields: Mapping[str, Any] = field(default_factory=dict)  # description, author, dates and custom fields
    kind: str = "content"  # or listing
    sections: Sequence[Section] = ()
    cells: Sequence[Cell] = ()  # what it gives to the crawl's tables, as far as search reads them
    formatted: Sequence[Formatted] = ()


class Embedder(Protocol):
    """Turns texts into vectors whose cosine tells how alike their meanings are. It is built as `Embedder(settings)`."""

    def embed(self, texts: Sequence[str], *, is_query: bool) -> Sequence[Sequence[float]]:
        """Return a vector for each text, all of one size, as lists or an array. Several threads may call it."""


class PageBatches(ABC):
    """Pages that can be iterated as any others, and that a back end may instead have the workers process."""

    @abstractmethod
    def __iter__(self) -> Iterator[IndexDocument]: ...

    @abstractmethod
    def on_workers(self, function: Callable[[Iterator[IndexDocument]], Result]) -> Iterator[Result] | None:
        """The result of `function` for each batch, or None if the pages are too few to be worth the workers."""


@dataclass(frozen=True, slots=True)
class IndexRecord:
    """Whose an index is, and how far it has got. A back end keeps it inside the index, so both are restored together.

    Every field is plain JSON: store `dataclasses.asdict(record)`, and give back `IndexRecord(**stored)`.
    """

    crawl: str = ""  # the crawl's id; empty if it is known only to be this folder's
    folder: str = ""  # hashes of the path and the inode of the folder that last wrote it
    version: int = 0  # the back end's, when it was built
    commit: int = 0  # the newest commit of which it may hold anything
    stamp: str = ""  # of that commit
    applied: int | None = None  # the newest commit that it holds in full, but for `refused`; None if there is none
    refused: Sequence[str] = field(default_factory=list)  # URLs, to be sent again
