"""Decide from their measurements which regions are template.

A *container* is a region whose prose lies nearly all in one child, as from `body` down to the article. What else it
holds is outside the content, where little evidence makes it template. Inside the content, it takes much more.
`hysteresis` widens the thresholds for a region that was template before, and is 1 for any other.
"""

import re
from collections import Counter
from collections.abc import Container

from threshr.noise.box_rules import as_notice, as_side_menu, as_teasers
from threshr.noise.evidence import Sample
from threshr.noise.measures import Measures, is_mostly_links, is_named, is_on_listings, says_the_same, share_of
from threshr.noise.regions import SEPARATOR, without_opening
from threshr.noise.thresholds import THRESHOLDS as T

_TABLE_OR_LIST_PART = re.compile(r"(?:t[dhr]|thead|tbody|caption|d[dt]|li|pre|summary|legend|figcaption)\b")
_LIST = re.compile(r"[uod]l\b")
_PROSE_TAG = re.compile(r"(?:p|text|pre|blockquote|[uod]l)\b")
_HEADING = re.compile(r"h[1-6]\b")


def find_template(sample: Sample, measured: dict[int, Measures], before: Container[str]) -> dict[int, str]:
    """Return the outermost regions of the template, each with the reason in words."""
    containers = _containers(sample, measured)
    wrappers = _wrappers(sample, measured)
    template: dict[int, str] = {}
    covered: set[int] = set()
    template_paths: set[str] = set()
    roots = {0: 0}  # for each region, the outermost one on its path that is no container
    for number, region in measured.items():
        parent, path = sample.parents[number], sample.paths[number]
        if not number:
            continue
        roots[number] = number if parent in containers else roots[parent]
        if parent in covered or without_opening(path) in template_paths:
            covered.add(number)
            continue
        hysteresis = T.hysteresis if path in before else 1.0
        step = path.rpartition(SEPARATOR)[2]
        if _HEADING.match(step):  # it stays or goes whole
            covered.add(number)
        if region.record_share > T.record_share:
            continue
        is_widespread = (
            without_opening(path) == path and share_of(region, measured[0]) * hysteresis >= T.widespread_share
        )
        if is_widespread and (why := as_teasers(region, measured[parent], step, hysteresis)):
            template[number] = why
            covered.add(number)
            template_paths.add(path)
            continue
        if _is_content(region, step, hysteresis) or _is_rare_listing(
            region, measured[0], parent in containers, hysteresis
        ):
            continue
        if without_opening(path) != path:
            siblings = measured[sample.numbers[without_opening(path)]]
            is_one_of_many = is_named(without_opening(step)) and siblings.boxes > T.list_entry_boxes * siblings.pages
            whole = measured[parent if parent in containers else roots[parent]]
            why = "" if is_one_of_many else _by_opening_words(region, whole, parent in containers, hysteresis)
        elif parent in containers:
            why = _outside_content(region, measured[parent], step, hysteresis)
        else:
            why = _inside_content(region, measured[parent], measured[roots[parent]], step, hysteresis)
        if not why and parent in wrappers and without_opening(path) == path:
            why = _between_parts(region, measured[parent], step, hysteresis)
        if not why and is_widespread:
            why = as_notice(region, measured[parent], step, hysteresis)
        if not why and without_opening(path) == path:
            why = as_side_menu(region, measured[parent], step, hysteresis)
        if why:
            template[number] = why
            covered.add(number)
            template_paths.add(path)
    return template


def _containers(sample: Sample, measured: dict[int, Measures]) -> set[int]:
    core_pages: Counter[int] = Counter()
    for number, region in measured.items():
        if without_opening(sample.paths[number]) == sample.paths[number]:
            core_pages[sample.parents[number]] += region.core_pages
    containers = {-1}
    for number, region in measured.items():
        is_main = region.main_pages >= max(1, T.container_main_share * region.prose_pages)
        if (
            sample.parents[number] in containers
            and is_main
            and core_pages[number] >= T.container_core_share * region.main_pages
        ):
            containers.add(number)
    return containers


def _wrappers(sample: Sample, measured: dict[int, Measures]) -> set[int]:
    """The regions that hold the parts of a page, such as an article and its comments, but no author's paragraphs."""
    loose_text: Counter[int] = Counter()
    for number, region in measured.items():
        path = sample.paths[number]
        if without_opening(path) == path and _PROSE_TAG.match(path.rpartition(SEPARATOR)[2]):
            loose_text[sample.parents[number]] += region.size
    return {
        number
        for number, region in measured.items()
        if region.main_pages > T.wrapper_main_share * region.prose_pages
        and region.boxes <= T.single_boxes * region.pages
        and loose_text[number] < T.wrapper_loose_text * region.size
    }


