"""Find where a page states the price of its subject, and which of the amounts there is asked now."""

from collections.abc import Container, Iterator, Sequence
from itertools import takewhile

from threshr.outline.text import ENDINGS
from threshr.records import words
from threshr.records.documents import Document
from threshr.records.prices import MAX_PRICE_LINE, Price, bare_price, price_lines, prices_in

MAX_GAP = 3  # blocks between two that state one offer
MAX_LABEL = 20  # characters of a block such as "You save:", before its amount


def find_price(
    document: Document, found: Sequence[int], heading: int | None, near: Sequence[int], pricing: Container[int]
) -> list[int]:
    """The first run of `found` that is marked as a price, beside the heading, or in the host's slot for it."""
    blocks, boxes = document.blocks, document.boxes
    marked = marked_prices(document)
    # Below the heading of a section, a price is that section's.
    below = takewhile(lambda at: at in found or not blocks[at].level, (at for at in near if at > (heading or 0)))
    is_beside = {at for at in below if blocks[at].kind == "paragraph" or blocks[at].level}
    first = next((at for at in found if at in marked or at in is_beside or blocks[at].box in pricing), None)
    if first is None:
        return []
    run = [first]
    for at in found:
        if 0 < at - run[-1] <= MAX_GAP:
            run.append(at)

    def sort_of(at: int) -> list[tuple[str, str]]:
        box = boxes[blocks[at].box]
        return [(one.tag, one.classes) for one in (box, boxes[box.parent], boxes[boxes[box.parent].parent])]

    # Like boxes with other prices are plans or dishes, and none of them is the page's subject.
    others = (at for at in found if at > run[-1] and blocks[at].text not in {blocks[own].text for own in run})
    return [] if any(sort_of(at) == sort_of(first) for at in others) else run


def marked_prices(document: Document) -> set[int]:
    return {at for clue in document.clues if clue.name == "price" for at in range(clue.start, clue.end)}


def priced_blocks(document: Document) -> frozenset[int]:
    """Those that are a price with a few words and no sentence, or are short and marked as a price."""
    blocks = document.blocks
    lines = (
        at for at in price_lines(blocks) if not (blocks[at].text.endswith(ENDINGS) and blocks[at].text.count(" ") > 2)
    )
    marked = (at for at in marked_prices(document) if len(blocks[at].text) <= 2 * MAX_PRICE_LINE)
    return frozenset(lines).union(at for at in marked if any(map(str.isdigit, blocks[at].text)))


def asked_prices(document: Document, at: int, language: str = "", site_mark: str = "") -> Iterator[Price]:
    """A block's amounts, less those that are struck out, or are called a former price, a saving or a charge."""
    text, other = document.blocks[at].text, words.pattern("not_the_price")
    clues = [clue for clue in document.clues if clue.start <= at < clue.end]
    is_marked = any(clue.name == "price" and clue.text == text for clue in clues)
    prices = prices_in(text, language, site_mark) or bare_price(text, language, site_mark) * is_marked
    marked = (clue.text for clue in clues if clue.name == "former-price")
    former = {price.amount for said in marked for price in prices_in(said, language, site_mark)} if prices else set()
    label = document.blocks[at - 1].text if at else ""
    is_label = len(label) <= MAX_LABEL and not document.blocks[at - 1].level and not any(map(str.isdigit, label))
    end = 0
    for price in prices:
        before = text[end : price.start] or (label if is_label and not end else "")
        is_struck, end = text.count("~~", 0, price.start) % 2, price.end
        is_charge = price is prices[-1] and other.match(text[end:].lstrip())
        is_placeholder = price.amount == 0 and len(prices) == 1
        if not (is_struck or is_charge or is_placeholder or other.search(before) or price.amount in former):
            yield price
