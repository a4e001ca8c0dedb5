"""Decide from their measurements which regions are template.

A *frame* is a region whose prose lies nearly all in one child, as from `body` down to the article. What else a frame
holds stands outside the content, and little evidence convicts it. Inside the content, it takes much more.
"""

import re
from collections import Counter
from collections.abc import Container
from typing import NamedTuple

from threshr.noise.evidence import Sample
from threshr.noise.regions import SEPARATOR, without_lead

HYSTERESIS = 1.25  # each bar is lower by this much for a region that was template before
_PART_OF_A_WHOLE = re.compile(r"(?:t[dhr]|thead|tbody|caption|d[dt]|li|pre|summary|legend|figcaption)\b")
_LIST = re.compile(r"[uod]l\b")
_WRITTEN = re.compile(r"(?:p|text|pre|blockquote|[uod]l)\b")
_HEADING = re.compile(r"h[1-6]\b")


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
    with_fixed: float  # shares of its pages
    with_heading: float
    amid: float
    opens_page: float
    before: float
    ends_parent: float
    example_first: int | None
    example_past: int | None


def find_template(sample: Sample, measured: dict[int, Measures], before: Container[str]) -> dict[int, str]:
    """Return the outermost regions of the template, each with the reason in words."""
    frames = _frames(sample, measured)
    wrappers = _wrappers(sample, measured)
    template: dict[int, str] = {}
    covered: set[int] = set()
    convicted: set[str] = set()
    roots = {0: 0}  # for each region, the outermost one on its path that is no frame
    for number, region in measured.items():
        parent, path = sample.parents[number], sample.paths[number]
        if not number:
            continue
        roots[number] = number if parent in frames else roots[parent]
        if parent in covered or without_lead(path) in convicted:
            covered.add(number)
            continue
        slack = HYSTERESIS if path in before else 1.0
        step = path.rpartition(SEPARATOR)[2]
        if _HEADING.match(step):  # it stays or goes whole
            covered.add(number)
        if _is_content(region, step, slack) or _is_rare_listing(region, measured[0], parent in frames, slack):
            continue
        if without_lead(path) != path:
            kin = measured[sample.numbers[without_lead(path)]]
            is_one_of_many = _is_named(without_lead(step)) and kin.boxes > 5 * kin.pages  # as a line of a listing is
            whole = measured[parent if parent in frames else roots[parent]]
            why = "" if is_one_of_many else _by_opening_words(region, whole, parent in frames, slack)
        elif parent in frames:
            why = _outside_content(region, measured[parent], step, slack)
        else:
            why = _inside_content(region, measured[parent], measured[roots[parent]], step, slack)
        if not why and parent in wrappers and without_lead(path) == path:
            why = _between_parts(region, measured[parent], step, slack)
        if why:
            template[number] = why
            covered.add(number)
            convicted.add(path)
    return template


def _frames(sample: Sample, measured: dict[int, Measures]) -> set[int]:
    core_pages: Counter[int] = Counter()
    for number, region in measured.items():
        if without_lead(sample.paths[number]) == sample.paths[number]:
            core_pages[sample.parents[number]] += region.core_pages
    frames = {-1}
    for number, region in measured.items():
        is_main = region.main_pages >= max(1, 0.3 * region.prose_pages)
        if sample.parents[number] in frames and is_main and core_pages[number] >= 0.7 * region.main_pages:
            frames.add(number)
    return frames


def _wrappers(sample: Sample, measured: dict[int, Measures]) -> set[int]:
    """The regions that hold the parts of a page, such as an article and its comments, but no author's paragraphs."""
    loose_text: Counter[int] = Counter()
    for number, region in measured.items():
        path = sample.paths[number]
        if without_lead(path) == path and _WRITTEN.match(path.rpartition(SEPARATOR)[2]):
            loose_text[sample.parents[number]] += region.size
    return {
        number
        for number, region in measured.items()
        if region.main_pages * 2 > region.prose_pages
        and region.boxes <= 1.2 * region.pages
        and loose_text[number] < 0.02 * region.size
    }


def _is_content(region: Measures, step: str, slack: float) -> bool:
    if region.main_pages > 0.1 * slack * region.pages:
        return True
    # A page's own heading comes before its prose. One that is lost in a long menu counts only if most pages have it.
    if region.before > 0.5 and region.with_heading > (0.1 if region.fresh_share > 0.02 else 0.7) * slack:
        return True
    if region.with_heading > 0.3 * slack and region.fresh_share > 0.1:
        return True
    follows_heading = region.opens_page < 0.5
    if _HEADING.match(step) and follows_heading and region.before > 0.5:  # "Synopsis"
        return True
    # On pages with no prose, a list that changes from page to page is what they are for.
    is_body = follows_heading or region.size > 300 * region.pages
    return is_body and region.prose_pages * 2 * slack < region.pages and region.fixed_share < 0.5 / slack


