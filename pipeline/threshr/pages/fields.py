"""A page's fields: those of rules and structured data, and then those that its cleaned text shows."""

import re
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from threshr import noise
from threshr.documents.declared import MAX_CATEGORIES
from threshr.noise.cards import find_cards
from threshr.noise.comments import is_forum
from threshr.noise.records import Row
from threshr.pages.bylines import MAX_LINE, SMALL_HEADING, Places, byline_clues, searched_date
from threshr.pages.offers import shown_offer
from threshr.records.documents import Block, Document
from threshr.records.prices import is_price_line, price_lines

MAX_ATTRIBUTES = 100
MAX_PLAIN_VALUE = 120  # characters, where no header cell marks the row
BEFORE_HEADING, AFTER_HEADING, AT_THE_END, FIRST_POST = 2, 8, 8, 30  # blocks
SUMMARY, OPENING = 2, 24  # blocks below the heading
_CALL = re.compile(r"\w\(|_")


@dataclass(slots=True)
class Fields:
    values: dict[str, Any]
    origins: dict[str, str]
    reserved: tuple[str, ...]

    @classmethod
    def of(cls, document: Document) -> "Fields":
        return cls(dict(document.fields), dict(document.origins), document.ruled_fields)

    def offer(self, name: str, value: Any, origin: str) -> None:
        """The first value of a field stands, and a name that a rule defines is the rule's alone."""
        if name not in self.values and name not in self.reserved and value not in (None, "", [], {}):
            self.values[name], self.origins[name] = value, origin


def add_shown(
    fields: Fields, document: Document, cleaned: noise.Cleaned, title: str, language: str, *, is_alone: bool
) -> None:
    """Add what a page of content shows of its own subject."""
    attributes: dict[str, str] = {}
    rows = [row for rows in cleaned.records for row in rows if _is_fact(row)]
    for row in rows:
        if len(attributes) < MAX_ATTRIBUTES:
            attributes.setdefault(row.label, row.value)
    # A label that comes twice belongs to a list of things, and none of them is the page's subject.
    for row in rows:
        if attributes.get(row.label, row.value) != row.value:
            del attributes[row.label]
    fields.offer("attributes", attributes, "the rows of its records")

    places = _places(document, cleaned, title)
    for name, value, origin in shown_offer(document, places.own, places.near, attributes, language):
        fields.offer(name, value, origin)
    categories = dict.fromkeys(clue.text.lstrip("# ") for clue in document.clues if clue.name == "categories")
    fields.offer("categories", list(filter(None, categories))[:MAX_CATEGORIES], "its links to categories and tags")
    if "price" in fields.values or "sku" in fields.values:
        return  # the names and dates on a product's page are its reviewers'
    for clue in byline_clues(document, places, language):
        fields.offer(clue.name, clue.text, clue.origin)
    if is_alone and "published" not in {*fields.values, *fields.reserved}:
        in_cards = (block for card in find_cards(document) for block in document.blocks[card.start : card.stop])
        foreign = [*in_cards, *(block for block in document.blocks if block.box in cleaned.comments)]
        if (day := searched_date(document, foreign, language)) not in str(fields.values.get("modified")):
            fields.offer("published", day, "htmldate")


def _is_fact(row: Row) -> bool:
    """A manual's definition of a function, or a note that opens with "Note:", says nothing of the page's subject."""
    is_sentence = row.value.endswith((".", ":", "。")) and row.value.count(" ") > 3
    return row.form == "header" or not (is_sentence or _CALL.search(row.label) or len(row.value) > MAX_PLAIN_VALUE)


def _is_byline(blocks: list[Block], card: range, heading: int) -> bool:
    return card.start == heading + 1 and blocks[card.start].level >= SMALL_HEADING


def _is_like(heading: str, title: str) -> bool:
    words = set(title.casefold().split())
    return 2 * len(words.intersection(heading.casefold().split())) > len(words)


def _places(document: Document, cleaned: noise.Cleaned, title: str) -> Places:
    blocks, kept = document.blocks, cleaned.blocks
    if not kept:
        return Places([], [], [], [], [])
    headings = [block for block in kept if block.level]
    named = next((block for block in headings if block.text == title), None)
    top = named if named and named.level == 1 else next((block for block in headings if block.level == 1), None)
    heading = top or named or [*headings[:1], kept[0]][0]
    is_unsure = not named and heading.level != 1
    if is_unsure and (kept[0].box < heading.box or not headings):
        # A section's heading is far from the byline. The page's own may have been taken for template.
        first = document.boxes[kept[0].box].start
        above = [block for block in blocks[max(0, first - AFTER_HEADING) : first] if block.level in (1, 2)]
        heading = next((block for block in above if _is_like(block.text, title)), kept[0])
    at, last = document.boxes[heading.box].start, document.boxes[kept[-1].box].end
    near = [*blocks[at + 1 : at + 1 + AFTER_HEADING], *blocks[max(0, at - BEFORE_HEADING) : at]]
    if is_unsure:
        near += kept[: BEFORE_HEADING + 2]
    opening = _opening(blocks[at + 1 : at + 1 + OPENING])
    end = [*blocks[max(0, last - 2) : last + AT_THE_END], *blocks[-AT_THE_END:]]
    others = set(cleaned.comments)
    if price_lines(kept) or any(block.level and block.link_size for block in near + end):
        cards = (card for card in find_cards(document) if at not in card and not _is_byline(blocks, card, at))
        others.update(block.box for card in cards for block in blocks[card.start : card.stop])
    shown = {block.box for block in kept}
    near = [block for block in near if block.box in shown or not is_price_line(block.text)]  # a basket's total
    post = blocks[at : at + FIRST_POST] if is_forum(document) else []
    return Places(*([block for block in some if block.box not in others] for some in (kept, near, opening, end, post)))


def _opening(below: list[Block]) -> list[Block]:
    """Share buttons and authors' portraits can put a byline far below its heading. A summary may stand above them."""
    lines = list(takewhile(lambda block: not block.level, below))
    if any(len(block.text) > MAX_LINE for block in lines[SUMMARY:AFTER_HEADING]):
        return []
    short = takewhile(lambda block: len(block.text) <= MAX_LINE, lines[AFTER_HEADING:])
    return [block for block in short if block.kind not in ("cell", "list item") and not block.link_size]
