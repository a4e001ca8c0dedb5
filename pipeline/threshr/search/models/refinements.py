"""Refinements, ordered by Fuhr's probability ranking principle for interactive retrieval (2008)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from threshr.search.analysis import is_stop_word, stem, tokens
from threshr.search.backend import StoredPage
from threshr.search.models.feedback import READ_CHARACTERS
from threshr.search.vocabulary import Vocabulary

EFFORT = -0.2  # of judging one refinement, where reading one result costs 1
_WORDS_A_PAGE = 30
_COMMONEST_SHARE = 0.2  # of the index's pages: a commoner word names no subject


def refining_words(pages: Sequence[StoredPage], query_tokens: Iterable[str], vocabulary: Vocabulary) -> list[str]:
    """Order the words that narrow `pages` by `a + e / p`, keeping those with an expected benefit `e + p * a`.

    The reader wants one page, the one at rank k with a chance in proportion to 1 / k. They accept a word if that page
    holds it, which has the chance `p`. The benefit `a` is then how many fewer results they read to reach it.
    """
    asked = {term for reading in vocabulary.readings(list(query_tokens)) for term in reading}
    holders: dict[str, list[int]] = defaultdict(list)
    spelling: dict[str, str] = {}  # of the terms that some page is about
    for rank, page in enumerate(pages, 1):
        counts = Counter(tokens(f"{page.title} {page.text[:READ_CHARACTERS]}"))
        words = [
            w for w, _ in counts.most_common() if len(w) > 1 and w.isalpha() and not is_stop_word(w, page.language)
        ]
        for term in {stem(word, page.language) for word in words}:
            holders[term].append(rank)
        for word in words[:_WORDS_A_PAGE]:
            spelling.setdefault(stem(word, page.language), word)
    candidates = [term for term in spelling if term not in asked and len(holders[term]) > 1]
    vocabulary.look_up(("text", term) for term in candidates)
    whole = sum(1 / rank for rank in range(1, len(pages) + 1))
    value = {}
    for term in candidates:
        mass = sum(1 / rank for rank in holders[term])
        benefit = sum((rank - narrowed) / rank for narrowed, rank in enumerate(holders[term], 1)) / mass
        if vocabulary.frequency(term) <= max(_COMMONEST_SHARE * vocabulary.pages, len(pages)):
            value[term] = benefit + EFFORT / (mass / whole)
    return [spelling[term] for term in sorted(value, key=lambda term: -value[term]) if value[term] > 0]
