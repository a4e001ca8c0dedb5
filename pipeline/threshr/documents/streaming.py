"""Put the parts that a server streams after the page where their placeholders stand, as React's script would."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from threshr.documents.signs import holds_any

MAX_PARTS = 200  # any later one stays where it came

_PART_ID = re.compile(r"([\w:-]*)S:([0-9a-f]+)")
_OPENS, _CLOSES = re.compile(r"<!--\$[?!~]?-->"), "<!--/$-->"


def place_streamed_parts(tree: LexborHTMLParser) -> bool:
    """Returns whether there were any. Part `S:1` belongs at `B:1`, which a placeholder follows, or at a bare `P:1`."""
    if not holds_any(tree.raw_html, "<!--$?-->"):
        return False
    names = [_PART_ID.fullmatch(node.id or "") for node in tree.css('[id*="S:"]')[:MAX_PARTS]]
    has_moved = False
    for name in filter(None, names):
        # Looked up anew, since a part may hold the place of another, and what is inserted is a copy.
        part = tree.css_first(f'[id="{name[0]}"]')
        place = tree.css_first(f'template:is([id="{name[1]}B:{name[2]}"], [id="{name[1]}P:{name[2]}"])')
        if part is None or place is None or any(node.mem_id == place.mem_id for node in part.css("template")):
            continue
        for node in _placeholder_after(place) if place.id == f"{name[1]}B:{name[2]}" else ():
            node.decompose(recursive=False)
        for child in _children(part):
            place.insert_before(child)
        place.decompose(recursive=False)
        part.decompose(recursive=False)
        has_moved = True
    return has_moved


def _children(parent: LexborNode) -> list[LexborNode]:
    """With the comments, which mark where an inner placeholder ends."""
    children, node = [], parent.first_child
    while node is not None:
        children.append(node)
        node = node.next
    return children


def _placeholder_after(place: LexborNode) -> list[LexborNode]:
    """Empty if no comment closes it, since what follows may then be content."""
    nodes: list[LexborNode] = []
    node, depth = place.next, 0
    while node is not None:
        if node.is_comment_node:
            depth += bool(_OPENS.fullmatch(node.html or "")) - (node.html == _CLOSES)
            if depth < 0:
                return nodes
        nodes.append(node)
        node = node.next
    return []
