"""Find the words of the embedded index that are near a mistyped one."""

import re
from functools import lru_cache
from typing import Any

import msgspec
from tantivy import Occur, Query, Searcher

from threshr.search.analysis import words
from threshr.search.embedded.layout import SCHEMA
from threshr.search.fields import TITLE_WORD

_PAGES_READ, _BYTES_READ = 6, 1_000_000


class Speller:
    """For one commit. It remembers its answers, since a typo stays in the box for every later keystroke."""

    def __init__(self, searcher: Searcher) -> None:
        self._searcher = searcher
        self.similar_words = lru_cache(maxsize=1024)(self._similar_words)
        self._words_starting = lru_cache(maxsize=32)(self._listed)

    def _similar_words(self, word: str) -> dict[str, int]:
        from rapidfuzz import distance, process  # late, since most queries are spelt right

        for edits in (1, 2):
            known = [*self._words_starting(word[0]), *self._words_of_fuzzy_matches(word, edits)]
            if close := process.extract(word, known, scorer=distance.OSA.distance, score_cutoff=edits, limit=None):
                return {other: self._searcher.doc_freq("words", other) for other, _, _ in close}
        return {}

    def _listed(self, letter: str) -> list[str]:
        return [word for word, _ in self._searcher.terms_with_prefix("words", letter)]

    def _words_of_fuzzy_matches(self, word: str, edits: int) -> set[str]:
        """A fuzzy query does not say which terms it matched, so they are read from a few of its pages.

        Those with another first letter come first, since the rest can be listed.
        """
        ends = "|".join(map(re.escape, (word[1:], word, word[:1] + word[2:])))
        parts = [
            (Occur.Must, Query.fuzzy_term_query(SCHEMA, "words", word, edits)),
            (Occur.Should, Query.fuzzy_term_query(SCHEMA, "line_starts", TITLE_WORD + word, 1)),
            (Occur.Should, Query.regex_query(SCHEMA, "words", f"[^{re.escape(word[0])}]?({ends})")),
        ]
        chunks: set[str] = set()
        for _, address in self._searcher.search(Query.boolean_query(parts), _PAGES_READ, count=False).hits:
            page: Any = self._searcher.doc(address)
            title, text = msgspec.json.decode(page["summary"][0])[1], page["content"][0][:_BYTES_READ]
            chunks.update(title.split(), text.decode(errors="ignore").split())
        return set(words(chunks).split())
