"""A page's entries: those of its cards that cleaning kept."""

from dataclasses import dataclass

from threshr import noise
from threshr.outline.cards import blocks_in
from threshr.outline.text import prose_size, words_of
from threshr.records import words

MAX_EMPTY_LIST, MAX_NOTICE = 400, 120  # characters of text, and of prose, on a list that is empty


@dataclass(frozen=True, slots=True)
class Entries:
    links: list[tuple[str, str]]  # the text and the URL by which each names its page
    count: int  # of those that are entries by their looks
    certain: set[int]  # the boxes of their blocks
    possible: set[int]  # and of those around them, which only the linked pages can confirm
    is_empty_list: bool = False  # it says that it has none


def entries_of(cleaned: noise.Cleaned) -> Entries:
    """A page with a price of its own has none: its cards are other products."""
    outline, blocks = cleaned.outline, cleaned.document.blocks
    if outline.price or {"price", "sku"} & cleaned.document.fields.keys():
        return Entries([], 0, set(), set())
    if _is_empty_list(cleaned):
        return Entries([], 0, set(), set(), is_empty_list=True)
    kept, name = {block.box for block in cleaned.blocks}, f": {outline.title.text.casefold()}"
    cards = [
        card
        for card in outline.cards
        # The posts of a thread link to themselves, each under the thread's own name.
        if (block := blocks[card.name]).box in kept and not (block.level and block.text.casefold().endswith(name))
    ]
    count, end = 0, 0
    for card in cards:
        if card.sure and card.sure.start >= end:
            count, end = count + 1, card.sure.stop
    return Entries(
        [(blocks[card.name].text, card.url) for card in cards],
        count,
        {blocks[at].box for at in blocks_in(card.sure for card in cards)},
        {blocks[at].box for at in blocks_in(card.blocks for card in cards)},
    )


def _is_empty_list(cleaned: noise.Cleaned) -> bool:
    """Whether it says that it has no entries, and little else. "No reviews yet" below facts or teasers is not that."""
    if cleaned.records or cleaned.outline.in_teasers or len(cleaned.text) > MAX_EMPTY_LIST:
        return False
    said = {cleaned.document.blocks[at].box for at in cleaned.outline.said}
    lines = (block.text for block in cleaned.blocks if block.box not in said)
    return any(map(_says_none, lines)) and prose_size(cleaned.blocks) <= MAX_NOTICE


def _says_none(line: str) -> bool:
    """As "No results", "0 products" and "There are no packages yet" do."""
    if len(line) > MAX_NOTICE or not (line.startswith("0 ") or words.pattern("none").match(line)):
        return False
    return words_of(line)[-1] in words.listed("entries") | words.listed("found")
