"""More like this: search by the terms that a page is most about."""

import math

from threshr.search.analysis import stems
from threshr.search.backend import Clause, Match, StoredPage
from threshr.search.models.feedback import page_terms
from threshr.search.vocabulary import Vocabulary

KEY_TERMS = 25
TITLE_COUNT = 3  # a word of the title counts as this many more in the text
TITLE_WEIGHT = 0.3  # of a key term in another page's title
_MAX_CANDIDATES = 300


def likeness_clauses(page: StoredPage, vocabulary: Vocabulary) -> list[Clause]:
    """By tf-idf. Rarity alone would pick the words that the page mentions once, which say little of its subject."""
    in_title = set(stems(page.title, page.language).split())
    counts = {term: n + TITLE_COUNT * (term in in_title) for term, n in page_terms(page).most_common(_MAX_CANDIDATES)}
    vocabulary.look_up(("text", term) for term in counts)
    shared = [term for term in counts if vocabulary.frequency(term) > 1]
    weights = {term: math.sqrt(counts[term]) * vocabulary.rarity(term) for term in shared}
    best = sorted(shared, key=lambda term: -weights[term])[:KEY_TERMS]
    return [
        (Match(field, (term,), share * math.sqrt(counts[term] / counts[best[0]])),)  # BM25 supplies the idf
        for term in best
        for field, share in (("text", 1.0), ("title", TITLE_WEIGHT))
    ]
