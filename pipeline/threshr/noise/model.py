"""What was learnt of a host, and which pages a change to it affects."""

from functools import cached_property
from itertools import starmap
from typing import Any, Literal
from zlib import crc32

import msgspec

from threshr.outline.slots import ROOT, SEPARATOR, key_of, key_within, without_opening
from threshr.records.schema import Schema

BUCKETS = 256
ANY_NAME = key_of("any name")  # stands for a page's class and id names when they are too many to list
ANY_TEXT = key_of("any text")

# What a slot does. Template is the same on each page or leads elsewhere, and teasers are other pages' changing text.
# Teasers that end the content are `related`.
Role = Literal["template", "teasers", "related", "title", "price", "own"]
TEASER_ROLES = ("teasers", "related")
TEMPLATE_ROLES = ("template", *TEASER_ROLES)


class Rule(msgspec.Struct, frozen=True, omit_defaults=True):
    """What one slot does, or in `ratio` mode one text or link of the template, with its evidence."""

    kind: Literal["region", "text", "link"]
    example: str  # for `text` the text itself, and for `link` the anchor
    pages: int
    share: float
    reason: str
    region: str = ""  # the slot, or for `link` the URL
    most_text: int = 0  # a slot that holds more plain text than this is content on that page
    role: Role = "template"
    has_facts: bool = False  # which stay, though the rest of it is template

    @property
    def is_template(self) -> bool:
        return self.role in TEMPLATE_ROLES


class Habits(msgspec.Struct, frozen=True, omit_defaults=True):
    """How a host writes. Each is empty unless its pages agree."""

    language: str = ""
    decimal_mark: str = ""
    date_order: str = ""  # "dm" or "md"


class NoiseModel(msgspec.Struct, frozen=True, dict=True):
    mode: Literal["site", "ratio"]
    pages: int  # distinct pages that it was learnt from
    rules: tuple[Rule, ...]
    names: tuple[str, ...] = ()  # the common class and id names on and beside the way to each slot
    labels: tuple[str, ...] = ()  # those whose values differ from page to page
    affixes: tuple[str, ...] = ()  # the parts of its titles that name the site
    constants: tuple[str, ...] = ()  # each `field=value` that its pages declare or mark alike
    usual_texts: tuple[int, ...] = ()  # the `text_key` of each block that the template has on most pages
    habits: Habits = Habits()
    schema: Schema = Schema()

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()

    @classmethod
    def from_json(cls, text: str) -> "NoiseModel":
        return msgspec.json.decode(text, type=cls)

    def describe(self) -> list[dict[str, Any]]:
        """One row for each piece of template."""
        columns = ("kind", "region", "example", "pages", "share", "reason")
        return [{column: getattr(rule, column) for column in columns} for rule in self.rules if rule.is_template]

    @cached_property
    def common_names(self) -> frozenset[str]:
        return frozenset(self.names)

    @cached_property
    def known_labels(self) -> frozenset[str]:
        return frozenset(self.labels)

    @cached_property
    def known_texts(self) -> frozenset[int]:
        return frozenset(self.usual_texts)

    @cached_property
    def slots(self) -> dict[str, Rule]:
        return {rule.region: rule for rule in self.rules if rule.kind == "region"}

    @cached_property
    def ancestors(self) -> frozenset[str]:
        """The slots that have a rule somewhere inside them. Cleaning looks into no others."""
        paths = [slot.split(SEPARATOR) for slot in self.slots]
        return frozenset({ROOT, *(SEPARATOR.join(path[:end]) for path in paths for end in range(1, len(path)))})

    @cached_property
    def known_by_opening(self) -> frozenset[str]:
        """The slots that are template only when they open with certain words."""
        return frozenset(without_opening(slot) for slot in self.slots if without_opening(slot) != slot)

    @cached_property
    def texts(self) -> dict[str, Rule]:
        return {rule.example: rule for rule in self.rules if rule.kind == "text"}

    @cached_property
    def links(self) -> frozenset[tuple[str, str]]:
        return frozenset((rule.region, rule.example) for rule in self.rules if rule.kind == "link")


def text_key(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def bucket_of(item: str) -> int:
    """The key that `ratio` files an item under. Items share keys, so that a page depends on few."""
    return text_key(item) % BUCKETS


def changed_keys(old: NoiseModel | None, new: NoiseModel | None) -> set[int] | None:
    """The keys whose verdict flipped, or None if every page is affected.

    A page whose `Cleaned.depends_on` holds none of them is read alike by both models.
    """
    if old is None and new is None:
        return set()
    if old is None or new is None or (old.mode, old.habits) != (new.mode, new.habits):
        return None
    if new.mode == "ratio":
        items = (old.texts.keys() ^ new.texts.keys()) | {url for url, _ in old.links ^ new.links}
        return set(map(bucket_of, items))
    limits = [
        {(slot, rule.most_text, rule.role, rule.has_facts) for slot, rule in model.slots.items()}
        for model in (old, new)
    ]
    slots = {without_opening(slot) for slot, *_ in limits[0] ^ limits[1]}
    names, texts = old.common_names ^ new.common_names, old.known_texts ^ new.known_texts
    words = {*old.labels, *old.affixes, *old.constants} ^ {*new.labels, *new.affixes, *new.constants}
    keys = {*map(key_of, slots | names | words | (old.ancestors ^ new.ancestors)), *texts}
    keys.update(starmap(key_within, old.schema.changes(new.schema)))
    return keys.union([ANY_NAME] if names else [], [ANY_TEXT] if texts else [])
