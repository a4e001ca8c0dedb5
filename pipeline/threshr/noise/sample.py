"""Number the slots of the sampled pages, and make the integer tables that `sql/noise/slots.sql` reads."""

from array import array
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, field

from threshr.noise.evidence import COLUMNS, PageEvidence, Signature
from threshr.noise.model import text_key
from threshr.noise.tables import Tables
from threshr.outline.slots import ROOT, SEPARATOR, names_of, step_names
from threshr.outline.text import without_numbers
from threshr.outline.titles import Name

COMMON_SHARE = 0.03  # a class, an id or a label on this share of pages is one of the host's
VARYING_SETS = 4  # an element with this many sets of names across pages is named by what they share


@dataclass(slots=True)
class Sample:
    """The slots of the sampled pages, numbered so that each comes after its parent."""

    pages: Sequence[PageEvidence]
    common: set[str]
    paths: list[str] = field(default_factory=lambda: [ROOT])
    numbers: dict[str, int] = field(default_factory=lambda: {ROOT: 0})
    parents: list[int] = field(default_factory=lambda: [-1])
    child_names: dict[int, set[str]] = field(default_factory=dict)  # the common names among each slot's children
    box_slots: list[list[int]] = field(default_factory=list)  # by page and box

    def __post_init__(self) -> None:
        known: dict[tuple[int, Signature], int] = {}
        for page in self.pages:
            slots = [0]
            for parent, signature in zip(page.parents[1:], page.signatures[1:], strict=True):
                if (key := (slots[parent], signature)) not in known:
                    known[key] = self._child(*key)
                slots.append(known[key])
            self.box_slots.append(slots)

    def slot_of(self, page: int, row: int) -> int:
        return self.box_slots[page][self.pages[page].row_boxes[row]]

    def tables(self, headings: Sequence[Name | None], labels: Container[str]) -> Tables:
        """Pages have one layout if their headings stand in one slot, and they are of one sort."""
        pages = {name: array("q") for name in ("page", "title", "layout", "heading", "card_weight")}
        blocks = {name: array("q") for name in ("page", "slot", "is_fact", "is_record", *COLUMNS)}
        boxes = {name: array("q") for name in ("page", "slot", "first", "past", "is_wrapper")}
        names = {text_key(heading.text) for heading in headings if heading}
        for number, (page, slots, heading) in enumerate(zip(self.pages, self.box_slots, headings, strict=True)):
            count, offset = len(page.row_boxes), len(blocks["page"])
            layout = (self.slot_of(number, heading.at) if heading else -1, page.sort)
            title = without_numbers(page.title) or (heading.text if heading else "")
            row = (
                number,
                hash(title),
                hash(layout),
                offset + heading.at if heading else -1,
                round(100 * page.card_weight),
            )
            for column, value in zip(pages.values(), row, strict=True):
                column.append(value)
            blocks["page"].extend([number] * count)
            blocks["slot"].extend([slots[box] for box in page.row_boxes])
            for name, facts in zip(("is_fact", "is_record"), _facts(page, labels), strict=True):
                blocks[name].extend([at in facts for at in range(count)])
            for name, values in page.columns.items():
                blocks[name].extend(values)
            for at, text in enumerate(page.columns["exact"], offset):
                # Another page's name is as good as a link to it. Below the heading, a section may have such a name.
                if text in names and (at < row[3] or (at > row[3] and not blocks["is_heading"][at])):
                    blocks["plain"][at] = blocks["sayable"][at] = 0
            opened = [
                self._number(slots[page.parents[box]], self.paths[slots[box]] + words) for box, words in page.openings
            ]
            worded = set(page.row_boxes)
            held = [*range(len(slots)), *(box for box, _ in page.openings)]
            boxes["page"].extend([number] * len(held))
            boxes["slot"].extend([*slots, *opened])
            boxes["is_wrapper"].extend([box not in worded for box in held])
            boxes["first"].extend([offset + page.starts[box] for box in held])
            boxes["past"].extend([offset + page.ends[box] for box in held])
        return {"pages": pages, "blocks": {**blocks, "position": range(len(blocks["page"]))}, "boxes": boxes}

    def _child(self, parent: int, signature: Signature) -> int:
        names = names_of(*signature[1:])
        self.child_names.setdefault(parent, set()).update(self.common.intersection(names))
        step = signature[0] + "".join(step_names(names, self.common))
        return self._number(parent, self.paths[parent] + SEPARATOR + step)

    def _number(self, parent: int, path: str) -> int:
        if path not in self.numbers:
            self.numbers[path] = len(self.paths)
            self.paths.append(path)
            self.parents.append(parent)
        return self.numbers[path]


def _facts(page: PageEvidence, labels: Container[str]) -> tuple[set[int], set[int]]:
    """The rows whose labels have varying values. Beside those or a price, the rows of its tables and lists of terms."""
    rows = [row for rows in page.records for row in rows]
    facts = {at for row in rows if row.label in labels for at in row.blocks}
    marked = (row for row in rows if row.is_marked and not row.is_link and (facts or page.price is not None))
    return facts, {at for row in marked for at in row.blocks}


def common_names(pages: Sequence[PageEvidence], before: frozenset[str]) -> set[str]:
    """The class and id names that many pages have. One that was common before needs only half as many."""
    counts: Counter[str] = Counter()
    for page in pages:
        counts.update(
            {name for _, classes, element_id in set(page.signatures) for name in names_of(classes, element_id)}
        )
    least = COMMON_SHARE * len(pages)
    common = {name for name, count in counts.items() if count >= max(2, least / 2 if name in before else least)}
    common = common.difference(*(page.entry_numbers for page in pages))
    return common - _varying_names(pages, common, counts)


def _varying_names(pages: Sequence[PageEvidence], common: set[str], counts: Counter[str]) -> set[str]:
    """The names that describe a page and not a part of it, as in `div.wrapper.category-sport.tag-rowing`.

    Elements are of one family if they share their tag and their id or commonest name. Where a family has one element
    a page, but many sets of names, those names tell no two parts apart.
    """
    families: dict[Signature, tuple[tuple[str, str], frozenset[str]] | None] = {}
    variants: dict[tuple[str, str], set[frozenset[str]]] = {}
    for page in pages:
        members: dict[tuple[str, str], list[frozenset[str]]] = {}
        for signature in set(page.signatures):
            if signature not in families:
                names = [name for name in names_of(*signature[1:]) if name in common]
                family = (signature[0], max(names, key=lambda name: (name[0] == "#", counts[name]), default=""))
                families[signature] = (family, frozenset(names)) if names else None
            if found := families[signature]:
                members.setdefault(found[0], []).append(found[1])
        # The page's own article is one, though the teasers beside it are of its family.
        members |= {found[0]: [found[1]] for signature in page.spine if (found := families[signature])}
        for family, sets in members.items():
            variants.setdefault(family, set()).update(sets if len(sets) == 1 else ())
    varying: set[str] = set()
    for (_, name), sets_seen in variants.items():
        if len(sets_seen) >= (2 if name[0] == "#" else VARYING_SETS):
            varying |= frozenset.union(*sets_seen) - frozenset.intersection(*sets_seen)
    return varying - {name for _, name in variants}
