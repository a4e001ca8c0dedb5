"""Rank by meaning and by words together: how near a page is in meaning adds to its scaled word score."""

from collections.abc import Sequence
from dataclasses import replace
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from threshr.errors import DamagedCrawlError
from threshr.search.analysis import is_unspaced, tokens
from threshr.search.backend import Backend, Plan, StoredPage
from threshr.search.interpreting import Interpretation
from threshr.search.passages import Passage, passage_key
from threshr.search.semantic.embedding import at_revision, embedded, model_name, unit_vectors, unrelated_cosine
from threshr.search.semantic.extra import graph_class
from threshr.search.semantic.vectors import Vectors
from threshr.search.tags import url_clause
from threshr.settings import Settings
from threshr.store.embeddings import EmbeddingFiles
from threshr.store.storage import Storage

WORD_PAGES = 50  # the best pages by words, which meaning may lift
MEANING_PAGES = 30  # the best by meaning, which join them
NEAREST_PASSAGES = (200, 2_000, 20_000)  # the deeper ones are for a filter that few of the nearest pass
MAX_EXACT_PAGES = 500  # a filter that leaves no more has all of them compared
MAX_FILTERED_PAGES = 5_000
# A few words are most often a name, which the words find best. Meaning has its whole weight from this many on.
QUESTION_WORDS = 6
MIN_WEIGHT_SHARE = 0.05
LONE_WORD_MARGIN = 0.15  # any string of letters is somewhat near to something, so one word must be nearer
LIKE_PASSAGES = 5
# The best passage alone favours long pages that touch on everything, such as release notes.
BEST_PASSAGES, OPENING_SHARE = 3, 0.3
_COSINE_RANGE = 0.3  # a page or passage this far below the best one adds nothing
_MIN_FLOOR, _MAX_FLOOR = 0.25, 0.95  # of unrelated texts' cosine, in a model that uses only the top of the scale


class Scale(NamedTuple):
    least: float  # the cosine of a result
    range: float  # below the best cosine

    def share(self, cosine: float, best: float) -> float:
        return max(1 - (best - cosine) / self.range, 0.0)


def weight_share(text: str) -> float:
    """How much of its weight meaning has for a query. A name is one word, however many parts it has: `pg_dump_all`."""
    runs = filter(None, map(tokens, text.split()))
    words = sum(len(run) if any(map(is_unspaced, run)) else 1 for run in runs)
    return min(max(((words - 1) / (QUESTION_WORDS - 1)) ** 2, MIN_WEIGHT_SHARE), 1.0)


class MeaningSearch:
    def __init__(self, backend: Backend, settings: Settings, storage: Storage) -> None:
        graph_class()  # a missing extra fails every search alike
        self._backend, self._settings, self._files = backend, settings, EmbeddingFiles(storage, model_name(settings))
        self._latest: Vectors | None = None
        self._model, self._floor = settings, 0.0  # of the latest vectors
        self._opening = Lock()

    def find(self, interpreted: Interpretation, plan: Plan, liked: Sequence[StoredPage]) -> "Meaning | None":
        """None if only the words can rank. What a word may become, or be corrected to, is no part of the meaning."""
        text, words = interpreted.uncorrected_text, len(tokens(interpreted.uncorrected_text))
        if not (words or liked) or (words == 1 and (interpreted.typed.prefixes or interpreted.corrections)):
            return None
        try:
            vectors = self._vectors()
        except DamagedCrawlError:
            interpreted.notices.append("The embeddings are damaged, so only words were searched. Run `threshr index`.")
            return None
        if vectors is None:
            interpreted.notices.append(
                "No page is embedded yet, so only words were searched. `threshr index` embeds them."
            )
            return None
        parts = [unit_vectors(embedded(self._model, [text], is_query=True))[0]] if words else []
        for keys in (vectors.page(page.url).keys[:LIKE_PASSAGES] for page in liked if page.url in vectors.page_numbers):
            parts += [unit_vectors(vectors.rows(keys)).mean(axis=0)] if len(keys) else []
        if not (length := np.linalg.norm(query := np.sum(parts, axis=0))):
            return None
        search = self._settings.search
        share = 1.0 if liked else weight_share(text)
        # A threshold that unrelated texts pass was not meant for this model, so it is a share of what lies above them.
        floor, span = self._floor, 1 - self._floor
        least = floor + search.min_similarity * span if 0 < search.min_similarity < floor else search.min_similarity
        scale = Scale(least + LONE_WORD_MARGIN * span * (words == 1), _COSINE_RANGE * span)
        return Meaning(self._backend, vectors, query / length, plan, search.semantic_weight * share, scale)

    def _vectors(self) -> Vectors | None:
        with self._opening:
            while (manifest := self._files.manifest()) and (not self._latest or self._latest.manifest != manifest):
                self._model = at_revision(self._settings, self._files.revision() or "")
                floor = unrelated_cosine(self._model)
                self._floor = min(floor, _MAX_FLOOR) if floor > _MIN_FLOOR else 0.0
                try:
                    self._latest = Vectors(self._files, manifest)
                except (OSError, ValueError, RuntimeError) as error:
                    if self._files.manifest() == manifest:  # or else a writer has just replaced the files
                        raise DamagedCrawlError(str(error)) from error
            return self._latest if manifest else None


