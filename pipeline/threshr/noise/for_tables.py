"""What the learning of tables takes from a host's sample: its pages with their slots, and what those slots do."""

from collections import Counter
from collections.abc import Iterable, Sequence

from threshr.noise.sample import Sample
from threshr.noise.slot_traits import MOST, Measures, tag_of
from threshr.outline.slots import SEPARATOR, without_opening
from threshr.outline.titles import Name
from threshr.tabular.evidence import SampledPage, sampled_page
from threshr.tabular.places import family_of

COMPARED_LINES = 20  # of two pages with one title, to tell whether they are one


class SampledSlots:
    def __init__(self, sample: Sample, template: Iterable[int]) -> None:
        self._sample, self.template = sample, {sample.paths[slot] for slot in template}
        self._steps: dict[int, list[str]] = {}  # of each slot's children
        for path, parent in zip(sample.paths, sample.parents, strict=True):
            self._steps.setdefault(parent, []).append(without_opening(path).rpartition(SEPARATOR)[2])

    def class_names(self, slots: Iterable[str]) -> set[str]:
        """Those on the way to some slots, and those of the boxes that would otherwise be taken for a step of it."""
        sample, way, names = self._sample, set[int](), set[str]()
        for slot in map(sample.numbers.__getitem__, slots):
            while slot > 0 and slot not in way:
                way.add(slot)
                slot = sample.parents[slot]
        for slot in way:
            step, parent = family_of(sample.paths[slot].rpartition(SEPARATOR)[2]), sample.parents[slot]
            alike = " ".join(other for other in self._steps[parent] if step in (tag_of(other), family_of(other)))
            names.update(name for name in sample.child_names[parent] if name in alike)
        return names


def sampled_pages(
    sample: Sample, headings: Sequence[Name | None], measured: dict[int, Measures], labels: set[str]
) -> list[SampledPage]:
    """With only the slots that may hold a column, and each page once."""
    # A box that always says the same may still be one of several that take turns, as "In stock" and "Sold out" do.
    turns: Counter[tuple[int, str]] = Counter()
    families = {number: (sample.parents[number], family_of(sample.paths[number])) for number in measured}
    for number, slot in measured.items():
        turns[families[number]] += slot.regularity < MOST
    paths = {
        number: sample.paths[number]
        for number, slot in measured.items()
        if slot.constant < 1 or slot.heading or (turns[families[number]] > 1 and slot.regularity < MOST)
    }
    found = {}
    for page, slots, name in zip(sample.pages, sample.box_slots, headings, strict=True):
        title, box = (name.text, page.row_boxes[name.at]) if name else (page.title, None)
        key = title, *(line.block.text for line in page.tables.lines[:: 1 + len(page.tables.lines) // COMPARED_LINES])
        found[key] = sampled_page(page.tables, title, box, [paths.get(slot, "") for slot in slots], labels)
    return list(found.values())
