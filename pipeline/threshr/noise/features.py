"""Find the named features of a page's boxes, from its outline and from what its host or the trees say of them."""

from collections.abc import Container, Iterable, Iterator, Sequence, Set
from itertools import accumulate

from threshr.noise.decision import Features, staying
from threshr.noise.evidence import SHORT, is_sentence
from threshr.noise.model import ANY_TEXT, TEASER_ROLES, NoiseModel, text_key
from threshr.noise.placing import Placed
from threshr.outline import Outline
from threshr.outline.cards import blocks_in
from threshr.outline.parts import boxes_around, holds, parts_of
from threshr.outline.records import Row
from threshr.outline.text import LINK_SHARE, is_link, is_prose
from threshr.records.documents import TAB_LABEL
from threshr.urls.normalise import host_of

EDGE_BLOCKS = 10  # at each end of what stays, among which a template in an unfamiliar place shows
MIN_USUAL_TEXTS = 3
MAX_LABELS = 60  # characters beside its heading: a page with no more is empty
MIN_PLAIN_ENTRIES = 5  # fewer links are a pager
_ANY_NAVIGATION = {"navigation", "footer", "sidebar", "breadcrumbs", "trail"}  # which go from a page that fits no slot


def outline_features(
    outline: Outline, base: Features, records: Iterable[list[Row]], own: Container[int] = ()
) -> Features:
    """What the outline adds to the `base` verdicts. `own` are the boxes of dialogs that are known to be content."""
    document, blocks = outline.document, outline.document.blocks

    def boxes_of(places: Iterable[int]) -> set[int]:
        return {blocks[at].box for at in places}

    facts = [*(at for rows in records for row in rows for at in row.blocks), *outline.price[:1], *outline.number]
    features = base | {
        "heading": boxes_of([outline.heading] if outline.heading is not None else []),
        "control": {box for box in boxes_of(outline.controls) if box not in own},
        "fact": boxes_of(facts),
    }
    stays = staying(features, len(document.boxes))
    kept = [stays[block.box] for block in blocks]
    features["repeat"] = boxes_of(at for at, first in outline.repeats.items() if kept[first])
    features["label"] = boxes_of(_labels(outline, kept))
    return features


def site_features(outline: Outline, placed: Placed, model: NoiseModel) -> Features:
    """The verdicts of the host's model. The keys that they depend on are added to `placed`."""
    return {
        "template": {box: rule.reason for box, rule in placed.template.items()},
        "overfull": placed.overfull,
        "entry": _entries(outline, placed),
        "reference": _references(outline, placed),
        "usual text": _usual_text(outline, placed, model),
        "navigation": _navigation(outline, _ANY_NAVIGATION if not placed.template else {"breadcrumbs"}),
    }


def only_text(outline: Outline, placed: Placed, model: NoiseModel, features: Features) -> set[int]:
    """Of a page that would be empty, the sentences that it has where most pages have the template's."""
    blocks, stays = outline.document.blocks, staying(features, len(outline.document.boxes))
    if outline.heading is None or sum(len(b.text) for b in blocks if stays[b.box] and not b.level) > MAX_LABELS:
        return set()
    found = set()
    for at, block in enumerate(blocks[outline.heading :], outline.heading):
        rule = placed.template.get(block.box)
        if rule and rule.role == "template" and is_sentence(block) and not outline.is_aside(at):
            placed.keys |= {key := text_key(block.text), ANY_TEXT}
            is_filled_in = block.link_size or (len(block.text) < SHORT and outline.title.text in block.text)
            if rule.share > 1 / 2 and key not in model.known_texts and not (is_filled_in or at in outline.controls):
                found.add(block.box)
    return found


def confirmed_records(outline: Outline, placed: Placed, labels: Container[str]) -> list[list[Row]]:
    """The rows whose values vary across the host. The rest of a record goes with them, if they are most of it."""

    def is_own(row: Row) -> bool:
        rule = placed.template.get(outline.document.blocks[row.blocks[-1]].box)
        return not rule or (rule.has_facts and "footer" not in outline.parts_around(row.blocks[0]))

    found = []
    for rows in outline.records:
        if varying := [row for row in rows if row.label in labels and is_own(row)]:
            found.append(rows if rows[0].is_marked or 2 * len(varying) > len(rows) else varying)
    return found


