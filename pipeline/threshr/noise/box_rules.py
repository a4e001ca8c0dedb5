"""Rules for the named boxes that a template sets among the content: teasers, notices and side menus.

Each returns why the region is template, or an empty string.
"""

import re

from threshr.noise.measures import Measures, is_mostly_links, is_named, is_on_listings, says_the_same, share_of
from threshr.noise.thresholds import THRESHOLDS as T

_BOX = re.compile(r"(?:div|aside|section|table)\b")
_SIDE = re.compile(r"(?:div|aside|nav)\b")
_ADMONITION = re.compile(r"admonition|note\b|warn|caution|danger|important|deprecat|version|tip\b|highlight|code", re.I)
_TEASERS = "holds teasers of other pages"


def as_teasers(region: Measures, parent: Measures, step: str, hysteresis: float) -> str:
    is_slot = region.pages >= T.min_pages and region.boxes <= T.single_boxes * region.pages and is_named(step)
    is_cards = region.card_share > T.card_share / hysteresis and region.card_variety > T.card_variety
    is_beside = region.main_pages <= T.content_main_share * region.pages and region.amid <= T.amid_pages * hysteresis
    follows = region.opens_page < T.opening_pages and region.with_heading < T.section_pages
    if is_slot and is_cards and is_beside and follows and share_of(region, parent) * hysteresis >= T.usual_share:
        return "" if is_on_listings(region, hysteresis) and parent.card_share > T.card_share else _TEASERS
    return ""


def as_notice(region: Measures, parent: Measures, step: str, hysteresis: float) -> str:
    """An appeal amid a story, or a banner above it. What is marked as an author's note or warning stays."""
    if (
        region.pages < T.min_pages
        or not (says_the_same(region, hysteresis) and is_named(step) and _BOX.match(step))
        or _ADMONITION.search(step)
        or parent.main_pages <= T.usual_share * parent.prose_pages
        or region.size < T.notice_size * region.boxes
        or region.boxes > T.repeated_boxes * region.pages
        or parent.boxes > T.single_boxes * parent.pages
    ):
        return ""
    share = share_of(region, parent) * hysteresis
    if share >= (T.usual_share if step.startswith("aside") else T.constant_share):
        return "always says the same, in a box amid the content"
    opens = region.before > T.top_pages and region.amid <= T.amid_pages and region.size > T.banner_size * region.boxes
    return "is a banner that always says the same" if opens and share >= T.banner_share else ""


def as_side_menu(region: Measures, parent: Measures, step: str, hysteresis: float) -> str:
    """A menu beside the content of a layout that only a part of the host has."""
    is_slot = is_named(step) and _SIDE.match(step) and region.boxes <= T.single_boxes * region.pages
    is_menu = is_mostly_links(region, hysteresis) and region.fixed_share > T.navigation_fixed_share / hysteresis
    is_beside = region.amid <= T.amid_pages * hysteresis and parent.main_pages >= T.usual_share * parent.prose_pages > 0
    is_usual = region.pages >= T.min_pages and region.pages * hysteresis >= T.usual_share * parent.pages
    if (
        is_slot
        and is_menu
        and is_beside
        and is_usual
        and region.fresh_share < T.outside_repeating_fresh_share * hysteresis
    ):
        return "is links that repeat, beside the content"
    return ""
