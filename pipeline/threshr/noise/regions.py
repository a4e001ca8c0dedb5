"""Name the parts of a page, so that they can be recognised on other pages.

A region is a path of steps from `body`. A step is a tag with those of its classes and id that are common on the host,
so that names which belong to one page drop out.
"""

import re
from collections.abc import Container, Sequence
from functools import lru_cache
from hashlib import blake2b

from threshr.records.documents import Block, Box

ROOT = "body"
SEPARATOR = " > "
STEP_CLASSES = 3  # later ones tend to be states and categories, which would split a region
EDGE_CHILDREN = 3
OPENING_CHARS = 24

_OPENING = re.compile(r':(?:first|last)\("[^>]*"\)$')
_DIGITS = re.compile(r"\d+")


@lru_cache(maxsize=8192)
def key_of(text: str) -> int:
    """A signed 64-bit key that is the same in every process."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


def names_of(classes: str, element_id: str) -> list[str]:
    names = [f".{name}" for name in classes.split()]
    return [f"#{'_'.join(element_id.split())}", *names] if element_id else names


def step_names(names: Sequence[str], common: Container[str]) -> list[str]:
    known = [name for name in names if name in common]
    return known[: STEP_CLASSES + (bool(known) and known[0][0] == "#")]


def without_numbers(text: str) -> str:
    return _DIGITS.sub("0", text)


def children_of(boxes: Sequence[Box], parent: int) -> list[int]:
    children = []
    index, stop = parent + 1, boxes[parent].stop
    while index < stop:
        children.append(index)
        index = boxes[index].stop
    return children


def edge_openings(boxes: Sequence[Box], blocks: Sequence[Block], children: Sequence[int]) -> dict[int, str]:
    """Name the first and last few children by their opening words, as in `p:last("Next:")`.

    On a site with no class names, nothing else tells the footer's paragraph from the author's.
    """
    worded = [index for index in children if boxes[index].start < boxes[index].end]
    half = len(worded) // 2
    openings = {}
    for edge, indexes in (("first", worded[:half][:EDGE_CHILDREN]), ("last", worded[half:][-EDGE_CHILDREN:])):
        for index in indexes:
            block = blocks[boxes[index].start]
            text = next((piece for piece in block.pieces if any(map(str.isalpha, piece))), block.text)
            opening = without_numbers(" ".join(text[:200].split()))[:OPENING_CHARS]
            openings[index] = f':{edge}("{opening.replace(">", "")}")'
    return openings


def without_opening(region: str) -> str:
    return _OPENING.sub("", region)


def readable_path(boxes: Sequence[Box], index: int) -> str:
    steps = []
    while index > 0:
        box = boxes[index]
        steps.append(box.tag + "".join(names_of(box.classes, box.id)[:STEP_CLASSES]))
        index = box.parent
    return SEPARATOR.join([ROOT, *reversed(steps)])
