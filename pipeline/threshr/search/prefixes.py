"""Match and rank the words that a prefix may become. An engine scores them all alike, so their place must decide."""

from threshr.search.analysis import is_unspaced, tokens, words
from threshr.search.backend import Clause, Prefix
from threshr.search.fields import HEADING_WORD, MAX_NAME_TERMS, TITLE_START, TITLE_WORD, as_name, whole_title
from threshr.search.interpreting import MIN_PREFIX_CHARS, Interpretation
from threshr.search.letters import fold
from threshr.search.vocabulary import Vocabulary

# Each is flat, and multiplies the idf of a word that only one page holds.
TEXT_WEIGHT, HEADING_WEIGHT, TITLE_WEIGHT = 0.5, 0.3, 0.5
TITLE_START_WEIGHT = 3.0  # the title starts with the whole query
WHOLE_TITLE_WEIGHT = 2.0  # and has no further word
LONE_TITLE_WEIGHT = 2.0  # the query is only the prefix


def prefix_clauses(interpreted: Interpretation, vocabulary: Vocabulary) -> list[Clause]:
    prefixes, found = interpreted.typed.prefixes, [fold(token) for token in tokens(interpreted.typed.text)]
    if not prefixes:
        return []
    parts = []
    for prefix in prefixes:
        if word := _as_written(prefix):
            if len(word) >= MIN_PREFIX_CHARS or not (interpreted.is_unfinished and prefix == prefixes[-1]):
                parts.append(("words", word, TEXT_WEIGHT))
            parts.append(("line_starts", HEADING_WORD + word, HEADING_WEIGHT))
            parts.append(("line_starts", TITLE_WORD + word, LONE_TITLE_WEIGHT if len(found) == 1 else TITLE_WEIGHT))
    if 0 < len(found) <= MAX_NAME_TERMS and interpreted.typed.text.rstrip("* ").endswith(tuple(prefixes)):
        parts.append(("line_starts", TITLE_START + as_name(found), TITLE_START_WEIGHT))
        parts.append(("line_starts", whole_title(len(found)) + as_name(found), WHOLE_TITLE_WEIGHT))
    return [(Prefix(field, start, weight * vocabulary.idf(1)),) for field, start, weight in parts]


def holding_prefix(prefix: str) -> Clause:
    """A clause for the pages that have a word which starts so."""
    word = _as_written(prefix)
    return (Prefix("words", word),) if word else ()


def _as_written(prefix: str) -> str:
    return next((word for word in words(prefix).split()[:1] if not is_unspaced(word)), "")
