"""One search from end to end: interpret the query, plan it, retrieve, re-rank, and present."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from threshr.errors import UsageError
from threshr.search.backend import Backend, Plan, StoredPage
from threshr.search.filters import Filters
from threshr.search.interpreting import Interpretation, interpret
from threshr.search.models import optional_model
from threshr.search.models.personal import personalise, profile_evidence
from threshr.search.models.profiles import Profiles
from threshr.search.models.refinements import refining_words
from threshr.search.planning import Planner
from threshr.search.presenting import best_passages, page_hit, passage_hit, sought_by
from threshr.search.ranking import query_terms
from threshr.search.results import Refinement, Results
from threshr.search.sorting import sorted_pages
from threshr.search.synonyms import Synonyms, read_synonyms
from threshr.search.tags import filter_clause
from threshr.search.vocabulary import Vocabulary
from threshr.settings import Settings
from threshr.store.storage import Storage

if TYPE_CHECKING:
    from threshr.search.semantic.fusion import Meaning, MeaningSearch

MAX_RESULTS = 10_000
MAX_MARKS = 100
FACET_VALUES = 20
RERANKED = 50  # how many of the best pages the models look into
PASSAGE_PAGES = 20  # how many of the best pages give passages
_CHECK_SECONDS = 1.0


class Searcher:
    """Searches one index. Keep it: it sees each new commit, and may be shared between threads.

    `check` raises if the index is not the one that should answer. It runs before a search, unless it has just passed.
    """

    def __init__(
        self,
        backend: Backend,
        settings: Settings,
        storage: Storage,
        check: Callable[[Backend], None] = lambda backend: None,
    ) -> None:
        self._backend, self._all_settings, self._settings, self._storage = backend, settings, settings.search, storage
        self._check, self._checked_at = check, -float("inf")
        self.profiles = Profiles(storage)

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        offset: int = 0,
        plain: bool = False,
        filters: Mapping[str, Any] | None = None,
        facets: Sequence[str] = (),
        relevant: Sequence[str] = (),
        not_relevant: Sequence[str] = (),
        like: str | None = None,
        profile: str | None = None,
        diverse: bool | None = None,
        refinements: int = 0,
        snippets: bool = True,
        suggestion: bool = True,
        sort: str | None = None,
        correct: bool = True,
        as_you_type: bool = False,
        passages: bool = False,
    ) -> Results:
        """Return the pages that best match `query`, which with `plain` is only words and has no operators.

        `filters` maps `site`, `host`, `lang`, `type`, a field or a column to a value, a range such as `"10..20"` or
        `"<20"`, or a list of those. `relevant` and `not_relevant` are the URLs that the reader marked; the latter are
        left out. `like` is a URL to find more pages like, and then the query may be empty. `profile` and `diverse`
        override their settings. `sort` names a date or a number, with `-` before it to descend. `correct` searches for
        the likely spelling of a word that no page holds. With `as_you_type`, the last word may be unfinished. With
        `passages`, each hit is a passage, and its snippet is the whole of it.
        """
        _check_options(limit, offset, len(relevant) + len(not_relevant), sort, passages)
        self._check_index()
        vocabulary = Vocabulary(self._backend)
        named, filters = Filters(vocabulary), filters or {}
        named.check([*filters, *facets, *([sort.removeprefix("-")] if sort else [])])
        synonyms = self._synonyms(vocabulary)
        interpreted = interpret(
            query, vocabulary, synonyms, named, plain=plain, as_you_type=as_you_type, correct=correct
        )
        interpreted.notices += named.notices(interpreted.typed, filters)
        terms = query_terms(interpreted.typed.text, vocabulary)
        liked = self.indexed_pages([like] if like else [])
        hidden = {*not_relevant, *(page.url for page in liked)}
        planner = Planner(interpreted, vocabulary, synonyms, self._settings)
        plan = planner.constraints(named, filters, hidden)
        plan = planner.scored(plan, terms, self.indexed_pages(relevant), self.indexed_pages(not_relevant), liked)
        meaning = None if as_you_type else self._meaning(interpreted, plan, liked)

        profile = "" if sort else self._settings.profile if profile is None else profile
        diverse = not sort and (self._settings.diverse if diverse is None else diverse)
        reranked = RERANKED if profile or diverse else 0
        depth = max(PASSAGE_PAGES if passages else offset + limit, reranked)
        widened = meaning.widened_plan if meaning else plan
        if sort:
            found, total = self._sorted(widened, sort, named, depth, interpreted.notices)
        elif meaning:
            found, total = meaning.ranked(depth)
        else:
            found, total = self._backend.retrieve(plan, min(depth + len(hidden), MAX_RESULTS), with_text=False)
        pages = [page for page in found if page.url not in hidden]  # the plan forbids them, if the back end has tags
        total -= len(found) - len(pages)
        pages[:reranked] = self._with_text(pages[:reranked])
        if profile:
            evidence = profile_evidence(self.profiles, profile, vocabulary)
            pages[:RERANKED] = personalise(pages[:RERANKED], evidence, vocabulary)
        if diverse:
            pages[:RERANKED] = optional_model("diverse")(pages[:RERANKED], vocabulary)

        sought = sought_by(interpreted, terms, vocabulary)
        if passages:
            by_meaning = (meaning.of_passages, meaning.weight) if meaning else (None, 0.0)
            best_pages = self._with_text(pages[:PASSAGE_PAGES])
            best = best_passages(best_pages, sought, vocabulary, interpreted.notices, *by_meaning)
            if total > PASSAGE_PAGES and offset + limit >= len(best):
                interpreted.notices.append(f"The passages are from the {PASSAGE_PAGES} best pages of {total:,}.")
            hits = [passage_hit(rank, one, sought) for rank, one in enumerate(best[offset:][:limit], offset + 1)]
            total = len(best)
        else:
            shown, starts = pages[offset : offset + limit], meaning.starts if meaning else {}
            hits = [
                page_hit(rank, page, sought if snippets else None, starts.get(page.url))
                for rank, page in enumerate(self._with_text(shown) if snippets else shown, offset + 1)
            ]
        words = self._refining(widened, [*terms, *sought.tokens], vocabulary)[:refinements] if refinements else []
        return Results(
            hits=hits,
            total=total,
            facets={name: self._facet(widened, named.facet_prefix(name)) for name in facets},
            suggestion=interpreted.suggestion if suggestion else None,
            refinements=[Refinement(word, f"{query} +{word}".strip()) for word in words],
            corrections=interpreted.corrections,
            notices=interpreted.notices,
        )

    def field_names(self) -> Collection[str]:
        """The fields that the indexed pages have."""
        self._check_index()
        return self._backend.overview().field_names

    def indexed_pages(self, urls: Sequence[str]) -> list[StoredPage]:
        """Return the pages at `urls`, all of which must be in the index."""
        self._check_index()
        pages = self._backend.pages(urls) if urls else []
        if missing := set(urls) - {page.url for page in pages}:
            raise UsageError(f"{min(missing)!r} is not in the index.", "give the URL exactly as a search prints it.")
        return pages

    def _check_index(self) -> None:
        if time.monotonic() - self._checked_at > _CHECK_SECONDS:
            self._check(self._backend)
            self._backend.overview()
            self._checked_at = time.monotonic()

    def _synonyms(self, vocabulary: Vocabulary) -> Synonyms:
        if not self._settings.synonyms:
            return Synonyms()
        return read_synonyms(self._storage.local_path(self._settings.synonyms), vocabulary.languages[0])

    def _meaning(self, interpreted: Interpretation, plan: Plan, liked: Sequence[StoredPage]) -> "Meaning | None":
        return self._meaning_search.find(interpreted, plan, liked) if self._settings.semantic else None

    @cached_property
    def _meaning_search(self) -> "MeaningSearch":
        from threshr.search.semantic.fusion import MeaningSearch  # late, since it loads NumPy and Arrow

        return MeaningSearch(self._backend, self._all_settings, self._storage)

    def _sorted(
        self, plan: Plan, sort: str, named: Filters, depth: int, notices: list[str]
    ) -> tuple[list[StoredPage], int]:
        name = sort.removeprefix("-")
        found, has_values = sorted_pages(self._backend, plan, named.sort_prefix(name), depth, descending=name != sort)
        total = self._backend.retrieve(plan, 0, with_text=False)[1]
        if total and not has_values:
            notices.append(f'No result has a date or a number in "{name}" to sort by.')
        return found, total

    def _refining(self, plan: Plan, asked: Sequence[str], vocabulary: Vocabulary) -> list[str]:
        """A listing's words are those of the site's arrangement, such as "tag" and "archive", and name no subject."""
        unlisted = replace(plan, forbidden=[*plan.forbidden, filter_clause("kind", "listing")])
        return refining_words(self._backend.retrieve(unlisted, RERANKED, with_text=True)[0], asked, vocabulary)

    def _with_text(self, pages: Sequence[StoredPage]) -> list[StoredPage]:
        lacking = [page.url for page in pages if not page.text]
        whole = {page.url: page for page in (self._backend.pages(lacking) if lacking else ())}
        return [replace(whole.get(page.url, page), score=page.score) for page in pages]

    def _facet(self, plan: Plan, prefix: str) -> dict[str, int]:
        counts = self._backend.count_tags(plan, prefix, FACET_VALUES)
        return {tag.removeprefix(prefix): pages for tag, pages in counts.items() if tag != prefix}


def _check_options(limit: int, offset: int, marks: int, sort: str | None, passages: bool) -> None:
    if limit < 0 or offset < 0 or limit + offset > MAX_RESULTS:
        cause = f"a limit of {limit} at offset {offset} is outside the first {MAX_RESULTS:,} results."
        raise UsageError(cause, "ask for fewer, or use `threshr export` for every page.")
    if marks > MAX_MARKS:
        raise UsageError(f"{marks} pages are marked.", f"mark at most {MAX_MARKS}.")
    if sort and passages:
        raise UsageError("passages cannot be sorted by a field.", "ask for either a sort or passages.")
