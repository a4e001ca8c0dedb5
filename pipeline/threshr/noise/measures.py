"""What was measured of a region, and the questions that the rules ask of it. See `region_rules` for `hysteresis`."""

from typing import NamedTuple

from threshr.noise.thresholds import THRESHOLDS as T


class Measures(NamedTuple):
    """A row of `sql/noise/regions.sql`. Fresh text is rare on the host, and prose is fresh text less headings."""

    region: int
    pages: int
    prose_pages: int  # those of its pages that have some prose anywhere
    main_pages: int  # of which it holds most of the prose
    core_pages: int  # and nearly all of its parent's
    boxes: int
    size: int
    most_plain: int  # on all but a few pages
    most_fresh: int
    link_share: float  # shares of its text
    fixed_share: float
    fresh_share: float
    record_share: float
    card_share: float
    card_variety: float  # how many other sets of cards it has, for each of its pages with cards
    with_fixed: float  # shares of its pages
    with_heading: float
    amid: float
    opens_page: float
    before: float
    ends_parent: float
    example_first: int | None
    example_past: int | None


def share_of(region: Measures, whole: Measures) -> float:
    """The share of `whole`'s pages that have the region. Listings may lack what only articles have."""
    if whole.prose_pages >= T.min_prose_pages:
        return max(region.prose_pages / whole.prose_pages, region.pages / whole.pages)
    return region.pages / whole.pages


def is_on_listings(region: Measures, hysteresis: float) -> bool:
    return region.prose_pages * hysteresis < T.prose_pages * region.pages


def says_the_same(region: Measures, hysteresis: float) -> bool:
    return region.fixed_share > T.fixed_share / hysteresis


def is_mostly_links(region: Measures, hysteresis: float) -> bool:
    return region.link_share > T.link_share / hysteresis


def is_named(step: str) -> bool:
    """Whether it is more than a plain paragraph, list or `div`, such as an author might write."""
    return "." in step or "#" in step or step in ("nav", "header", "footer", "aside", "form", "noscript")
