"""Refinements, ordered by Fuhr's probability ranking principle for interactive retrieval (2008)."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from threshr.search.analysis import stem, stems, tokens
from threshr.search.backend import StoredPage
from threshr.search.models.feedback import READ_CHARS, page_terms
from threshr.search.tags import values_of
from threshr.search.vocabulary import Vocabulary

EFFORT = -0.5  # of judging one refinement, where reading one result costs 1
KEY_TERMS = 15  # a page is about this many of its terms, by tf-idf


def refining_words(pages: Sequence[StoredPage], query_tokens: Iterable[str], vocabulary: Vocabulary) -> list[str]:
    """Order the words that narrow `pages` by `a + e / p`.

    The reader wants one page, the one at rank k with a chance in proportion to 1 / k. They accept a word if that page
    is about it, which has the chance `p`. The benefit `a` is then how many fewer results they read to reach it.
    """
    asked = set(vocabulary.stems(query_tokens))
    counts = [page_terms(page) for page in pages]
    frequent = [dict(page_terms(_around(page, asked)).most_common(4 * KEY_TERMS)) for page in pages]
    vocabulary.look_up(("text", term) for found in frequent for term in found)
    accepting: dict[str, list[int]] = defaultdict(list)  # the ranks of the pages that are about each term
    for rank, found in enumerate(frequent, 1):
        weights = {term: math.log1p(n) * vocabulary.rarity(term) for term, n in found.items()}
        for term in sorted(weights, key=weights.__getitem__, reverse=True)[:KEY_TERMS]:
            accepting[term].append(rank)

    whole, values = sum(1 / rank for rank in range(1, len(pages) + 1)), {}
    for term, ranks in accepting.items():
        chance = sum(1 / rank for rank in ranks)
        benefit = sum(sum(term not in above for above in counts[: rank - 1]) / rank for rank in ranks) / chance
        if len(ranks) > 1 and benefit > 0 and _is_a_word(term) and term not in asked:
            values[term] = benefit + EFFORT / (chance / whole)
    # A word that names none of the results, such as an author's name or "things", says little of their subjects.
    names = {term for page in pages for term in stems(" ".join(_names_of(page)), page.language).split()}
    naming = [term for term in values if term in names]
    best = sorted(naming or values, key=values.__getitem__, reverse=True)[:20]
    return [_spelling(term, pages[accepting[term][0] - 1]) for term in best]


def _is_a_word(term: str) -> bool:
    return not any(map(str.isdigit, term)) and (len(term) > 2 or not term.isascii())


def _names_of(page: StoredPage) -> list[str]:
    return [page.title, *map(str, values_of(page.fields.get("categories", [])))]


def _around(page: StoredPage, asked: set[str]) -> StoredPage:
    """The page with only its lines that have a word of the query, unless the whole of it is on the subject."""
    if not asked or not asked.isdisjoint(stems(page.title, page.language).split()):
        return page
    lines = page.text[:READ_CHARS].split("\n")
    return replace(
        page, text="\n".join(one for one in lines if not asked.isdisjoint(stems(one, page.language).split()))
    )


def _spelling(term: str, page: StoredPage) -> str:
    written = Counter(tokens(f"{page.title} {page.text[:READ_CHARS]}"))
    return next(word for word, _ in written.most_common() if stem(word, page.language) == term)
