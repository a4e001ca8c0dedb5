"""Rows as they are found on a page, before their table has its name."""

from collections.abc import Sequence
from typing import NamedTuple


class Shown(NamedTuple):
    texts: list[str]  # several, if it is a list
    at: int  # the first block that shows it


Row = dict[str, Shown]  # by the column's name


class Found(NamedTuple):
    shape: str  # the same for rows of one table, on any page
    name: str  # by its own markup
    rows: list[Row]
    blocks: Sequence[range]
    is_labelled: bool  # whether the page names its columns
