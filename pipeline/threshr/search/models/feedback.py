"""Relevance feedback (Robertson and Spärck Jones, 1976)."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from threshr.search.analysis import is_stop_word, stem, tokens
from threshr.search.backend import Clause, Match, StoredPage
from threshr.search.vocabulary import Vocabulary

READ_CHARS = 10_000  # of each page that a model looks into
EXPANSION_WEIGHT = 0.5
_MAX_CANDIDATES = 500


def page_terms(page: StoredPage) -> Counter[str]:
    """The stems that a page is about, with their counts. The result is shared, so do not change it."""
    return _terms(f"{page.title} {page.text[:READ_CHARS]}", page.language)


@lru_cache(maxsize=512)  # a reader pages through the same results, and a profile's pages come up in every search
def _terms(text: str, language: str) -> Counter[str]:
    terms: Counter[str] = Counter()
    for token, count in Counter(tokens(text)).items():
        if len(token) > 1 and not token.isdigit() and not is_stop_word(token, language):
            terms[stem(token, language)] += count
    return terms


@dataclass(slots=True)
class Evidence:
    """Documents judged one way: how many, and how many of them hold each term. A document may count in part."""

    documents: float = 0.0
    holding: dict[str, float] = field(default_factory=dict)

    def add(self, terms: Iterable[str], weight: float = 1.0) -> None:
        self.documents += weight
        for term in terms:
            self.holding[term] = self.holding.get(term, 0.0) + weight

    @classmethod
    def of(cls, pages: Iterable[StoredPage]) -> "Evidence":
        evidence = cls()
        for page in pages:
            evidence.add(page_terms(page))
        return evidence


def relevance_weight(r: float, relevant: float, n: float, pages: float, s: float = 0, rejected: float = 0) -> float:
    """The log odds ratio of a term that is in `r` relevant pages, `s` rejected ones and `n` of all pages.

    The unjudged pages stand for the non-relevant, with the weight of 50 judged ones against those that were rejected.
    """
    p = (r + 0.5) / (relevant + 1)
    q = (max(n - r, 0) + 0.5) / (max(pages - relevant, n - r, 0) + 1)
    q = (s + 50 * q) / (rejected + 50)
    return math.log(p * (1 - q) / (q * (1 - p)))


class Feedback:
    def __init__(self, vocabulary: Vocabulary, relevant: Evidence, rejected: Evidence) -> None:
        self._vocabulary, self._relevant, self._rejected = vocabulary, relevant, rejected

    def weight(self, term: str) -> float:
        relevant, rejected, vocabulary = self._relevant, self._rejected, self._vocabulary
        r, s = relevant.holding.get(term, 0), rejected.holding.get(term, 0)
        return relevance_weight(
            r, relevant.documents, vocabulary.frequency(term), vocabulary.pages, s, rejected.documents
        )

    def reweighted(self, terms: Mapping[str, float]) -> dict[str, float]:
        """Scale each token so that BM25 uses its relevance weight where it would have used its idf."""
        return {token: weight * self._scale(term) for token, weight, term in self.stemmed(terms)}

    def expansion(self, count: int, *, constant: bool) -> list[Clause]:
        """The terms with the best offer weight, `r * w` (Robertson, 1990)."""
        holding, vocabulary = self._relevant.holding, self._vocabulary
        candidates = sorted(holding, key=lambda term: -holding[term])[:_MAX_CANDIDATES]
        vocabulary.look_up(("text", term) for term in candidates)
        offers = {t: holding[t] * self.weight(t) for t in candidates if vocabulary.frequency(t) > min(holding[t], 1)}
        best = [term for term in sorted(offers, key=lambda term: -offers[term])[:count] if offers[term] > 0]
        scale = self.weight if constant else self._scale
        return [(Match("text", (term,), EXPANSION_WEIGHT * scale(term), constant=constant),) for term in best]

    def _scale(self, term: str) -> float:
        return min(max(self.weight(term) / self._vocabulary.rarity(term), 0.1), 5.0)

    def stemmed(self, terms: Mapping[str, float]) -> list[tuple[str, float, str]]:
        """Each token with its weight and its commonest stem."""
        vocabulary = self._vocabulary
        vocabulary.look_up(("text", term) for term in vocabulary.stems(terms))
        return [
            (token, weight, max(vocabulary.stems([token]), key=vocabulary.frequency)) for token, weight in terms.items()
        ]
