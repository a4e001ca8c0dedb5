"""Find the text on either side of an inline element's edge, as far as it runs on with nothing between."""

from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from threshr.documents.unseen import is_hidden_aside

# The chunker joins the text of these, and of code, to what is around them. Any other element it sets apart.
WORD_TAGS = "a abbr b bdi big cite data del dfn em font i ins nobr q s small span strike strong sub sup time u"
_JOINED = {*WORD_TAGS.split(), "acronym", "bdo", "code", "kbd", "mark", "samp", "slot", "tt", "var", "wbr"}
_UNREAD = {"-comment", "script", "style", "template"}
_MAX_NODES = 12  # that are looked at in one direction, at each depth
_MAX_DEPTH = 8


def texts_within(node: LexborNode, *, forward: bool, depth: int = 0) -> Iterator[LexborNode | None]:
    """Its text nodes, from its start or from its end. None stands for an element that breaks the line of text."""
    tag = node.tag
    if tag == "-text":
        if node.text_content:
            yield node
    elif tag not in _JOINED or depth > _MAX_DEPTH:
        if tag not in _UNREAD:
            yield None
    elif not is_hidden(node):
        for child in islice(_from(node.first_child if forward else node.last_child, forward), _MAX_NODES):
            yield from texts_within(child, forward=forward, depth=depth + 1)


def texts_beside(node: LexborNode, *, forward: bool) -> Iterator[LexborNode | None]:
    for other in nodes_beside(node, forward=forward):
        yield from texts_within(other, forward=forward)


def nodes_beside(node: LexborNode, *, forward: bool) -> Iterator[LexborNode]:
    """Its siblings, the nearest first, and then those of the inline elements around it."""
    for _ in range(_MAX_DEPTH):
        yield from islice(_from(node.next if forward else node.prev, forward), _MAX_NODES)
        if node.parent is None or node.parent.tag not in _JOINED:
            return
        node = node.parent


def wrappers(node: LexborNode) -> Iterator[LexborNode]:
    """The inline elements around it, the nearest first, and then the element that they stand in."""
    for _ in range(_MAX_DEPTH):
        if node.parent is None:
            return
        yield (node := node.parent)
        if node.tag not in _JOINED:
            return


def is_inline(node: LexborNode) -> bool:
    return node.tag == "-text" or node.tag in _JOINED


def is_hidden(node: LexborNode) -> bool:
    attributes = node.attributes if node.is_element_node else {}
    return ("hidden" in attributes or "style" in attributes) and is_hidden_aside(node)


def _from(node: LexborNode | None, forward: bool) -> Iterator[LexborNode]:
    while node is not None:
        yield node
        node = node.next if forward else node.prev