def _is_content(region: Measures, step: str, hysteresis: float) -> bool:
    if region.main_pages > T.content_main_share * hysteresis * region.pages:
        return True
    # A page's own heading comes before its prose. One that is lost in a long menu counts only if most pages have it.
    title_pages = T.title_pages if region.fresh_share > T.title_fresh_share else T.title_in_menu_pages
    if region.before > T.before_pages and region.with_heading > title_pages * hysteresis:
        return True
    if region.with_heading > T.section_pages * hysteresis and region.fresh_share > T.section_fresh_share:
        return True
    follows_heading = region.opens_page < T.opening_pages
    if _HEADING.match(step) and follows_heading and region.before > T.before_pages:  # "Synopsis"
        return True
    # On pages with no prose, a list that changes from page to page is what they are for.
    is_body = follows_heading or region.size > T.listing_size * region.pages
    return is_body and is_on_listings(region, hysteresis) and region.fixed_share < T.repeating_share / hysteresis


def _is_rare_listing(region: Measures, host: Measures, in_container: bool, hysteresis: float) -> bool:
    """Whether it is only on a few pages with no prose, such as a home page, where nothing shows what is content."""
    if region.pages * hysteresis >= T.rare_listing_share * host.pages or not is_on_listings(region, hysteresis):
        return False
    return not (
        in_container
        and region.pages * hysteresis >= T.rare_menu_pages
        and says_the_same(region, hysteresis)
        and region.link_share > T.link_share
    )


def _outside_content(region: Measures, container: Measures, step: str, hysteresis: float) -> str:
    if region.amid > T.amid_pages * hysteresis:
        return ""
    share = share_of(region, container) * hysteresis
    repeats = region.fixed_share > T.repeating_share / hysteresis
    # A box that only some pages have must be told by its name, and must not be an entry of a listing.
    is_occasional = region.pages >= T.min_pages and is_named(step) and not is_on_listings(container, hysteresis)
    is_regular = share >= T.usual_share or (is_occasional and (repeats or is_mostly_links(region, hysteresis)))
    if (
        is_regular
        and region.fresh_share < (T.outside_repeating_fresh_share if repeats else T.outside_fresh_share) * hysteresis
    ):
        return "has next to no text of its own, outside the content"
    has_fixed_links = region.with_fixed > T.byline_fixed_pages and region.link_share > T.byline_link_share
    if share >= T.usual_share and region.most_fresh < T.byline_fresh_size * hysteresis and has_fixed_links:
        return "is a few words among fixed links, outside the content"
    return ""


def _inside_content(region: Measures, parent: Measures, root: Measures, step: str, hysteresis: float) -> str:
    if region.pages < T.min_pages or region.fresh_share > T.inside_fresh_share * hysteresis:
        return ""
    if _TABLE_OR_LIST_PART.match(step) and region.link_share < T.link_share:
        return ""
    share = share_of(region, root) * hysteresis
    is_fixed = says_the_same(region, hysteresis)
    is_links = is_mostly_links(region, hysteresis)
    closes_part = is_named(step) and region.ends_parent > T.closing_pages / hysteresis and share >= T.constant_share
    if region.boxes > T.repeated_boxes * region.pages or parent.boxes > T.single_boxes * parent.pages:
        in_each_post = (
            closes_part
            and region.boxes * hysteresis >= T.each_post_share * parent.boxes
            and not _TABLE_OR_LIST_PART.match(step)
        )
        return "closes each post with the same links" if in_each_post and is_fixed and is_links else ""
    if region.amid > T.amid_pages * hysteresis and not closes_part:
        return ""
    if is_fixed and share >= T.usual_share and region.prose_pages >= T.min_pages:
        return "always says the same, at the edge of the content"
    # A chapter's list of its sections is the author's. A menu, or "previous" and "next", is not.
    is_short = region.size < T.short_navigation_size * hysteresis * region.boxes and not _LIST.match(step)
    is_aside = root.main_pages < T.aside_main_share * root.prose_pages
    is_navigation = (
        is_short
        or is_aside
        or region.opens_page > T.opening_pages
        or region.fixed_share > T.navigation_fixed_share / hysteresis
    )
    min_share = T.aside_navigation_share if is_aside or region.opens_page > T.top_pages else T.constant_share
    if is_links and is_navigation and share >= min_share:
        return "is links that the template puts at the edge of the content"
    return ""


def _between_parts(region: Measures, wrapper: Measures, step: str, hysteresis: float) -> str:
    is_slot = (
        region.pages >= T.min_pages
        and region.boxes <= T.single_boxes * region.pages
        and share_of(region, wrapper) * hysteresis >= T.constant_share
    )
    is_boilerplate = says_the_same(region, hysteresis) or (
        is_mostly_links(region, hysteresis) and not _LIST.match(step)
    )
    if (
        is_slot
        and is_boilerplate
        and is_named(step)
        and region.amid > T.amid_pages
        and region.fresh_share < T.inside_fresh_share * hysteresis
    ):
        return "has next to no text of its own, between two parts of the content"
    return ""


def _by_opening_words(region: Measures, whole: Measures, in_container: bool, hysteresis: float) -> str:
    if (
        region.pages < T.min_pages
        or region.amid > T.amid_pages * hysteresis
        or region.fresh_share > T.opening_words_fresh_share * hysteresis
    ):
        return ""
    min_share = T.usual_share if in_container or says_the_same(region, hysteresis) else T.constant_share
    return (
        "opens with the same words, at the edge of the content"
        if share_of(region, whole) * hysteresis >= min_share
        else ""
    )
