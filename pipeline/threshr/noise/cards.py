"""Find cards: the small parts of a page that each stand for another page, as a listing's entry or as a teaser."""

from bisect import bisect_left
from collections import Counter

from threshr.noise.comments import comment_sentences, is_comment_address
from threshr.records.documents import Block, Document
from threshr.records.fetching import origin_of
from threshr.records.prices import price_lines

MAX_BLOCKS = 14
MAX_SIZE = 900
LINK_SHARE = 0.7  # a block with this share of link text is a link, and no sentence with one


def is_link(block: Block) -> bool:
    return block.link_size >= LINK_SHARE * len(block.text)


def find_cards(document: Document) -> list[range]:
    """The blocks of each card: a link around several blocks, a linked heading, or a link with a price."""
    boxes, blocks = document.boxes, document.blocks
    site = origin_of(document.url) + "/"
    onward = [
        link for link in document.links if link.box >= 0 and link.url != document.url and link.url.startswith(site)
    ]
    onward = [link for link in onward if not is_comment_address(link.url)]
    if not onward:
        return []
    cards = [
        range(boxes[link.box].end - link.blocks, boxes[link.box].end)
        for link in onward
        if 1 < link.blocks <= MAX_BLOCKS
    ]
    taken = {at for card in cards for at in card}
    linked: Counter[int] = Counter()
    for link in onward:
        linked[link.box] += len(link.anchor)
    names = [at for at, block in enumerate(blocks) if block.box in linked and is_link(block) and at not in taken]
    # A post's heading is mostly links too: to itself, and to its date or its author.
    titles = [at for at in names if blocks[at].level and linked[blocks[at].box] >= LINK_SHARE * len(blocks[at].text)]
    if sum(blocks[at].level == 1 for at in titles) == 1:
        titles = [at for at in titles if blocks[at].level > 1]  # the page's own, with its breadcrumbs
    said = comment_sentences(document) if titles else set()
    for at in titles:
        box = blocks[at].box
        while _is_small(document, outer := boxes[box].parent) and _count(titles, document, outer) == 1:
            box = outer
        if said.isdisjoint(card := range(boxes[box].start, boxes[box].end)):
            cards.append(card)
    taken.update(at for card in cards for at in card)
    return sorted(cards + _priced(document, names, taken), key=lambda card: card.start)


def _priced(document: Document, names: list[int], taken: set[int]) -> list[range]:
    """One such box may be the page's own price beside its brand's link, so it takes two alike."""
    boxes, found = document.boxes, set()
    for at in price_lines(document.blocks) if len(names) > 1 else ():
        if at not in taken:
            box = boxes[document.blocks[at].box].parent
            while _is_small(document, box) and not _count(names, document, box):
                box = boxes[box].parent
            if _is_small(document, box) and taken.isdisjoint(range(boxes[box].start, boxes[box].end)):
                found.add(box)
    alike = Counter((boxes[box].tag, *boxes[box].classes.split()[:1]) for box in found)
    return [
        range(boxes[box].start, boxes[box].end)
        for box in found
        if alike[boxes[box].tag, *boxes[box].classes.split()[:1]] > 1
    ]


def _is_small(document: Document, index: int) -> bool:
    """Whether a box could be a card. One with a heading that is no link is a section of the page."""
    if index <= 0 or (box := document.boxes[index]).end - box.start > MAX_BLOCKS:
        return False
    held = document.blocks[box.start : box.end]
    if (held[0].level and not is_link(held[0])) or any(block.level == 1 and not is_link(block) for block in held):
        return False
    return sum(len(block.text) for block in held) <= MAX_SIZE


def _count(positions: list[int], document: Document, index: int) -> int:
    box = document.boxes[index]
    return bisect_left(positions, box.end) - bisect_left(positions, box.start)
