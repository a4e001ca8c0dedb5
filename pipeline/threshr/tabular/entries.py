"""Find a page's lists of like entries that have no pages of their own, and read each entry as a row."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

from threshr.outline import Outline
from threshr.outline.parts import holds, tag_paths
from threshr.outline.slots import SEPARATOR
from threshr.outline.text import without_numbers
from threshr.records.cells import spelt
from threshr.records.documents import Box, Document
from threshr.tabular.found import Found, Row, Shown
from threshr.tabular.naming import markup_name, unused
from threshr.tabular.phrases import Lines, Phrase, element_of, phrases_of
from threshr.tabular.readings import Style, read

MIN_ENTRIES = 3
MAX_BLOCKS = 30  # of an entry
MIN_COLUMNS = 2  # that most entries fill
TRIED_ENTRIES = 12  # that are read before the rest
HALF, MOST = 0.5, 0.8

_NO_ENTRY = {"table", "thead", "tbody", "tr", "td", "th", "ul", "ol", "dd", "dt", "text", "pre", "option", "form"}
_CODE = re.compile(r"(?:^| )(?:code|tt|kbd|var|samp)\b")
_LABEL = re.compile(r"(?:^| )(?:b|strong|dt)$|label|key", re.I)


class _Place(NamedTuple):
    slot: str  # from the entry inwards
    inline: str
    lead: str
    position: int


def entry_lists(
    outline: Outline,
    is_own: Callable[[int], bool],
    may_be_one: Callable[[str], bool],
    style: Style,
    taken: Sequence[Sequence[range]],
) -> list[Found]:
    """Of lists within each other, the outer one counts, unless its entries are only groups of the inner one's."""
    document, lines = outline.document, Lines(outline.document)
    before = [0, *accumulate(len(block.text) for block in document.blocks)]
    teasers = {at for card in outline.cards if len(card.sure) > 1 or card.is_teaser for at in card.sure}
    teasers |= {at for spans in taken for held in spans for at in held}
    found: list[Found] = []
    for shape, entries in _like_boxes(outline):
        if len(entries) < MIN_ENTRIES and not may_be_one(shape):
            continue
        tried = entries[:: 1 + len(entries) // TRIED_ENTRIES]
        if fmean(is_own(held[-1]) and teasers.isdisjoint(held) for held in tried) > HALF and _is_list(lines, tried):
            entries = [held for held in entries if is_own(held[0]) or is_own(held[-1])]
            found.append(Found(shape, markup_name(shape, "") or "entries", [], entries, False))

    def size(one: Found) -> int:
        return sum(before[held.stop] - before[held.start] for held in one.blocks)

    covered = [{at for held in one.blocks for at in held} for one in found]
    chosen: list[Found] = []
    used: set[int] = set()
    for one, inside in sorted(zip(found, covered, strict=True), key=lambda pair: -size(pair[0])):
        inner = (other for other in found if len(other.blocks) > len(one.blocks) and other.blocks[0].start in inside)
        if used.isdisjoint(inside) and not any(
            size(other) > HALF * size(one) and _is_record(lines, other) for other in inner
        ):
            if len(one.blocks) >= MIN_ENTRIES or not chosen:
                chosen.append(one._replace(rows=_rows(lines, one.blocks, style)))
                used |= inside
    return chosen


def _like_boxes(outline: Outline) -> Iterator[tuple[str, list[range]]]:
    """The blocks of boxes that have one place and one first class, and of the runs that like headings or terms open."""
    boxes, blocks = outline.document.boxes, outline.document.blocks
    alike: dict[tuple[int, str], list[range]] = {}
    opening: dict[tuple[int, int, str], list[int]] = {}
    for box, path in zip(boxes, tag_paths(boxes), strict=True):
        count = box.end - box.start
        if not 0 < count <= MAX_BLOCKS or holds(box, outline.heading):
            continue
        first = blocks[box.start]
        if box.tag == "dt" or (first.level > 1 and box.tag[0] == "h" and box.tag[1:].isdigit()):
            opening.setdefault((box.parent, path, _step(box)), []).append(box.start)
        elif box.tag not in _NO_ENTRY and (count > 1 or len(set(first.inlines)) > 2 or " · " in first.text):
            alike.setdefault((path, _step(box)), []).append(range(box.start, box.end))
    for (parent, path, step), starts in opening.items():
        runs = [range(start, end) for start, end in pairwise([*starts, boxes[parent].end])]
        if len(runs) > 1 and max(map(len, runs[:-1])) <= MAX_BLOCKS:
            runs[-1] = runs[-1][: max(map(len, runs[:-1]))]
            alike.setdefault((path, f"{step} +"), []).extend(runs)
    return ((step, held) for (_, step), held in alike.items())


def _step(box: Box) -> str:
    return ".".join([box.tag, *without_numbers(box.classes).split()[:1]])


def _slot(document: Document, at: int, entry: range) -> str:
    """With all of its own classes, but only the first of each box around it."""
    box = document.boxes[document.blocks[at].box]
    steps = [".".join([box.tag, *box.classes.split()]) + (f"[{box.itemprop}]" if box.itemprop else "")]
    while (box := document.boxes[box.parent]).end - box.start < len(entry) and box.parent >= 0:
        steps.append(_step(box))
    return SEPARATOR.join(reversed(steps))


def _values(lines: Lines, entries: Sequence[range]) -> list[dict[_Place, list[Phrase]]]:
    """How an entry is read depends on the others as little as can be, so that the pages of a list agree."""
    phrases = [[phrase for line in lines.at(held) for phrase in phrases_of(line)] for held in entries]
    counts = Counter(text for some in phrases for text in {phrase.text for phrase in some})
    rows = []
    for held, some in zip(entries, phrases, strict=True):
        slots = {at: _slot(lines.document, at, held) for at in held}
        labels = {
            one.text
            for one in some
            if counts[one.text] > HALF * len(entries)
            and _LABEL.search(f"{slots[one.line.at].split()[-1]} {one.inline}".strip())
        }
        labels = (labels & {lead.text for one in some for lead in one.leads}) | {
            text.rstrip(":： ") for one in some for text in [one.line.block.text] if text.endswith((":", "："))
        }
        row: dict[_Place, list[Phrase]] = {}
        for one in some:
            if one.text.rstrip(":： ") in labels or one.line.block.kind == "code":
                continue
            near = [
                lead for lead in one.leads if lead.text in labels or (lead.is_marked and lead not in one.line.leads)
            ]
            slot, inline = slots[one.line.at], element_of(one.inline)
            place = _Place(re.sub(r"(\.[^. ]+)\.[^ \[]*", r"\1", slot), inline, near[0].text if near else "", 0)
            is_item = bool(one.url) or "." in inline or (slot.split()[-1].startswith("li") and len(held) > 1)
            while place in row and not is_item:
                place = place._replace(position=place.position + 1)
            row.setdefault(place, []).append(one)
        rows.append(row)
    return rows


def _facts(rows: list[dict[_Place, list[Phrase]]]) -> dict[_Place, list[Phrase]]:
    """The places that hold no prose, with all their values."""
    places: dict[_Place, list[Phrase]] = {}
    for row in rows:
        for place, held in row.items():
            places.setdefault(place, []).extend(held)
    return {place: held for place, held in places.items() if fmean(one.is_prose for one in held) <= HALF}


def _is_list(lines: Lines, entries: Sequence[range]) -> bool:
    """Entries have a few facts in common, which markup sets apart. A manual's sections and signatures have none."""
    blocks = lines.document.blocks
    if any(
        blocks[at].kind == "code" or _CODE.search(" ".join(blocks[at].inlines)) for held in entries[:2] for at in held
    ):
        return False
    rows = _values(lines, entries)
    filled = Counter(place for row in rows for place in row)
    facts = {place: held for place, held in _facts(rows).items() if filled[place] >= MOST * len(rows)}
    varied = [place for place, held in facts.items() if len({one.text for one in held}) > (len(rows) > 2)]
    is_regular = sum(filled[place] for place in facts) > HALF * sum(filled.values())
    has_named = any("." in place.slot + place.inline or place.lead for place in varied)
    return (
        is_regular
        and len(varied) >= MIN_COLUMNS + (not has_named)
        and any(not one.url for p in varied for one in facts[p])
    )


def _is_record(lines: Lines, inner: Found) -> bool:
    """Whether inner entries are things of their own, and not labels with their values, which come again and again."""
    openings = [lines.document.blocks[held.start].text for held in inner.blocks]
    return max(map(len, inner.blocks)) > 2 or len(set(openings)) > HALF * len(openings) or openings[0][:1].isdigit()


def _rows(lines: Lines, entries: Sequence[range], style: Style) -> list[Row]:
    rows = _values(lines, entries)
    names: dict[_Place, str] = {}
    for place, held in _facts(rows).items():
        kind = Counter(read(one.text, style).type for one in held[:TRIED_ENTRIES]).most_common(1)[0][0]
        by_heading = "title" * (held[0].line.block.level > 0 and kind == "text")
        name = place.lead or markup_name(place.slot, place.inline) or by_heading or kind
        # A value is a link in some entries and not in others.
        twins = (
            other for other in names if names[other] == name and not any(place in row and other in row for row in rows)
        )
        names[place] = name if any(twins) else unused(name, {"url", "link", *map(spelt, names.values())})
    return [row for values in rows if (row := _row(values, names))]


def _row(values: dict[_Place, list[Phrase]], names: dict[_Place, str]) -> Row:
    row = {
        names[place]: Shown(list(dict.fromkeys(one.text for one in held)), held[0].line.at)
        for place, held in values.items()
        if place in names
    }
    lines = (one.line for held in values.values() for one in held)
    linked = next((line for line in lines if line.urls), None)
    return row | ({"link": Shown([next(iter(linked.urls.values()))], linked.at)} if row and linked else {})
