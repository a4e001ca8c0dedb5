"""What a query finds in the text that cleaning left out. A word of the menu is on every page, and tells none apart."""

from threshr.search.analysis import tokens
from threshr.search.backend import Clause, Match
from threshr.search.fields import ORDERED_FIELDS
from threshr.search.ranking import MAX_TERMS
from threshr.search.syntax import TypedQuery
from threshr.search.vocabulary import Vocabulary

_PLACE = "a menu, a footer or other text that was left out"
_MAX_NOTICES = 4


def template_clause(phrase: str, in_content: Clause, weight: float, vocabulary: Vocabulary) -> Clause:
    """A clause for a phrase that results must hold, if only the template has it. Otherwise it is empty."""
    readings = filter(None, vocabulary.readings(tokens(phrase)[:MAX_TERMS]))
    clause = tuple(Match("excluded", reading, weight) for reading in readings)
    return clause if weight and clause and not vocabulary.matches(in_content) and vocabulary.matches(clause) else ()


def phrase_notice(phrase: str) -> str:
    return f'"{phrase}" is in no page\'s content. These pages have it in {_PLACE}.'


def word_notices(typed: TypedQuery, weight: float, vocabulary: Vocabulary) -> list[str]:
    """Say which of the plain words match nothing although the pages show them."""
    others = set(tokens(" ".join([*typed.phrases, *typed.required, *typed.prefixes])))
    plain = [one for one in tokens(typed.text)[:MAX_TERMS] if one not in others and not vocabulary.is_stop_word(one)]
    forms = {token: vocabulary.stems([token]) for token in plain}
    absent = {token: terms for token, terms in forms.items() if not any(map(vocabulary.frequency, terms))}
    vocabulary.look_up((field, term) for terms in absent.values() for term in terms for field in ORDERED_FIELDS)
    way = " Put it in quotes to list the pages that have it there." if weight else ""
    return [
        f'"{token}" is in no page\'s content, only in {_PLACE}.{way}'
        for token, terms in absent.items()
        if {field for field in ORDERED_FIELDS for term in terms if vocabulary.frequency(term, field)} == {"excluded"}
    ][:_MAX_NOTICES]
