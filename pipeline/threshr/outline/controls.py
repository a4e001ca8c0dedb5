"""Find the blocks that say nothing of their own: controls, and those that say their neighbour again."""

import re
from collections import Counter
from collections.abc import Container, Iterator

from threshr.outline.text import is_prose, words_of
from threshr.records.documents import Box, Document
from threshr.records.prices import is_price_line

_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")  # in a text's Markdown source


def find_controls(document: Document, heading: int | None) -> frozenset[int]:
    """Dialogs, forms for comments, and the blocks that hold only buttons or options. None holds the page's heading."""
    found: set[int] = set()
    left: dict[int, str] = {}  # of a block's text, without its buttons
    for clue in document.clues:
        held = range(clue.start, clue.end)
        if clue.name != "control" or heading in held:
            continue
        if not clue.text:
            found.update(held)
            continue
        said = "".join(clue.text.split())
        for at in held:
            text = left[at] if at in left else "".join(document.blocks[at].text.split())
            left[at] = "" if text in said else text.replace(said, "", 1)
    bare = (at for at, text in left.items() if not any(map(str.isalnum, text)))
    return frozenset(found.union(at for at in bare if not document.blocks[at].level))


def find_repeats(document: Document, heading: int | None, template: Container[int]) -> dict[int, int]:
    """A copy for another size of screen, for screen readers or for an editor is styled unlike what it repeats."""
    boxes, blocks = document.boxes, document.blocks
    found = {} if heading is None else dict.fromkeys(_heading_copies(document, heading, template), heading)
    for at in range(1, len(blocks)):
        before, block = blocks[at - 1], blocks[at]
        # Two cells of a row may well say the same.
        is_same = before.text == block.text and block.kind != "cell" and _differ(boxes[before.box], boxes[block.box])
        if is_same and (block.text.endswith((":", "：")) or is_price_line(block.text)):
            found[at - (at == heading)] = at - (at != heading)
    for box in boxes:
        if box.stop == len(boxes) or (following := boxes[box.stop]).parent != box.parent or not _differ(box, following):
            continue
        if box.start < box.end and following.start < following.end and _says_again(document, box, following):
            found |= dict.fromkeys(range(following.start, following.end), box.start)
    return found


def _heading_copies(document: Document, heading: int, template: Container[int]) -> Iterator[int]:
    """A banner may say the heading too, with nothing but template between the two."""
    boxes, blocks, first = document.boxes, document.blocks, document.blocks[heading]
    for places in (range(heading - 1, -1, -1), range(heading + 1, len(blocks))):
        for at in places:
            block = blocks[at]
            if first.level and block.level and block.text == first.text and _differ(boxes[block.box], boxes[first.box]):
                yield at
            elif block.box not in template:
                break


def _differ(one: Box, other: Box) -> bool:
    return one.classes != other.classes


def _says_again(document: Document, first: Box, second: Box) -> bool:
    blocks = document.blocks
    opening = blocks[first.start].text[:12]
    if opening not in blocks[second.start].text[:16] or first.tag in ("td", "th"):
        return False
    held = [blocks[box.start : box.end] for box in (first, second)]
    said, again = (Counter(words_of(_LINK_TARGET.sub("", " ".join(b.text for b in some)))) for some in held)
    # An example is often followed by what it prints.
    has_prose = any(block.kind != "code" and is_prose(block.text) for block in held[0])
    return has_prose and said == again and held[1][0].kind != "code"
