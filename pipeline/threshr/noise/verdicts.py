"""Decide from a region's measurements whether it is template."""

from typing import NamedTuple


class Measures(NamedTuple):
    """A row of `sql/noise/regions.sql`."""

    region: int
    pages: int
    boxes: float
    size: float
    most_plain: int
    link_share: float
    fixed_share: float
    fresh_share: float
    fresh: int
    fixed_pages: float
    heading_pages: float
    main_pages: int
    core_pages: int
    amid_pages: float
    before_pages: float
    example: list[int] | None


def why_template(region: Measures, parent: Measures, step: str, in_frame: bool, was_template: bool) -> str:
    slack = 1.25 if was_template else 1.0
    share = region.pages / parent.pages * slack
    if region.heading_pages > 0.3 * slack or region.main_pages > 0.1 * slack * region.pages:
        return ""
    if region.amid_pages > 0.2 * slack:
        return ""
    stale = region.fresh_share < 0.15 * slack
    if step.endswith('")'):
        return "has the same opening words" if share >= 0.5 and stale else ""
    if in_frame:
        if stale and (region.pages >= 3):
            return "has next to no text of its own"
        if share >= 0.5 and region.fresh < 200 * slack and region.fixed_pages > 0.7 and region.link_share > 0.1:
            return "is short"
        return ""
    if share >= 0.6 and stale and (region.link_share > 0.5 or region.fixed_share > 0.8):
        return "repeats"
    return ""
