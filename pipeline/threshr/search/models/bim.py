"""The Binary Independence Model (Robertson and Spärck Jones, 1976)."""

from collections.abc import Mapping

from threshr.search.backend import Clause, Match
from threshr.search.models.feedback import Feedback
from threshr.search.vocabulary import Vocabulary


def bim_clauses(terms: Mapping[str, float], feedback: Feedback, vocabulary: Vocabulary) -> list[Clause]:
    """The retrieval status value: the sum of the weights of the query's terms that a page holds."""
    return [
        tuple(
            Match(name, reading, max(feedback.weight(term), 0.01), constant=True)
            for reading in vocabulary.readings([token])
            for name in ("text", "title")
        )
        for token, _, term in feedback.stemmed(terms)
    ]
