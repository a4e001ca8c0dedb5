"""What was measured of a slot, and the named traits that the rules ask for."""

from typing import NamedTuple

from threshr.noise.shared import MIN_PAGES
from threshr.outline.parts import parts_named
from threshr.outline.slots import SEPARATOR, without_opening

FEW, SOME, HALF, MOST = 0.1, 0.25, 0.5, 0.85  # shares of a slot's text, or of its pages
MAX_BOXES = 2  # on a page: a slot with more is not just at the top and the bottom
FEW_WORDS = 80  # characters
MEASURING = {"min_novelty": FEW, "min_layout_pages": 5, "nearly_all": 0.8, "edge_share": 0.05}

_FRAME_TAGS = {"nav", "header", "footer", "aside", "form", "noscript"}
_ITEM_TAGS = {"li", "dd", "dt"}
_INNER_TAGS = {"td", "th", "tr", "thead", "tbody", "caption", "pre", "summary", "legend", "figcaption"}
HEADING_TAGS = {"h1", "h2", "h3", "h4", "h5", "h6"}


class Measures(NamedTuple):
    """A row of `sql/noise/slots.sql`."""

    slot: int
    pages: int
    regularity: float  # the largest share of one layout's pages that have it
    spread: float  # and the share of all pages
    boxes: float  # on a page
    size: float  # of a box
    most_plain: int  # on all but a few pages
    links: float  # shares of its text
    constant: float
    rare: float
    own: float
    facts: float
    cards: float
    controls: float
    sentences: float  # without a date, a time or a link to a form
    variety: float  # how many other sets of plain text it has, for each of its pages
    heading: float  # shares of its pages: on which it holds the heading,
    main: float  # holds most of what the page alone says,
    framed: float  # is not the whole page,
    outside: float  # lies outside the subject or above the heading,
    first: float  # and comes before or after nearly all of that
    last: float
    example_first: int | None
    example_past: int | None


def tag_of(path: str) -> str:
    return without_opening(path).rpartition(SEPARATOR)[2].partition(".")[0].partition("#")[0]


def traits_of(path: str, slot: Measures, parent: Measures, alike: Measures, slack: float) -> set[str]:
    """`alike` is the slot without its opening words. `slack` loosens the limits, in favour of template."""
    step, tag = without_opening(path).rpartition(SEPARATOR)[2], tag_of(path)
    is_opening = without_opening(path) != path
    is_named = (step != tag or tag in _FRAME_TAGS) and not is_opening
    is_cards, is_links = slot.cards * slack > HALF, slot.links * slack > HALF
    traits = {
        # What it holds.
        "heading": slot.heading > SOME,
        "main": slot.main > (HALF if is_cards or slot.links > MOST else FEW) * slack,
        "own": slot.own > FEW * slack,
        "little-own": slot.own < (SOME if is_links or slot.constant > HALF else FEW) * slack,
        "few-own-words": slot.own * slot.size < FEW_WORDS,
        "constant": slot.constant * slack > MOST,
        "mostly-constant": slot.constant > HALF,
        "partly-constant": slot.constant > FEW,
        "varied": slot.variety > SOME and slot.links < FEW,
        "unique": slot.rare > HALF,
        "facts": slot.facts > SOME,
        "links": is_links,
        "only-links": slot.links > MOST,
        "some-links": slot.links > FEW,
        "cards": is_cards,
        "controls": slot.controls > MOST,
        "prose": slot.size > FEW_WORDS and slot.links < SOME and tag not in _FRAME_TAGS,
        "sentences": slot.sentences > HALF,
        "long": slot.size > 2 * FEW_WORDS,
        "label": slot.size < FEW_WORDS / 2,
        # Where it stands.
        "outside": slot.outside * slack > HALF and slot.last + slot.first > HALF,
        "in-text": parent.main > HALF and parent.framed > HALF,
        "authors": is_opening and alike.own > HALF,  # where the page's own paragraphs stand
        "first": slot.first * slack > MOST,
        "last": slot.last * slack > 1 - SOME,
        # How often.
        "several": slot.pages >= MIN_PAGES,
        "occasional": slot.spread * slack > FEW,
        "widespread": slot.spread * slack >= SOME,
        "regular": (slot.pages / parent.pages if is_opening else slot.regularity) * slack >= HALF,
        "always": slot.regularity * slack >= MOST,
        "many": max(slot.boxes, parent.boxes) > MAX_BOXES and not is_opening,
        "in-each": slot.boxes * slack >= MOST * parent.boxes,
        # What its markup says.
        "named": is_named,
        "box": is_named and tag != "p" and tag not in HEADING_TAGS and "note" not in parts_named(step),
        "note": "note" in parts_named(step) or (tag in ("p", "blockquote") and not parts_named(step[len(tag) :])),
        "frame": tag in _FRAME_TAGS and not is_opening,
        "opening": is_opening,
        "section": is_opening and step != tag and alike.boxes > 2 * MAX_BOXES,
        "item": tag in _ITEM_TAGS,
        "inner": tag in _INNER_TAGS and not is_opening,
    }
    return {name for name, is_so in traits.items() if is_so}
