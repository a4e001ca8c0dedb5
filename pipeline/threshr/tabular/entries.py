"""Find a page's lists of like entries that have no pages of their own, and read each entry as a row."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from heapq import nlargest
from itertools import islice, pairwise
from statistics import fmean
from typing import NamedTuple

from threshr.outline.slots import SEPARATOR
from threshr.outline.text import is_link, without_numbers
from threshr.records.cells import spelt
from threshr.records.documents import MAX_SHORT, Block, Box, Document
from threshr.tabular.found import Found, Row, Search, Shown
from threshr.tabular.naming import kind_name, markup_name, unused
from threshr.tabular.phrases import Lines, Phrase, element_of, phrases_of
from threshr.tabular.readings import Style
from threshr.urls.normalise import host_of

MIN_ENTRIES = 3
MAX_BLOCKS = 30  # of an entry
MIN_COLUMNS = 2  # that most entries fill
MAX_OPTIONAL = 2  # blocks of an entry that has no box
MAX_COLUMNS = 100
MAX_LISTS = 50  # on one page
# A fact adds one to a list's strength, one more if markup names it, and another if it has a type or a label.
SURE = 6  # such a list is one even beside a longer text
MAX_POSITIONS = 4  # of like values in one entry. More are a list
TRIED_ENTRIES = 8  # that are read before the rest
HALF, MOST = 0.5, 0.8

_NO_ENTRY = {"table", "thead", "tbody", "tr", "td", "th", "ul", "ol", "dd", "text", "pre", "option", "form"}
_OPENING = {"dt", "h2", "h3", "h4", "h5", "h6"}
_FIGURE_OR_COLON = re.compile(r"[\d:：]")
_IN_ITEM = re.compile(r"(?:^| )li\b")
_LABEL = re.compile(r"(?:^| )(?:b|strong|dt)$|label|key", re.I)


class _Place(NamedTuple):
    slot: str  # from the entry inwards
    inline: str
    lead: str
    position: int


def entry_lists(search: Search, tables: Sequence[Found]) -> list[Found]:
    """Of lists within each other, the outer one counts, unless its entries are only groups of the inner one's."""
    lines = search.lines
    found = nlargest(MAX_LISTS, _lists(search, lines, tables), key=lambda one: search.size(one.blocks))
    chosen: list[Found] = []
    used: set[int] = set()
    for one in found:
        inside, size = {at for held in one.blocks for at in held}, search.size(one.blocks)
        inner = (other for other in found if len(other.blocks) > len(one.blocks) and other.blocks[0].start in inside)
        is_group = any(search.size(other.blocks) > HALF * size and _is_record(lines, other) for other in inner)
        if used.isdisjoint(inside) and not is_group and (len(one.blocks) >= MIN_ENTRIES or not chosen):
            chosen.append(one._replace(rows=_rows(lines, one.blocks, search.style)))
            used |= inside
    return chosen


