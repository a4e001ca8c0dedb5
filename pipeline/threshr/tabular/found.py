"""Rows as they are found on a page, before their table has its name."""

from collections.abc import Sequence
from typing import NamedTuple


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
