"""From what was typed to what is searched for: operators, unfinished words, typos and synonyms."""

import re
from dataclasses import dataclass, field

from threshr.search.analysis import is_unspaced, tokens, words
from threshr.search.fields import TITLE_WORD
from threshr.search.filters import Filters
from threshr.search.ranking import MAX_TERMS
from threshr.search.spelling import corrected_start, corrections_for, respelt
from threshr.search.synonyms import Synonym, Synonyms
from threshr.search.syntax import MAX_CHARS, TypedQuery, parse_query
from threshr.search.vocabulary import Vocabulary

MIN_PREFIX_CHARS = 3  # as one types, fewer letters are completed only from titles and headings


@dataclass(slots=True)
class Interpretation:
    typed: TypedQuery  # with the corrections made
    uncorrected_text: str
    is_keystroke: bool = False
    is_unfinished: bool = False  # whether its last prefix is a word that is still being typed
    synonyms: list[Synonym] = field(default_factory=list)
    corrections: dict[str, str] = field(default_factory=dict)
    suggestion: str | None = None
    notices: list[str] = field(default_factory=list)


def interpret(
    query: str,
    vocabulary: Vocabulary,
    synonyms: Synonyms,
    filters: Filters,
    *,
    plain: bool,
    as_you_type: bool,
    correct: bool,
) -> Interpretation:
    notices = [f"Only the query's first {MAX_CHARS:,} characters were read."] * (len(query) > MAX_CHARS)
    query = query[:MAX_CHARS].encode(errors="replace").decode()
    typed = parse_query(query, vocabulary.field_names, plain=plain)
    if columns := filters.columns_among(typed.unknown):
        typed = parse_query(query, vocabulary.field_names, columns)
    if _is_an_option(typed, vocabulary):
        typed = TypedQuery(query)
    if any(len(tokens(text)) > MAX_TERMS for text in [typed.text, *typed.exclusions]):
        notices.append(f"No more than {MAX_TERMS} words of the query were searched for.")
    interpreted = Interpretation(typed, typed.text, as_you_type, notices=[*notices, *sorted(typed.notices)])
    if as_you_type and (last := _unfinished_word(query, typed, vocabulary)):
        typed.prefixes.append(last)
        interpreted.is_unfinished = True
    _correct(interpreted, query, vocabulary, synonyms, applies=correct)
    interpreted.synonyms = list(synonyms.of(tokens(typed.text)))
    for start, end, alternatives, replaces in reversed(interpreted.synonyms):
        if replaces:
            found = tokens(typed.text)
            typed.text = " ".join([*found[:start], *alternatives[0], *found[end:]])
    interpreted.synonyms = _after_replacing(interpreted.synonyms)
    return interpreted


def _after_replacing(synonyms: list[Synonym]) -> list[Synonym]:
    """The other alternatives, at their places in the text that now holds the first of each replacement."""
    moved, shift = [], 0
    for start, end, alternatives, replaces in synonyms:
        size = len(alternatives[0]) if replaces else end - start
        moved.append(Synonym(start + shift, start + shift + size, alternatives[replaces:], False))
        shift += size - (end - start)
    return moved


def _correct(
    interpreted: Interpretation, query: str, vocabulary: Vocabulary, synonyms: Synonyms, *, applies: bool
) -> None:
    """A quoted word is searched for as it is, and only gets a suggestion."""
    typed = interpreted.typed
    text = " ".join([typed.text, *(word for word in typed.required if word not in typed.text.split())])
    found = tokens(text)
    listed = {token for one in synonyms.of(found) for token in found[one.start : one.end]}
    leave = {*typed.prefixes, *(word for word in re.findall(r"\w+", text) if listed.issuperset(tokens(word)))}
    better = corrections_for(text, vocabulary, leave)
    for last in typed.text.split()[-1:] if interpreted.is_keystroke else ():
        if query.endswith(last) and last not in {*better, *leave} and (start := corrected_start(last, vocabulary)):
            better[last] = start
    interpreted.suggestion = respelt(query, better) if better else None
    quoted = set(re.findall(r"\w+", " ".join(typed.phrases)))
    interpreted.corrections = {word: other for word, other in better.items() if applies and word not in quoted}
    typed.text = respelt(typed.text, interpreted.corrections)
    typed.required = [respelt(word, interpreted.corrections) for word in typed.required]
    typed.prefixes[:0] = [other[:-1] for other in interpreted.corrections.values() if other.endswith("*")]


def _unfinished_word(query: str, typed: TypedQuery, vocabulary: Vocabulary) -> str | None:
    """The last word, unless a space has ended it or no word starts so. Then it may be a typo."""
    last = typed.text.split()[-1:]
    if not last or not query.endswith(last[0]) or last[0].endswith("*") or not (written := words(last[0]).split()):
        return None
    if is_unspaced(written[-1]):
        return None
    may_go_on = len(written[0]) < MIN_PREFIX_CHARS or vocabulary.has_prefix("line_starts", TITLE_WORD + written[0])
    return last[0] if may_go_on or vocabulary.has_prefix("words", written[0]) else None


def _is_an_option(typed: TypedQuery, vocabulary: Vocabulary) -> bool:
    """Whether the query is only what pages write with a dash, such as `-Wall`, and so excludes nothing."""
    if typed.text or typed.filters or typed.excluded_filters or not typed.exclusions:
        return False
    written = [word for exclusion in typed.exclusions for word in words(f"-{exclusion}").split()[:1]]
    return any(word.startswith("-") and vocabulary.frequency(word, "words") for word in written)
