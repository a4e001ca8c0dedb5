"""The default ranking: BM25 over fields, with phrases, nearness and exact names rewarded."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from threshr.search.analysis import is_unspaced, stem, tokens, words
from threshr.search.backend import Clause, Match, Prefix
from threshr.search.fields import MAX_NAME_TERMS, as_listing_name, as_name
from threshr.search.letters import fold
from threshr.search.stemming import may_take_an_ending
from threshr.search.synonyms import Synonym
from threshr.search.vocabulary import Vocabulary

# Each weight multiplies BM25 in a field, but for those marked flat: they multiply idf, whatever the field's length.
# The weights are round numbers, chosen on the manuals and collections of docs/measurements.md.
TERM_WEIGHTS = {"text": 1.0, "title": 0.2, "headings": 0.1, "anchors": 0.2, "url": 0.2, "metadata": 0.1}
PAIR_WEIGHTS = {"text": 0.1, "title": 0.1, "anchors": 0.1}  # two words side by side
WORD_WEIGHT, IDENTIFIER_WEIGHT = 0.3, 0.5  # as written, not stemmed
LINE_START_WORD_WEIGHT, LINE_START_IDENTIFIER_WEIGHT = 0.4, 1.2  # flat: such a line tends to define the word
ANCHOR_WEIGHT = 0.7  # flat
NEAR_WEIGHT, NEAR_SLOP = 0.1, 6
WHOLE_QUERY_WEIGHT = 0.3  # as a phrase in the text
NAME_WEIGHT = 2.0  # the whole query is a whole title, heading or anchor
LISTING_NAME_WEIGHT = 4.0  # the whole query names a listing, which makes up for most of its lower prior
STOP_WORD_WEIGHT = 0.3
ENDING_WEIGHT = 0.3  # flat: a longer word that starts with a short one, in a language that has no stemmer
SYNONYM_WEIGHT = 0.8  # of the words that were typed
# A question is seldom a page's name or its exact words, and its rare words carry more of its meaning.
QUESTION_TITLE_WEIGHT, QUESTION_WORD_SHARE, QUESTION_IDF_POWER = 0.4, 0.5, 0.3
MAX_TERMS = 128
MAX_PAIRS = 12
LARGE_INDEX = 5_000  # pages, from which on the slowest signals are spared where they tell little
MIN_PAIR_IDF = 0.2  # of both words together: each is then on nine pages in ten


def query_terms(text: str, vocabulary: Vocabulary) -> dict[str, float]:
    """Each token's weight. Stop words count a little in a short query, such as `with clause`, and not in a long one."""
    found = tokens(text)
    content = [token for token in found if not vocabulary.is_stop_word(token)]
    weights: dict[str, float] = dict(Counter(content or found).most_common(MAX_TERMS))
    if len(found) <= 3:
        weights = dict.fromkeys(found, STOP_WORD_WEIGHT) | weights
    vocabulary.look_up(("text", term) for term in vocabulary.stems(found))
    if _is_question(found):
        middling = vocabulary.idf(vocabulary.pages // 20)
        weights = {t: w * (_idf(t, vocabulary) / middling) ** QUESTION_IDF_POWER for t, w in weights.items()}
    return weights


def bm25_clauses(text: str, terms: Mapping[str, float], vocabulary: Vocabulary) -> list[Clause]:
    """Build a query's scored clauses. `terms` are the weights of its tokens, which feedback may have changed."""
    ordered, written = tokens(text), list(dict.fromkeys(words(text).split()))[:MAX_TERMS]
    vocabulary.look_up(("words", word) for word in written)
    fields, word_share = TERM_WEIGHTS, 1.0
    if _is_question(ordered):
        fields, word_share = {**fields, "title": QUESTION_TITLE_WEIGHT}, QUESTION_WORD_SHARE
    clauses = []
    for token, weight in terms.items():
        clauses += [_stemmed(field, [token], weight * share, vocabulary) for field, share in fields.items()]
        if may_take_an_ending(token, language := vocabulary.languages[0]):
            clauses.append((Prefix("text", stem(token, language), weight * ENDING_WEIGHT * _idf(token, vocabulary)),))
        flat = weight * ANCHOR_WEIGHT * _idf(token, vocabulary)
        clauses.append(
            tuple(Match("anchors", reading, flat, constant=True) for reading in vocabulary.readings([token]))
        )
    for word in written:
        weight = terms.get(word, 0 if vocabulary.is_stop_word(word) else 1)
        if weight and (frequency := vocabulary.frequency(word, "words")):
            clauses += _as_written(word, weight * word_share, vocabulary.idf(frequency))
    return clauses + _in_order(ordered, terms, vocabulary)


def synonym_clauses(text: str, synonyms: Sequence[Synonym], vocabulary: Vocabulary) -> list[Clause]:
    """A synonym counts for no more than the words that it stands for, however rare it is."""
    ordered, clauses = tokens(text), list[Clause]()
    others = {token for one in synonyms for phrase in one.alternatives for token in phrase}
    vocabulary.look_up(("text", term) for term in vocabulary.stems(others))
    for start, end, alternatives, _ in synonyms:
        own = sum(_idf(token, vocabulary) for token in ordered[start:end])
        for phrase in alternatives:
            weight = SYNONYM_WEIGHT * min(own / sum(_idf(token, vocabulary) for token in phrase), 1)
            clauses += [_stemmed(field, phrase, weight * share, vocabulary) for field, share in TERM_WEIGHTS.items()]
            if len(whole := [*ordered[:start], *phrase, *ordered[end:]]) <= MAX_NAME_TERMS:
                names = map(as_name, vocabulary.readings(whole))
                clauses.append(tuple(Match("names", (name,), weight * NAME_WEIGHT) for name in names))
    return clauses


def phrase_clause(phrase: str, vocabulary: Vocabulary) -> Clause:
    """A clause that matches the pages that have the phrase in their text or title."""
    found = tokens(phrase)[:MAX_TERMS]
    matches = [Match(field, reading) for reading in vocabulary.readings(found) for field in ("text", "title")]
    if len(found) == 1:  # also without its accents, or as one character of a script that is indexed in pairs
        matches += [Match("words", (word,)) for word in words(found[0]).split() if word == fold(found[0])]
    return tuple(matches)


def _pairs(ordered: Sequence[str], terms: Mapping[str, float]) -> list[tuple[str, str]]:
    pairs = (pair for pair in pairwise(ordered) if pair[0] in terms and pair[1] in terms and pair[0] != pair[1])
    return list(dict.fromkeys(pairs))[:MAX_PAIRS]


def _is_question(ordered: Sequence[str]) -> bool:
    return len(ordered) > MAX_NAME_TERMS


def _idf(token: str, vocabulary: Vocabulary) -> float:
    return min(map(vocabulary.rarity, vocabulary.stems([token])))


def _as_written(word: str, weight: float, idf: float) -> list[Clause]:
    if is_unspaced(word):
        return [(Match("words", (word,), weight * WORD_WEIGHT),)]
    anywhere, at_line_start = (
        (WORD_WEIGHT, LINE_START_WORD_WEIGHT) if word.isalnum() else (IDENTIFIER_WEIGHT, LINE_START_IDENTIFIER_WEIGHT)
    )
    return [
        (Match("words", (word,), weight * anywhere),),
        (Match("line_starts", (word,), weight * at_line_start * idf, constant=True),),
    ]


def _in_order(ordered: Sequence[str], terms: Mapping[str, float], vocabulary: Vocabulary) -> list[Clause]:
    """Phrases and nearness, after Metzler and Croft's sequential dependence model."""

    def tells(pair: Sequence[str]) -> bool:
        """Two words that nearly every text has score next to nothing there, and take the longest to find."""
        is_needed = vocabulary.pages < LARGE_INDEX or len(ordered) == 2
        return is_needed or sum(_idf(token, vocabulary) for token in pair) >= MIN_PAIR_IDF

    clauses = [
        _stemmed(field, pair, weight, vocabulary)
        for pair in _pairs(ordered, terms)
        for field, weight in PAIR_WEIGHTS.items()
        if (tells(pair) if field == "text" else not _is_question(ordered))
    ]
    near = filter(tells, _pairs([token for token in ordered if token in terms], terms))
    clauses += [_stemmed("text", pair, NEAR_WEIGHT, vocabulary, NEAR_SLOP) for pair in near]
    if 2 < len(ordered) <= MAX_NAME_TERMS:
        clauses.append(_stemmed("text", ordered, WHOLE_QUERY_WEIGHT, vocabulary))
    if 0 < len(ordered) <= MAX_NAME_TERMS:
        names = list(map(as_name, vocabulary.readings(ordered)))
        clauses.append(tuple(Match("names", (name,), NAME_WEIGHT) for name in names))
        clauses.append(tuple(Match("names", (as_listing_name(name),), LISTING_NAME_WEIGHT) for name in names))
    return clauses


def _stemmed(field: str, found: Sequence[str], weight: float, vocabulary: Vocabulary, slop: int = 0) -> Clause:
    """Match any reading of the tokens. Each counts as the commonest does, or a minor language's pages would win."""
    readings = vocabulary.readings(found)
    rarity = [sum(map(vocabulary.rarity, reading)) for reading in readings]
    return tuple(Match(field, r, weight * min(rarity) / own, slop) for r, own in zip(readings, rarity, strict=True))
