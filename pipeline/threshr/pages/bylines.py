"""The candidates that a page shows for who wrote it, and when."""

import re
from collections.abc import Container, Iterator, Mapping
from functools import lru_cache
from itertools import groupby

from threshr.documents.written_dates import YEAR, date_in, find_dates
from threshr.outline.comments import is_forum
from threshr.pages.names import names_in
from threshr.pages.shown import OPENING, Shown
from threshr.records import words
from threshr.records.documents import DATE_FIELDS, Candidate

MAX_MARKUP = 2_000_000
MAX_LINE = 160  # characters of a byline
MAX_LINES = 8  # of one block, such as a mail's headers
MAX_LEAD = 40  # characters between "published" and its date
SMALL_HEADING = 4  # from this level on, a heading may be only a style of byline

_SEPARATORS = ("", "|", "·", "•")
# Only CSS holds these apart: "Ann LeeMay 2, 20315 min read".
_RUN_TOGETHER = re.compile(r"(?<=[a-z])(?=[A-Z][a-z]{2,8}\.? \d)|(?<= 20\d\d)(?=\d\d? ?min)")
_DATED_ADDRESS = re.compile(r"/((?:19|20)\d\d)[/-](\d\d)[/-](\d\d)[/-][^/]")
_BEFORE_ADDRESS = re.compile(r"(?:From: )?\"?([^<>@:\"]+?)\"? <?[\w.+-]+(?:@| at )[\w-]+(?:\.[\w-]+)+>?")
_EVENT = re.compile(r"\.$|\d ?[-–]|[-–] ?\d|[^\W\d]:")


def byline_candidates(shown: Shown, attributes: Mapping[str, str], constants: Container[str]) -> Iterator[Candidate]:
    """The most reliable first."""
    yield from _marked_authors(shown, constants)
    marked = [
        Candidate(clue.name, day, clue.origin)
        for clue in shown.clues(*DATE_FIELDS)
        if (day := date_in(clue.text, shown.language, shown.habits.date_order))
    ]
    for at, line in _lines(shown, shown.near):
        author = _author(shown, at, line)
        if author:
            yield Candidate("author", author, "its byline")
        for one in _dates(shown, line, is_byline=bool(author) or shown.document.blocks[at].kind != "cell"):
            # The element that holds this date knows its time of day, and whether it is that of a change.
            yield next((held for held in marked if held.value[:10] == one.value and one.name != "modified"), one)
    yield from marked
    for label, value in attributes.items():
        if label.casefold() in words.listed("author") and (author := names_in(value, is_marked=True)):
            yield Candidate("author", author, f'the row "{label}" of its record')
    start = shown.outline.heading or 0
    first_post = [at for at in shown.kept if start < at <= start + OPENING] if is_forum(shown.document) else []
    for _, line in _lines(shown, [*first_post, *shown.opening]):
        yield from _dates(shown, line, is_byline=True)
    is_signed = False
    for _, line in _lines(shown, [*shown.end, *shown.foot]):
        yield from _dates(shown, line, is_byline=is_signed)
        is_signed = bool(words.pattern("published").match(line) and _by(shown.language).match(line))
    if (dated := _DATED_ADDRESS.search(shown.document.url)) and (day := date_in("-".join(dated.groups()), "")):
        yield Candidate("published", day, "its URL")


def _marked_authors(shown: Shown, constants: Container[str]) -> Iterator[Candidate]:
    """A name that never varies counts only where a byline stands. The names in one block are one byline's."""
    places = {*shown.near, *shown.kept, *shown.end}
    clues = [
        clue for clue in shown.clues("author", "name") if clue.start in places or f"author={clue.text}" not in constants
    ]
    for _, together in groupby(clues, lambda clue: (clue.start, clue.origin)):
        read = ((clue, names_in(clue.text, is_marked=True)) for clue in together)
        named = [(clue.text if clue.name == "name" else name, clue.origin) for clue, name in read if name]
        names = dict.fromkeys(name for name, _ in named)
        apart = [name for name in names if not any(name != other and name in other for other in names)]
        if apart:
            yield Candidate("author", ", ".join(apart), named[0][1])


