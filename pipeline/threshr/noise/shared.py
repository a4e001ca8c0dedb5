"""Learn what a host's pages share: the slots of their titles and prices, labels, the site's name, and habits.

What `previous` knew needs only half as many pages, so that a verdict near its limit does not flip at each round.
"""

from collections import Counter
from collections.abc import Container, Hashable, Iterable, Sequence
from typing import TypeVar

from threshr.noise.evidence import PageEvidence, comparable, folder_of
from threshr.noise.model import Habits, NoiseModel
from threshr.noise.sample import COMMON_SHARE, Sample
from threshr.outline.language import language_of
from threshr.outline.titles import LIKELY, Name, affixes_of

MIN_PAGES = 3  # fewer are no evidence
MAX_LABELS = 200
SECTION_SHARE = 0.06  # of titles, with one ending after a mark
HABIT_SHARE = 0.9
LANGUAGE_PAGES = 30  # whose language is detected

T = TypeVar("T", bound=Hashable)


def headings(sample: Sample) -> list[Name | None]:
    """Each page's own name differs from those that other pages have in its slot, and other pages' links call it so."""
    anchors = {(folder_of(url), text) for page in sample.pages for url, text in page.anchors}
    # A page under several addresses, or on several pages of a list, has one title, which opens with its name.
    holders = {
        (sample.slot_of(number, name.at), name.text, page.title if page.title.startswith(name.text) else number)
        for number, page in enumerate(sample.pages)
        for name in page.names
    }
    sharing = Counter((slot, text) for slot, text, _ in holders)
    constant = _on_most([{name.text for name in page.names} for page in sample.pages], 1 / 2, ())
    found: list[Name | None] = []
    for number, page in enumerate(sample.pages):
        weighed = [
            name._replace(
                score=name.score
                + LIKELY * ((folder_of(page.order[0]), name.text) in anchors)
                - (1 - 1 / sharing[sample.slot_of(number, name.at), name.text])
            )
            for name in page.names
            if name.text not in constant
        ]
        best = max(weighed, key=lambda name: (name.score, -name.at), default=None)
        found.append(best if best and best.score >= LIKELY else None)
    return found


def usual_slots(sample: Sample, rows: Sequence[int | None]) -> list[int]:
    """The slots that, on most pages that have them, hold that page's row: its heading, or its price."""
    wins = Counter(sample.slot_of(number, row) for number, row in enumerate(rows) if row is not None)
    pages = Counter(slot for slots in sample.box_slots for slot in wins.keys() & set(slots))
    return [slot for slot, count in wins.items() if count >= MIN_PAGES and count * 2 >= pages[slot]]


def site_affixes(pages: Sequence[PageEvidence], previous: NoiseModel) -> list[str]:
    """The parts of a title that name the site or a section, or the whole of it if most pages have no other.

    Many a page's name begins alike, or ends in the same words, so only an ending after a mark needs few pages.
    """
    whole = _on_most([{page.title} - {""} for page in pages], 1 / 2, previous.affixes)
    split = [affixes_of(title) for title in {page.title for page in pages}]
    marked = [{ending for ending in endings if not ending.lstrip()[:1].isalnum()} for _, endings in split]
    usual = _on_most([{*beginnings, *endings} for beginnings, endings in split], 1 / 2, previous.affixes)
    return sorted(whole | usual | _on_most(marked, SECTION_SHARE, previous.affixes))


def varying_labels(pages: Sequence[PageEvidence], previous: NoiseModel) -> list[str]:
    """The labels that many pages have, with values that differ.

    A link after "Next:" is no value, and nor is a menu under its heading.
    """
    by_page = [{row.label: row for rows in page.records for row in rows} for page in pages]
    counts = Counter(label for rows in by_page for label in rows)
    values = Counter(
        label for label, _ in {(label, comparable(row)) for rows in by_page for label, row in rows.items()}
    )
    linked = {
        label
        for rows in by_page
        for label, row in rows.items()
        if row.is_link and not (row.is_marked and len(row.blocks) == 2)
    }
    found = [
        label for label in _on_most(by_page, COMMON_SHARE, previous.labels) if values[label] > 1 and label not in linked
    ]
    return sorted(sorted(found, key=lambda label: (-counts[label], label))[:MAX_LABELS])


def constant_values(pages: Sequence[PageEvidence], previous: NoiseModel) -> list[str]:
    """Each `field=value` that most pages state which state that field at all."""
    fields = {value.partition("=")[0] for page in pages for value in page.values}
    stated = ([{value for value in page.values if value.startswith(f"{name}=")} for page in pages] for name in fields)
    return sorted(value for some in stated for value in _on_most(list(filter(None, some)), 1 / 2, previous.constants))


def usual_texts(sample: Sample, template: Container[int], previous: NoiseModel) -> list[int]:
    """The texts that most pages have in a slot of the template."""
    held = [
        {text for box, text in zip(page.row_boxes, page.columns["exact"], strict=True) if slots[box] in template}
        for page, slots in zip(sample.pages, sample.box_slots, strict=True)
    ]
    return sorted(_on_most(held, 1 / 2, previous.known_texts))


def habits(pages: Sequence[PageEvidence], previous: NoiseModel) -> Habits:
    def agreed(shown: Iterable[set[str]], before: str) -> str:
        usual = _on_most(list(filter(None, shown)), HABIT_SHARE, [before])
        return before if before in usual else min(usual, default="")

    return Habits(
        agreed(
            ({language_of(*page.language_clues)} - {""} for page in pages[:: 1 + len(pages) // LANGUAGE_PAGES]),
            previous.habits.language,
        ),
        agreed((page.decimal_marks for page in pages), previous.habits.decimal_mark),
        agreed((page.date_orders for page in pages), previous.habits.date_order),
    )


def _on_most(held: Sequence[Iterable[T]], share: float, before: Container[T]) -> set[T]:
    """What more than this share of the pages have."""
    counts, least = Counter(item for items in held for item in items), share * len(held)
    return {item for item, count in counts.items() if count >= MIN_PAGES and count > least / (1 + (item in before))}
