"""Find where a query's words stand in a text, in any of their forms, without analysing all of it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

import regex

from threshr.search.analysis import UNSPACED, is_unspaced, stem, tokens
from threshr.search.letters import fold, normalise
from threshr.search.stemming import ENGINE_STEMMERS, may_take_an_ending, stemming_language

_MAX_PLACES = 60  # of one word on one page
_MAX_PREFIX_PLACES = 12
_MAX_ANALYSED_CHARS = 50_000
_MIN_PART_CHARS = 3  # of a camel-case name, to be marked
_LETTERS = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}\u00ad\u200c]--[{UNSPACED}]]+(?:\+\+|(?<=\b\w)#)?")
_CAMEL_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_UNFOLDED = re.compile("[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]+")  # large scripts with nothing to fold


class Place(NamedTuple):
    start: int
    end: int
    word: str  # of the query


class Sought(NamedTuple):
    tokens: Sequence[str] = ()
    prefixes: Sequence[str] = ()
    phrases: Sequence[Sequence[str]] = ()  # that a result must hold
    in_order: Sequence[str] = ()  # the whole query, with its stop words


class FoldedText:
    """A text beside its folded form, which is searched. The two differ in length where ß became ss or a mark went."""

    def __init__(self, text: str, language: str) -> None:
        self._text, self._language = text, stemming_language(language)
        self._folded_ends, self._ends = [0], [0]
        folded = text.replace("İ", "i").lower()  # the one letter whose lower case is longer
        letters = () if folded.isascii() else set(_UNFOLDED.sub("", "".join(_NOT_ASCII.findall(folded))))
        changed = {letter: plain for letter in letters if (plain := _folded_letter(letter)) != letter}
        if resized := "".join(letter for letter, plain in changed.items() if len(plain) != 1):
            growth = 0
            for letter in re.finditer(f"[{resized}]", folded):
                growth += len(changed[letter[0]]) - 1
                self._ends.append(letter.end())
                self._folded_ends.append(letter.end() + growth)
        for old, plain in changed.items():
            folded = folded.replace(old, plain)
        self._folded = folded

    def places(self, sought: Sought) -> list[Place]:
        found = [self._occurrences(token) for token in sought.tokens if token not in sought.prefixes]
        found += [islice(self._occurrences(prefix, is_prefix=True), _MAX_PREFIX_PLACES) for prefix in sought.prefixes]
        return sorted(place for places in found for place in islice(places, _MAX_PLACES))

    def phrase_start(self, phrase: Sequence[str]) -> int | None:
        """Where words that start as these do first stand side by side."""
        starts = [self._pattern_of(token) for token in phrase]
        if is_unspaced(phrase[0]):
            pattern = starts[0] + "".join(re.escape(token[-1]) for token in phrase[1:])
        else:
            pattern = r"\w{0,8}+\W{1,4}+".join(starts)
        found = (self._offset(one.start()) for one in re.finditer(pattern, self._folded))
        return next((at for at in found if self._word_end(at) or is_unspaced(phrase[0])), None)

    def _occurrences(self, token: str, *, is_prefix: bool = False) -> Iterator[Place]:
        """Find them by their first letters, and confirm each by its stem."""
        written, unspaced = fold(token), is_unspaced(token)
        pattern = re.escape(written) if is_prefix else self._pattern_of(token)
        if len(pattern) < _MIN_PART_CHARS and not unspaced:  # or it would be found inside most words
            pattern += rf"(?<![^\W_]{pattern})" + ("" if is_prefix else r"(?![a-z]{5})")
        for found in islice(re.finditer(pattern, self._folded), 20 * _MAX_PLACES if written else 0):
            begin = self._offset(at := found.start())
            if unspaced:
                yield Place(begin, self._offset(at + len(written)), token)
                continue
            for end in self._word_end(begin):
                forms = () if is_prefix else tokens(self._text[begin:end])
                if is_prefix or any(self._is_form(form, token) for form in forms):
                    yield Place(begin, end, token)
                    break

    def _word_end(self, at: int) -> list[int]:
        """The ends of the word and of the part of a camel-case name that start here, if they do."""
        text = self._text
        is_inside = at > 0 and _LETTERS.match(text, at - 1, at)
        word = None if is_inside else _LETTERS.match(text, at, at + 200)
        is_hump = text[at : at + 1].isupper() and (not text[at - 1].isupper() or text[at + 1 : at + 2].islower())
        part = _CAMEL_PART.match(text, at, at + 200) if word or is_hump else None
        return [found.end() for found in (word, part) if found]

    def _is_form(self, form: str, token: str) -> bool:
        own, root = stem(form, self._language), stem(token, self._language)
        is_longer = may_take_an_ending(token, self._language) and own.startswith(root)
        return own == root or is_longer or fold(form) == fold(token)

    def _pattern_of(self, token: str) -> str:
        """How the word's forms start. Where a stem need not be a word's start, they are sought among all the words."""
        if self._language in ENGINE_STEMMERS or is_unspaced(token):
            return re.escape(self._start_of(token))
        forms = {fold(form) for form in (token, *self._distinct_tokens) if self._is_form(form, token)}
        return f"(?:{'|'.join(map(re.escape, sorted(forms)))})"

    @cached_property
    def _distinct_tokens(self) -> set[str]:
        return set(tokens(self._text[:_MAX_ANALYSED_CHARS]))

    def _start_of(self, token: str) -> str:
        """The letters that all forms of the word share."""
        written, root = fold(token), stem(token, self._language)
        shared = next(written[:size] for size in range(len(written), -1, -1) if root.startswith(written[:size]))
        return shared[:-1] if len(shared) > 3 and shared[-1] in "eiy" else shared or written  # `query` and `queries`

    def _offset(self, folded_offset: int) -> int:
        last = bisect_right(self._folded_ends, folded_offset) - 1
        return min(self._ends[last] + folded_offset - self._folded_ends[last], len(self._text))


@lru_cache(maxsize=8192)
def _folded_letter(letter: str) -> str:
    return "" if "\u0300" <= letter <= "\u036f" else fold(normalise(letter))