def _lists(search: Search, lines: Lines, tables: Sequence[Found]) -> Iterator[Found]:
    """Still without their rows."""
    outline = search.outline
    taken = set[int]().union(
        *[card.sure for card in outline.cards if card.is_teaser or len(card.sure) > 1],
        *[held for table in tables for held in table.blocks],
    )

    def is_enough(shape: str, entries: Sequence[range]) -> bool:
        return len(entries) >= MIN_ENTRIES or (bool(entries) and not outline.in_teasers and search.may_be_few(shape))

    for shape, alike in _like_boxes(search, taken):
        if not is_enough(shape, alike) or (size := search.size(alike)) < search.min_size:
            continue
        if size < search.main_size and not _may_be_sure(outline.document, alike):
            continue
        entries = [held for held in alike if search.is_own(held[0]) or search.is_own(held[-1])]
        if not is_enough(shape, entries):
            continue
        facts = _shared_facts(lines, entries[:: 1 + len(entries) // TRIED_ENTRIES])
        named = sum(bool(place.lead or markup_name(place.slot, place.inline)) for place in facts)
        typed = sum(
            bool(place.lead) or kind_name([one.text for one in held], search.style) != "text"
            for place, held in facts.items()
        )
        if len(facts) >= MIN_COLUMNS and (strength := len(facts) + named + typed) > MIN_COLUMNS:
            is_sure = strength >= SURE and typed > 0 and len(entries) >= MIN_ENTRIES
            yield Found(shape, markup_name(shape, "") or "entries", [], entries, is_sure)


def _may_be_sure(document: Document, entries: Sequence[range]) -> bool:
    """A quick test for several entries with a typed or a labelled fact."""
    texts = ([block.text for block in document.blocks[held.start : held.stop]] for held in entries[:MIN_ENTRIES])
    return len(entries) >= MIN_ENTRIES and all(
        any(len(text) <= MAX_SHORT and _FIGURE_OR_COLON.search(text) for text in some) for some in texts
    )


def _like_boxes(search: Search, taken: Container[int]) -> Iterator[tuple[str, list[range]]]:
    """The blocks of like boxes in like boxes below the heading, and of the runs that like headings or terms open."""
    boxes, blocks = search.outline.document.boxes, search.outline.document.blocks
    alike: dict[tuple[str, str], list[range]] = {}
    opening: dict[tuple[int, str], list[int]] = {}
    for box in boxes[search.first_box : search.last_box + 1]:
        start, end = box.start, box.end
        if start in taken or box.tag in _NO_ENTRY or not 0 < end - start <= MAX_BLOCKS or end - 1 in taken:
            continue
        if box.tag in _OPENING:
            opening.setdefault((box.parent, _step(box)), []).append(start)
        elif end - start > 1 or _has_parts(blocks[start]):
            alike.setdefault((_step(boxes[box.parent]), _step(box)), []).append(range(start, end))
    for (parent, step), starts in opening.items():
        runs = [range(start, end) for start, end in pairwise([*starts, boxes[parent].end])]
        sizes = [len(run) for run in runs[:-1]]
        if sizes and max(sizes) <= min(min(sizes) + MAX_OPTIONAL, MAX_BLOCKS):  # unlike the sections of a text
            runs[-1] = runs[-1][: max(sizes)]
            alike.setdefault((_step(boxes[parent]), f"{step} +"), []).extend(runs)
    return ((step, held) for (_, step), held in alike.items() if all(a.stop <= b.start for a, b in pairwise(held)))


def _has_parts(block: Block) -> bool:
    if len(block.inlines) > 2 and len(set(block.inlines)) > 2:
        return True
    return " · " in block.text and len(block.text) <= MAX_SHORT and not block.shows_code


def _step(box: Box) -> str:
    return box.tag + _first_class(box.classes) if box.classes else box.tag


@lru_cache(maxsize=4096)
def _first_class(classes: str) -> str:
    return "".join(f".{without_numbers(name)}" for name in classes.split()[:1])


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
        alike = Counter((slots[one.line.at], one.inline) for one in some)
        for one in some:
            if one.text.rstrip(":： ") in labels or one.line.block.kind == "code":
                continue
            near = [
                lead for lead in one.leads if lead.text in labels or (lead.is_marked and lead not in one.line.leads)
            ]
            slot, inline = slots[one.line.at], element_of(one.inline)
            place = _Place(re.sub(r"(\.[^. ]+)\.[^ \[]*", r"\1", slot), inline, near[0].text if near else "", 0)
            is_item = bool(one.url) or "." in inline or (bool(_IN_ITEM.search(slot)) and len(held) > 1)
            while place in row and not is_item and alike[slot, one.inline] <= MAX_POSITIONS:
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


def _shared_facts(lines: Lines, entries: Sequence[range]) -> dict[_Place, list[Phrase]]:
    """The places in which most entries have a value of their own. A manual's sections, a menu and teasers have none."""
    blocks = [lines.document.blocks[at] for held in entries for at in held]
    boxes = lines.document.boxes
    steps = Counter(step for held in entries for step in {_step(boxes[lines.document.blocks[at].box]) for at in held})
    is_alike = sum(count for count in steps.values() if count >= MOST * len(entries)) > HALF * steps.total()
    if not is_alike or any(block.shows_code for block in blocks) or all(map(is_link, blocks)):
        return {}
    rows, host = _values(lines, entries), host_of(lines.document.url)
    filled = Counter(place for row in rows for place in row)
    facts = {place: held for place, held in _facts(rows).items() if filled[place] >= MOST * len(rows)}
    pages = {url for row in rows if row and host_of(url := next(iter(row.values()))[0].url or "//") == host}
    if sum(filled[place] for place in facts) <= HALF * sum(filled.values()) or len(pages) > MOST * len(rows):
        return {}
    return {
        place: held
        for place, held in facts.items()
        if len({one.text for one in held}) > (len(rows) > 2) and len(held) < 2 * len(rows)
    }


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
