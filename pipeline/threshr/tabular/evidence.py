"""Reduce a sampled page to what the learning of tables needs of it."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from threshr.outline import Outline
from threshr.outline.outline import NEAR
from threshr.tabular.labels import Labelled, labelled_values
from threshr.tabular.phrases import Line, Lines
from threshr.tabular.readings import Style
from threshr.tabular.rows import Rows, rows_within

MAX_ALIKE = 60  # blocks of one page in like boxes, beyond which they are its text or a menu
MAX_LINES = 600


@dataclass(slots=True)
class TableEvidence:
    url: str
    language: str
    subject: str
    has_price: bool
    is_listing: bool
    block_boxes: list[int]
    lines: list[Line]
    teasers: Container[int]
    labelled: dict[str, Labelled]
    properties: dict[str, list[str]]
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
    row_tables: list[Rows]
    evidence: TableEvidence


def possible_lines(outline: Outline) -> list[int]:
    """The blocks that may state a fact."""
    boxes, blocks = outline.document.boxes, outline.document.blocks
    others = outline.controls | outline.said
    sorts = [(box.tag, box.classes, boxes[box.parent].classes) for box in (boxes[block.box] for block in blocks)]
    counts = Counter(sorts)
    return [
        at
        for at, (block, sort) in enumerate(zip(blocks, sorts, strict=True))
        if block.kind != "code" and at not in others and (counts[sort] <= MAX_ALIKE or at in outline.near)
    ]


def own_lines(places: Iterable[int], heading: int, teasers: Container[int], labelled: dict[str, Labelled]) -> set[int]:
    """Not the heading, the labelled rows or the teasers. A byline may look like one, as a heading that is a link."""
    taken = {heading, *(at for value in labelled.values() for row in value.rows for at in row.blocks)}
    return {at for at in places if at not in taken and (at not in teasers or abs(at - heading) <= NEAR // 2)}


def table_evidence(outline: Outline) -> TableEvidence:
    document, places = outline.document, possible_lines(outline)
    if len(places) > MAX_LINES:  # facts stand before a long text, or after it
        start = max(
            next(n for n, at in enumerate([*places, len(document.blocks)]) if at >= (outline.heading or 0)) - NEAR, 0
        )
        places = sorted({*places[start : start + MAX_LINES // 2], *places[-MAX_LINES // 2 :]})
    own = [at for at in range(outline.heading or 0, len(document.blocks)) if not document.blocks[at].level]
    listed = sum(len(document.blocks[at].text) for at in own if at in outline.in_teasers)
    said = sum(
        len(block.text) - block.link_size
        for at in own
        if at not in outline.in_teasers
        for block in [document.blocks[at]]
    )
    return TableEvidence(
        url=document.url,
        language=document.declared_language,
        subject=document.declared.subject,
        has_price=bool(outline.price),
        is_listing=outline.card_weight * listed > said,
        block_boxes=[block.box for block in document.blocks],
        lines=Lines(document).at(places),
        teasers=outline.in_teasers,
        labelled=labelled_values(document, outline.records),
        properties=document.declared.properties,
        row_tables=rows_within(outline, None, Style(document.declared_language)),
    )


def sampled_page(
    evidence: TableEvidence, title: str, heading_box: int | None, slots: Sequence[str], labels: Container[str]
) -> SampledPage:
    """`slots` has each box's, or an empty string for one that is constant. `labels` are those whose values vary."""
    heading = -1 if heading_box is None else evidence.block_boxes.index(heading_box)
    labelled = {name: one for name, one in evidence.labelled.items() if name in labels or one.rows[0].form == "header"}
    own = own_lines((line.at for line in evidence.lines), heading, evidence.teasers, labelled)
    lines = [(line, slots[line.block.box]) for line in evidence.lines if line.at in own and slots[line.block.box]]
    heading_slot = "" if heading_box is None else slots[heading_box]
    row_tables = [rows for rows in evidence.row_tables if not rows.are_labelled_by(labels)]
    return SampledPage(
        evidence.url, title, evidence.language, heading, heading_slot, lines, labelled, row_tables, evidence
    )
