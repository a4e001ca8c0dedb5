"""Text to terms, the same for every back end.

Text has two readings. Its *stems* are in order, for phrases: `os.path` is `os path`, and Chinese is overlapping pairs.
Its *words* are as written: `os.path`, `os` and `path`; `pg_dump`; `--eval`; `+=`; each Chinese character.
A camel-case name is whole in both, since people type `PostgreSQL` in any case. Its parts are indexed beside it.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache
from itertools import filterfalse

import regex
from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from threshr.search.letters import fold, normalise
from threshr.search.stemming import ENGINE_STEMMERS, stemmer_of, stemming_language

MAX_TERM_CHARS = 64
MAX_MEMO_ENTRIES = 100_000  # some 15 MB, for each of several memos in each process
Text = str | Iterable[str]  # whole, or already split at white space
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"

_WITH_STOP_WORDS = {"da", "de", "en", "es", "fi", "fr", "hu", "it", "nl", "no", "pt", "ru", "sv"}
# The library's English list lacks the words that questions are made of.
_QUESTION_WORDS = re.compile(
    "about|also|am|any|been|being|can|could|did|do|does|from|had|has|have|how|i|its|may|me|must|my|our|s|shall|should"
    "|so|some|t|than|them|those|we|were|what|when|where|which|who|whom|whose|why|would|you|your"
)
_ASCII_TOKEN = re.compile(r"[a-z0-9]+(?:(?:\+\+|(?<=\b[a-z])#)(?![a-z0-9]))?")
_ASCII_NAME = re.compile(r"(?:^--?(?=[a-z]))?\w+(?:(?:\.|::|-)\w+)*(?:(?:\+\+|(?<=\b[a-z])#)(?!\w))?", re.ASCII)
_JOINT = re.compile(r"\.|::|-")
_TOKEN = regex.compile(
    rf"(?V1)([[{UNSPACED}]&&[\p{{L}}\p{{M}}\p{{N}}]]+)"
    rf"|([[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+(?:(?:\+\+|(?<=(?<![a-z])[a-z])#)(?![a-z0-9]))?)"
)
_CAMEL_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")
_HUMP = re.compile(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}")
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")
_PUNCTUATION = frozenset(".,;:!?\"'()[]{}-")


class _Memo(dict[str, str]):
    """Caches the analysis of each run between spaces. Text repeats itself, so this is several times faster."""

    def __init__(self, analyse: Callable[[str], str]) -> None:
        self._analyse = analyse

    def __missing__(self, chunk: str) -> str:
        terms = self._analyse(chunk)
        if len(self) > MAX_MEMO_ENTRIES:
            self.clear()
        if len(chunk) <= MAX_TERM_CHARS:
            self[chunk] = terms
        return terms

    def read(self, text: Text) -> str:
        return " ".join(filter(None, map(self.__getitem__, text.split() if isinstance(text, str) else text)))


def tokens(text: str) -> list[str]:
    """The text's lower-case tokens in order, before stemming."""
    if text.isascii():
        if text.isalnum():
            return [text.lower()[:MAX_TERM_CHARS]]
        found = _ASCII_TOKEN.findall(text.lower())
    elif len(chunks := text.split()) > 1:  # several times faster than the Unicode pattern on it all
        return [token for chunk in chunks for token in _CHUNK_TOKENS[chunk].split()]
    else:
        found = []
        for run, word in _TOKEN.findall(normalise(text)):
            found += [word] if word else [run[at : at + 2] for at in range(max(len(run) - 1, 1))]
    return found if len(text) <= MAX_TERM_CHARS else [token[:MAX_TERM_CHARS] for token in found]


def stem(token: str, language: str) -> str:
    return _token_stems(stemming_language(language))[token]


def stems(text: Text, language: str) -> str:
    """The text's stems, with a space between each two."""
    return _chunk_stems(stemming_language(language)).read(text)


def words(text: Text) -> str:
    """The text's words and identifiers as written, but for case and accents, with a space between each two."""
    return _CHUNK_WORDS.read(text)


def is_stop_word(token: str, language: str) -> bool:
    return not _stop_words(stemming_language(language))[token]


def is_unspaced(token: str) -> bool:
    """Whether the token is of a script that puts no spaces between words."""
    return not token.isascii() and bool((found := _TOKEN.match(token)) and found[1])


def camel_case_parts(chunk: str) -> list[str]:
    """The parts of the camel-case names in a run of text, such as `open`, `Roof` and `Vents`."""
    if len(chunk) > 4 * MAX_TERM_CHARS or chunk[1:].islower() or not _HUMP.search(chunk):
        return []
    names = (name for name in _ASCII_WORD.findall(chunk) if len(name) <= MAX_TERM_CHARS and _HUMP.search(name))
    return [part for name in names for part in _CAMEL_PART.findall(name)]


def part_stems(text: Text, language: str) -> str:
    """The stems of the parts of each distinct camel-case name, with a `|` before each name."""
    chunks = filterfalse(str.islower, text.split() if isinstance(text, str) else text)
    names = dict.fromkeys(filter(None, map(_CHUNK_PARTS.__getitem__, chunks)))
    return "".join([f" | {stems(name, language)}" for name in names])


def _words_of_chunk(chunk: str) -> str:
    if not chunk.isascii():
        chunk = fold(normalise(chunk))
    if chunk.isascii():
        if chunk.isalnum():
            return chunk.lower()[:MAX_TERM_CHARS]
        found = names = _ASCII_NAME.findall(chunk.lower())
        if not names:
            is_operator = len(chunk) <= 4 and chunk.isprintable() and not _PUNCTUATION.issuperset(chunk)
            return chunk.replace(" ", "") if is_operator else ""
    else:
        found = [term for run, word in _TOKEN.findall(chunk) for term in (run or [word])]
        found += [name for name in _ASCII_NAME.findall(chunk) if not name.isalnum() and name not in found]
        names = []
    parts = [part for name in names if _JOINT.search(name) for part in _JOINT.split(name) if part]
    return " ".join([term[:MAX_TERM_CHARS] for term in found + parts])


_CHUNK_WORDS = _Memo(_words_of_chunk)
_CHUNK_PARTS = _Memo(lambda chunk: " ".join(camel_case_parts(chunk)).lower())
_CHUNK_TOKENS = _Memo(lambda chunk: " ".join(tokens(chunk)))


@cache
def _token_stems(language: str) -> _Memo:
    stem_of = stemmer_of(language)
    return _Memo(lambda token: fold(stem_of(token)) or token)


@cache
def _chunk_stems(language: str) -> _Memo:
    stem_of = _token_stems(language).__getitem__
    return _Memo(lambda chunk: " ".join(map(stem_of, tokens(chunk))))


@cache
def _stop_words(language: str) -> _Memo:
    builder = TextAnalyzerBuilder(Tokenizer.raw())
    analyser = (
        builder.filter(Filter.stopword(ENGINE_STEMMERS[language])) if language in _WITH_STOP_WORDS else builder
    ).build()
    return _Memo(
        lambda token: "" if language == "en" and _QUESTION_WORDS.fullmatch(token) else "".join(analyser.analyze(token))
    )
