"""Find the rows within a page: those of its tables, and its entries that have no page of their own."""

import re
from collections.abc import Container
from dataclasses import dataclass

from threshr.outline import Outline
from threshr.outline.comments import is_forum
from threshr.outline.slots import key_of
from threshr.records import words
from threshr.tabular.entries import entry_lists
from threshr.tabular.found import Found, Row, Search, Shown
from threshr.tabular.grids import grids
from threshr.tabular.naming import unused
from threshr.tabular.phrases import label_of

MAIN_SHARE = 0.5  # of a page's text, in the rows that it is for
MAX_SECTION = 80  # characters of a heading that is a value of the rows below it


@dataclass
class Rows:
    key: int  # the same for rows of one shape, on any page
    name: str
    rows: list[Row]
    is_main: bool  # whether they are most of the page's text, on a page that has no other subject

    def are_labelled_by(self, labels: Container[str]) -> bool:
        """Whether they are the page's own facts, each opening with one of the labels that its host's pages share."""
        openings = (min(row.values(), key=lambda shown: shown.at).texts[0] for row in self.rows)
        return sum(label_of(text) in labels for text in openings) > MAIN_SHARE * len(self.rows)


def rows_within(search: Search) -> list[Rows]:
    outline, blocks = search.outline, search.outline.document.blocks
    found = list(grids(search))
    if not is_forum(outline.document):
        found += entry_lists(search, found)
    shapes: dict[str, list[Found]] = {}
    for one in sorted(found, key=lambda one: one.blocks[0].start):
        shapes.setdefault(one.shape, []).append(one)
    inside = {at for one in found for held in one.blocks for at in held}
    others = (
        (at for at in range(outline.heading or 0, len(blocks)) if at not in inside and not blocks[at].level)
        if found
        else ()
    )
    whole = sum(search.size(one.blocks) for one in found) + sum(
        len(blocks[at].text) - blocks[at].link_size for at in others if search.is_own(at)
    )
    has_subject = outline.document.declared.is_specific or not inside.issuperset(outline.price[:1])
    mains = {
        shape
        for shape, some in shapes.items()
        if not has_subject and sum(search.size(one.blocks) for one in some) > MAIN_SHARE * whole
    }
    return [
        Rows(key_of(shape), some[0].name, _with_sections(outline, some, inside), shape in mains)
        for shape, some in shapes.items()
        if shape in mains or any(one.is_sure for one in some)
    ]


def list_name(title: str) -> str:
    """What the titles of all the pages of one list have in common."""
    counted = rf"(?:{words.pattern('page').pattern})\W*\d+(?:\D{{1,6}}\d+)?|\d+ ?[-–/] ?\d+(?:\D{{1,6}}\d+)?|\(\d+\)"
    return " ".join(re.findall(r"\w+", re.sub(counted, "", title.casefold())))


def _with_sections(outline: Outline, found: list[Found], inside: Container[int]) -> list[Row]:
    """Where rows stand under several headings, such as the days of a timetable, each row has its own as a value."""
    blocks, rows = outline.document.blocks, [row for one in found for row in one.rows]
    sections: list[int | None] = []
    last, start = None, (outline.heading or 0) + 1
    for row in rows:
        end = min(one.at for one in row.values())
        last = next((at for at in range(end - 1, start - 1, -1) if blocks[at].level and at not in inside), last)
        sections.append(last if last is None or len(blocks[last].text) <= MAX_SECTION else None)
        start = max(start, end)
    if len(set(sections)) < 2:
        return rows
    name = unused("section", {name for row in rows for name in row})
    return [
        row if at is None else {name: Shown([blocks[at].text], at)} | row
        for row, at in zip(rows, sections, strict=True)
    ]
