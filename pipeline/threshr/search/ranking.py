"""The default ranking: BM25 over fields, with phrases, nearness and exact names rewarded."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from threshr.search.analysis import is_unspaced, tokens, words
from threshr.search.backend import Clause, Match
from threshr.search.fields import LONGEST_NAME, as_name
from threshr.search.vocabulary import Vocabulary

TERM_WEIGHTS = {"text": 1.0, "title": 0.3, "headings": 0.2, "anchors": 0.3, "url": 0.2, "metadata": 0.1, "leads": 0.1}
WORD_WEIGHTS = {"words": 0.3, "lead_words": 0.2}
PAIR_WEIGHTS = {"text": 0.2, "title": 0.05, "headings": 0.05, "anchors": 0.05}
OTHER = {"near": 0.1, "name": 0.5, "whole": 0.1, "stop": 0.3, "shared_idf": 0.0, "identifier": 1.0}
NEAR_SLOP = 6
MOST_TERMS = 64
MOST_PAIRS = 16


def query_terms(text: str, vocabulary: Vocabulary) -> dict[str, float]:
    """Each token's weight. Stop words count a little in a short query, such as `with clause`, and not in a long one."""
    found = tokens(text)
    content = [token for token in found if not vocabulary.is_stop_word(token)]
    weights: dict[str, float] = dict(Counter(content or found).most_common(MOST_TERMS))
    if len(found) <= 3:
        weights = dict.fromkeys(found, OTHER["stop"]) | weights
    return weights


def bm25_clauses(text: str, terms: Mapping[str, float], vocabulary: Vocabulary, excluded_weight: float) -> list[Clause]:
    """`terms` are the weights of `text`'s tokens, which feedback may have changed."""
    ordered = tokens(text)
    fields = {**TERM_WEIGHTS, "excluded": excluded_weight}
    vocabulary.look_up(("text", term) for reading in vocabulary.readings(list({*ordered})) for term in reading)
    clauses = [
        _stemmed(field, [token], weight * field_weight, vocabulary)
        for token, weight in terms.items()
        for field, field_weight in fields.items()
    ]
    for word in list(dict.fromkeys(words(text).split()))[:MOST_TERMS]:
        weight = terms.get(word, 0 if vocabulary.is_stop_word(word) else 0.2 if is_unspaced(word) else 1)
        weight *= 1 if word.isalnum() else OTHER["identifier"]
        clauses += [(Match(field, (word,), weight * share),) for field, share in WORD_WEIGHTS.items()]
    for pair in _pairs(ordered, terms):
        clauses += [_stemmed(field, pair, weight, vocabulary) for field, weight in PAIR_WEIGHTS.items()]
    for pair in _pairs([token for token in ordered if token in terms], terms):
        clauses.append(_stemmed("text", pair, OTHER["near"], vocabulary, NEAR_SLOP))
    if 2 < len(ordered) <= LONGEST_NAME:
        clauses.append(_stemmed("text", ordered, OTHER["whole"], vocabulary))
    if 0 < len(ordered) <= LONGEST_NAME:
        clauses.append(tuple(Match("names", (as_name(r),), OTHER["name"]) for r in vocabulary.readings(ordered)))
    return [clause for clause in clauses if isinstance(clause[0], Match) and clause[0].weight > 0]


def phrase_clause(phrase: str, vocabulary: Vocabulary, fields: Sequence[str]) -> Clause:
    """Holds for the pages that have the phrase in one of `fields`."""
    found = tokens(phrase)[:MOST_TERMS]
    matches = [Match(field, reading) for reading in vocabulary.readings(found) for field in fields]
    if len(found) == 1:  # also without its accents, or as one character of a script that is indexed in pairs
        matches += [Match("words", (word,)) for word in words(found[0]).split() if len(word) == len(found[0])]
    return tuple(matches)


def _pairs(ordered: Sequence[str], terms: Mapping[str, float]) -> list[tuple[str, str]]:
    pairs = (pair for pair in pairwise(ordered) if pair[0] in terms and pair[1] in terms and pair[0] != pair[1])
    return list(dict.fromkeys(pairs))[:MOST_PAIRS]


def _stemmed(field: str, found: Sequence[str], weight: float, vocabulary: Vocabulary, slop: int = 0) -> Clause:
    """Match any reading of the tokens. Each counts as the commonest does, or a minor language's pages would win."""
    readings = vocabulary.readings(found)
    rarity = [sum(vocabulary.idf(vocabulary.frequency(term)) for term in reading) for reading in readings]
    if OTHER["shared_idf"] and field not in ("text", "excluded"):
        own_ = [sum(vocabulary.idf(vocabulary.frequency(term, field)) for term in reading) for reading in readings]
        return tuple(Match(field, r, weight * min(rarity) / own, slop) for r, own in zip(readings, own_, strict=True))
    return tuple(Match(field, r, weight * min(rarity) / own, slop) for r, own in zip(readings, rarity, strict=True))
