"""Learn which places on the pages of one type are columns: those that are short, regular, varied and the page's own."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import get_args

from threshr.outline.outline import NEAR
from threshr.outline.parts import parts_named
from threshr.outline.slots import SEPARATOR
from threshr.records.schema import Split
from threshr.tabular.evidence import SampledPage
from threshr.tabular.naming import folder_name, folders_of, markup_name, shared_start
from threshr.tabular.phrases import Phrase, phrases_of
from threshr.tabular.places import Value, by_place, family_of, split, wording_of
from threshr.tabular.readings import Style, read

MIN_PAGES = 3
FEW, SOME, HALF, MOST = 0.1, 0.25, 0.5, 0.85  # shares of a place's pages, or of its values
MAX_ITEMS = 30  # of a list, on the average page
MAX_POSITIONS = 8
MAX_TERM = 30  # characters, on average, of the values that pages share, such as tags

# The parts of a page that say nothing of its subject, and those that may if they are not template.
_NO_FACTS = {"navigation", "breadcrumbs", "related", "sharing", "filter", "dialog", "comments", "appeal", "button"}
_FRAMING = {"footer", "sidebar", "reviews", "header", "form", "hidden", "figure", "carousel"}

Place = dict[int, list[Value]]  # by the number of the page


@dataclass
class SlotColumn:
    key: int
    place: Place
    is_list: bool
    name: str
    is_labelled: bool


@dataclass
class SlotColumns:
    """`known` are the keys that were columns before, which need only half as many pages."""

    pages: Sequence[SampledPage]
    template: Container[str]
    known: Container[int]
    leads: set[str] = field(default_factory=set)
    splits: dict[int, Split] = field(default_factory=dict)

    def learn(self) -> list[SlotColumn]:
        phrases = [[(phrase, slot) for line, slot in page.lines for phrase in phrases_of(line)] for page in self.pages]
        self.leads = _leads(phrases)
        self._titles = {page.title.casefold() for page in self.pages}
        self._urls = {page.url for page in self.pages}
        self._folders = {folders_of(url) for url in self._urls} - {()}
        places = self.places = dict[int, Place]()
        for number, (page, its_phrases) in enumerate(zip(self.pages, phrases, strict=True)):
            for key, values in by_place(its_phrases, page.heading, self.leads).items():
                places.setdefault(key, {})[number] = values
        return [column for key, place in places.items() for column in self._columns(key, place, get_args(Split))]

    def _columns(self, key: int, place: Place, splits: Sequence[Split]) -> Iterator[SlotColumn]:
        if len(place) < max(MIN_PAGES, FEW * len(self.pages) / (1 + (key in self.known))):
            return
        has_several = _share_with_several(place) > FEW
        for number, how in enumerate(splits if has_several else ()):
            parts: dict[int, Place] = {}
            for page, values in place.items():
                for part, held in split(key, values, how).items():
                    parts.setdefault(part, {})[page] = held
            if _tells_apart(how, place, list(parts.values())):
                found = [one for part, held in parts.items() for one in self._columns(part, held, splits[number + 1 :])]
                self.splits |= {key: how} if found else {}
                yield from found
                return
        if self._is_column(place):
            yield SlotColumn(key, place, has_several, self._name(place), bool(next(iter(place.values()))[0].lead))

    def _is_column(self, place: Place) -> bool:
        values = [value for held in place.values() for value in held]
        first, texts = values[0], Counter(value.text for value in values)
        sets = Counter(frozenset(value.text for value in held) for held in place.values())
        is_varied = len(sets) > 1 and (max(sets.values()) <= MOST * len(place) or bool(first.lead) or len(sets) > 3)
        # A menu or a list of the latest posts is nearly the same on each page.
        is_varied &= len(values) < 2 * len(place) or sum(
            n for n in texts.values() if n > HALF * len(place)
        ) < HALF * len(values)
        if not is_varied or len(values) > MAX_ITEMS * len(place) or fmean(one.phrase.is_prose for one in values) > SOME:
            return False
        distance = fmean(abs(held[0].phrase.line.at - self.pages[page].heading) <= NEAR for page, held in place.items())
        is_near, parts = distance > HALF, _parts_around(first.slot, self.pages[next(iter(place))].heading_slot)
        if not parts.isdisjoint(_NO_FACTS) or self._is_of_other_pages(values):
            return False
        if first.phrase.line.block.level and not (is_near and len(values) < 2 * len(place)) and not first.lead:
            return False  # the headings of its sections
        if fmean(value.slot in self.template for value in values) > HALF:
            are_terms = len(texts) < MOST * len(values) and fmean(map(len, texts)) <= MAX_TERM
            return bool(first.lead and not first.phrase.url) or (parts.isdisjoint(_FRAMING) and (is_near or are_terms))
        is_regular = len(place) > (
            MOST if fmean(one.phrase.line.is_amid_prose for one in values) > SOME else HALF
        ) * len(self.pages)
        is_named = "." in f"{first.slot.rpartition(SEPARATOR)[2]} {first.phrase.inline}"
        return bool(first.lead) or is_regular or (is_named and is_near)

    def _is_of_other_pages(self, values: list[Value]) -> bool:
        """Whether they name pages of this same type, as "Next" and "See also" do."""

        def names_one(value: Value) -> bool:
            url = value.phrase.url
            return (
                value.text.casefold() in self._titles
                or url in self._urls
                or bool(url and folders_of(url) in self._folders)
            )

        return fmean(map(names_one, values)) > SOME

    def _name(self, place: Place) -> str:
        values = [value for held in place.values() for value in held]
        urls = [value.phrase.url for value in values if value.phrase.url]
        linked = folder_name(shared_start(map(folders_of, urls))) if len(urls) > HALF * len(values) else ""
        kind = _usual([read(value.text, Style(self.pages[0].language)).type for value in values])
        return (
            values[0].lead
            or _usual([markup_name(value.slot, value.phrase.inline) for value in values], SOME)
            or linked
            or (_usual([wording_of(value.text) for value in values]) if kind == "number" else "")
            or kind
            or "text"
        )


def _leads(pages: Sequence[Sequence[tuple[Phrase, str]]]) -> set[str]:
    """A marked label needs a few pages. Any other text must stand before a value on most pages that have its slot."""
    slots = Counter(slot for page in pages for slot in {family_of(slot) for _, slot in page})
    led = Counter(
        pair for page in pages for pair in {(lead, family_of(slot)) for phrase, slot in page for lead in phrase.leads}
    )
    return {
        lead.text
        for (lead, slot), count in led.items()
        if count >= max(MIN_PAGES, (0 if lead.is_marked else MOST) * slots[slot]) and lead.text[:1].isalpha()
    }


def _share_with_several(place: Place) -> float:
    return fmean(len({value.text for value in values}) > 1 for values in place.values())


def _tells_apart(how: Split, place: Place, parts: list[Place]) -> bool:
    """Whether the parts of a place hold different things, and are not the items of one list."""
    regular = [part for part in parts if len(part) >= max(MIN_PAGES, FEW * len(place))]
    values = [value for held in place.values() for value in held]
    if len(parts) < 2 or not regular or how == "element":
        return len(parts) > 1 and bool(regular)
    texts = [{value.text for held in part.values() for value in held} for part in regular]
    if len({folders_of(value.phrase.url) if value.phrase.url else id(value) for value in values}) == 1:
        return False  # links to pages of one sort
    if how == "markup":
        return sum(len(some) == 1 for some in texts) < MIN_PAGES or sum(len(some) > 1 for some in texts) > 1
    is_whole = sum(map(len, regular)) >= MOST * len(values) and len(regular) <= MAX_POSITIONS
    if how != "position":
        return is_whole and len(regular) > 1
    worded = Counter(text for some in texts for text in some if not any(map(str.isdigit, text)))
    is_even = max(Counter(map(len, place.values())).values()) > MOST * len(place)
    return is_whole and is_even and sum(count > 1 for count in worded.values()) <= FEW * len(worded)


def _parts_around(slot: str, heading_slot: str) -> set[str]:
    """Those of the steps that do not hold the heading too. An article's own header and footer are none."""
    steps, shared = slot.split(SEPARATOR), 0
    for step, other in zip(steps, heading_slot.split(SEPARATOR), strict=False):
        if step != other:
            break
        shared += 1
    parts = {part for step in steps[shared:] for part in parts_named(step)}
    return (
        parts - {"header", "footer"} if any(step.startswith(("article", "main")) for step in steps[:shared]) else parts
    )


def _usual(names: list[str], share: float = HALF) -> str:
    [(name, count)] = Counter(names).most_common(1)
    return name if count > share * len(names) else ""
