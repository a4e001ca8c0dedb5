"""Find the rows within a page: those of its tables, and its entries that have no page of their own."""

import re
from collections.abc import Callable, Container
from dataclasses import dataclass
from itertools import accumulate

from threshr.outline import Outline
from threshr.outline.slots import key_of
from threshr.records import words
from threshr.tabular.entries import entry_lists
from threshr.tabular.found import Found, Row, Shown
from threshr.tabular.grids import grids
from threshr.tabular.naming import unused
from threshr.tabular.readings import Style

MAIN_SHARE = 0.5  # of a page's text, in the rows that it is for
MAX_SECTION = 80  # characters of a heading that is a value of the rows below it


@dataclass
class Rows:
    key: int  # the same for rows of one shape, on any page
    name: str
    rows: list[Row]
    is_main: bool
    is_labelled: bool


def rows_within(
    outline: Outline,
    kept: Container[int] | None,
    style: Style,
    known: Container[int] = (),
    asked: set[int] | None = None,
) -> list[Rows]:
    """`kept` are the boxes that cleaning kept, if there is a template. One row is enough for a `known` shape.

    The keys of the shapes that were looked at are added to `asked`.
    """
    blocks = outline.document.blocks
    asked = set() if asked is None else asked
    is_later = is_later_page(outline.document.url)

    def is_own(at: int) -> bool:
        return at not in outline.said and (not outline.is_aside(at) if kept is None else blocks[at].box in kept)

    def may_be_one(shape: str) -> bool:
        asked.add(key_of(shape))
        return is_later or key_of(shape) in known

    found = list(grids(outline, is_own, may_be_one, style))
    found += entry_lists(outline, is_own, may_be_one, style, [one.blocks for one in found])
    shapes: dict[str, list[Found]] = {}
    for one in sorted(found, key=lambda one: one.blocks[0].start):
        shapes.setdefault(one.shape, []).append(one)
    if not shapes:
        return []
    before = [0, *accumulate(len(block.text) for block in blocks)]
    inside = {at for one in found for held in one.blocks for at in held}
    is_said: Callable[[int], bool] = lambda at: at not in inside and not blocks[at].level and is_own(at)
    rest = sum(
        len(blocks[at].text) - blocks[at].link_size for at in range(outline.heading or 0, len(blocks)) if is_said(at)
    )
    sizes = {
        shape: sum(before[b.stop] - before[b.start] for one in some for b in one.blocks)
        for shape, some in shapes.items()
    }
    return [
        Rows(
            key_of(shape),
            some[0].name,
            _with_sections(outline, some, inside),
            sizes[shape] > MAIN_SHARE * (rest + sum(sizes.values())),
            some[0].is_labelled,
        )
        for shape, some in shapes.items()
    ]


def is_later_page(url: str) -> bool:
    """Whether an address names a page of a list after its first, which may hold only what was left over."""
    return bool(
        re.search(
            rf"(?:{words.pattern('page').pattern})[-_/=]?(?:[2-9]|[1-9]\d)",
            url.partition("//")[2].partition("/")[2],
            re.I,
        )
    )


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
