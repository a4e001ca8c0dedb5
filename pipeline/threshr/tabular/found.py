"""The search for rows within a page, and rows as it finds them, before their table has its name."""

import re
from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from threshr.outline import Outline
from threshr.outline.slots import key_of
from threshr.records import words
from threshr.tabular.phrases import Lines
from threshr.tabular.readings import Style


class Shown(NamedTuple):
    texts: list[str]  # several, if it is a list
    at: int  # the first block that shows it
    is_labelled: bool = False  # by a header. What is not may turn out to be the same in each row, as a button is


Row = dict[str, Shown]  # by the column's name


class Found(NamedTuple):
    shape: str  # the same for rows of one table, on any page
    name: str  # by its own markup
    rows: list[Row]
    blocks: Sequence[range]
    is_sure: bool = True  # or else they are rows only if they are what the page is for


@dataclass(frozen=True)
class Search:
    outline: Outline
    style: Style
    kept: Collection[int] | None = None  # the boxes that cleaning kept, if there is a template
    known: Container[int] = ()  # the keys of the shapes that are rows on the host's other pages
    asked: set[int] = field(default_factory=set)  # those that were looked up
    min_size: int = 0  # characters of the rows that are sought

    def is_own(self, at: int) -> bool:
        outline = self.outline
        is_kept = not outline.is_aside(at) if self.kept is None else outline.document.blocks[at].box in self.kept
        return is_kept and at not in outline.said

    @property
    def first_box(self) -> int:
        """Rows are sought from here to `last_box`."""
        return 0 if self.outline.heading is None else self.outline.document.blocks[self.outline.heading].box + 1

    @property
    def last_box(self) -> int:
        return len(self.outline.document.boxes) if self.kept is None else max(self.kept, default=0)

    def may_be_few(self, shape: str) -> bool:
        """The last page of a list holds only what was left over."""
        self.asked.add(key_of(shape))
        return key_of(shape) in self.known or self._is_later_page

    def size(self, held: Iterable[range]) -> int:
        """Links count for half, since a menu is all links."""
        return sum(self._size_before[blocks.stop] - self._size_before[blocks.start] for blocks in held)

    @cached_property
    def main_size(self) -> int:
        """Smaller rows are not what the page is for, since its prose is far longer."""
        blocks = self.outline.document.blocks
        return sum(len(blocks[at].text) - blocks[at].link_size for at in self.lines.paragraphs if self.is_own(at)) // 2

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.outline.document)

    @cached_property
    def _size_before(self) -> list[int]:
        return [0, *accumulate([len(block.text) - block.link_size // 2 for block in self.outline.document.blocks])]

    @cached_property
    def _is_later_page(self) -> bool:
        later = rf"(?:{words.pattern('page').pattern})[-_/=]?(?:[2-9]|[1-9]\d)"
        return bool(re.search(later, self.outline.document.url.partition("//")[2].partition("/")[2], re.I))
