"""The index's statistics for a query's terms, cached for one search."""

import math
from collections.abc import Iterable, Sequence

from threshr.search.analysis import is_stop_word, stem
from threshr.search.backend import Backend, Clause, Plan
from threshr.search.stemming import stemming_language


class Vocabulary:
    def __init__(self, backend: Backend) -> None:
        overview = backend.overview()
        self.backend, self.pages, self.field_names = backend, overview.pages, overview.field_names
        self.languages = list(dict.fromkeys(map(stemming_language, overview.languages))) or ["en"]
        self._frequencies: dict[tuple[str, str], int] = {}

    def look_up(self, terms: Iterable[tuple[str, str]]) -> None:
        """Ask about many (field, term) pairs at once, since a back end may be a network away."""
        if missing := set(terms) - self._frequencies.keys():
            self._frequencies.update(self.backend.frequencies(missing))

    def frequency(self, term: str, field: str = "text") -> int:
        if (field, term) not in self._frequencies:
            self.look_up([(field, term)])
        return min(self._frequencies[field, term], self.pages)

    def has_prefix(self, field: str, start: str) -> bool:
        return self.backend.has_prefix(field, start)

    def count(self, plan: Plan) -> int:
        return self.backend.retrieve(plan, 0, with_text=False)[1]

    def matches(self, clause: Clause) -> bool:
        return bool(self.count(Plan(required=[clause], open_ended=True)))

    def rarity(self, term: str) -> float:
        return self.idf(self.frequency(term))

    def idf(self, frequency: int) -> float:
        """BM25's idf, as both back ends compute it."""
        return math.log(1 + (self.pages - frequency + 0.5) / (frequency + 0.5))

    def readings(self, tokens: Sequence[str]) -> list[tuple[str, ...]]:
        """A token's stems in each of the index's languages, since a query's language is unknown."""
        return list(dict.fromkeys(tuple(stem(token, language) for token in tokens) for language in self.languages))

    def stems(self, tokens: Iterable[str]) -> list[str]:
        """Those of all the readings, in no useful order."""
        return [term for reading in self.readings(list(tokens)) for term in reading]

    def is_stop_word(self, token: str) -> bool:
        return is_stop_word(token, self.languages[0])
