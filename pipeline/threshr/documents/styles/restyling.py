"""Change a page's tree to read as its styles show it, before it is cut into blocks."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from threshr.documents.signs import holds_any
from threshr.documents.source import label
from threshr.documents.styles import effects, gaps
from threshr.documents.styles.cascade import Cascade
from threshr.documents.styles.lines import WORD_TAGS, is_inline, wrappers
from threshr.documents.styles.linked import page_rules
from threshr.documents.styles.spoken import repeats_neighbour
from threshr.records import software
from threshr.records.harm import WHOLE_LABEL

MAX_TAGS = 200_000  # opening and closing, of a page whose sheets count

_APART = (effects.OWN_BOX, *effects.SIDES)
_LIGATURE = re.compile(r"[A-Za-z0-9_-]{1,50}|[\ue000-\uf8ff]")
_ICON_FONT, _SCREEN_READER = software.role("icon-font"), software.role("screen-reader")


class Restyled(NamedTuple):
    """The `mem_id`s of the elements that the chunker is to leave out, and to strike out."""

    unseen: frozenset[int]
    struck: frozenset[int]


def restyle(tree: LexborHTMLParser, styles: str | None) -> Restyled:
    """`styles` is what was stored of the sheets that the page links to."""
    rules = page_rules(tree, styles)
    cascade = Cascade(tree, rules if rules and tree.raw_html.count(b"<") <= MAX_TAGS else [])
    for icon in _of_role(tree, _ICON_FONT) + cascade.elements_with(effects.ICON):
        _take_out_name(icon)
    struck = frozenset(node.mem_id for node in cascade.elements_with(effects.STRUCK))
    spoken = {
        node.mem_id: node
        for node in _of_role(tree, _SCREEN_READER) + cascade.elements_with(effects.SPOKEN)
        # Of a formula, it is the drawn copy that goes.
        if is_inline(node) and node.css_first("math") is None
    }
    unseen = frozenset(key for key, node in spoken.items() if repeats_neighbour(node, spoken.keys()))
    for key, node in spoken.items():
        if key in unseen:
            _keep_label(node)
        gaps.set_apart(node)
    gaps.part_figures(tree, struck)
    _set_words_apart(tree, cascade)
    return Restyled(unseen, struck)


def _of_role(tree: LexborHTMLParser, role: software.Role) -> list[LexborNode]:
    return tree.css(role.selector) if holds_any(tree.raw_html, *role.signs) else []


def _take_out_name(icon: LexborNode) -> None:
    text = icon.first_child
    if text is not None and text.next is None and _LIGATURE.fullmatch((text.text_content or "").strip()):
        _keep_label(icon)
        text.replace_with(" ")


def _keep_label(node: LexborNode) -> None:
    """What is about to leave a link's text, such as an icon called `delete`, still tells what the link does."""
    link = next((one for one in (node, *wrappers(node)) if one.tag == "a"), None)
    if link is not None and WHOLE_LABEL not in link.attributes:
        link.attrs[WHOLE_LABEL] = label(link.text(separator=" "))


def _set_words_apart(tree: LexborHTMLParser, cascade: Cascade) -> None:
    own, parents = cascade.selector(_APART), cascade.selector([effects.CHILDREN_APART])
    if not own:  # a parent that lays out its children has a box of its own too
        return
    words = f":is({WORD_TAGS.replace(' ', ', ')})"
    for node in tree.css(f"{words}:is({own})" + (f", :is({parents}) > {words}" if parents else "")):
        if gaps.touches_text(node) and _is_apart(node, cascade):
            gaps.set_apart(node)


def _is_apart(node: LexborNode, cascade: Cascade) -> bool:
    own, parent = cascade.effects(node), node.parent
    return any(map(own.get, _APART)) or (
        parent is not None and bool(cascade.effects(parent).get(effects.CHILDREN_APART))
    )
