"""Find what a word that no page holds was meant to be, among the words of the index."""

import re
from bisect import bisect
from collections.abc import Collection, Iterable, Sequence
from string import ascii_lowercase

from threshr.search.analysis import camel_case_parts, is_unspaced, tokens
from threshr.search.backend import Match, Plan
from threshr.search.fields import TITLE_WORD, whole_title
from threshr.search.letters import fold, normalise
from threshr.search.vocabulary import Vocabulary

# Not a part of a dotted name or of an address, nor a word with a digit: a near one of those is another thing.
_WORD = re.compile(r"(?<![\w:/@-])(?<!\w\.)[^\W\d_][^\W\d]{2,39}(?![\w:*@]|\.\w)")
MAX_CORRECTIONS = 4
_MAX_CANDIDATES = 8
_MIN_UNFINISHED_CHARS = 5


def respelt(text: str, corrections: dict[str, str]) -> str:
    return _WORD.sub(lambda word: corrections.get(word[0], word[0]), text)


def corrections_for(text: str, vocabulary: Vocabulary, leave: Collection[str]) -> dict[str, str]:
    """What to search for in place of each unknown word but those in `leave`. One that was cut short gets a `*`."""
    found = _WORD.findall(text)
    forms = {word: _forms(word, vocabulary) for word in found if word not in leave and not any(map(is_unspaced, word))}
    vocabulary.look_up(form for of_word in forms.values() for form in of_word)
    unknown = [word for word in forms if not _is_held(forms[word], vocabulary)]
    corrections = {}
    for word in unknown[:MAX_CORRECTIONS]:
        at = found.index(word)
        if better := _meant(word, found[max(at - 1, 0) : at], found[at + 1 : at + 2], vocabulary):
            corrections[word] = better
    return corrections


def corrected_start(typed: str, vocabulary: Vocabulary) -> str | None:
    """For a word that is still being typed: the start of some word, by one edit where it ceases to be one."""
    word = fold(normalise(typed))
    if (
        len(word) < _MIN_UNFINISHED_CHARS
        or not _WORD.fullmatch(typed)
        or _is_held(_forms(typed, vocabulary), vocabulary)
    ):
        return None
    at = bisect(range(1, len(word)), False, key=lambda size: not vocabulary.has_prefix("words", word[:size]))
    swapped = [word[:one] + word[one : one + 2][::-1] + word[one + 2 :] for one in (at, at - 1) if one >= 0]
    letters = dict.fromkeys(word + ascii_lowercase * word.isascii()) if at < len(word) - 1 else {}
    changed = [word[:at] + letter + word[rest:] for rest in (at + 1, at) for letter in letters]
    edits = dict.fromkeys([*swapped, word[:at] + word[at + 1 :], *changed])
    return next((f"{start}*" for start in edits if vocabulary.has_prefix("words", start)), None)


def _forms(word: str, vocabulary: Vocabulary) -> list[tuple[str, str]]:
    """The terms of which a page with this word has one. A name with underscores is known only as written."""
    found = tokens(word)
    readings = vocabulary.readings(found) if len(found) == 1 else []
    fields = ("text", "title", "anchors", "url", "metadata", "excluded")
    return [("words", fold(normalise(word)))] + [(field, term) for [term] in readings for field in fields]


def _is_held(forms: Iterable[tuple[str, str]], vocabulary: Vocabulary) -> bool:
    return any(vocabulary.frequency(term, field) for field, term in forms)


def _meant(typed: str, before: Sequence[str], after: Sequence[str], vocabulary: Vocabulary) -> str | None:
    from rapidfuzz.distance import OSA  # late, since most queries are spelt right

    parts = tokens(" ".join(camel_case_parts(typed)) or typed)
    if len(parts) > 1 and all(_is_held(_forms(part, vocabulary), vocabulary) for part in parts):
        return None if "_" in typed else " ".join(parts)
    word = fold(normalise(typed))
    pages = vocabulary.backend.similar_words(word) if word else {}
    edits = {other: OSA.distance(word, other) for other in pages if other != word}
    fewest = min(edits.values(), default=0)
    nearest = [other for other in edits if edits[other] == fewest]
    vocabulary.look_up(("line_starts", mark + other) for other in nearest for mark in (TITLE_WORD, whole_title(1)))
    telling = [other for other in nearest if not vocabulary.is_stop_word(other)]
    in_titles = [other for other in telling if vocabulary.frequency(TITLE_WORD + other, "line_starts")]
    # The shorter the word, the likelier that a near one is another word. A title's word is the likelier to be sought.
    enough, enough_for_a_title = (4, 3) if fewest == 1 else (8, 6)
    candidates = nearest if len(word) >= enough else in_titles if len(word) >= enough_for_a_title else []
    if not (fewest == 1 and in_titles) and vocabulary.has_prefix("line_starts", TITLE_WORD + word):
        return f"{typed}*"
    if not candidates:
        return f"{typed}*" if len(word) > 3 and vocabulary.has_prefix("words", word) else None

    def standing(other: str) -> tuple[bool, bool, bool, int, str]:
        is_a_title = not before and not after and vocabulary.frequency(whole_title(1) + other, "line_starts") > 0
        return is_a_title, other in telling, other in in_titles, pages[other], other

    best = sorted(candidates, key=standing, reverse=True)[:_MAX_CANDIDATES]
    if len(best) == 1 or not (before or after):
        return best[0]
    return max(best, key=lambda other: _pages_with_pair(before, other, after, vocabulary))


def _pages_with_pair(before: Sequence[str], word: str, after: Sequence[str], vocabulary: Vocabulary) -> int:
    """How many pages have the word beside one of its neighbours in the query."""
    neighbours = [[*before, word], [word, *after]]
    pairs = [tokens(" ".join(pair)) for pair in neighbours if len(pair) == 2]
    pairs = [pair for pair in pairs if pair and not any(map(vocabulary.is_stop_word, pair))]
    clause = tuple(Match("text", reading, constant=True) for pair in pairs for reading in vocabulary.readings(pair))
    return vocabulary.count(Plan(scored=[clause])) if clause else 0
