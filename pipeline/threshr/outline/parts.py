"""A page's boxes as a tree, and the parts that their tags, classes and ids name."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from threshr.records import software
from threshr.records.documents import Box, Document

ASIDES = frozenset(
    {"navigation", "footer", "sidebar", "related", "reviews", "filter"}
)  # the parts that are not about a page's subject

_NAME_WORDS = re.compile(r"[A-Z]?[a-z]+")


def children_of(boxes: Sequence[Box], parent: int) -> list[int]:
    children = []
    index, stop = parent + 1, boxes[parent].stop
    while index < stop:
        children.append(index)
        index = boxes[index].stop
    return children


def boxes_around(document: Document, at: int) -> Iterator[Box]:
    """The boxes that hold a block, from its own outwards, less `body`."""
    index = document.blocks[at].box
    while index > 0:
        yield document.boxes[index]
        index = document.boxes[index].parent


def holds(box: Box, at: int | None) -> bool:
    return at is not None and box.start <= at < box.end


def tag_paths(boxes: Sequence[Box]) -> list[int]:
    """For each box, a number for the path of tags that leads to it. It is the same on every page."""
    paths = [0] * len(boxes)
    for index, box in enumerate(boxes):
        paths[index] = _tag_path(paths[box.parent], box.tag)
    return paths


@lru_cache(maxsize=4096)
def _tag_path(outer: int, tag: str) -> int:
    return (outer * 31 + int.from_bytes(tag.encode())) % (2**31 - 1)


@lru_cache(maxsize=4096)
def parts_named(names: str) -> frozenset[str]:
    """The parts of software.toml that these tags, classes and ids name."""
    parts = software.parts()
    return frozenset(parts[word] for word in map(str.lower, _NAME_WORDS.findall(names)) if word in parts)


def parts_of(box: Box) -> frozenset[str]:
    return parts_named(f"{box.tag} {box.classes} {box.id}")


def parts_around(document: Document, at: int, heading: int | None) -> set[str]:
    """The parts that a block stands in, apart from the page's heading. An article's own footer is none."""
    named: set[str] = set()
    for box in boxes_around(document, at):
        if holds(box, heading):
            return named - {"footer"} if box.tag in ("article", "main") else named
        named |= parts_of(box)
    return named
