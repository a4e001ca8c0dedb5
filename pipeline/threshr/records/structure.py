"""What a page's plain text does not show of its structure. Each offset is into that text."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

SectionKind = Literal["heading", "entry", "comments", "rest", "page"]


class Section(NamedTuple):
    """The text from `start` to the next one's start.

    An `entry` is a reference's term with its description. `rest` is where an outer section goes on after an entry or
    the comments, and `page` where a section goes on in a PDF's next page: both repeat that section's heading and depth.
    """

    start: int  # of its heading, in the page's text
    heading: str
    anchor: str = ""  # the nearest fragment that links to it, if there is one
    depth: int = 1  # how many headings lead to it, with its own
    kind: SectionKind = "heading"
    heading_chars: int = 0  # of the heading, term or signatures that it opens with


class Formatted(NamedTuple):
    """A range that is not plain paragraphs. Of a list's item, it is the first block."""

    start: int
    end: int
    kind: Literal["code", "table", "item"]
    number: int | None = None  # of an item in an ordered list


class Structure(NamedTuple):
    sections: Sequence[Section] = ()
    formatted: Sequence[Formatted] = ()
