"""Find who wrote a page and when, from what it shows."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from threshr.documents.declared import date_in
from threshr.documents.written_dates import find_dates
from threshr.records.documents import Block, Clue, Document

MAX_MARKUP = 2_000_000
SMALL_HEADING = 4  # from this level on, a heading may be only a style of byline
MAX_LINE = 160  # characters of a byline
_BY = r"(?i:(?:(?:written|posted|published|submitted|words|story) )?by|author|von|par|por|door|av|autor|auteur|автор)"
_PARTICLES = {
    "and",
    "&",
    "de",
    "van",
    "von",
    "der",
    "den",
    "da",
    "di",
    "la",
    "le",
    "del",
    "al",
    "bin",
    "und",
    "et",
    "y",
}
_OPENS_BYLINE = re.compile(rf"(?:^|[|·•,–—] ?|\d ){_BY}(?::\s*| )(.+)")
_SIGNATURE = re.compile(r"(?:written|posted|published) by ", re.I)
_BY_PREFIX = re.compile(rf"^(?:{_BY}(?::\s*| ))+")
_AFTER_NAME = re.compile(r" (?:on|in|am|le|el|at|published|updated|posted|last)\b|\s*[|·•/(\n\d]| [-–—] |,", re.I)
_NO_NAME = re.compile(
    r"\b(?:authors?|posts?|about|view|more|read|follow|share|profile|articles?|by|min)\b|[:?!@]", re.I
)
_MODIFIED = re.compile(
    r"(?:updated?|modified|edited|revised|aktualisiert|geändert|bearbeitet|mis à jour|modifiée?|modification"
    r"|actualizad[oa]|aggiornat[oa]|uppdaterad|bijgewerkt|обновлено|更新)\b[^.\d]{0,25}$",
    re.I,
)
_PUBLISHED = re.compile(
    r"(?:published|posted|submitted|written|created|veröffentlicht|publiée?|publicad[oa]|pubblicat[oa]|publicerad"
    r"|gepubliceerd|опубликовано|公開|发布|發佈)\b[^.\d]{0,45}$",
    re.I,
)
_THEN_MODIFIED = re.compile(r"\W*(?:last )?(?:updated|modified|edited)\b.*", re.I)
_ANY_DATE = re.compile(
    r"(?:19|20)\d\d[-/]\d\d[-/]\d|\d(?:st|nd|rd|th|\.)?,? (?:\w+,? )?(?:19|20)\d\d|\d[./](?:19|20)\d\d"
)
_CENTURY = re.compile(r"(?:19|20)\d\d")
# Only CSS holds these apart: "Ann LeeMay 2, 20315 min read".
_RUN_TOGETHER = re.compile(r"(?<=[a-z])(?=[A-Z][a-z]{2,8}\.? \d)|(?<= 20\d\d)(?=\d\d? ?min)")
_SEPARATORS = ("", "|", "·", "•")
_DATED_ADDRESS = re.compile(r"/((?:19|20)\d\d)[/-](\d\d)[/-](\d\d)[/-][^/]")


class Places(NamedTuple):
    """Where a page shows facts about itself. None holds a comment or a teaser, and all but `own` may be template."""

    own: list[Block]  # its text
    near: list[Block]  # around its heading
    opening: list[Block]  # the further short lines between its heading and its first paragraph
    end: list[Block]  # at the end of its text, and of the page
    first_post: list[Block]  # around the start of a thread


def byline_clues(document: Document, places: Places, language: str) -> Iterator[Clue]:
    """The most reliable first."""
    _, near, opening, edges, first_post = places
    for clue in document.clues:
        if clue.name == "author" and (name := _name(clue.text, is_marked=True)):
            yield Clue(clue.name, name, clue.origin)
    marked = [
        Clue(clue.name, day, clue.origin)
        for clue in document.clues
        if clue.name in ("published", "modified") and (day := date_in(clue.text, language))
    ]
    for block in near:
        is_dateline = block.level == 3 and "|" in block.text and not block.link_size  # "News | 17 May 2031"
        if len(block.text) <= MAX_LINE and (is_dateline or not 0 < block.level < SMALL_HEADING):
            found = _OPENS_BYLINE.search(block.text)
            if found and (name := _name(found[1], is_marked=False)):
                yield Clue("author", name, "its byline")
            for clue in _dates(block.text, language, is_byline=bool(found) or block.kind != "cell"):
                # The element that holds this date knows its time of day, and whether it is that of a change.
                yield next((one for one in marked if one.text[:10] == clue.text and clue.name != "modified"), clue)
    yield from marked
    for block in [*first_post, *opening]:
        if len(block.text) <= MAX_LINE and not block.level:
            yield from _dates(block.text, language, is_byline=True)
    for before, block in zip([None, *edges], edges, strict=False):
        if len(block.text) <= MAX_LINE:
            is_signed = before is not None and bool(_SIGNATURE.match(before.text)) and len(before.text) <= MAX_LINE
            yield from _dates(block.text, language, is_byline=is_signed)
    if (dated := _DATED_ADDRESS.search(document.url)) and (day := date_in("-".join(dated.groups()), language)):
        yield Clue("published", day, "its URL")


def _dates(text: str, language: str, *, is_byline: bool) -> Iterator[Clue]:
    if not _CENTURY.search(text):
        return
    text = _RUN_TOGETHER.sub(" ", text)
    dates = find_dates(text, language)
    for start, end, day in dates:
        # What follows "updated" belongs to the second date.
        after = "" if (change := _THEN_MODIFIED.fullmatch(text, end)) else text[end:]
        if _MODIFIED.search(text, 0, start):
            yield Clue("modified", day, "a line of its text")
        elif _PUBLISHED.search(text, 0, start):
            yield Clue("published", day, "a line of its text")
        elif is_byline and (change or len(dates) == 1) and _is_date_line(text[:start], after):
            yield Clue("published", day, "the date beside its heading")


def _is_date_line(before: str, after: str) -> bool:
    """A sentence with a date in it, or a span of hours, tells of an event."""
    rest = before + after
    # As in "Ann Lee | May 2, 2031 | Rye and barley", which may be long.
    is_set_off = before.rstrip()[-1:] in _SEPARATORS and after.lstrip()[:1] in _SEPARATORS
    return bool(_OPENS_BYLINE.search(rest.strip())) or (
        (is_set_off or len(rest.split()) <= 6) and not re.search(r"\.$|\d ?[-–]|[-–] ?\d|[^\W\d]:", rest)
    )


def _name(text: str, *, is_marked: bool) -> str:
    """The name that opens the text. Where no markup says that it is one, it must be written like one."""
    words = _AFTER_NAME.split(_BY_PREFIX.sub("", text), maxsplit=1)[0].split()
    name = " ".join(words).strip(" -–—.")
    if not 1 < len(name) <= 60 or len(words) > 6 or _NO_NAME.search(name) or re.fullmatch(_BY, name):
        return ""
    is_capitalised = all(not word[0].islower() or word in _PARTICLES for word in words)
    return name if is_capitalised or (is_marked and len(words) == 1) else ""


def searched_date(document: Document, foreign: Iterable[Block], language: str) -> str:
    """Ask htmldate, which knows many more places for a date, but reads the whole page again.

    It guesses at 01/02/2031, and cannot tell whose date it has found. `foreign` are the blocks of comments and teasers.
    """
    if not document.markup or len(document.markup) > MAX_MARKUP or not _ANY_DATE.search(document.markup):
        return ""
    from htmldate import find_date

    day = find_date(document.markup, extensive_search=False, original_date=True) or ""
    # The structured data has been read already, so a date from there is a review's, a teaser's or that of a change.
    if day in str(document.fields.get("structured")):
        return ""
    if any(day == found for block in foreign for *_, found in find_dates(block.text, language)):
        return ""
    shown = (found for block in document.blocks for *_, found in find_dates(block.text, language))
    return day if day in document.markup or day.replace("-", "/") in document.markup or day in shown else ""
