"""Find the fragment of a URL that leads to the section of a heading, or to a term of a reference."""

from urllib.parse import unquote

from selectolax.lexbor import LexborNode

MAX_ANCHOR = 200
MAX_STEPS = 6  # back and up from the heading, while nothing but markup lies between
_WRAPPERS = ("section", "div", "header", "hgroup", "article")


def anchor_of(heading: LexborNode) -> str:
    """Its own id, a target or permalink inside it, or else that of the section or empty element that it opens."""
    found = heading.id or _inside(heading) or _before(heading)
    return found if len(found) <= MAX_ANCHOR else ""


def _inside(heading: LexborNode) -> str:
    permalink = ""
    for node in heading.iter():
        attributes = node.attributes
        href = attributes.get("href") or ""
        if name := attributes.get("id") or (node.tag == "a" and attributes.get("name")):
            return name
        if href[:1] == "#" and not node.text().strip().isalnum() and len(node.text()) < 3:
            permalink = unquote(href[1:])
    return permalink


def _before(node: LexborNode) -> str:
    for _ in range(MAX_STEPS):
        previous = node.prev
        while previous is not None and not previous.is_element_node and not (previous.text_content or "").strip():
            previous = previous.prev
        if previous is None:
            if node.parent is None or node.parent.tag not in _WRAPPERS:
                break
            node = node.parent
        elif previous.tag in ("a", "span") and previous.first_child is None:
            node = previous
        else:
            break
        if name := node.id or (node.tag == "a" and node.attributes.get("name")):
            return name
    return ""
