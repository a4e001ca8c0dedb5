"""The tuned numbers that decide which regions are template. `benchmarks/cleaning.py` measures a change to them."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Thresholds:
    """Shares are from 0 to 1, and sizes are in characters. docs/cleaning.md defines fresh text, prose and regions."""

    hysteresis: float = 1.25  # most limits are looser by this factor for a region that was template before
    min_pages: int = 3  # a region on fewer pages is judged only if it is on most pages of its container

    # Measuring, in sql/noise/regions.sql.
    min_novelty: float = 0.1  # a page that adds less to another of the same title is a copy
    rare_share: float = 0.1  # text on at most this share of a region's pages is fresh
    core_share: float = 0.8  # a child with this share of its parent's prose is the parent's core
    amid_share: float = 0.05  # a region with this share of the prose on each side is amid the content
    min_prose: int = 80  # a page with less prose has none
    common_name_share: float = 0.03  # a class or id on this share of pages names regions

    # What a region is like.
    repeating_share: float = 0.5  # with more fixed text than this, it mostly repeats
    fixed_share: float = 0.9  # with more fixed text than this, it always says the same
    link_share: float = 0.5  # with more link text than this, it is mostly links
    amid_pages: float = 0.2  # amid the content on more of its pages than this, it is not at an edge
    before_pages: float = 0.5  # before the prose on more of its pages than this, it precedes the content
    opening_pages: float = 0.5  # first on more of its pages than this, it opens the page
    single_boxes: float = 1.2  # with at most this many boxes a page, it occurs once on a page
    prose_pages: float = 0.5  # with prose on fewer of its pages than this, its pages are listings
    usual_share: float = 0.5  # on this share of the pages that could have it, it is usual
    constant_share: float = 0.85  # on this share of the pages that could have it, it is nearly always there
    min_prose_pages: int = 5  # with this many pages of prose, its share may be counted among those alone

    # Containers, which lead from `body` down to the content, and wrappers, which hold the content's parts.
    container_main_share: float = 0.3  # a container holds most of the prose on this share of the pages with prose
    container_core_share: float = 0.7  # and on this share of those, one child is its core
    wrapper_main_share: float = 0.5  # a wrapper holds most of the prose on more of the pages than this
    wrapper_loose_text: float = 0.02  # and less of its text than this is in paragraphs of its own

    # What is always content.
    content_main_share: float = 0.1  # a region that holds most of the prose on more of its pages than this
    title_pages: float = 0.1  # one before the prose, with a fresh heading on more of its pages than this
    title_fresh_share: float = 0.02  # with no more fresh text than this, the heading is lost in a menu
    title_in_menu_pages: float = 0.7  # and must then be on more of its pages than this
    section_pages: float = 0.3  # one anywhere, with a fresh heading on more of its pages than this
    section_fresh_share: float = 0.1  # and more fresh text than this
    listing_size: int = 300  # on listings, a changing region larger than this is the list
    rare_listing_share: float = 0.2  # a region of listings on fewer of the host's pages than this is left alone
    rare_menu_pages: int = 5  # unless it is fixed links on this many pages

    # Template outside the content.
    outside_fresh_share: float = 0.15  # it has less fresh text than this
    outside_repeating_fresh_share: float = 0.3  # or than this, if it mostly repeats
    byline_fresh_size: int = 200  # a few words among fixed links: less fresh text than this
    byline_fixed_pages: float = 0.7  # with fixed text on more of its pages than this
    byline_link_share: float = 0.1  # and more link text than this

    # Template inside the content.
    inside_fresh_share: float = 0.1  # it has no more fresh text than this
    closing_pages: float = 0.9  # last in its parent on more of its pages than this, it closes a part
    repeated_boxes: float = 2.2  # with more boxes a page than this, it is not just at the top and the bottom
    each_post_share: float = 0.9  # in this share of its parent's boxes, it is in each post
    short_navigation_size: int = 150  # links of less text than this are navigation, not a table of contents
    navigation_fixed_share: float = 0.25  # as are links with more fixed text than this
    aside_main_share: float = 0.1  # a branch with most of the prose on fewer pages than this is an aside
    top_pages: float = 0.9  # first on more of its pages than this, it is the page's top
    aside_navigation_share: float = 0.6  # navigation in an aside or at the top needs only this share of pages

    # Template that is known by its opening words.
    opening_words_fresh_share: float = 0.15  # it has no more fresh text than this
    list_entry_boxes: int = 5  # with more boxes a page than this, its named siblings are a listing's entries

    # Notices: named boxes that always say the same, amid the content or before it.
    widespread_share: float = 0.15  # notices and teasers stand on this share of the host's pages
    notice_size: int = 20  # a shorter one is a label
    banner_share: float = 0.1  # one that opens the text needs only this share of pages
    banner_size: int = 50  # if it is this long

    # Cards, which are teasers beside a page's own content, and entries where it has none.
    card_share: float = 0.7  # with more of its text in cards than this, a region is one of cards
    card_variety: float = 0.15  # with more different sets of cards a page than this, they change
    teaser_own_share: float = 0.5  # beside less text of the page's own than this share of theirs, they are entries
    set_apart_own_share: float = 0.15  # or than this, if they have a heading of their own
    introduction_size: int = 400  # a text no longer than this may only introduce them
    fewest_entries: int = 3  # fewer cards than this are entries only on a page with no prose
    most_teasers: int = 6  # more than this are entries even under a heading

    # Records and titles.
    label_share: float = 0.03  # a label on this share of pages, with values that differ, marks a record
    record_share: float = 0.9  # with more of its text in such records than this, a region is content
    site_name_share: float = 0.06  # a part of the title on this share of pages names the site or a section
    reworded_overlap: float = 0.85  # any long `h1` with this share of its words in the title is the page's name
    headline_overlap: float = 0.25  # an article's `h1` with this share of its words in the title is its name
    varying_name_sets: int = 4  # an element with this many sets of names across pages is named by what they share

    # The most plain text that a region may hold on one page, and still be dropped there.
    overfull_factor: int = 3  # this many times its usual maximum
    overfull_margin: int = 300  # plus this


THRESHOLDS = Thresholds()
