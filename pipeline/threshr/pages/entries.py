"""A page's entries: the boxes that each stand for another page of the site, as a link with whatever is said of it."""

from dataclasses import dataclass

from threshr import noise
from threshr.noise.cards import MAX_BLOCKS, is_link
from threshr.noise.comments import is_comment_address
from threshr.records.documents import Block, Document
from threshr.records.prices import is_price_line

_ENTRY_TAGS = ("li", "article", "tr", "dt")
CUT_SHORT = ("…", "...", "…]", "...]")  # as a teaser is
_MAX_LINE_CHARS = 120
_MIN_LINK_SHARE = 0.25  # which no forum post has


@dataclass(frozen=True, slots=True)
class Entries:
    links: list[tuple[str, str]]  # the text and the URL by which each names its page
    certain: set[int]  # the boxes that have a link for their heading, or are largely link text
    possible: set[int]  # those, or the larger boxes around them, which only the linked pages can confirm


def entries_of(document: Document, cleaned: noise.Cleaned) -> Entries:
    named = _named_pages(document, cleaned)
    titles = [block for block, _ in named]
    boxes, blocks = document.boxes, document.blocks
    first_heading = next((block.box for block in cleaned.blocks if block.level and block not in titles[:1]), -1)
    titled: dict[tuple[int, str], set[int]] = {}  # the like children of a box that hold a title
    for title in titles:
        box = title.box
        while box > 0 and box not in titled.setdefault((boxes[box].parent, boxes[box].tag), set()):
            titled[boxes[box].parent, boxes[box].tag].add(box)
            box = boxes[box].parent
    entries, is_links = Entries([(block.text, url) for block, url in named], set(), set()), {}
    for title in titles:
        certain = possible = box = title.box
        while box > 0 and not box <= first_heading < boxes[box].stop:
            if boxes[box].tag in _ENTRY_TAGS or len(titled[boxes[box].parent, boxes[box].tag]) > 1:
                if box not in is_links:
                    held = blocks[boxes[box].start : boxes[box].end]
                    is_links[box] = sum(b.link_size for b in held) >= _MIN_LINK_SHARE * sum(len(b.text) for b in held)
                    is_links[box] |= len(held) <= MAX_BLOCKS and any(b.text.endswith(CUT_SHORT) for b in held)
                certain = box if title.level or is_links[box] else certain
                is_card = boxes[box].tag in _ENTRY_TAGS or boxes[box].end - boxes[box].start <= MAX_BLOCKS
                if is_card and (possible == title.box or boxes[possible].tag not in _ENTRY_TAGS):
                    possible = box
                if title.level and boxes[box].tag in _ENTRY_TAGS:
                    break
            elif title.level and 0 <= first_heading < box and _opens(document, title, box):
                possible = box  # the only entry of its list
            box = boxes[box].parent
        if is_link(title) or not title.link_size:
            entries.certain.add(certain)
        entries.possible.update((certain, possible))
    return Entries([], set(), set()) if _is_product(document, cleaned, entries) else entries


def boxes_in(document: Document, entries: set[int]) -> set[int]:
    inside: set[int] = set()
    for entry in sorted(entries):
        if entry not in inside:
            inside.update(range(entry, document.boxes[entry].stop))
    return inside


def _named_pages(document: Document, cleaned: noise.Cleaned) -> list[tuple[Block, str]]:
    """Each block that is a link to another page of the host, or the heading of a box that such a link covers."""
    boxes, host = document.boxes, document.url.split("/", 3)[2:3]
    own_name = next(iter(cleaned.headings), "").casefold()
    linking = [block for block in cleaned.blocks if block.level or _has_links(block)]
    near = {box for block in linking for box in _with_ancestors(document, block.box)}
    targets, covers = dict[int, str](), dict[int, str]()
    for link in document.links:
        is_onward = link.box in near and link.url != document.url and link.url.split("/", 3)[2:3] == host
        if is_onward and not is_comment_address(link.url):
            targets.setdefault(link.box, link.url)
            if boxes[link.box].tag in _ENTRY_TAGS:
                covers.setdefault(link.box, link.url)
    named = []
    for block in linking:
        text = block.text.casefold()
        if _has_links(block):
            url = targets.get(block.box) or targets.get(boxes[block.box].parent)
        else:
            covered = [box for box in _with_ancestors(document, block.box) if box in covers and block.level > 1]
            url = covers.pop(covered[0]) if covered else None
        # The posts of a thread link to themselves, each under the thread's own name.
        if url and not (own_name and block.level and text.endswith(f": {own_name}")):
            named.append((block, url))
    if named and named[0][0].level == 1 and sum(block.level == 1 for block, _ in named) == 1:
        del named[0]  # the page's own heading, with its breadcrumbs
    return named


def _opens(document: Document, title: Block, box: int) -> bool:
    start, end = document.boxes[box].start, document.boxes[box].end
    return end - start <= MAX_BLOCKS and document.blocks[start].box == title.box


def _has_links(block: Block) -> bool:
    """Whether it is a link, or a short line around some, as "Ann opened <a>this issue</a> on Monday" is."""
    is_line = len(block.text) <= _MAX_LINE_CHARS and not block.text.endswith(".") and not block.level
    return block.link_size > 0 and (
        is_link(block) or (is_line and block.link_size >= _MIN_LINK_SHARE * len(block.text))
    )


def _with_ancestors(document: Document, box: int) -> tuple[int, int, int]:
    parent = max(document.boxes[box].parent, 0)
    return box, parent, document.boxes[parent].parent


def _is_product(document: Document, cleaned: noise.Cleaned, entries: Entries) -> bool:
    """Whether it has a price of its own, above other products or its reviews."""
    if not entries.links or {"price", "sku"} & document.fields.keys():
        return True
    inside = boxes_in(document, entries.certain)
    own = [block for block in cleaned.blocks if block.box not in inside and not block.level and not is_link(block)]
    prices = [block for block in own if document.boxes[block.box].tag != "option" and is_price_line(block.text)]
    return len(prices) == 1 and prices[0].box < min(entries.certain or entries.possible)
