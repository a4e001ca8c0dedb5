"""Reduce a sampled page to what the learning of tables needs of it."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from threshr.outline import Outline
from threshr.outline.outline import NEAR
from threshr.outline.parts import boxes_around, holds, parts_of
from threshr.outline.text import is_link
from threshr.records.documents import Box, Declared
from threshr.tabular.found import Search
from threshr.tabular.labels import Labelled, labelled_values
from threshr.tabular.phrases import Line, Lines
from threshr.tabular.readings import Style
from threshr.tabular.rows import Rows, rows_within

ABOVE = 40  # blocks above the heading, where a side column of facts may stand
MAX_ALIKE, MAX_ALIKE_IN_TEXT = 60, 12  # blocks of one page in like boxes
MAX_LINES = 400


@dataclass(slots=True)
class TableEvidence:
    url: str
    language: str
    declared: Declared
    has_price: bool
    is_listing: bool
    block_boxes: list[int]
    lines: list[Line]
    teasers: Container[int]
    labelled: dict[str, Labelled]
    row_tables: list[Rows]


class SampledPage(NamedTuple):
    """A page's evidence, with what its host shows of it."""

    url: str
    title: str
    language: str
    heading: int
    heading_slot: str
    lines: list[tuple[Line, str]]  # each with its slot
    labelled: dict[str, Labelled]
    label_slots: dict[str, str]  # of the values that stand below their labels
    row_tables: list[Rows]
    evidence: TableEvidence


def own_lines(places: Iterable[int], heading: int, teasers: Container[int], labelled: dict[str, Labelled]) -> set[int]:
    """Not the heading, the labelled rows or the teasers. A byline may look like one, as a heading that is a link."""
    taken = {heading, *(at for value in labelled.values() for row in value.rows for at in row.blocks)}
    return {at for at in places if at not in taken and (at not in teasers or abs(at - heading) <= NEAR // 2)}


def may_state_fact(outline: Outline, at: int) -> bool:
    return at not in outline.controls and at not in outline.said and not outline.document.blocks[at].shows_code


def table_evidence(outline: Outline) -> TableEvidence:
    document, teasers = outline.document, outline.in_teasers
    below = [
        (at, block) for at, block in enumerate(document.blocks) if at >= (outline.heading or 0) and not block.level
    ]
    listed = sum([len(block.text) for at, block in below if at in teasers])
    said = sum([len(block.text) - block.link_size for at, block in below if at not in teasers])
    is_listing = outline.card_weight * listed > said and not outline.is_about_one_thing
    search = Search(outline, Style(document.declared_language), min_size=(said + listed) // 4)
    return TableEvidence(
        url=document.url,
        language=document.declared_language,
        declared=document.declared,
        has_price=bool(outline.price),
        is_listing=is_listing,
        block_boxes=[block.box for block in document.blocks],
        lines=[] if is_listing else search.lines.at(islice(_possible_lines(outline, search.lines), MAX_LINES)),
        teasers=teasers,
        labelled=labelled_values(document, outline.records),
        row_tables=[] if document.declared.is_specific else rows_within(search),
    )


def _possible_lines(outline: Outline, lines: Lines) -> Iterator[int]:
    """Where one sort of box comes again and again, it is a text's or a menu's."""
    boxes, blocks, heading = outline.document.boxes, outline.document.blocks, outline.heading or 0
    sorts = [(box.tag, box.classes, boxes[box.parent].classes) for box in [boxes[block.box] for block in blocks]]
    counts, end = Counter(sorts), max(heading - ABOVE, 0)
    for at in range(end, len(blocks)):
        if at < end:
            continue
        if abs(at - heading) > NEAR:
            count = counts[sorts[at]]
            if count > MAX_ALIKE or at in outline.in_teasers or (count > MAX_ALIKE_IN_TEXT and lines.is_deep(at)):
                continue
            around = boxes_around(outline.document, at) if is_link(blocks[at]) else ()
            if menu := next((box for box in around if _is_menu(box, heading)), None):
                end = menu.end
                continue
        if may_state_fact(outline, at):
            yield at


def _is_menu(box: Box, heading: int) -> bool:
    return not holds(box, heading) and "navigation" in parts_of(box)


def sampled_page(
    evidence: TableEvidence, title: str, heading_box: int | None, slots: Sequence[str], labels: Container[str]
) -> SampledPage:
    """`slots` has each box's, or an empty string for one that is constant. `labels` are those whose values vary."""
    heading = -1 if heading_box is None else evidence.block_boxes.index(heading_box)
    labelled = {name: one for name, one in evidence.labelled.items() if name in labels or one.rows[0].form == "header"}
    own = own_lines((line.at for line in evidence.lines), heading, evidence.teasers, labelled)
    lines = [(line, slots[line.block.box]) for line in evidence.lines if line.at in own and slots[line.block.box]]
    heading_slot = "" if heading_box is None else slots[heading_box]
    below = {
        label: one.rows[0].blocks[-1]
        for label, one in labelled.items()
        if not one.rows[0].is_marked and len(one.rows[0].blocks) > 1
    }
    label_slots = {label: slot for label, at in below.items() if (slot := slots[evidence.block_boxes[at]])}
    row_tables = [rows for rows in evidence.row_tables if not rows.are_labelled_by(labels)]
    return SampledPage(
        evidence.url,
        title,
        evidence.language,
        heading,
        heading_slot,
        lines,
        labelled,
        label_slots,
        row_tables,
        evidence,
    )
