"""The one vector space of focus and discovery: word frequencies relative to a background, at unit length."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import regex
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.preprocessing import normalize

MOST_LETTERS = 10_000  # of a page's text; what a page is about shows early
LEAD_TERMS, LEAD_WEIGHT = 25, 10  # the title and the first lines count for more, fading over this many terms
Matrix = Any  # a SciPy CSR matrix
Array = np.ndarray[Any, np.dtype[Any]]

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"(?V1)([{_UNSPACED}]+)|([[\p{{L}}\p{{M}}]--[{_UNSPACED}]]{{2,}})")
_STEM_LETTERS = 6  # cutting words short joins their forms in any language: "chemical" and "chemicals"


def terms_of(text: str) -> list[str]:
    """Stems of words, and pairs of characters in scripts that are written without spaces."""
    terms: list[str] = []
    for run, word in _WORD.findall(text[:MOST_LETTERS].casefold()):
        if run:
            terms += [run[at : at + 2] for at in range(max(len(run) - 1, 1))]
        elif word not in ENGLISH_STOP_WORDS:
            terms.append((word.removesuffix("s") if len(word) > 3 else word)[:_STEM_LETTERS])
    return terms


@lru_cache(maxsize=4096)  # every round meets the last one's pages again
def counted_terms(title: str, text: str) -> Mapping[str, float]:
    terms = terms_of(f"{title} {text}")
    counts: dict[str, float] = dict(Counter(terms))
    for place, term in enumerate(terms[: 4 * LEAD_TERMS]):
        counts[term] += LEAD_WEIGHT * math.exp(-place / LEAD_TERMS)
    return {term: 1 + math.log(count) for term, count in counts.items()}


class VectorSpace:
    """Weighs a term by how few of the background's pages hold it. Terms that none holds are ignored."""

    def __init__(self, background: Sequence[Mapping[str, float]]) -> None:
        holders = Counter(term for page in background for term in page)
        self.terms = list(holders)
        self._columns = {term: column for column, term in enumerate(self.terms)}
        self.rarity = 1 + np.log((1 + len(background)) / (1 + np.array([*holders.values(), 1.0])))

    def vectors(self, pages: Sequence[Mapping[str, float]]) -> Matrix:
        unknown = len(self.terms)  # a spare column, so that an empty background still makes a matrix
        columns = np.array([self._columns.get(term, unknown) for page in pages for term in page], dtype=np.int32)
        weights = np.array([weight for page in pages for weight in page.values()]) * self.rarity[columns]
        starts = np.cumsum([0, *map(len, pages)], dtype=np.int32)
        matrix = sparse.csr_matrix((weights * (columns != unknown), columns, starts), shape=(len(pages), unknown + 1))
        matrix.sum_duplicates()
        return normalize(matrix) if pages else matrix


def centroid(vectors: Matrix, weights: Array | None = None) -> Array:
    total: Array = vectors.T @ (np.ones(vectors.shape[0]) if weights is None else weights)
    return total / (np.linalg.norm(total) or 1)


def likeness(vectors: Matrix, members: Array) -> Array:
    """Each row's cosine with the centroid of the `members`, a mask or weights, with itself left out."""
    total = vectors.T @ members.astype(float)
    products = vectors @ total
    own = members * np.asarray(vectors.multiply(vectors).sum(axis=1)).ravel()
    lengths = np.sqrt(np.maximum(total @ total - 2 * products * members + own * members, 1e-9))
    cosines: Array = (products - own) / lengths
    return cosines
