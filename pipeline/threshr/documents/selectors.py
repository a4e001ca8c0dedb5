"""Match the user's `include`, `exclude` and `title` selectors: CSS, with Scrapy's `::text` at the end if need be."""

from collections.abc import Iterable
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

OWN_TEXT = "::text"  # only the text that stands in an element itself, and not in a block within it


class Overrides(NamedTuple):
    """By `mem_id`, whether an element is included or excluded: all of it, or its own text."""

    whole: dict[int, bool]
    own_text: dict[int, bool]


def select(tree: LexborHTMLParser, selector: str) -> list[LexborNode]:
    return tree.css(selector.removesuffix(OWN_TEXT))


def overrides_of(tree: LexborHTMLParser, include: Iterable[str], exclude: Iterable[str]) -> Overrides:
    """Where both match one element, `exclude` wins."""
    found = Overrides({}, {})
    for is_included, selectors in ((True, include), (False, exclude)):
        for selector in selectors:
            matched = found.own_text if selector.endswith(OWN_TEXT) else found.whole
            matched.update((node.mem_id, is_included) for node in select(tree, selector))
    return found


def check_selector(css: str) -> str:
    """Return what is wrong with a CSS selector, or an empty string."""
    try:
        select(LexborHTMLParser("<p>"), css)
    except (SelectolaxError, ValueError):
        return f'"{css}" is not a CSS selector.'
    return ""
