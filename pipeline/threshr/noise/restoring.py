"""Give back what a region of the template holds on this page, but is the page's own: records, entries and headings."""

from collections.abc import Iterable, Mapping

from threshr.noise.cards import find_cards
from threshr.noise.judgement import Judgement
from threshr.noise.model import Rule
from threshr.noise.records import Row
from threshr.noise.thresholds import THRESHOLDS as T
from threshr.records.documents import Block, Document
from threshr.records.prices import price_lines

_BOILERPLATE_TAGS = ("nav", "footer", "header")


def keep_records(document: Document, judgement: Judgement, records: Iterable[list[Row]]) -> None:
    boxes, blocks, dropped = document.boxes, document.blocks, judgement.dropped
    for rows in records:
        lost = [at for row in rows for at in row.blocks if dropped[blocks[at].box]]
        if not lost:
            continue
        region = blocks[lost[0]].box
        while boxes[region].parent > 0 and dropped[boxes[region].parent]:
            region = boxes[region].parent
        if not (boxes[region].tag in _BOILERPLATE_TAGS and boxes[region].parent == 0):
            judgement.keep(document, lost, "is a record: its labels repeat across the host, and its values vary")


def keep_entries(document: Document, judgement: Judgement, matched: Mapping[int, Rule]) -> None:
    """Keep the cards in these boxes, unless the page has content of its own, beside which they are teasers."""
    boxes, blocks, dropped = document.boxes, document.blocks, judgement.dropped
    regions = [index for index, rule in matched.items() if rule.cards == "changing"]
    # Where the template has no cards, they are worth looking for only on a page that has lost most of its text.
    if sum([len(block.text) * (-1 if dropped[block.box] else 2) for block in blocks]) < 0:
        regions += [index for index, rule in matched.items() if rule.cards == "none"]
    if not regions:
        return
    cards = find_cards(document)
    in_cards = {at for card in cards for at in card}
    own = [
        (at, block)
        for at, block in enumerate(blocks)
        if not dropped[block.box] and at not in in_cards and not block.level and boxes[block.box].tag != "option"
    ]
    if price_lines([block for _, block in own if not block.link_size]):
        return
    own_size = sum(len(block.text) - block.link_size for _, block in own)
    held = [at for index in regions for at in range(boxes[index].start, boxes[index].end) if at in in_cards]
    if not held:
        return
    first, lost = min(held), set(held)
    # "Related posts": a heading of their own sets them apart from a text that came before.
    has_heading = any(block.level > 1 for block in blocks[max(first - 2, 0) : first])
    count, is_set_apart = sum(card.start in lost for card in cards), has_heading and bool(own) and own[0][0] < first
    if _are_entries([blocks[at] for at in held], count, own_size, is_set_apart):
        for index in regions:
            whole = range(boxes[index].start, boxes[index].end)
            entries = [at for at in whole if at in in_cards]
            # A region that is mainly entries stays whole, with its headings and the entries too long to be cards.
            is_list = 2 * sum(len(blocks[at].text) for at in entries) > sum(len(blocks[at].text) for at in whole)
            judgement.keep(document, whole if is_list else entries, "is an entry of a page that mainly lists others")


def _are_entries(held: list[Block], count: int, own_size: int, is_set_apart: bool) -> bool:
    if not is_set_apart and len(price_lines(held)) >= max(count, 1) and count >= T.fewest_entries:
        return True  # a catalogue, however long its sales talk
    if count < T.fewest_entries and own_size >= T.min_prose:
        return False
    share = T.set_apart_own_share if is_set_apart else T.teaser_own_share
    if own_size < share * sum(len(block.text) for block in held):
        return True
    # Many cards, or priced ones on a page with no price, are a listing even under a heading.
    is_catalogue = count > T.most_teasers or bool(price_lines(held))
    return count >= T.fewest_entries and own_size <= T.introduction_size and (is_catalogue or not is_set_apart)


def keep_headings(document: Document, judgement: Judgement) -> None:
    """Keep a heading that many pages share, where it follows the page's start and leads into content."""
    boxes, blocks, dropped = document.boxes, document.blocks, judgement.dropped
    first = next((at for at, block in enumerate(blocks) if not dropped[block.box]), len(blocks))
    for at in range(len(blocks) - 2, first, -1):
        block, following = blocks[at], blocks[at + 1]
        if block.level > 1 and dropped[block.box] and not dropped[following.box] and not block.link_size:
            outer = block.box
            while boxes[outer].end == at + 1 and boxes[outer].start == at:
                outer = boxes[outer].parent
            if boxes[outer].end > at + 1 and not 0 < following.level <= block.level:
                judgement.keep(document, [at], "is the heading of content")
