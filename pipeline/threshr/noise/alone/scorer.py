"""Score each block of one page from 0 to 1 by how much it looks like content, with no knowledge of its site."""

from itertools import accumulate

from threshr.outline import Outline
from threshr.outline.parts import ASIDES, holds, parts_of
from threshr.outline.text import is_prose
from threshr.records.documents import Block

_BOILERPLATE = ASIDES | {"comments", "sharing", "appeal", "dialog", "breadcrumbs", "trail"}
_CONTENT = {"main", "article", "text", "post"}


def boilerplate_hints(outline: Outline) -> list[int]:
    """For each box, what the nearest meaningful tag or class says: 1 is boilerplate, -1 is content, 0 is nothing."""
    document = outline.document
    totals = [0, *accumulate(len(block.text) - block.link_size for block in document.blocks)]
    hints = [0]
    for box in document.boxes[1:]:
        parts = parts_of(box)
        # The name of what holds the heading or most of the page says nothing: `has-sidebar`.
        is_wrapper = holds(box, outline.heading) or 2 * (totals[box.end] - totals[box.start]) > totals[-1]
        hint = 1 if parts & _BOILERPLATE and not is_wrapper else -1 if parts & _CONTENT else 0
        outer = hints[box.parent]
        hints.append(outer if outer > 0 else hint or outer)
    return hints


def score_blocks(outline: Outline) -> list[float]:
    hints = boilerplate_hints(outline)
    return [_score(block, hints[block.box]) for block in outline.document.blocks]


def _score(block: Block, hint: int) -> float:
    """Its share of plain text: a third of that unless it is prose or code, and a third again in boilerplate."""
    plain = 1 - block.link_size / len(block.text)
    return plain / (1 if block.kind == "code" or is_prose(block.text) else 3) / (3 if hint > 0 else 1)