def _lines(shown: Shown, places: list[int]) -> Iterator[tuple[int, str]]:
    for at in places:
        block = shown.document.blocks[at]
        is_dateline = "|" in block.text and not block.link_size  # "News | 17 May 2031"
        if is_dateline or not 0 < block.level < SMALL_HEADING:
            yield from ((at, line) for line in block.text.split("\n", MAX_LINES)[:MAX_LINES] if len(line) <= MAX_LINE)


@lru_cache(maxsize=256)
def _by(language: str) -> re.Pattern[str]:
    """ "By", "Posted by" or "Author:", at the start of a line or of one of its parts."""
    by, verb = words.pattern("by", language=language[:2]).pattern, words.pattern("published").pattern
    label = words.pattern("author").pattern
    return re.compile(rf"(?:^|[|·•,–—] ?|\d )(?:(?:(?:{verb}) )?(?:{by})[: ]|(?:{label}) ?[:：]) ?(.+)", re.I)


def _author(shown: Shown, at: int, line: str) -> str:
    if found := _by(shown.language).search(line):
        box = shown.document.blocks[at].box
        is_linked = any(link.box == box and link.anchor == found[1].split()[0] for link in shown.document.links)
        return names_in(found[1], is_marked=is_linked)
    if (verb := words.pattern("signed").search(line)) and YEAR.search(line):
        return names_in(line[: verb.start()], is_marked=True)
    found = _BEFORE_ADDRESS.fullmatch(line) if at in shown.kept else None
    return found[1] if found and names_in(found[1], is_marked=True) else ""


def _dates(shown: Shown, line: str, *, is_byline: bool) -> Iterator[Candidate]:
    line = _RUN_TOGETHER.sub(" ", line)
    dates, previous = find_dates(line, shown.language, shown.habits.date_order), 0
    for start, end, day in dates:
        lead, previous = line[max(previous, start - MAX_LEAD) : start].rpartition(". ")[2], end
        said = [found[0].casefold() for found in words.pattern(*DATE_FIELDS).finditer(lead)]
        # What follows "updated" belongs to the second date.
        change = words.pattern("modified").search(line, end)
        if said:
            yield Candidate(
                "modified" if said[-1] in words.listed("modified") else "published", day, "a line of its text"
            )
        elif (
            is_byline
            and (change or len(dates) == 1)
            and _is_date_line(shown, line[:start], line[end : change.start() if change else None])
        ):
            yield Candidate("published", day, "the date beside its heading")


def _is_date_line(shown: Shown, before: str, after: str) -> bool:
    """A sentence with a date in it, or a span of hours, tells of an event. A mail's date has its zone."""
    rest = before + after
    if _by(shown.language).search(rest.strip()) or (before.startswith("Date: ") and after.count(":") == 2):
        return True
    # As in "Ann Lee | May 2, 2031 | Rye and barley", which may be long.
    is_set_off = before.rstrip()[-1:] in _SEPARATORS and after.lstrip()[:1] in _SEPARATORS
    return (is_set_off or len(rest.split()) <= 6) and not _EVENT.search(rest)


def searched_date(shown: Shown) -> str:
    """Ask htmldate, which knows many more places for a date, but reads the whole page again.

    It guesses at 01/02/2031, and cannot tell whose date it has found.
    """
    document, outline = shown.document, shown.outline
    if len(document.markup) > MAX_MARKUP or not YEAR.search(document.markup):
        return ""
    from htmldate import find_date

    day = find_date(document.markup, extensive_search=False, original_date=True) or ""
    # The structured data has been read already, so a date from there is a review's, a teaser's or that of a change.
    if day in str(document.fields.get("structured")):
        return ""
    places = {
        at
        for at, block in enumerate(document.blocks)
        for *_, found in find_dates(block.text, shown.language)
        if found == day
    }
    if not places.isdisjoint(outline.in_teasers | outline.comments):
        return ""
    return day if places or day in document.markup or day.replace("-", "/") in document.markup else ""
