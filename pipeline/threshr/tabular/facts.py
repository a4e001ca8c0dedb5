"""Read a page's facts by what was learnt of its type: its labelled rows, its other slots and its main item."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from threshr.documents.marks import join_address
from threshr.outline import Outline
from threshr.outline.parts import children_of
from threshr.outline.records import MAX_LABEL, Row
from threshr.outline.slots import ROOT, key_of, names_of, slot_below
from threshr.outline.text import is_prose
from threshr.records.cells import CellOrigin, Reading
from threshr.records.documents import MAX_SHORT
from threshr.records.schema import Table
from threshr.tabular.evidence import MAX_LINES, may_state_fact, own_lines
from threshr.tabular.labels import Labelled, labelled_values
from threshr.tabular.learning import label_key, property_key
from threshr.tabular.own_row import Column
from threshr.tabular.phrases import Lines, phrases_of
from threshr.tabular.places import Value, by_place, family_of, split
from threshr.tabular.readings import MACHINE, Style

MAX_ITEMS = 100  # of a list


@dataclass(frozen=True)
class Facts:
    outline: Outline
    table: Table
    style: Style
    asked: set[int] = field(default_factory=set)  # each key that was looked up, as `Table.verdicts` has it

    def of(self, labelled: dict[str, Labelled]) -> Iterator[Column]:
        document = self.outline.document
        # Where a label has few values, cleaning may take each of them for template.
        lost = (
            [row for row in rows if row.label not in labelled and self._is_fact(row)] for rows in self.outline.records
        )
        labelled = labelled | labelled_values(document, lost)
        for label, one in labelled.items():
            name = self._name(label_key(label)) or label
            yield Column.read(name, one.texts, self.style, one.origin, one.rows[0].blocks[-1])
        yield from self._in_slots(labelled)
        for written, texts in document.declared.properties.items():
            name = self._name(property_key(written)) or written
            if written == "image" and (address := join_address(document.url, texts[0]) or "").startswith("http"):
                yield Column(name, [(address, Reading("image", address))], "item", None)
            elif len(texts) > 1 or not is_prose(texts[0]):
                yield Column.read(name, texts, MACHINE, "item", None)

    def _name(self, key: int) -> str:
        self.asked.add(key)
        return self.table.column_names.get(key, "")

    def _known_label(self, label: str) -> str:
        self.asked.add(~label_key(label))
        return self._name(label_key(label))

    def _is_fact(self, row: Row) -> bool:
        outline, at = self.outline, row.blocks[0]
        if not self._known_label(row.label):
            return False
        return at in outline.near or not (at in outline.said or outline.is_aside(at) or at < (outline.heading or 0))

    def _in_slots(self, labelled: dict[str, Labelled]) -> Iterator[Column]:
        outline, slots = self.outline, dict(self._blocks())
        heading = -1 if outline.heading is None else outline.heading
        own = own_lines((at for at in slots if may_state_fact(outline, at)), heading, outline.in_teasers, labelled)
        lines = Lines(outline.document).at(sorted(own)[:MAX_LINES])
        phrases = [(phrase, slots[line.at]) for line in lines for phrase in phrases_of(line)]
        said = {text for phrase, _ in phrases for text in (phrase.text, *(lead.text for lead in phrase.leads))}
        self.asked.update(key_of(text) for text in said if len(text) <= MAX_LABEL)
        for key, values in self._narrowest(by_place(phrases, heading, self.table.leads)):
            first, name = values[0], self._name(key)
            origin: CellOrigin = "slot" if name else "line"
            name = name or (self._known_label(first.lead) if first.lead and not first.phrase.is_prose else "")
            texts = list(dict.fromkeys(value.text for value in values if len(value.text) <= MAX_SHORT))[:MAX_ITEMS]
            if name and texts:
                yield Column.read(name, texts, self.style, origin, first.phrase.line.at, key in self.table.lists)

    def _blocks(self) -> Iterator[tuple[int, str]]:
        """The blocks on the way to the table's columns, each with its slot. The rest is not looked into."""
        boxes, wanted, to_open = self.outline.document.boxes, set(self.table.slots), [(0, ROOT)]
        while to_open:
            parent, parent_slot = to_open.pop()
            slots: dict[tuple[str, str, str], str] = {}
            for index in children_of(boxes, parent):
                box = boxes[index]
                if (signature := (box.tag, box.classes, box.id)) not in slots:
                    slot = slot_below(parent_slot, box, self.table.common_names)
                    self.asked.update([key := key_of(family_of(slot)), *map(key_of, names_of(box.classes, box.id))])
                    slots[signature] = slot if key in wanted else ""
                if (slot := slots[signature]) and box.stop > index + 1:
                    to_open.append((index, slot))
                elif slot and box.start < box.end:
                    yield box.start, slot

    def _narrowest(self, places: Mapping[int, list[Value]]) -> Iterator[tuple[int, list[Value]]]:
        for found, values in places.items():
            self.asked.update([found, key := self.table.aliases.get(found, found)])
            if key in self.table.splits:
                yield from self._narrowest(split(key, values, self.table.splits[key]))
            else:
                yield key, values