def _entries(outline: Outline, placed: Placed) -> set[int]:
    """What stands below the heading in a slot of teasers, if it outweighs what the page says elsewhere.

    That is its cards, or else a text that listings show in that same slot.
    """
    blocks, template = outline.document.blocks, placed.template
    below = range(outline.heading or 0, len(blocks))
    held = {at for at in below if (rule := template.get(blocks[at].box)) and rule.role in TEASER_ROLES}
    if not held:
        return set()
    not_own = outline.in_teasers | outline.controls
    others = (block for at, block in enumerate(blocks) if at not in not_own)
    own = [block for block in others if block.box not in template and not block.level]
    listed = [blocks[at] for at in held if at in outline.in_teasers]
    if outline.card_weight * sum(len(block.text) for block in listed) > sum(len(b.text) - b.link_size for b in own):
        return {block.box for block in listed}
    if any(is_prose(block.text) for block in own):
        return set()
    cards = [card for card in outline.cards if card.sure and card.name in held and not outline.is_aside(card.name)]
    is_list = len(cards) >= MIN_PLAIN_ENTRIES and not outline.price
    entries = blocks_in(card.blocks for card in cards if is_list)
    text = [at for at in held - outline.in_teasers if is_prose(blocks[at].text) and not is_link(blocks[at])]
    return {blocks[at].box for at in (*entries, *text)}


def _references(outline: Outline, placed: Placed) -> set[int]:
    """A slot that has teasers on most pages may have an author's links to other sites, such as helplines, on one."""
    held, host = placed.boxes("related"), host_of(outline.document.url)
    return {link.box for link in outline.document.links if link.box in held and host_of(link.url) != host}


def _usual_text(outline: Outline, placed: Placed, model: NoiseModel) -> set[int]:
    """On a page of a rare layout, the boxes that say what the template says, and that no slot has said here."""
    boxes, blocks = outline.document.boxes, outline.document.blocks
    rest = [block for block in blocks if block.box not in placed.template]
    edges = {text_key(block.text) for block in (*rest[:EDGE_BLOCKS], *rest[-EDGE_BLOCKS:])}
    placed.keys |= edges
    if edges.isdisjoint(model.known_texts):
        return set()
    placed.keys.add(ANY_TEXT)
    keys = [text_key(block.text) for block in blocks]
    missing = model.known_texts.difference(
        key for key, block in zip(keys, blocks, strict=True) if block.box in placed.template
    )
    found = {at for at, key in enumerate(keys) if key in missing and at not in outline.in_teasers}
    if len({keys[at] for at in found}) < max(MIN_USUAL_TEXTS, len(model.known_texts) / 3):
        return set()
    return _mostly(outline, [len(block.text) * (at in found) for at, block in enumerate(blocks)], range(len(boxes)))


def _navigation(outline: Outline, parts: Set[str]) -> set[int]:
    """The last step of a trail of breadcrumbs is no link, but the page's name."""
    document = outline.document
    named = [index for index, box in enumerate(document.boxes) if not parts.isdisjoint(parts_of(box))]
    if not named:
        return set()
    name = outline.title.text
    return _mostly(outline, [one.link_size + len(name) * one.text.endswith(name) for one in document.blocks], named)


def _mostly(outline: Outline, sizes: Sequence[int], among: Iterable[int]) -> set[int]:
    """Those of the boxes, with all inside them, in which the blocks' `sizes` make up most of the text."""
    part, whole = [0, *accumulate(sizes)], [0, *accumulate(len(block.text) for block in outline.document.blocks)]
    found: set[int] = set()
    for index in among:
        box = outline.document.boxes[index]
        is_mostly = part[box.end] - part[box.start] > LINK_SHARE * (whole[box.end] - whole[box.start])
        if is_mostly and index and index not in found and not holds(box, outline.heading):
            found.update(range(index, box.stop))
    return found


def _labels(outline: Outline, kept: list[bool]) -> Iterator[int]:
    """The headings, tabs' labels, table headers, signatures and lead-ins below the heading, whose content stays."""
    document, boxes, blocks = outline.document, outline.document.boxes, outline.document.blocks
    first = outline.heading if outline.heading is not None else kept.index(True) if True in kept else len(kept)
    leads_on, names = False, {card.name for card in outline.cards}
    for at in range(len(blocks) - 2, first, -1):
        block, leads_on = blocks[at], leads_on or kept[at + 1]
        if kept[at] or not leads_on or at in outline.controls:
            leads_on = False
            continue
        around = next((box for box in boxes_around(document, at) if box.end - box.start > 1), boxes[0])
        if block.is_signature or any(box.tag == "th" for box in (boxes[block.box], boxes[boxes[block.box].parent])):
            leads_on = True
        elif block.level > 1:
            leads_on = around.end > at + 1 and at not in names and not 0 < blocks[at + 1].level <= block.level
        else:
            leads_on = boxes[block.box].classes == TAB_LABEL or (block.text.endswith(":") and kept[at + 1])
        if leads_on:
            yield at
