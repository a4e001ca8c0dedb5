"""Pick the passage of a page that best shows why it matched, and so the section to link to."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from threshr.search.analysis import stem, stems
from threshr.search.backend import StoredPage
from threshr.search.places import FoldedText, Place, Sought

LENGTH = 220
_LEAD_IN = 50
_MAX_PHRASE_TOKENS = 8
_SPACE = re.compile(r"\s+")


class Snippet(NamedTuple):
    text: str
    highlights: list[tuple[int, int]]
    offset: int  # of the match in the page's text; 0 if the page matches as a whole


def snippet(page: StoredPage, sought: Sought, nearest_in_meaning: int | None) -> Snippet:
    text = page.text
    heading, _, rest = text.partition("\n")
    top = len(text) - len(rest.lstrip()) if rest.strip() and heading == page.title else 0  # the title is shown above
    wanted = {stem(token, page.language) for token in sought.tokens}
    body = FoldedText(text[top:], page.language)
    places = body.places(sought)
    at, words_shown = _best_window(places)
    is_named = bool(wanted) and wanted <= set(stems(page.title, page.language).split())
    if (quoted := _first_phrase(body, sought.phrases)) is not None:
        at, is_named = quoted, False
    elif not is_named and (section := _section_named(page, wanted, top)) is not None:
        at = section - top
    elif (whole := _first_phrase(body, [sought.in_order] if len(sought.in_order) > 1 else [])) is not None:
        at = whole
    elif nearest_in_meaning is not None and (not wanted or words_shown < len(wanted)):
        start = min(max(nearest_in_meaning - top, 0), len(text) - top)
        at = start + _best_window(FoldedText(text[top + start :][: 3 * LENGTH], page.language).places(sought))[0]
    passage = _window(text[top:], at)
    return Snippet(passage, highlights(passage, page.language, sought), 0 if is_named or not at else top + at)


def highlights(passage: str, language: str, sought: Sought) -> list[tuple[int, int]]:
    ranges: list[tuple[int, int]] = []
    for begin, finish, _ in FoldedText(passage, language).places(sought):
        if ranges and begin <= ranges[-1][1]:
            earlier = ranges.pop()
            begin, finish = earlier[0], max(finish, earlier[1])
        if begin < finish:
            ranges.append((begin, finish))
    return ranges


def _first_phrase(body: FoldedText, phrases: Sequence[Sequence[str]]) -> int | None:
    starts = (body.phrase_start(phrase[:_MAX_PHRASE_TOKENS]) for phrase in phrases if phrase)
    return next((start for start in starts if start is not None), None)


def _section_named(page: StoredPage, wanted: set[str], top: int) -> int | None:
    """The start of the section with the shortest heading that has all the words."""
    sections = [one for one in page.sections if one.start >= top and page.text.startswith(one.heading, one.start)]
    named = [one for one in sections if wanted and wanted <= set(stems(one.heading, page.language).split())]
    return min(named, key=lambda one: len(one.heading)).start if named else None


def _window(text: str, at: int) -> str:
    if at <= _LEAD_IN or len(text) <= LENGTH:
        start = 0
    elif (line := text.rfind("\n", at - _LEAD_IN, at)) >= 0:
        start = line + 1
    else:
        start = text.find(" ", at - _LEAD_IN, at) + 1 or at - _LEAD_IN // 2
    end = start + LENGTH
    if end < len(text) and (space := text.rfind(" ", end - 30, end)) > 0:
        end = space
    return ("… " if start else "") + _SPACE.sub(" ", text[start:end]).strip() + (" …" if end < len(text) else "")


def _best_window(places: list[Place]) -> tuple[int, int]:
    """The start of the first window with the most different words, and how many. Rare ones on the page count more."""
    counts = Counter(place.word for place in places)
    best, best_value, last = (0, 0), 0.0, 0
    for first, (start, _, _) in enumerate(places):
        while last < len(places) and places[last].end <= start + LENGTH - _LEAD_IN:
            last += 1
        shown = {place.word for place in places[first:last]}
        if (value := sum(1 + 1 / counts[word] for word in shown)) > best_value + 1e-9:
            best, best_value = (start, len(shown)), value
    return best
