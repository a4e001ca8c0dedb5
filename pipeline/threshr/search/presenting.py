"""Make hits of the pages that were found: one for each page, or one for each of their best passages."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from threshr.output.sections import TOP, headings_to, link_to, section_at
from threshr.output.stored_markdown import stored_markdown
from threshr.records.structure import Section, Structure
from threshr.search.analysis import stem, stems, tokens
from threshr.search.backend import StoredPage
from threshr.search.interpreting import Interpretation
from threshr.search.letters import fold
from threshr.search.passages import MAX_PASSAGES, Passage, passages_of
from threshr.search.places import Sought
from threshr.search.results import Hit
from threshr.search.snippets import highlights, snippet
from threshr.search.vocabulary import Vocabulary

PAGE_SHARE = 0.4  # of a passage's score that is its page's


class RankedPassage(NamedTuple):
    score: float
    page: StoredPage
    passage: Passage


def sought_by(interpreted: Interpretation, terms: Mapping[str, float], vocabulary: Vocabulary) -> Sought:
    typed = interpreted.typed
    others = [token for one in interpreted.synonyms for phrase in one.alternatives for token in phrase]
    found = list(dict.fromkeys([*terms, *tokens(" ".join(typed.required)), *others]))
    return Sought(
        tokens=[token for token in found if not vocabulary.is_stop_word(token)] or found,
        prefixes=[fold(token) for prefix in typed.prefixes for token in tokens(prefix)[-1:]],
        phrases=[tokens(phrase) for phrase in typed.phrases],
        in_order=tokens(typed.text),
    )


def page_hit(rank: int, page: StoredPage, sought: Sought | None, nearest_in_meaning: int | None) -> Hit:
    text, ranges, offset = ("", [], 0) if sought is None else snippet(page, sought, nearest_in_meaning)
    return _hit(rank, page, page.score, text, ranges, section_at(page.sections, offset) if offset else TOP, sought)


def passage_hit(rank: int, ranked: RankedPassage, sought: Sought) -> Hit:
    """Of the short sections that share a passage, it links to the one with the most of the words."""
    score, page, (start, end, _) = ranked
    text = page.text[start:end]
    ranges = highlights(text, page.language, sought)
    offsets = [start + begin for begin, _ in ranges] or [end - 1]
    [(section, _)] = Counter(section_at(page.sections, offset) for offset in reversed(offsets)).most_common(1)
    return replace(
        _hit(rank, page, score, text, ranges, section, sought),
        headings=headings_to(page.sections, section),
        markdown=stored_markdown(page.text, _structure(page), start, end),
    )


def best_passages(
    pages: Sequence[StoredPage],
    sought: Sought,
    vocabulary: Vocabulary,
    notices: list[str],
    similarities: Callable[[Sequence[Passage]], Sequence[float]] | None,
    meaning_weight: float,
) -> list[RankedPassage]:
    """Rank the passages that match, by their words, their meaning and their page. Each page gives at least its best."""
    cut = [(page, one) for page in pages for one in passages_of(page.title, page.text, _structure(page))]
    long = [url for url, count in Counter(page.url for page, _ in cut).items() if count >= MAX_PASSAGES]
    notices += [f"Only the first {MAX_PASSAGES:,} passages of {url} were searched." for url in long]
    rarity = {
        language: {term: vocabulary.rarity(term) for term in (stem(t, language) for t in sought.tokens)}
        for language in {page.language for page in pages}
    }
    by_words = [_word_score(one.labelled, page.language, rarity[page.language], sought) for page, one in cut]
    by_meaning = similarities([one for _, one in cut]) if similarities else [0.0] * len(cut)
    top_page, top_words = max((page.score for page in pages), default=0) or 1, max(by_words, default=0) or 1
    ranked = []
    for (page, one), words, meaning in zip(cut, by_words, by_meaning, strict=True):
        own = (1 - meaning_weight) * words / top_words + meaning_weight * meaning
        ranked.append((own > 0, RankedPassage(PAGE_SHARE * page.score / top_page + (1 - PAGE_SHARE) * own, page, one)))
    ranked.sort(key=lambda pair: -pair[1].score)
    best_of_page = {one.page.url: one for _, one in reversed(ranked)}
    return [one for matches, one in ranked if matches or best_of_page[one.page.url] is one]


def _word_score(text: str, language: str, rarity: Mapping[str, float], sought: Sought) -> float:
    """BM25 without its length, since passages are about equally long."""
    counts = Counter(stems(text, language).split())
    begun = sum(any(term.startswith(prefix) for term in counts) for prefix in sought.prefixes)
    return begun + sum(idf * counts[term] / (counts[term] + 1.2) for term, idf in rarity.items())


def _structure(page: StoredPage) -> Structure:
    return Structure(page.sections, page.formatted)


def _hit(
    rank: int,
    page: StoredPage,
    score: float,
    text: str,
    ranges: Sequence[tuple[int, int]],
    at: Section,
    sought: Sought | None,
) -> Hit:
    is_top = at.start == 0 and at.kind != "entry" and not at.anchor.startswith("page=")
    heading, link = ("", page.url) if is_top else (at.heading, link_to(page.url, at.anchor))
    hit = Hit(rank, page.url, page.title, score, text, ranges, page.language, page.fields, link, heading)
    return replace(hit, title_highlights=highlights(page.title, page.language, sought)) if sought else hit
