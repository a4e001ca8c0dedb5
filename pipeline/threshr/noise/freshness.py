"""Estimate, from one page alone, which of its text is its own rather than navigation or teasers."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from threshr.noise.comments import comment_sentences, is_comment_address
from threshr.noise.regions import without_numbers
from threshr.records.documents import Document

SHORT = 200  # characters: a longer block is neither a label nor a date line
LABEL = 80
MARK = 3
MENU_BLOCKS = 12
TEASER_BLOCKS = 6
TEASER_SIZE = 500

_ELLIPSES = ("…", "[…]", "[...]", "...")
_MOMENT = re.compile(r"\d(?::\d\d|\d{8}|[-/.]\d\d?[-/.]\d\d|(?<=\b[12])[90]\d\d\b|\.\d+ ?m?s(?:ec|\b))")
_WORDS = re.compile(r"[^\W\d]+")
_WORDS_AND_NUMBERS = re.compile(r"\w+")


def own_text(document: Document) -> tuple[list[int], list[int], list[int]]:
    """For each block, how many characters may be the page's own, whether it is a heading, and its size less links.

    Link text is not, nor the words between links, a menu's labels, an echo of a heading, or another page's teaser.
    The last step of a trail of breadcrumbs, and the caption of a linked icon, count as link text.
    """
    blocks = document.blocks
    headings = [block.text for block in blocks if block.level]
    crumbs = tuple(filter(None, [*headings[:3], document.title]))  # how a trail of breadcrumbs ends
    echoes = set(headings) | document.link_titles | {document.title}
    leading_away: Counter[int] = Counter()  # characters, by box
    for link in document.links:
        if link.url != document.url and not is_comment_address(link.url):
            leading_away[link.box] += len(link.anchor)
    own, is_heading, teasers = [], [], []
    plain = [len(block.text) - block.link_size for block in blocks]
    for at, block in enumerate(blocks):
        size = len(block.text)
        mostly_links = block.link_size * 2 > size
        is_heading.append(int(block.level > 0))
        if not block.level:
            cut_short = size < TEASER_SIZE and block.kind != "code" and block.text.endswith(_ELLIPSES)
            is_echo = block.text in echoes or (block.link_size and size < SHORT and block.text.endswith(crumbs))
            if is_echo and size < SHORT and (block.link_size or (at and blocks[at - 1].link_size)):
                plain[at] = 0
            own.append(0 if mostly_links or cut_short or is_echo else size - block.link_size)
        elif mostly_links and leading_away[block.box] * 2 > size:
            own.append(0)
            teasers.append(block.box)
        else:
            own.append(size)
    said = comment_sentences(document) if teasers else set()
    for heading in teasers:
        for at in _teaser_around(document, heading):
            own[at] *= is_heading[at] or at in said
    for at in _menu_blocks(document):
        if not (blocks[at].level and blocks[at].text in document.title):
            own[at] = 0
    for at in _icon_captions(document):
        own[at] = plain[at] = 0
    if (unmarked := _unmarked_heading(document)) is not None:
        own[unmarked], is_heading[unmarked] = len(blocks[unmarked].text), 1
    return own, is_heading, plain


def wordings(document: Document) -> list[int]:
    """For each block, a hash of its wording that ignores what a template fills in, such as dates and links."""
    anchors: dict[int, str] = {}
    for link in document.links:
        if len(so_far := anchors.get(link.box, "")) < SHORT:
            anchors[link.box] = f"{so_far} {link.anchor}"
    numbers = []
    for block in document.blocks:
        text = block.text
        if len(text) >= SHORT or block.level:
            numbers.append(hash(text))
        elif 0 < block.link_size * 2 <= len(text):  # "Posted by <a>Ann</a> in <a>Bees</a>"
            # A footnote links only to its mark, and its numbers are its own.
            words = _WORDS if block.link_size > MARK or _MOMENT.search(text) else _WORDS_AND_NUMBERS
            numbers.append(hash(frozenset(words.findall(text)).difference(words.findall(anchors.get(block.box, "")))))
        else:  # a changed time or date is still the same template text; a changed price is not
            numbers.append(hash(without_numbers(text) if _MOMENT.search(text) else text))
    return numbers


def _teaser_around(document: Document, heading: int) -> range:
    """The blocks of the largest small box around a heading that names another page."""
    found = range(0)
    box = document.boxes[heading]
    while box.parent >= 0 and box.end - box.start <= TEASER_BLOCKS:
        if sum(len(block.text) for block in document.blocks[box.start : box.end]) > TEASER_SIZE:
            break
        found, box = range(box.start, box.end), document.boxes[box.parent]
    return found


def _icon_captions(document: Document) -> Iterator[int]:
    """The blocks of each small table of linked icons and their captions, such as the next page's title."""
    boxes = document.boxes
    cells = [link.box for link in document.links if link.box >= 0 and boxes[link.box].tag == "td"]
    icons = Counter(boxes[boxes[cell].parent].parent for cell in cells if boxes[cell].start == boxes[cell].end)
    for table, count in icons.items():
        held = range(boxes[table].start, boxes[table].end)
        if count > 1 and len(held) <= min(count + 1, TEASER_BLOCKS):
            yield from (at for at in held if len(document.blocks[at].text) < SHORT and not document.blocks[at].level)


def _menu_blocks(document: Document) -> Iterator[int]:
    """The blocks of each large box that is mostly links, with nothing between them but labels."""
    blocks, boxes = document.blocks, document.boxes
    links = [0, *accumulate(block.link_size for block in blocks)]
    plain = [0, *accumulate(len(block.text) - block.link_size for block in blocks)]
    sentences = [0, *accumulate(len(block.text) - block.link_size > LABEL for block in blocks)]
    index = 1
    while index < len(boxes):
        start, end = boxes[index].start, boxes[index].end
        if end - start >= MENU_BLOCKS:
            if sentences[end] > sentences[start] or links[end] - links[start] < 1.5 * (plain[end] - plain[start]):
                index += 1
                continue
            yield from range(start, end)
        index = boxes[index].stop


def _unmarked_heading(document: Document) -> int | None:
    """Find the block that repeats the title, on a page where no heading does."""
    title = document.title
    best, best_size = None, len(title) // 3
    for at, block in enumerate(document.blocks):
        if block.level and (block.text in title or title in block.text):
            return None
        if best_size < len(block.text) <= len(title) and not block.link_size and block.text in title:
            best, best_size = at, len(block.text)
    return best
