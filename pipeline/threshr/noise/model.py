"""A host's learnt template, and which pages a change to it affects."""

from functools import cached_property
from typing import Any, Literal
from zlib import crc32

import msgspec

from threshr.noise.regions import ROOT, SEPARATOR, key_of, without_opening

BUCKETS = 256
ANY_NAME = key_of("any name")  # stands for a page's class and id names when they are too many to list
ANY_ID = "any id"
LANDMARK_TAGS = ("div", "nav", "header", "footer", "aside", "form", "ul")


class Rule(msgspec.Struct, frozen=True, omit_defaults=True):
    """One piece of template, with its evidence."""

    kind: Literal["region", "text", "link"]
    example: str  # for `text` the text itself, and for `link` the anchor
    pages: int
    share: float
    reason: str
    region: str = ""  # for `link`, the URL
    most_text: int = 0  # a region that holds more plain text than this is content on that page
    cards: Literal["none", "fixed", "changing"] = "none"  # all but fixed ones stay on a page with no content of its own


class NoiseModel(msgspec.Struct, frozen=True, dict=True):
    mode: Literal["site", "ratio"]
    pages: int  # distinct pages that it was learnt from
    rules: tuple[Rule, ...]
    names: tuple[str, ...] = ()  # the common class and id names on and beside the way to each region
    labels: tuple[str, ...] = ()  # those of its records
    site_names: tuple[str, ...] = ()  # the parts that many of its titles share
    landmarks: dict[str, int] = {}  # each `tag#id` that stands only in the template, with its `most_text`

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()

    @classmethod
    def from_json(cls, text: str) -> "NoiseModel":
        return msgspec.json.decode(text, type=cls)

    def describe(self) -> list[dict[str, Any]]:
        """One row for each piece of template."""
        columns = ("kind", "region", "example", "pages", "share", "reason")
        return [{column: getattr(rule, column) for column in columns} for rule in self.rules]

    @cached_property
    def common_names(self) -> frozenset[str]:
        return frozenset(self.names)

    @cached_property
    def known_labels(self) -> frozenset[str]:
        return frozenset(self.labels)

    @cached_property
    def regions(self) -> dict[str, Rule]:
        return {rule.region: rule for rule in self.rules if rule.kind == "region"}

    @cached_property
    def ancestors(self) -> frozenset[str]:
        """The regions that have template somewhere inside them. Cleaning looks into no others."""
        paths = [region.split(SEPARATOR) for region in self.regions]
        return frozenset({ROOT, *(SEPARATOR.join(path[:end]) for path in paths for end in range(1, len(path)))})

    @cached_property
    def known_by_opening(self) -> frozenset[str]:
        """The regions that are template only when they open with certain words."""
        return frozenset(without_opening(region) for region in self.regions if without_opening(region) != region)

    @cached_property
    def texts(self) -> dict[str, Rule]:
        return {rule.example: rule for rule in self.rules if rule.kind == "text"}

    @cached_property
    def links(self) -> frozenset[tuple[str, str]]:
        return frozenset((rule.region, rule.example) for rule in self.rules if rule.kind == "link")


def bucket_of(item: str) -> int:
    """The key that `ratio` files an item under. Items share keys, so that a page depends on few."""
    return crc32(item.encode(errors="replace")) % BUCKETS


def changed_keys(old: NoiseModel | None, new: NoiseModel | None) -> set[int] | None:
    """The keys whose verdict flipped, or None if every page is affected.

    A page whose `Cleaned.depends_on` holds none of them is cleaned alike by both models.
    """
    if old is None and new is None:
        return set()
    if old is None or new is None or old.mode != new.mode or bool(old.site_names) != bool(new.site_names):
        return None
    if new.mode == "ratio":
        items = (old.texts.keys() ^ new.texts.keys()) | {url for url, _ in old.links ^ new.links}
        return set(map(bucket_of, items))
    limits = [{(region, rule.most_text, rule.cards) for region, rule in model.regions.items()} for model in (old, new)]
    regions = {without_opening(region) for region, *_ in limits[0] ^ limits[1]}
    names = old.common_names ^ new.common_names
    words = (old.known_labels ^ new.known_labels) | {*old.site_names}.symmetric_difference(new.site_names)
    if landmarks := {name for name, _ in old.landmarks.items() ^ new.landmarks.items()}:
        words |= {ANY_ID, *landmarks}
    keys = set(map(key_of, regions | names | words | (old.ancestors ^ new.ancestors)))
    return keys | {ANY_NAME} if names else keys
