"""What a chunker is given, and what it returns."""

from dataclasses import dataclass, field
from typing import Protocol

from selectolax.lexbor import LexborHTMLParser, LexborNode

from threshr.records.documents import Block, Box, Clue, Link


@dataclass(frozen=True, slots=True)
class ChunkOptions:
    skip_tags: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    with_marks: bool = False  # also gather `Block.spans` and `Layout.pictures`, which only Markdown needs
    # The `mem_id`s of the elements that the page's styles leave unread, and of those that they strike out.
    unseen: frozenset[int] = frozenset()
    struck: frozenset[int] = frozenset()


@dataclass(slots=True)
class Layout:
    boxes: list[Box] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)  # each `url` as written: the caller resolves it
    link_titles: set[str] = field(default_factory=set)
    pictures: list[tuple[int, Block]] = field(default_factory=list)  # as in `Document`
    clues: list[Clue] = field(default_factory=list)
    # The element of each box, or the one around an anonymous box. Without them, `explain` offers no selectors.
    elements: list[LexborNode] = field(default_factory=list)


class Chunker(Protocol):
    """The extension point `threshr.chunkers`. It is built with no arguments, and may change the tree."""

    def chunk(self, tree: LexborHTMLParser, options: ChunkOptions) -> Layout: ...
