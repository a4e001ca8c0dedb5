"""Find a page's lists of like entries that have no pages of their own, and read each entry as a row."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, islice, pairwise
from statistics import fmean
from typing import NamedTuple

from threshr.outline import Outline
from threshr.outline.parts import holds, tag_paths
from threshr.outline.slots import SEPARATOR
from threshr.outline.text import is_link, without_numbers
from threshr.records.cells import spelt
from threshr.records.documents import Box, Document
from threshr.tabular.found import Found, Row, Shown
from threshr.tabular.naming import kind_name, markup_name, unused
from threshr.tabular.phrases import Lines, Phrase, element_of, phrases_of
from threshr.tabular.readings import Style
from threshr.urls.normalise import host_of

MIN_ENTRIES = 3
MAX_BLOCKS = 30  # of an entry
MIN_COLUMNS = 2  # that most entries fill
MAX_OPTIONAL = 2  # blocks of an entry that has no box
MAX_COLUMNS = 100
SURE = 6  # the strength of a list that is one even beside a longer text
TRIED_ENTRIES = 12  # that are read before the rest
HALF, MOST = 0.5, 0.8

_NO_ENTRY = {"table", "thead", "tbody", "tr", "td", "th", "ul", "ol", "dd", "dt", "text", "pre", "option", "form"}
_CODE = re.compile(r"(?:^| )(?:code|tt|kbd|var|samp)\b")
_IN_ITEM = re.compile(r"(?:^| )li\b")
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
    tables: Sequence[Found],
) -> list[Found]:
    """Of lists within each other, the outer one counts, unless its entries are only groups of the inner one's."""
    document, lines = outline.document, Lines(outline.document)
    before = [0, *accumulate(len(block.text) for block in document.blocks)]
    teasers = {at for card in outline.cards if len(card.sure) > 1 or card.is_teaser for at in card.sure}
    teasers |= {at for table in tables for held in table.blocks for at in held}
    found: list[Found] = []
    for shape, entries in _like_boxes(outline):
        is_last_page = entries[0].start > (outline.heading or 0) and not outline.in_teasers
        if len(entries) < MIN_ENTRIES and not (is_last_page and may_be_one(shape)):
            continue
        tried = entries[:: 1 + len(entries) // TRIED_ENTRIES]
        if fmean(is_own(held[-1]) and teasers.isdisjoint(held) for held in tried) <= HALF:
            continue
        if strength := _strength(lines, tried, style):
            entries = [held for held in entries if is_own(held[0]) or is_own(held[-1])]
            is_sure = strength >= SURE and len(entries) >= MIN_ENTRIES
            found.append(Found(shape, markup_name(shape, "") or "entries", [], entries, is_sure))

    def size(one: Found) -> int:
        return sum(before[held.stop] - before[held.start] for held in one.blocks)

    covered = [{at for held in one.blocks for at in held} for one in found]
    chosen: list[Found] = []
    used: set[int] = set()
    for one, inside in sorted(zip(found, covered, strict=True), key=lambda pair: -size(pair[0])):
        inner = (other for other in found if len(other.blocks) > len(one.blocks) and other.blocks[0].start in inside)
        is_group = any(size(other) > HALF * size(one) and _is_record(lines, other) for other in inner)
        if used.isdisjoint(inside) and not is_group and (len(one.blocks) >= MIN_ENTRIES or not chosen):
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
        sizes = [len(run) for run in runs[:-1]]
        if sizes and max(sizes) <= min(min(sizes) + MAX_OPTIONAL, MAX_BLOCKS):  # unlike the sections of a text
            runs[-1] = runs[-1][: max(sizes)]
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
            is_item = bool(one.url) or "." in inline or (bool(_IN_ITEM.search(slot)) and len(held) > 1)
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


def _strength(lines: Lines, entries: Sequence[range], style: Style) -> int:
    """How plainly entries have facts in common, or 0 if they are no list, as a manual's sections and a menu are not.

    A fact counts once, once more if markup names it, and again if it has a type.
    """
    blocks = [lines.document.blocks[at] for held in entries for at in held]
    if any(block.kind == "code" or _CODE.search(" ".join(block.inlines)) for block in blocks) or all(
        map(is_link, blocks)
    ):
        return 0
    rows = _values(lines, entries)
    filled = Counter(place for row in rows for place in row)
    facts = {place: held for place, held in _facts(rows).items() if filled[place] >= MOST * len(rows)}
    varied = {
        place: held
        for place, held in facts.items()
        if len({one.text for one in held}) > (len(rows) > 2) and len(held) < 2 * len(rows)
    }
    if len(varied) < MIN_COLUMNS or sum(filled[place] for place in facts) <= HALF * sum(filled.values()):
        return 0
    names = [next(iter(row.values()))[0].url for row in rows if row]
    if len({url for url in names if url and host_of(url) == host_of(lines.document.url)}) > MOST * len(rows):
        return 0  # each has a page of its own
    named = sum(bool(place.lead or markup_name(place.slot, place.inline)) for place in varied)
    typed = sum(kind_name([one.text for one in held], style) != "text" for held in varied.values())
    return strength if (strength := len(varied) + named + typed) > MIN_COLUMNS else 0


def _is_record(lines: Lines, inner: Found) -> bool:
    """Whether inner entries are things of their own, and not labels with their values, which come again and again."""
    openings = [lines.document.blocks[held.start].text for held in inner.blocks]
    return max(map(len, inner.blocks)) > 2 or len(set(openings)) > HALF * len(openings) or openings[0][:1].isdigit()


def _rows(lines: Lines, entries: Sequence[range], style: Style) -> list[Row]:
    rows = _values(lines, entries)
    names: dict[_Place, str] = {}
    facts = _facts(rows)
    # What only its position tells from the rest must be regular.
    usable = (
        place
        for place in facts
        if len(facts[place]) > HALF * len(rows)
        or place.lead
        or ("." in place.slot + place.inline and not place.position)
    )
    for place in islice(usable, MAX_COLUMNS):
        held = facts[place]
        kind = kind_name([one.text for one in held], style)
        by_heading = "title" * (kind == "text" and (held[0].line.block.level > 0 or not names))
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