def _is_rare_listing(region: Measures, host: Measures, in_frame: bool, slack: float) -> bool:
    """On a few pages with no prose, such as a home page and its copies, nothing shows where the content is."""
    if region.pages * slack >= 0.2 * host.pages or region.prose_pages * 2 * slack >= region.pages:
        return False
    return not (in_frame and region.pages * slack >= 5 and region.fixed_share > 0.9 / slack and region.link_share > 0.5)


def _share_of(region: Measures, whole: Measures) -> float:
    """Listings may share a layout with articles, and lack what only articles have."""
    if whole.prose_pages > 4:
        return max(region.prose_pages / whole.prose_pages, region.pages / whole.pages)
    return region.pages / whole.pages


def _outside_content(region: Measures, frame: Measures, step: str, slack: float) -> str:
    if region.amid > 0.2 * slack:
        return ""
    share = _share_of(region, frame) * slack
    repeats = region.fixed_share > 0.5 / slack
    # A box that only some pages have must be told by its name, and must not be an entry of a listing.
    is_occasional = region.pages >= 3 and _is_named(step) and frame.prose_pages * 2 * slack >= frame.pages
    is_regular = share >= 0.5 or (is_occasional and (repeats or region.link_share > 0.5 / slack))
    if is_regular and region.fresh_share < (0.3 if repeats else 0.15) * slack:
        return "has next to no text of its own, outside the content"
    if share >= 0.5 and region.most_fresh < 200 * slack and region.with_fixed > 0.7 and region.link_share > 0.1:
        return "is a few words among fixed links, outside the content"
    return ""


def _inside_content(region: Measures, parent: Measures, root: Measures, step: str, slack: float) -> str:
    if region.pages < 3 or region.fresh_share > 0.1 * slack:
        return ""
    if _PART_OF_A_WHOLE.match(step) and region.link_share < 0.5:
        return ""
    share = _share_of(region, root) * slack
    is_fixed = region.fixed_share > 0.9 / slack
    is_links = region.link_share > 0.5 / slack
    closes_part = _is_named(step) and region.ends_parent > 0.9 / slack and share >= 0.85
    if region.boxes > 2.2 * region.pages or parent.boxes > 1.2 * parent.pages:
        in_each_post = closes_part and region.boxes * slack >= 0.9 * parent.boxes and not _PART_OF_A_WHOLE.match(step)
        return "closes each post with the same links" if in_each_post and is_fixed and is_links else ""
    if region.amid > 0.2 * slack and not closes_part:
        return ""
    if is_fixed and share >= 0.5 and region.prose_pages >= 3:
        return "always says the same, at the edge of the content"
    # A chapter's list of its sections is the author's. A menu, or "previous" and "next", is not.
    is_short = region.size < 150 * slack * region.boxes and not _LIST.match(step)
    is_aside = root.main_pages < 0.1 * root.prose_pages
    is_navigation = is_short or is_aside or region.opens_page > 0.5 or region.fixed_share > 0.25 / slack
    if is_links and is_navigation and share >= (0.6 if is_aside or region.opens_page > 0.9 else 0.85):
        return "is links that the template puts at the edge of the content"
    return ""


def _between_parts(region: Measures, wrapper: Measures, step: str, slack: float) -> str:
    is_slot = region.pages >= 3 and region.boxes <= 1.2 * region.pages and _share_of(region, wrapper) * slack >= 0.85
    is_furniture = region.fixed_share > 0.9 / slack or (region.link_share > 0.5 / slack and not _LIST.match(step))
    if is_slot and is_furniture and _is_named(step) and region.amid > 0.2 and region.fresh_share < 0.1 * slack:
        return "has next to no text of its own, between two parts of the content"
    return ""


def _is_named(step: str) -> bool:
    """Whether it is more than a plain paragraph, list or `div`, such as an author might write."""
    return "." in step or "#" in step or step in ("nav", "header", "footer", "aside", "form", "noscript")


def _by_opening_words(region: Measures, whole: Measures, in_frame: bool, slack: float) -> str:
    if region.pages < 3 or region.amid > 0.2 * slack or region.fresh_share > 0.15 * slack:
        return ""
    bar = 0.5 if in_frame or region.fixed_share > 0.9 / slack else 0.85
    return "opens with the same words, at the edge of the content" if _share_of(region, whole) * slack >= bar else ""
