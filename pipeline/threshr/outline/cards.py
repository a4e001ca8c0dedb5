"""Find cards: the parts of a page that each stand for another page, as a listing's entry or as a teaser.

A card is the largest box around a link that holds no other link of its sort.
"""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator
from typing import NamedTuple

from threshr.outline.comments import is_comment_address
from threshr.outline.parts import holds, tag_paths
from threshr.outline.text import CUT_SHORT, LINK_SHARE, is_link, is_prose
from threshr.records.documents import Block, Document, Link
from threshr.urls.normalise import host_of

MAX_BLOCKS, MAX_SIZE = 14, 900  # of a teaser
MIN_LINK_SHARE = 0.25  # of an entry that has no heading. No forum post has so much
MAX_WEIGHED = 100  # blocks of a long entry
MIN_TITLE_WORDS = 4
MAX_LINE = 120  # characters of a line around a link

_ENTRY_TAGS = ("li", "article", "tr")


class Card(NamedTuple):
    blocks: range  # which may be a post or a row of data: only the linked page can tell
    name: int
    url: str
    sure: range  # those of its blocks that are an entry by their looks
    is_teaser: bool  # whether it is small, and presents its page with a heading, a price or a summary


class _Name(NamedTuple):
    at: int
    url: str
    wrapped: range  # the blocks that its link is around
    is_whole: bool  # whether all of it names that page, unlike "Ann opened <a>this issue</a> on Monday"


class Surroundings(NamedTuple):
    """What is known of a page's blocks before its cards are."""

    heading: int | None  # which no card holds
    said: Collection[int]  # in comments
    priced: Container[int]
    skipped: Container[int]  # the boxes that are known to have no cards


def find_cards(document: Document, page: Surroundings) -> list[Card]:
    """In order, the outer ones first."""
    boxes, blocks = document.boxes, document.blocks
    host = host_of(document.url)
    onward = [
        link
        for link in document.links
        if link.box >= 0 and link.box not in page.skipped and link.url != document.url
        if host_of(link.url) == host and not is_comment_address(link.url)
    ]
    paths = tag_paths(boxes) if onward else []
    sorts: dict[tuple[int, str], list[_Name]] = {}
    for name in sorted(_names(document, onward), key=lambda name: name.at):
        if page.heading not in name.wrapped:
            box = blocks[name.at].box
            sorts.setdefault((paths[box], boxes[box].classes.partition(" ")[0]), []).append(name)
    pictures = {link.url: link.box for link in onward if boxes[link.box].start == boxes[link.box].end}
    cards = []
    for names in sorts.values():
        for name, before, after in _with_rivals(names):
            held = _extent(document, name, (before, after), pictures.get(name.url, -1), page)
            cards.append(_card(document, name, held, name.url in pictures, page))
    return sorted(cards, key=lambda card: (card.blocks.start, -len(card.blocks), card.name))


def blocks_in(held: Iterable[range]) -> set[int]:
    """Many links may have one long card, which is gone through once."""
    return {at for blocks in set(held) for at in blocks}


def _names(document: Document, onward: list[Link]) -> Iterator[_Name]:
    """Each block that is a link, a short line around one, or the heading of a box that a link covers."""
    boxes, blocks = document.boxes, document.blocks
    linked: Counter[int] = Counter()
    longest: dict[int, Link] = {}
    for link in onward:
        linked[link.box] += len(link.anchor)
        if link.box not in longest or len(link.anchor) > len(longest[link.box].anchor):
            longest[link.box] = link
    for index, link in longest.items():
        box = boxes[index]
        if link.blocks:
            held = range(box.end - link.blocks, box.end)
            yield _Name(next((at for at in held if blocks[at].level), held.start), link.url, held, True)
        elif box.start < box.end and (block := blocks[box.start]).box == index:
            # A post's heading is mostly links too: to itself, and to its date or its author.
            is_whole = is_link(block) and (not block.level or linked[index] >= LINK_SHARE * len(block.text))
            # A title may have a few words after its link, such as a date for screen readers.
            is_whole = is_whole or (block.level > 1 and _opens_with_title(block, link.anchor))
            if is_whole or _is_line_with_link(block):
                yield _Name(box.start, link.url, range(box.start, box.end), is_whole)
        elif box.tag in _ENTRY_TAGS:
            held = range(box.start, min(box.end, box.start + MAX_BLOCKS))
            covered = (at for at in held if blocks[at].level > 1 and not blocks[at].link_size)
            yield from [_Name(at, link.url, range(at, at + 1), True) for at in covered][:1]


