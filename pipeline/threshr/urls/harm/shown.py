"""What one link shows: its label, its markup, and how its address relates to them."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from threshr.records.documents import Link
from threshr.records.harm import WHOLE_LABEL
from threshr.urls.harm.addresses import (
    Address,
    Part,
    address_of,
)
from threshr.urls.harm.words import (
    BUYS,
    DESTROYS,
    READS,
    VOTES,
    Meaning,
    meaning_of,
    opens_with,
    words_of,
)

MIN_PHRASE_WORDS = 3  # that describe a page, where fewer may be an order
_ATTRIBUTE = re.compile(r"(?:^| )([\w:@.-]+)=")
METHODS = re.compile(r"data-(?:\w+-)?method=(?:post|put|patch|delete)\b|hx-(?:post|put|patch|delete)=", re.IGNORECASE)
_CONFIRMS = re.compile(r"confirm(?!ed)|are you sure", re.IGNORECASE)
_BUTTON = re.compile(r"(?<![a-z])(?:btn|button)|btn(?![a-z])|modal", re.IGNORECASE)
_TOOLTIPS = ("aria-label", "title", "data-title", "data-original-title", "data-bs-title", "data-tooltip")
ORDERS = (Meaning.CHANGE, Meaning.MAYBE_CHANGE)


@lru_cache(maxsize=1024)
def classes_of(hints: str) -> frozenset[str]:
    names = " ".join(_attributes(hints).get(name, "") for name in ("class", "id", "data-action"))
    return frozenset(re.sub("(?:button|btn|link)$", "", "".join(words_of(name))) for name in names.split())


def whole_label(link: Link) -> str:
    """Its anchor, with any words that are left out of the page's text."""
    return _attributes(link.hints).get(WHOLE_LABEL, link.anchor) if WHOLE_LABEL in link.hints else link.anchor


def _attributes(hints: str) -> dict[str, str]:
    pieces = _ATTRIBUTE.split(hints)
    return dict(zip(pieces[1::2], pieces[2::2], strict=True))


@dataclass
class ShownLink:
    """A link to a host with credentials, with what it shows."""

    link: Link
    slot: tuple[str, ...]  # the tags around it, from the inside out

    def __post_init__(self) -> None:
        self.address, self.attributes = address_of(self.link.url), _attributes(self.link.hints)
        self.tooltip = next(filter(None, map(self.attributes.get, _TOOLTIPS)), "")
        anchor = self.attributes.pop(WHOLE_LABEL, self.link.anchor)
        self.label = anchor if words_of(anchor) or meaning_of(anchor) is Meaning.READ else self.tooltip
        self.words = words_of(self.label)
        self.identity = self.label or anchor or self.attributes.get("icon", "")  # a thumbnail is its record's own
        self.meaning = meaning_of(self.label) if self.label else self._icon_meaning()

    def _icon_meaning(self) -> Meaning:
        icon = words_of(self.attributes.get("icon", ""))
        is_eye = any(opens_with(icon[at:], READS) for at in range(len(icon))) and not {"slash", "off"} & set(icon)
        return Meaning.READ if is_eye and self.address.is_for_reading else Meaning.UNKNOWN

    @property
    def asks_to_confirm(self) -> bool:
        said = (f"{name} {value}" for name, value in self.attributes.items() if name not in (*_TOOLTIPS, "icon"))
        return any(map(_CONFIRMS.search, said))

    @property
    def withheld_tokens(self) -> frozenset[str]:
        query = self.attributes.get("query")
        return Address(f"http://host/?{query}").tokens if query else frozenset()

    @property
    def is_button(self) -> bool:
        looks = " ".join(self.attributes.get(name, "") for name in ("class", "role", "data-toggle", "data-bs-toggle"))
        is_named = not (DESTROYS | VOTES | BUYS).isdisjoint((*words_of(looks), *classes_of(self.link.hints)))
        return bool(_BUTTON.search(looks)) or is_named or "button" in self.attributes

    @cached_property
    def shape(self) -> Hashable:
        """Its address without the record."""
        address = self.address
        return tuple("" if part.is_id or part.raw in address.tokens else part.text for part in address.parts)

    @cached_property
    def slug(self) -> Part | None:
        """The last part of its address, if that spells out its label."""
        last = next((part for part in reversed(self.address.parts) if part.words and part.text), None)
        label = "".join(word for word in self.words if not word.isdecimal())
        return last if last and label and (last.name in label or label in last.name) else None

    @cached_property
    def folder(self) -> Hashable:
        """Its address without the record and the slug."""
        return tuple("" if part.is_id or part is self.slug else part.text for part in self.address.parts)
