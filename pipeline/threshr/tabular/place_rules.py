"""Decide from its traits whether a place is a column: it must be short, regular, varied and the page's own."""

from collections import Counter
from collections.abc import Container, Sequence
from statistics import fmean

from threshr.outline.outline import NEAR
from threshr.outline.parts import parts_named
from threshr.outline.slots import SEPARATOR, parted
from threshr.outline.text import without_numbers
from threshr.outline.traits import fits
from threshr.tabular.evidence import SampledPage
from threshr.tabular.naming import folders_of, kind_name
from threshr.tabular.page_types import MIN_PAGES
from threshr.tabular.phrases import is_in_link
from threshr.tabular.places import Place, Value
from threshr.tabular.readings import Style

FEW, SOME, HALF, MOST = 0.1, 0.25, 0.5, 0.85  # shares of a place's pages, or of its values
MAX_ITEMS = 30  # of a list, on the average page
MAX_VALUE, MAX_ITEM, MAX_TERM = 100, 50, 30  # characters of the average value, item of a list, and tag

# The traits that a place must have, or with `-` lack, and whether it is a column. The first rule that fits decides.
RULES = (
    ("prose", False),
    ("foreign", False),
    ("navigating links", False),
    ("navigating template -near", False),
    ("other-pages", False),
    ("contents", False),
    ("heading -near", False),  # those of its sections
    ("heading amid-prose", False),
    ("heading list -links", False),
    ("badge near", True),
    ("-varied", False),
    ("template above -beside", False),
    ("template counts -labelled", False),  # of views, which would make each fetch a change
    ("template stamps -beside", False),  # a clock, or how long the page took to make
    ("template labelled -links", True),
    ("template framing", False),
    ("template near", True),
    ("template terms links", True),
    ("template", False),
    ("list -terms -regular", False),  # such as further reading
    ("list -terms -labelled -named -links", False),
    ("list amid-prose -headed -near", False),
    ("deep list -headed", False),
    ("deep -regular", False),
    ("always", True),
    ("amid-prose -headed", False),  # a caption, or a short paragraph
    ("labelled", True),
    ("regular", True),
    ("named near", True),
)

# The parts of a page that are about other things, those that mostly lead elsewhere, and those that frame its subject.
_FOREIGN = {"breadcrumbs", "related", "filter", "dialog", "comments"}
_NAVIGATING = {"navigation", "sharing", "appeal", "button", "footer"}
_FRAMING = {"sidebar", "reviews", "header", "form", "hidden", "figure", "carousel"}


class PlaceJudge:
    """Judges the places on the pages of one type."""

    def __init__(self, pages: Sequence[SampledPage], template: Container[str]) -> None:
        self._pages, self._template = pages, template
        self._titles, self._urls = {page.title.casefold() for page in pages}, {page.url for page in pages}
        self._folders = set(map(folders_of, self._urls)) - {()}

    def is_column(self, place: Place, *, is_beside_columns: bool) -> bool:
        traits = self.traits(place, is_beside_columns=is_beside_columns)
        fitting = (verdict for wanted, verdict in RULES if fits(traits, wanted))
        return next(fitting, False)

    def traits(self, place: Place, *, is_beside_columns: bool) -> set[str]:
        values = [value for held in place.values() for value in held]
        first, share = values[0], len(place) / len(self._pages)
        texts = Counter(value.text for value in values)
        is_list, size = len(values) > (1 + SOME) * len(place), fmean(len(value.text) for value in values)
        # A menu, or a list of the latest posts, is nearly the same on each page.
        is_menu = is_list and sum(count for count in texts.values() if count > HALF * len(place)) > HALF * len(values)
        page = self._pages[next(iter(place))]
        shared, own = parted(first.slot, page.heading_slot)
        parts = _parts_apart(shared, own)
        distances = (abs(held[0].phrase.line.at - self._pages[page].heading) for page, held in place.items())
        lines = [value.phrase.line for value in values]
        kind = kind_name(list(texts), Style(page.language))
        traits = {
            # What it holds.
            "prose": fmean(value.phrase.is_prose for value in values) > SOME
            or size > (MAX_ITEM if is_list else MAX_VALUE)
            or len(values) > MAX_ITEMS * len(place),
            "list": is_list,
            "varied": not is_menu and self._is_varied(place, is_labelled=bool(first.lead)),
            "stamps": kind in ("date", "time", "duration")
            or (len(texts) > HALF * len(values) and len(set(map(without_numbers, texts))) == 1),
            "counts": kind == "number" and len(texts) > HALF * len(values),
            "terms": len(texts) < MOST * len(values) and size <= MAX_TERM,
            "badge": is_beside_columns and size <= MAX_TERM and not first.phrase.url and not is_list,
            "links": fmean(is_in_link(value.phrase.inline) and bool(value.phrase.line.urls) for value in values) > HALF,
            "contents": fmean(bool(line.block.link_size and not line.urls) for line in lines) > HALF and is_list,
            "other-pages": fmean(map(self._names_another, values)) > SOME,
            # Where it stands, and how often.
            "template": fmean(value.slot in self._template for value in values) > HALF,
            "foreign": not parts.isdisjoint(_FOREIGN),
            "navigating": not parts.isdisjoint(_NAVIGATING),
            "framing": not parts.isdisjoint(_FRAMING),
            "near": fmean(distance <= NEAR for distance in distances) > HALF,
            "amid-prose": fmean(line.is_amid_prose for line in lines) > SOME,
            "deep": fmean(line.is_deep for line in lines) > SOME,
            "above": lines[0].at < page.heading,
            "beside": len(shared) >= max(2, page.heading_slot.count(SEPARATOR) - 1),
            "regular": share > HALF,
            "always": share > MOST,
            # What its markup says.
            "labelled": bool(first.lead),
            "headed": any(lead.text == first.lead for lead in lines[0].leads),
            "heading": lines[0].block.level > 0,
            "named": "." in f"{first.slot.rpartition(SEPARATOR)[2]} {first.phrase.inline}",
        }
        return {name for name, is_so in traits.items() if is_so}

    def _is_varied(self, place: Place, *, is_labelled: bool) -> bool:
        """Within one language, since the template has other words in each. It may fill in the page's name."""
        by_language: dict[str, Counter[frozenset[str]]] = {}
        for page, held in place.items():
            its = self._pages[page]
            said = frozenset(one.text.replace(its.title, "") for one in held)
            by_language.setdefault(its.language, Counter())[said] += 1
        others = sum(sets.total() - max(sets.values()) for sets in by_language.values())
        return others > (0 if is_labelled else min((1 - MOST) * len(place), MIN_PAGES))

    def _names_another(self, value: Value) -> bool:
        """Whether it names a page of this same type, as "Next" and "See also" do."""
        url = value.phrase.url
        return (
            value.text.casefold() in self._titles
            or url in self._urls
            or (bool(url) and folders_of(url) in self._folders)
        )


def _parts_apart(shared: Sequence[str], own: Sequence[str]) -> set[str]:
    """The parts named by the steps that do not hold the heading too. An article's own header and footer are none."""
    parts = {part for step in own for part in parts_named(step)}
    return parts - {"header", "footer"} if any(step.startswith(("article", "main")) for step in shared) else parts
