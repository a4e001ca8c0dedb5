"""Learn the columns that a type's pages have in their slots: which phrases share a place, and what to call it."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple, get_args

from threshr.outline.slots import SEPARATOR, parted
from threshr.records.documents import MAX_SHORT
from threshr.records.prices import is_price_line
from threshr.records.schema import Split
from threshr.tabular.evidence import SampledPage
from threshr.tabular.naming import folder_name, folders_of, kind_name, markup_name, shared_start, usual
from threshr.tabular.page_types import MIN_PAGES
from threshr.tabular.phrases import Line, Phrase, phrases_of
from threshr.tabular.place_rules import FEW, HALF, MOST, SOME, PlaceJudge
from threshr.tabular.places import Place, by_place, family_of, split, wording_of
from threshr.tabular.readings import Style

MAX_POSITIONS = 8  # of values that only their order tells apart
MAX_PRICES = 3  # of those. More are a scale, such as of instalments


class SlotColumn(NamedTuple):
    key: int
    place: Place
    name: str
    is_labelled: bool
    is_list: bool


class SlotColumns:
    """The keys that were columns `before` need only half as many pages."""

    def __init__(self, pages: Sequence[SampledPage], template: Container[str], before: Container[int]) -> None:
        self._pages, self._before, self._judge = pages, before, PlaceJudge(pages, template)
        self._labels = {label for page in pages for label in page.labelled}
        usable = _usable_slots(pages)
        phrases = [
            [(phrase, slot) for line, slot in page.lines if slot in usable for phrase in phrases_of(line)]
            for page in pages
        ]
        leads = _leads(phrases, self._labels)
        places: dict[int, Place] = {}
        for number, (page, its_phrases) in enumerate(zip(pages, phrases, strict=True)):
            for key, values in by_place(its_phrases, page.heading, leads).items():
                if values[0].lead not in self._labels:  # which has its column already
                    places.setdefault(key, {})[number] = values
        self.splits: dict[int, Split] = {}
        self.aliases: dict[int, int] = {}
        self.columns = [
            column for key, place in places.items() for column in self._columns(key, place, get_args(Split))
        ]
        self.slots = {value.slot for column in self.columns for held in column.place.values() for value in held}
        # Where a label has several values, or a long one, it makes no row, and is found in its slot instead.
        self.slots.update(slot for page in pages for slot in page.label_slots.values())
        families = set(map(family_of, self.slots))
        near = (phrase for page in phrases for phrase, slot in page if family_of(slot) in families)
        self.leads = leads & {text for phrase in near for text in (phrase.text, *(lead.text for lead in phrase.leads))}
        self.leads.update(label for page in pages for label in page.label_slots)

    def _columns(
        self, key: int, place: Place, splits: Sequence[Split], *, is_part: bool = False
    ) -> Iterator[SlotColumn]:
        if len(place) < max(MIN_PAGES, FEW * len(self._pages) / (1 + (key in self._before))):
            return
        several = fmean(len({value.text for value in values}) > 1 for values in place.values())
        for number, how in enumerate(splits if several > FEW else (), 1):
            parts: dict[int, Place] = {}
            for page, values in place.items():
                for part, held in split(key, values, how).items():
                    parts.setdefault(part, {})[page] = held
            aliases = _alternatives(place, parts) if how == "markup" else {}
            for alias, part in aliases.items():
                parts[part] |= parts.pop(alias)
            if _tells_apart(how, place, list(parts.values())):
                found = [one for pair in parts.items() for one in self._columns(*pair, splits[number:])]
                # What hardly varies is a fact all the same, if it stands in one row with others.
                rest = [
                    pair
                    for pair in parts.items()
                    if pair[0] not in self.splits and pair[0] not in {one.key for one in found}
                ]
                if found and how != "element":
                    found += [one for pair in rest for one in self._columns(*pair, (), is_part=True)]
                if found:
                    self.splits[key] = how
                    self.aliases |= aliases
                yield from found
                return
        if self._judge.is_column(place, is_beside_columns=is_part):
            lead = next(iter(place.values()))[0].lead
            yield SlotColumn(key, place, lead or self._name(place), bool(lead), several > SOME)

    def _name(self, place: Place) -> str:
        values = [value for held in place.values() for value in held]
        texts, urls = [value.text for value in values], [value.phrase.url for value in values if value.phrase.url]
        if len(set(texts)) == 1 and len(place) < MOST * len(self._pages):  # a badge, which some pages have
            return texts[0]
        own = shared_start(folders_of(page.url) for page in self._pages)
        linked = (
            [step for step in shared_start(map(folders_of, urls)) if step not in own]
            if len(urls) > HALF * len(values)
            else []
        )
        heading_slot = self._pages[next(iter(place))].heading_slot
        kind = kind_name(texts, Style(self._pages[0].language))
        return (
            usual([markup_name(_own_steps(value.slot, heading_slot), value.phrase.inline) for value in values], SOME)
            or folder_name(linked[::-1])
            or (usual(list(map(wording_of, texts))) if kind == "number" else "")
            or kind
        )


def _own_steps(slot: str, heading_slot: str) -> str:
    """The boxes that hold the heading too are named for the whole page."""
    return SEPARATOR.join(parted(slot, heading_slot)[1])


def _usable_slots(pages: Sequence[SampledPage]) -> set[str]:
    """Cutting blocks into phrases is costly, so slots that are rare, or mostly prose, are set aside first."""
    lines: dict[str, list[tuple[int, Line, str]]] = {}
    for number, page in enumerate(pages):
        for line, slot in page.lines:
            lines.setdefault(family_of(slot), []).append((number, line, slot))
    usable: set[str] = set()
    for held in lines.values():
        short = [(number, line) for number, line, _ in held if len(line.block.text) <= MAX_SHORT]
        least = HALF if sum(line.is_deep for _, line in short) > HALF * len(short) else FEW / 2
        if len({number for number, _ in short}) >= max(MIN_PAGES, least * len(pages)):
            usable.update(slot for _, _, slot in held)
    return usable


def _leads(pages: Sequence[Sequence[tuple[Phrase, str]]], labels: Container[str]) -> set[str]:
    """A marked label needs a few pages. Any other text must stand before a value on most pages that have its slot."""
    slots = Counter(slot for page in pages for slot in {family_of(slot) for _, slot in page})
    led = Counter(
        pair for page in pages for pair in {(lead, family_of(slot)) for phrase, slot in page for lead in phrase.leads}
    )
    return {
        lead.text
        for (lead, slot), count in led.items()
        if lead.text in labels or count >= max(MIN_PAGES, 0 if lead.is_marked else MOST * slots[slot])
        if lead.text[:1].isalpha() and (lead.text in labels or not lead.text[-1:].isdigit())
    }


def _alternatives(place: Place, parts: dict[int, Place]) -> dict[int, int]:
    """Parts that stand in one position and never on one page are one, as a badge is whose colour shows its value."""
    firsts: dict[int, tuple[int, set[int]]] = {}  # by position, the commonest part, and the pages of all
    aliases: dict[int, int] = {}
    for key, part in sorted(parts.items(), key=lambda pair: (-len(pair[1]), pair[0])):
        [(position, _)] = Counter(place[page].index(held[0]) for page, held in part.items()).most_common(1)
        first, pages = firsts.setdefault(position, (key, set()))
        if pages.isdisjoint(part):
            pages.update(part)
            aliases |= {key: first} if key != first else {}
    return aliases


def _tells_apart(how: Split, place: Place, parts: list[Place]) -> bool:
    """Whether the parts of a place hold different things, and are not the items of one list."""
    regular = [part for part in parts if len(part) >= max(MIN_PAGES, FEW * len(place))]
    if len(parts) < 2 or not regular:
        return False
    if how == "element":
        return True
    values = [value for held in place.values() for value in held]
    if all(value.phrase.url for value in values) and len({folders_of(value.phrase.url) for value in values}) == 1:
        return False  # links to pages of one sort
    texts = [{value.text for held in part.values() for value in held} for part in regular]
    if how == "markup":  # unless a class only says what its value is, as those of tags and of states do
        return sum(len(some) == 1 for some in texts) < 2 or sum(len(some) > 1 for some in texts) > 1
    if sum(map(len, regular)) < MOST * len(values) or not 1 < len(regular) <= MAX_POSITIONS:
        return False
    # The items of a list are of any number, and one word may stand in any position.
    worded = Counter(text for some in texts for text in some if not re.search(r"\d", text))
    is_even = max(Counter(map(len, place.values())).values()) > MOST * len(place)
    if how == "position" and len(regular) > MAX_PRICES and all(is_price_line(value.text) for value in values):
        return False
    return how != "position" or (is_even and sum(count > 1 for count in worded.values()) <= FEW * len(worded))
