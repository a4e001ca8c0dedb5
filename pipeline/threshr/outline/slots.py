"""Name the places in a page's layout, so that they can be recognised on other pages.

A slot is a path of steps from `body`. A step is a tag with those of its classes and id that are common on the host,
so that names which belong to one page drop out.
"""

import re
from collections.abc import Container, Sequence
from functools import lru_cache

from threshr.outline.text import without_numbers
from threshr.records.documents import Block, Box
from threshr.records.keys import stable_key

ROOT = "body"
SEPARATOR = " > "
STEP_CLASSES = 3  # later ones tend to be states and categories, which would split a slot
EDGE_CHILDREN = 3
OPENING_CHARS = 24

_OPENING = re.compile(r':(?:first|last|after)\("[^>]*"\)$')


key_of = lru_cache(maxsize=8192)(stable_key)  # the same slots and names come on each page


def key_within(scope: str, key: int | str) -> int:
    """A key or a text as one table has it, so that a change to that table touches no other's pages."""
    return (key_of(scope) if scope else 0) ^ (key_of(key) if isinstance(key, str) else key)


@lru_cache(maxsize=8192)
def names_of(classes: str, element_id: str) -> tuple[str, ...]:
    names = tuple(f".{name}" for name in classes.split())
    return (f"#{'_'.join(element_id.split())}", *names) if element_id else names


def step_names(names: Sequence[str], common: Container[str]) -> list[str]:
    known = [name for name in names if name in common]
    return known[: STEP_CLASSES + (bool(known) and known[0][0] == "#")]


def slot_below(parent: str, box: Box, common: Container[str]) -> str:
    return parent + SEPARATOR + box.tag + "".join(step_names(names_of(box.classes, box.id), common))


def parted(slot: str, other: str) -> tuple[list[str], list[str]]:
    """The steps that a slot shares with another, and the rest of its own."""
    steps, others = slot.split(SEPARATOR), other.split(SEPARATOR)
    shared = next((at for at, step in enumerate(steps) if others[at : at + 1] != [step]), len(steps))
    return steps[:shared], steps[shared:]


def edge_openings(boxes: Sequence[Box], blocks: Sequence[Block], children: Sequence[int]) -> list[tuple[int, str]]:
    """Name the first and last few children by their opening words, as in `p:last("Next:")`, or as `p:after("#text")`.

    On a site with no class names, nothing else tells the footer's paragraph from the author's.
    """
    worded = [index for index in children if boxes[index].start < boxes[index].end]
    half, before = len(worded) // 2, dict(zip(worded[1:], worded, strict=False))
    openings = []
    for edge, indexes in (("first", worded[:half][:EDGE_CHILDREN]), ("last", worded[half:][-EDGE_CHILDREN:])):
        for index in indexes:
            box, block = boxes[index], blocks[boxes[index].start]
            text = next((piece for piece in block.pieces if any(map(str.isalpha, piece))), block.text)
            named = [(edge, without_numbers(" ".join(text[:200].split())))]
            if not (box.id or box.classes) and index in before and boxes[before[index]].id:
                named.append(("after", f"#{boxes[before[index]].id}"))
            openings += [(index, f':{how}("{words[:OPENING_CHARS].replace(">", "")}")') for how, words in named]
    return openings


def without_opening(slot: str) -> str:
    return _OPENING.sub("", slot)


def readable_path(boxes: Sequence[Box], index: int) -> str:
    steps = []
    while index > 0:
        box = boxes[index]
        steps.append(box.tag + "".join(names_of(box.classes, box.id)[:STEP_CLASSES]))
        index = box.parent
    return SEPARATOR.join([ROOT, *reversed(steps)])
