"""The interface of a search back end. Text is analysed before it gets here, so every back end sees the same terms."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol

from threshr.records.search import IndexDocument, IndexRecord
from threshr.records.structure import Formatted, Section
from threshr.settings.searching import BoostMode


class Match(NamedTuple):
    """One term, or a phrase of several, in one field. It scores `weight` times BM25, or `weight` alone if constant."""

    field: str
    terms: tuple[str, ...]
    weight: float = 1.0
    slop: int = 0
    constant: bool = False


class TagRange(NamedTuple):
    """The tags from `low` to `high`, both included. One tag is a range with equal ends."""

    low: str
    high: str


class Prefix(NamedTuple):
    """Any term of a field that starts with `start`. It scores `weight`."""

    field: str
    start: str
    weight: float = 1.0


Clause = tuple[Match | TagRange | Prefix, ...]  # holds if any part does, and scores as the best of them


@dataclass(frozen=True, slots=True)
class Plan:
    """A page must meet every `required` clause and no `forbidden` one. The `scored` ones add up to its score.

    With `open_ended`, a page need not meet any scored clause.
    """

    scored: Sequence[Clause] = ()
    required: Sequence[Clause] = ()
    forbidden: Sequence[Clause] = ()
    open_ended: bool = False
    boost: BoostMode = "saturate"
    is_keystroke: bool = False  # speed comes first: the priors may be applied to only the best few hundred


@dataclass(frozen=True, slots=True)
class StoredPage:
    url: str
    title: str
    text: str = ""
    language: str = ""
    fields: Mapping[str, Any] = field(default_factory=dict)
    score: float = 0.0
    sections: Sequence[Section] = ()  # with the text
    popularity: float = 0.5  # from 0 to 1: its boost over the sum of that and the median boost
    sort_tags: Sequence[str] = ()  # of its columns; a field's follows from `fields`
    formatted: Sequence[Formatted] = ()  # with the text


@dataclass(frozen=True, slots=True)
class Overview:
    pages: int  # as `frequencies` counts them, which may include deleted pages until their segment is merged
    languages: Sequence[str]  # the commonest first; "" stands for pages of unknown language
    field_names: Collection[str]


class Backend(Protocol):
    """A search index. It is built as `Backend(settings, folder)`, and may be read from several threads.

    Each method raises IndexUnavailableError if the index is out of reach.
    """

    version: ClassVar[int]  # from 1; raise it when the way of storing pages changes, and every index is rebuilt

    def record(self) -> IndexRecord | None:
        """Return the record last stored, or None if the index is missing or damaged. Only reads."""

    def set_record(self, record: IndexRecord) -> None:
        """Replace the record of an existing index, atomically and durably."""

    def rebuild(self, documents: Iterable[IndexDocument], median_boost: float, record: IndexRecord) -> dict[str, str]:
        """Create or replace the whole index, with no moment of emptiness, and return why each URL that failed did.

        The new pages must never be under the old record. If pages were refused for a cause that may pass, raise
        IndexUnavailableError and keep the old index.
        """

    def apply(
        self, upserts: Iterable[IndexDocument], boosts: Mapping[str, float], deletes: Sequence[str], median_boost: float
    ) -> dict[str, str]:
        """Make changes to an existing index durable and searchable, and return the failures. Safe to repeat."""

    def page_urls(self) -> Iterator[str]:
        """Yield every URL that the index holds, in any order. A missing index holds none."""

    def overview(self) -> Overview:
        """Describe the index as it is now. Every search starts with this call."""

    def retrieve(self, plan: Plan, limit: int, *, with_text: bool) -> tuple[list[StoredPage], int]:
        """Return the best pages, with their priors applied, and how many pages match."""

    def count_tags(self, plan: Plan, prefix: str, limit: int) -> dict[str, int]:
        """Count the matching pages under each of the commonest tags that start with `prefix`."""

    def first_tags(self, plan: Plan, prefix: str, limit: int, *, descending: bool) -> dict[str, int]:
        """Count the matching pages under each of the lowest, or highest, tags that start with `prefix`."""

    def has_prefix(self, field: str, start: str) -> bool:
        """Whether any term of the field starts so."""

    def frequencies(self, terms: Collection[tuple[str, str]]) -> dict[tuple[str, str], int]:
        """Count the pages that hold each (field, term)."""

    def pages(self, urls: Sequence[str]) -> list[StoredPage]:
        """Return those of the pages that the index holds."""

    def similar_words(self, word: str) -> dict[str, int]:
        """Count the pages that hold each word within two edits. It may stop at one edit, if that gives a word."""