def _opens_with_title(block: Block, anchor: str) -> bool:
    is_title = anchor.count(" ") >= MIN_TITLE_WORDS - 1 and 2 * len(anchor) >= len(block.text)
    return is_title and block.text.startswith(anchor)


def _is_line_with_link(block: Block) -> bool:
    is_line = len(block.text) <= MAX_LINE and not block.text.endswith(".") and not block.level
    return is_line and block.link_size >= MIN_LINK_SHARE * len(block.text)


def _with_rivals(names: list[_Name]) -> Iterator[tuple[_Name, int | None, int | None]]:
    """Each with the nearest blocks before and after it that name another page in the same way."""
    before: list[int | None] = [None] * len(names)
    after = before[:]
    for n in range(1, len(names)):
        before[n] = names[n - 1].at if names[n - 1].url != names[n].url else before[n - 1]
        after[-n - 1] = names[-n].at if names[-n].url != names[-n - 1].url else after[-n]
    return zip(names, before, after, strict=True)


def _extent(
    document: Document, name: _Name, rivals: tuple[int | None, int | None], picture: int, page: Surroundings
) -> range:
    """The blocks of a name's card. `picture` is the box of a link to the same page that has no text."""
    boxes, block, after = document.boxes, document.blocks[name.at], rivals[1]
    box, alone = boxes[block.box], name.wrapped
    while box.parent >= 0:
        index, outer = box.parent, boxes[box.parent]
        if holds(outer, rivals[0]) or holds(outer, after):
            is_title = name.is_whole and (block.level or box.tag == "dt" or (box.tag == "p" and box.classes))
            if is_title and box.end - box.start == 1 and len(name.wrapped) == 1:  # a flat run of titles and texts
                end = after if after is not None and holds(outer, after) else outer.end
                return range(name.at, end if end - name.at <= MAX_BLOCKS else name.at + 1)
            is_entry = box.tag in _ENTRY_TAGS or box.end - box.start <= MAX_BLOCKS or block.level > 0
            return range(min(box.start, name.wrapped.start), max(box.end, name.wrapped.stop)) if is_entry else alone
        if holds(outer, page.heading):
            break
        # With no other to compare it to, a card is what a linked heading opens, or a product's link, picture and price.
        is_opened = block.level > 0 and (outer.start >= name.at - 1 or outer.tag == "article")
        is_small = outer.end - outer.start <= MAX_BLOCKS or outer.tag == "article"
        is_pictured = is_small and len(alone) == 1 and index <= picture < outer.stop
        is_product = is_pictured and any(at in page.priced for at in range(outer.start, outer.end))
        if is_small and (is_opened or is_product) and outer.end - outer.start > len(alone):
            alone = range(outer.start, outer.end)
        box = outer
    return alone


def _card(document: Document, name: _Name, held: range, is_pictured: bool, page: Surroundings) -> Card:
    named = document.blocks[name.at]
    is_titled = name.is_whole and (named.level > 0 or len(name.wrapped) > 1)
    if len(held) == 1:
        return Card(held, name.at, name.url, held if name.is_whole else range(0), is_titled)
    blocks = document.blocks[held.start : min(held.stop, held.start + MAX_WEIGHED)]
    said = zip(held, blocks, strict=False) if page.said else ()
    if not name.is_whole or any(at in page.said and is_prose(block.text) for at, block in said):
        return Card(held, name.at, name.url, range(0), False)  # the link is a part of what is said, or names its author
    size = sum([len(block.text) for block in blocks])
    is_small = len(held) <= MAX_BLOCKS and size <= MAX_SIZE
    presents = is_small and (
        is_pictured or any(at in page.priced for at in held) or any(one.text.endswith(CUT_SHORT) for one in blocks)
    )
    is_teaser = is_small and (is_titled or presents)
    # A title opens it, which has more words than a poster's name.
    is_opened = is_small and name.at == held.start and named.text.count(" ") >= MIN_TITLE_WORDS - 1
    is_sure = is_titled or is_teaser or is_opened or sum([block.link_size for block in blocks]) >= MIN_LINK_SHARE * size
    return Card(held, name.at, name.url, held if is_sure else name.wrapped, is_teaser)
