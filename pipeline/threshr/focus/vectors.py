"""Turn pages into tf-idf vectors of unit length, for focus and discovery."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
import regex
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfTransformer

MAX_CHARS = 10_000  # of a page's text; what a page is about shows early
LEAD_TERMS, LEAD_WEIGHT = 25, 10  # the title and the first lines count for more, fading over this many terms
Matrix = Any  # a SciPy CSR matrix
Array = np.ndarray[Any, np.dtype[Any]]

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"(?V1)([{_UNSPACED}]+)|([[\p{{L}}\p{{M}}]--[{_UNSPACED}]]{{2,}})")
_STEM_CHARS = 6  # cutting words short joins their forms in any language: "chemical" and "chemicals"


def terms_of(text: str) -> list[str]:
    """Stems of words, and pairs of characters in scripts that are written without spaces."""
    terms: list[str] = []
    for run, word in _WORD.findall(text[:MAX_CHARS].casefold()):
        if run:
            terms += [run[at : at + 2] for at in range(max(len(run) - 1, 1))]
        elif word not in ENGLISH_STOP_WORDS:
            terms.append((word.removesuffix("s") if len(word) > 3 else word)[:_STEM_CHARS])
    return terms


@lru_cache(maxsize=4096)  # every round meets the last one's pages again
def counted_terms(title: str, text: str) -> Mapping[str, float]:
    terms = terms_of(f"{title} {text}")
    counts: dict[str, float] = dict(Counter(terms))
    for place, term in enumerate(terms[: 4 * LEAD_TERMS]):
        counts[term] += LEAD_WEIGHT * math.exp(-place / LEAD_TERMS)
    return {term: 1 + math.log(count) for term, count in counts.items()}


class VectorSpace:
    """Tf-idf, with document frequencies from the background's pages. Terms that none of them holds are ignored."""

    def __init__(self, background: Sequence[Mapping[str, float]]) -> None:
        self.terms = list(dict.fromkeys(chain.from_iterable(background)))
        self._columns = {term: column for column, term in enumerate(self.terms)}
        self._tf_idf = TfidfTransformer().fit(self._counts(background))

    def vectors(self, pages: Sequence[Mapping[str, float]]) -> Matrix:
        return sparse.csr_matrix(self._tf_idf.transform(self._counts(pages)))[: len(pages)]

    def _counts(self, pages: Sequence[Mapping[str, float]]) -> Matrix:
        """As DictVectorizer, which nearly doubles the time of a focus step.

        scikit-learn refuses a matrix with no row or column, so there is at least one of each.
        """
        pages, unknown = pages or [{}], len(self.terms)
        columns = np.array([self._columns.get(term, unknown) for page in pages for term in page], dtype=np.int32)
        counts = np.array([count for page in pages for count in page.values()]) * (columns != unknown)
        starts = np.cumsum([0, *map(len, pages)], dtype=np.int32)
        matrix = sparse.csr_matrix((counts, columns, starts), shape=(len(pages), unknown + 1), dtype=float)
        matrix.sum_duplicates()
        return matrix


def centroid(vectors: Matrix, weights: Array) -> Array:
    total: Array = vectors.T @ weights
    return total / (np.linalg.norm(total) or 1)


def centroid_cosine(vectors: Matrix, members: Array) -> Array:
    """Each row's cosine with the centroid of the `members`, a mask or weights, with itself left out."""
    total = vectors.T @ members.astype(float)
    products = vectors @ total
    own = members * np.asarray(vectors.multiply(vectors).sum(axis=1)).ravel()
    lengths = np.sqrt(np.maximum(total @ total - 2 * products * members + own * members, 1e-9))
    cosines: Array = (products - own) / lengths
    return cosines
