"""Synonyms in Solr's format, which are applied to the query, so that a change needs no new index."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from threshr.errors import UsageError
from threshr.search.analysis import stem, tokens
from threshr.textfiles import numbered_lines, read_text

MAX_BYTES = 8 * 2**20
MAX_PHRASE_WORDS = 8
MAX_ALTERNATIVES = 32  # for one query
# Spreadsheets in many countries save a list with semicolons or tabs.
_ENTRY = re.compile(r"(?:\\.|[^,;\t])+")
_ARROW = re.compile(r"(?<!\\)=>")
Phrase = tuple[str, ...]  # of tokens


class Synonym(NamedTuple):
    start: int  # the tokens of the query that it stands for
    end: int
    alternatives: Sequence[Phrase]
    replaces: bool  # whether those tokens are not to be searched for themselves


class Synonyms:
    def __init__(self, text: str = "", language: str = "en", where: str = "") -> None:
        self._language = language
        self._rules: dict[Phrase, list[list[Phrase]]] = {}  # by stems: the right-hand side of each line that has it
        for number, line in numbered_lines(text):
            if not line.lstrip(' \t"').startswith("#") and tokens(line):
                left, right = _sides(line, f"{where}:{number}")
                for phrase in left:
                    self._rules.setdefault(self._stems(phrase), []).append(right)

    def of(self, found: Sequence[str]) -> Iterator[Synonym]:
        """The longest entry wins at each place, as in Solr. An entry also matches the word's other forms."""
        start, remaining = 0, MAX_ALTERNATIVES
        while self._rules and start < len(found) and remaining > 0:
            ends = range(min(start + MAX_PHRASE_WORDS, len(found)), start, -1)
            if end := next((end for end in ends if self._stems(found[start:end]) in self._rules), 0):
                own = self._stems(found[start:end])
                phrases = {self._stems(phrase): phrase for side in self._rules[own] for phrase in side}
                others = [phrase for stems, phrase in phrases.items() if stems != own][:remaining]
                remaining -= len(others)
                yield Synonym(start, end, others, replaces=own not in phrases)
            start = end or start + 1

    def _stems(self, phrase: Sequence[str]) -> Phrase:
        return tuple(stem(token, self._language) for token in phrase)


def read_synonyms(path: Path, language: str) -> Synonyms:
    """The file is read again once it has changed."""
    try:
        status = path.stat()
    except OSError as error:
        fix = "set search.synonyms to a file's full path, or its path from the crawl's folder."
        raise UsageError(f"cannot be read: {error.strerror}.", fix, str(path)) from error
    return _read(path, language, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=8)
def _read(path: Path, language: str, *_version: int) -> Synonyms:
    return Synonyms(read_text(path, MAX_BYTES), language, str(path))


def _sides(line: str, where: str) -> tuple[list[Phrase], list[Phrase]]:
    sides = [
        [tuple(found) for entry in _ENTRY.findall(side) if (found := tokens(entry))] for side in _ARROW.split(line)
    ]
    if len(sides) > 2 or not all(sides):
        raise UsageError(
            "a mapping needs one => with words on both sides.", "write it as: telly, tv => television", where
        )
    if any(len(phrase) > MAX_PHRASE_WORDS for phrase in sides[0]):
        fix = "put a comma between synonyms, or start the line with # to skip it."
        raise UsageError(f"an entry has more than {MAX_PHRASE_WORDS} words.", fix, where)
    return sides[0], sides[-1]
