"""Turn an interpreted query into the plan that a back end runs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from threshr.search.analysis import tokens
from threshr.search.backend import Clause, Match, Plan, StoredPage
from threshr.search.filters import Filters
from threshr.search.interpreting import Interpretation
from threshr.search.models import optional_model
from threshr.search.models.feedback import Evidence, Feedback
from threshr.search.models.likeness import likeness_clauses
from threshr.search.prefixes import holding_prefix, prefix_clauses
from threshr.search.ranking import LARGE_INDEX, bm25_clauses, phrase_clause, synonym_clauses
from threshr.search.rows import in_one_row
from threshr.search.synonyms import Synonyms
from threshr.search.syntax import is_prefix
from threshr.search.tags import url_clause, values_of
from threshr.search.template_text import phrase_notice, template_clause, word_notices
from threshr.search.vocabulary import Vocabulary
from threshr.settings import SearchSettings


class Planner:
    def __init__(
        self, interpreted: Interpretation, vocabulary: Vocabulary, synonyms: Synonyms, settings: SearchSettings
    ) -> None:
        self._interpreted, self._vocabulary = interpreted, vocabulary
        self._synonyms, self._settings = synonyms, settings
        self._in_template: list[Clause] = []  # for the phrases that only the template has

    def constraints(self, filters: Filters, given: Mapping[str, Any], hidden: Collection[str]) -> Plan:
        """What a result must and must not have. With no words to rank by, that alone lists the pages."""
        typed = self._interpreted.typed
        named = [(name, values) for name, values in [*typed.filters.items(), *given.items()] if values_of(values)]
        wanted = [filters.clause(name, values_of(values)) for name, values in named]
        unwanted = [self._holding(phrase) for phrase in typed.exclusions]
        unwanted += [filters.clause(name, [value]) for name, value in typed.excluded_filters]
        required = [self._or_template(phrase, self._phrase(phrase)) for phrase in typed.phrases]
        required += [self._or_template(word, self._holding(word) + self._synonyms_of(word)) for word in typed.required]
        self._interpreted.notices += word_notices(typed, self._settings.excluded_weight, self._vocabulary)
        plan = Plan(
            required=required + wanted + self._finished_words(),
            forbidden=unwanted + ([url_clause(hidden)] if hidden else []),
            open_ended=bool(wanted or unwanted) and not typed.text.strip(),
            boost=self._settings.boost,
            is_keystroke=self._interpreted.is_keystroke,
        )
        on_columns = [clause for (name, _), clause in zip(named, wanted, strict=True) if filters.is_column(name)]
        return in_one_row(plan, on_columns, self._vocabulary.backend, self._interpreted.notices)

    def scored(
        self,
        plan: Plan,
        terms: Mapping[str, float],
        good: Sequence[StoredPage],
        bad: Sequence[StoredPage],
        liked: Sequence[StoredPage],
    ) -> Plan:
        settings, vocabulary = self._settings, self._vocabulary
        if settings.pseudo_feedback and terms and not (good or bad or liked):
            first = replace(plan, scored=self._clauses(terms, [], []))
            good, _ = vocabulary.backend.retrieve(first, settings.pseudo_feedback, with_text=True)
        clauses = self._clauses(terms, good, bad) + [c for page in liked for c in likeness_clauses(page, vocabulary)]
        return replace(plan, scored=clauses, open_ended=plan.open_ended and not (good or liked))

    def _clauses(
        self, terms: Mapping[str, float], good: Sequence[StoredPage], bad: Sequence[StoredPage]
    ) -> list[Clause]:
        interpreted, settings, vocabulary = self._interpreted, self._settings, self._vocabulary
        feedback = Feedback(vocabulary, Evidence.of(good), Evidence.of(bad))
        is_bm25 = settings.model == "bm25"
        added = feedback.expansion(settings.expansion_terms, constant=not is_bm25)
        added += self._in_template
        added += prefix_clauses(interpreted, vocabulary) + synonym_clauses(
            interpreted.typed.text, interpreted.synonyms, vocabulary
        )
        if not is_bm25:
            return [*optional_model(settings.model)(terms, feedback, vocabulary), *added]
        weights = feedback.reweighted(terms) if good or bad else terms
        clauses = bm25_clauses(interpreted.typed.text, weights, vocabulary)
        return (self._cheap(clauses) if interpreted.is_keystroke else clauses) + added

    def _cheap(self, clauses: Sequence[Clause]) -> list[Clause]:
        """Without the stop words and the nearness that a large index is slow to search its text for."""
        vocabulary, found = self._vocabulary, tokens(self._interpreted.typed.text)
        if vocabulary.pages < LARGE_INDEX:
            return list(clauses)
        stop_words = [token for token in found if vocabulary.is_stop_word(token) or len(token) == 1]
        slow = {*stop_words, *vocabulary.stems(stop_words)}

        def is_slow(part: object) -> bool:
            in_text = isinstance(part, Match) and part.field in ("text", "words", "line_starts")
            return isinstance(part, Match) and in_text and bool(part.slop or slow.intersection(part.terms))

        return [clause for clause in clauses if not any(map(is_slow, clause))]

    def _finished_words(self) -> list[Clause]:
        """A page that has only some completion of a few letters is no result, once other words have been typed."""
        interpreted, vocabulary = self._interpreted, self._vocabulary
        if not interpreted.is_unfinished or interpreted.synonyms or len(interpreted.typed.prefixes) > 1:
            return []
        finished = tokens(" ".join(interpreted.typed.text.split()[:-1]))
        indexed = [t for t in finished[-8:] if any(map(vocabulary.frequency, vocabulary.stems([t])))]
        clause = tuple(part for token in indexed if not vocabulary.is_stop_word(token) for part in self._phrase(token))
        return [clause] if clause else []

    def _phrase(self, phrase: str) -> Clause:
        return phrase_clause(phrase, self._vocabulary)

    def _holding(self, phrase: str) -> Clause:
        return self._phrase(phrase) + (holding_prefix(phrase) if is_prefix(phrase) else ())

    def _synonyms_of(self, word: str) -> Clause:
        found = tokens(word)
        whole = (one for one in self._synonyms.of(found) if (one.start, one.end) == (0, len(found)))
        return tuple(part for one in whole for other in one.alternatives for part in self._phrase(" ".join(other)))

    def _or_template(self, phrase: str, in_content: Clause) -> Clause:
        if not (clause := template_clause(phrase, in_content, self._settings.excluded_weight, self._vocabulary)):
            return in_content
        self._interpreted.notices.append(phrase_notice(phrase))
        self._in_template.append(clause)
        return clause
