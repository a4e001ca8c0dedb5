"""The place of each phrase on a page, by which it is recognised on the other pages of its type."""

import re
from collections.abc import Container, Iterable
from functools import lru_cache
from typing import NamedTuple

from threshr.outline.slots import SEPARATOR, key_of
from threshr.records.schema import Split
from threshr.tabular.phrases import Phrase, element_of, without_inner_link
from threshr.tabular.readings import Style, read

_LATER_NAMES = re.compile(r"([.#][^.#]*)[.#].*")


class Value(NamedTuple):
    phrase: Phrase
    slot: str
    lead: str

    @property
    def text(self) -> str:
        return self.phrase.text


Place = dict[int, list[Value]]  # by the number of the page


@lru_cache(maxsize=8192)
def family_of(slot: str) -> str:
    """A slot with one name at each step, so that `p.stock.in-stock` and `p.stock.sold-out` are one."""
    outer, separator, step = slot.rpartition(SEPARATOR)
    return (outer and family_of(outer)) + separator + _LATER_NAMES.sub(r"\1", step)


def way_to(slots: Iterable[str]) -> set[int]:
    """The keys of these slots' families, and of those around them."""
    paths = [family_of(slot).split(SEPARATOR) for slot in slots]
    return {key_of(SEPARATOR.join(path[:end])) for path in paths for end in range(2, len(path) + 1)}


def by_place(phrases: Iterable[tuple[Phrase, str]], heading: int, leads: Container[str]) -> dict[int, list[Value]]:
    """Phrases, each given with its slot, share a place if they have one label and are on one side of the heading."""
    places: dict[int, list[Value]] = {}
    for phrase, slot in phrases:
        if phrase.text not in leads:
            lead = next((lead.text for lead in phrase.leads if lead.text in leads), "")
            key = key_of(f"{family_of(slot)} {phrase.line.at < heading} {lead}")
            places.setdefault(key, []).append(Value(phrase, slot, lead))
    return places


def split(key: int, values: list[Value], how: Split) -> dict[int, list[Value]]:
    """The values of one place on one page, in narrower places."""
    places: dict[int, list[Value]] = {}
    for position, value in enumerate(values):
        match how:
            case "element":
                trait = element_of(value.phrase.inline)
            case "markup":
                trait = f"{value.slot} {without_inner_link(value.phrase.inline)}"
            case "wording":
                trait = wording_of(value.text)[:4]  # a plural is the same
            case "type":
                trait = read(value.text, Style("en")).type
            case "position":
                trait = str(position)
        places.setdefault(key_of(f"{key} {trait}"), []).append(value)
    return places


def wording_of(text: str) -> str:
    """The words beside a number, as "bedrooms" in "3 bedrooms"."""
    return " ".join(re.findall(r"[^\W\d]+", text.casefold())) if any(map(str.isdigit, text)) else ""
