"""Tell whether text for screen readers says again what stands beside it."""

import re
from collections.abc import Set
from itertools import accumulate

from selectolax.lexbor import LexborNode

from threshr.documents.styles.lines import is_hidden, is_inline, nodes_beside

MAX_CHARS = 300  # a longer text is a description
_WORD = re.compile(r"\d+|[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+")


def repeats_neighbour(node: LexborNode, spoken: Set[int]) -> bool:
    """`spoken` are the `mem_id`s of all such texts. None counts as a neighbour, or both would go."""
    said = _words(node)
    for forward in (False, True):
        beside = (one for one in nodes_beside(node, forward=forward) if one.tag != "-comment" and not is_hidden(one))
        neighbour = next((one for one in beside if not is_inline(one) or one.text().strip()), None)
        if neighbour is None or not is_inline(neighbour) or not (shown := _words(neighbour)):
            continue
        if neighbour.is_element_node and any(one.mem_id in spoken for one in neighbour.traverse()):
            continue
        touching = shown[: len(said)] if forward else shown[-len(said) :]
        if said and (said == touching or _holds(said, "".join(shown))):
            return True
    return False


def _words(node: LexborNode) -> list[str]:
    text = node.text()
    return _WORD.findall(text.casefold()) if len(text) <= MAX_CHARS else []


def _holds(words: list[str], letters: str) -> bool:
    """Whether some words in a row are these letters, so that `24.50` holds the figures of `24<sup>50</sup>`."""
    joined, edges = "".join(words), {0, *accumulate(map(len, words))}
    return any(joined.startswith(letters, at) and at + len(letters) in edges for at in edges)
