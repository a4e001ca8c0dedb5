"""Find the slots of a host's model on one page."""

from dataclasses import dataclass, field

from threshr.noise.model import ANY_NAME, NoiseModel, Rule
from threshr.outline import Known
from threshr.outline.parts import children_of
from threshr.outline.slots import ROOT, SEPARATOR, edge_openings, key_of, names_of, step_names
from threshr.records.documents import Box, Document

MAX_NAMES = 200  # that a page lists among the keys that it depends on


@dataclass(slots=True)
class Placed:
    """The rule of each box that stands in, or inside, a slot that has one."""

    template: dict[int, Rule] = field(default_factory=dict)
    overfull: set[int] = field(default_factory=set)  # in a slot of the template, with far more text than it ever has
    others: dict[int, Rule] = field(default_factory=dict)
    keys: set[int] = field(default_factory=set)  # those that were looked up: the page depends on no others

    def boxes(self, role: str) -> set[int]:
        return {box for rules in (self.template, self.others) for box, rule in rules.items() if rule.role == role}

    def known(self, model: NoiseModel) -> Known:
        return Known(model.affixes, self.template, self.boxes("template"), self.boxes("title"), self.boxes("price"))


def place(document: Document, model: NoiseModel) -> Placed:
    boxes, blocks = document.boxes, document.blocks
    placed, lookup = Placed(), _Lookup(model)
    to_open = [(0, ROOT)]
    while to_open:
        parent, parent_slot = to_open.pop()
        children = children_of(boxes, parent)
        openings = None
        for index in children:
            box = boxes[index]
            slot, way_down = lookup.slot_of(parent_slot, box)
            rule = model.slots.get(slot)
            if rule is None and slot in model.known_by_opening:
                openings = openings or edge_openings(boxes, blocks, children)
                rule = next(
                    filter(None, (model.slots.get(slot + words) for at, words in openings if at == index)), None
                )
            inside = range(index, box.stop)
            if rule and not rule.is_template:
                placed.others |= dict.fromkeys(inside if rule.role == "own" else [index], rule)
            elif rule and sum(len(one.text) - one.link_size for one in blocks[box.start : box.end]) > rule.most_text:
                placed.overfull.update(inside)
            elif rule:
                placed.template |= dict.fromkeys(inside, rule)
                continue
            if way_down:
                to_open.append((index, way_down))
    names = map(key_of, lookup.names) if len(lookup.names) <= MAX_NAMES else [ANY_NAME]
    placed.keys = {*map(key_of, lookup.slots), *names}
    return placed


class _Lookup:
    """Finds each box's slot, and records what it looked up."""

    def __init__(self, model: NoiseModel) -> None:
        self.model = model
        self.slots = {ROOT}
        self.names: set[str] = set()
        self._found: dict[tuple[str, str, str, str], tuple[str, str]] = {}

    def slot_of(self, parent: str, box: Box) -> tuple[str, str]:
        """Return the box's slot, and the slot under which to look for rules inside it, if any."""
        signature = (parent, box.tag, box.classes, box.id)
        if signature not in self._found:
            names = names_of(box.classes, box.id)
            known = step_names(names, self.model.common_names)
            # An unfamiliar `div.post.sticky` is searched as a `div.post` would be.
            counts = range(len(known), 0, -1) if known else [0]
            slots = [parent + SEPARATOR + box.tag + "".join(known[:count]) for count in counts]
            self.names.update(names)
            self.slots.update(slots)
            self._found[signature] = slots[0], next(filter(self.model.ancestors.__contains__, slots), "")
        return self._found[signature]