class Meaning:
    """One query's candidates. They do not depend on how many results are asked for, so pages of results agree."""

    def __init__(self, backend: Backend, vectors: Vectors, query: Any, plan: Plan, weight: float, scale: Scale) -> None:
        self._backend, self._vectors, self._query, self._plan = backend, vectors, query, plan
        self.weight, self._scale = weight, scale
        self.starts: dict[str, int] = {}  # of each candidate's nearest passage
        self._cosines: dict[str, float] = {}  # of that passage
        self._nearness: dict[str, float] = {}  # of the page
        self._by_words, self._total = backend.retrieve(plan, WORD_PAGES, with_text=False)
        known, nearest = {page.url for page in self._by_words}, self._nearest()
        added = [url for url in nearest if url not in known]
        worded = self._among(plan, added) if self._total > len(known) else []
        wordless = sorted(set(added) - {page.url for page in worded})
        others = [replace(page, score=0.0) for page in (backend.pages(wordless) if wordless else ())]
        self._candidates, self._total = [*self._by_words, *worded, *others], self._total + len(others)
        self._compare([page.url for page in self._candidates])
        found = [url_clause([page.url for page in others])] if others else []
        self.widened_plan = replace(plan, scored=[*plan.scored, *found])  # which matches every result
        self._best = max((self._nearness.get(page.url, 0.0) for page in self._candidates), default=0.0)

    def ranked(self, depth: int) -> tuple[list[StoredPage], int]:
        pages = {page.url: page for page in self._candidates}
        is_boosted = self._plan.boost != "off"
        lifts = {url: self._lift(url) * (1 + (page.popularity if is_boosted else 0.5)) for url, page in pages.items()}
        if depth > len(self._by_words) == WORD_PAGES:
            pages |= {page.url: page for page in self._backend.retrieve(self._plan, depth, with_text=False)[0]}
        top = max((page.score for page in self._by_words), default=0) or 1.0
        fused = [
            replace(page, score=(1 - self.weight) * page.score / top + self.weight * lifts.get(url, 0.0))
            for url, page in pages.items()
        ]
        return sorted(fused, key=lambda page: -page.score)[:depth], self._total

    def of_passages(self, passages: Sequence[Passage]) -> Sequence[float]:
        keys = np.array([passage_key(one.labelled) for one in passages], np.int64)
        cosines = self._vectors.similarities(self._query, keys).tolist()
        best = max(cosines, default=0.0)
        return [self._scale.share(cosine, best) for cosine in cosines]

    def _lift(self, url: str) -> float:
        if url not in self._cosines:  # a page that is not embedded yet counts as middling
            return 0.5
        return self._scale.share(self._nearness[url], self._best) * self._vectors.page(url).prior

    def _nearest(self) -> list[str]:
        """The pages that pass the filters and are nearest in meaning."""
        filters = replace(self._plan, scored=(), open_ended=True)
        is_filtered = bool(filters.required or filters.forbidden)
        if is_filtered and self._backend.retrieve(filters, 0, with_text=False)[1] <= MAX_EXACT_PAGES:
            urls = [page.url for page in self._backend.retrieve(filters, MAX_EXACT_PAGES, with_text=False)[0]]
            self._compare(urls)
            near = [url for url in urls if self._cosines.get(url, -2) >= self._scale.least]
            return sorted(near, key=lambda url: -self._cosines[url])[:MEANING_PAGES]
        for passages in NEAREST_PASSAGES:
            near, is_all = self._vectors.nearest_pages(self._query, passages, self._scale.least)
            if is_filtered:
                passing = {page.url for page in self._among(filters, near[:MAX_FILTERED_PAGES])}
                near = [url for url in near if url in passing]
            if is_all or not is_filtered or len(near) >= MEANING_PAGES:
                break
        return near[:MEANING_PAGES]

    def _among(self, plan: Plan, urls: Sequence[str]) -> list[StoredPage]:
        """Those of the pages that match the plan, with their scores."""
        if not urls:
            return []
        narrowed, wanted = replace(plan, required=[*plan.required, url_clause(urls)]), set(urls)
        return [page for page in self._backend.retrieve(narrowed, len(urls), with_text=False)[0] if page.url in wanted]

    def _compare(self, urls: Sequence[str]) -> None:
        vectors = self._vectors
        for page in (vectors.page(url) for url in urls if url in vectors.page_numbers and url not in self._cosines):
            if len(page.keys):
                cosines = unit_vectors(vectors.rows(page.keys)) @ self._query
                best = np.sort(cosines)[-BEST_PASSAGES:].mean()
                self._nearness[page.url] = float((1 - OPENING_SHARE) * best + OPENING_SHARE * cosines[0])
                self._cosines[page.url] = float(cosines.max())
                self.starts[page.url] = int(page.starts[cosines.argmax()])
