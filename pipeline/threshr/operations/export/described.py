"""Describe each page in a line: its title, its place in its site, and a few words on what it holds."""

import re
from dataclasses import dataclass
from itertools import accumulate
from urllib.parse import unquote

from threshr.operations.export.contents import Row
from threshr.operations.export.selection import Exported
from threshr.outline.text import is_prose, words_of
from threshr.output.llms_txt import one_line
from threshr.output.wording import shortened
from threshr.store.database import as_dicts

MAX_NOTES, MAX_TITLE = 200, 200  # characters
_MIN_NOTES = 60
_OPENING = 3000  # characters of a page's text, in which its first sentence is looked for
_INDEX = re.compile(r"(?:index|default)(?:\.\w+)?", re.I)
_SENTENCES = re.compile(r".*(?:[.!?](?= )|[。！？])")

Steps = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Described:
    url: str
    host: str
    path: Steps  # the same for `/a`, `/a/` and `/a/index.html`
    title: str
    html_title: str
    language: str | None
    notes: str
    summary: str  # of its site, should it be the home page
    is_exported: bool
    is_seed: bool
    is_optional: bool

    def heads(self, folder: Steps) -> bool:
        """Whether it is that folder's own page."""
        return self.path == folder and "?" not in self.url


def described_pages(exported: Exported) -> list[Described]:
    """The exported pages and the others on their hosts, the best first."""
    result = exported.tables.run("export/described_pages", exported_pages=exported.pages, opening_length=_OPENING)
    return list(map(_described, as_dicts(result)))


def _described(row: Row) -> Described:
    title, description = one_line(row["title"] or ""), one_line(row["description"])
    if words_of(description) in ([], words_of(row["html_title"])):
        description = ""
    lines = [line for line in map(one_line, (row["opening"] or "").split("\n")) if line and line != title]
    # What opens a listing is about its first entry.
    lines = lines if row["is_content"] else []
    prose = list(filter(is_prose, lines))
    own = "" if row["shares_description"] or words_of(description) == words_of(title) else description
    return Described(
        url=row["url"],
        host=row["host"],
        path=_path(row["url"]),
        title=shortened(title, MAX_TITLE),
        html_title=row["html_title"],
        language=row["language"],
        notes=_cut(own or _opening(prose or lines)),
        summary=_cut(description or "".join(prose[:1])),
        is_exported=row["is_exported"],
        is_seed=row["is_seed"],
        is_optional=not (row["is_content"] and row["is_searchable"]),
    )


def _path(url: str) -> Steps:
    """A script's route, as in `/#/guide/start`, goes on from the path."""
    address, _, route = url.partition("#")
    steps = [*address.partition("?")[0].split("/")[3:], *route.lstrip("!").partition("?")[0].split("/")]
    return tuple(unquote(step) for step in steps if step and not _INDEX.fullmatch(step))


def _opening(lines: list[str]) -> str:
    """A short first line, such as "New in version 3.", says too little alone."""
    return next((text for text in accumulate(lines, "{} {}".format) if len(text) >= _MIN_NOTES), " ".join(lines))


def _cut(text: str) -> str:
    """After a sentence, or else a word, unless that would leave too little."""
    if len(text) <= MAX_NOTES:
        return text
    if (whole := _SENTENCES.match(text[: MAX_NOTES + 1])) and _MIN_NOTES <= whole.end() <= MAX_NOTES:
        return whole[0]
    space = text.rfind(" ", MAX_NOTES // 2, MAX_NOTES)
    return shortened(text, space + 1 if space > 0 else MAX_NOTES)
