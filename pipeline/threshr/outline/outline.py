"""A page's outline: its heading, cards, records, price, comments, controls and repeats."""

from collections.abc import Collection, Container
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from urllib.parse import unquote

from threshr.outline.cards import Card, Surroundings, find_cards
from threshr.outline.comments import comment_boxes, is_forum
from threshr.outline.controls import find_controls, find_repeats
from threshr.outline.parts import ASIDES, parts_around
from threshr.outline.prices import asked_prices, find_price, priced_blocks
from threshr.outline.records import Row, find_records
from threshr.outline.text import is_link, is_prose
from threshr.outline.titles import LIKELY, Name, Title, names_in, title_of
from threshr.records.documents import Document

NEAR = 8  # blocks below the heading, in which a page states its byline or its price
JUST_ABOVE = 2
TEASER_WEIGHT, CATALOGUE_WEIGHT = 0.15, 100.0  # see `card_weight`
MIN_ENTRIES = 3
MAX_PRICES = 100  # among which the page's own is sought


@dataclass(frozen=True, slots=True)
class Known:
    """What the host's other pages show of this one."""

    affixes: Container[str] | None = None  # the parts of titles that name the site
    template: Container[int] = ()  # boxes
    fixed: Container[int] = ()  # those of them that never hold a page's own entries
    naming: Collection[int] = ()  # the boxes in a slot that names its pages
    pricing: Container[int] = ()


@dataclass(frozen=True)
class Outline:
    """A number is the place of a block, unless it is said to be a box. Each part is found when it is first read."""

    document: Document = field(repr=False)
    known: Known = field(repr=False)

    @cached_property
    def names(self) -> list[Name]:
        """The blocks that may name the page, the likeliest first."""
        return names_in(self.document, self.known.affixes or (), self.known.naming, self.known.template)

    @cached_property
    def heading(self) -> int | None:
        return self.names[0].at if self.names and self.names[0].score >= LIKELY else None

    @cached_property
    def title(self) -> Title:
        return title_of(self.document, self.names[0] if self.names else None, self.known.affixes)

    @cached_property
    def near(self) -> list[int]:
        """The blocks just below the heading, and then those just above it."""
        blocks, at = self.document.blocks, self.heading
        if at is None:
            at = next((at for at, block in enumerate(blocks) if block.box not in self.known.template), 0) - 1
        below, above = (
            (at for at in places if at not in self.controls)
            for places in (range(at + 1, len(blocks)), range(at - 1, -1, -1))
        )
        return [*islice(below, NEAR), *islice(above, JUST_ABOVE)]

    @cached_property
    def number(self) -> list[int]:
        """The line beside the heading that shows the number or the version with which the page's address ends."""
        step, blocks = unquote(self.document.url.rstrip("/").rpartition("/")[2]), self.document.blocks
        is_number = any(map(str.isdigit, step)) and not step.isdigit()
        return [at for at in self.near if is_number and step in blocks[at].text.split()[:2]][:1]

    @cached_property
    def cards(self) -> list[Card]:
        # A plain block that repeats the title may be a card's label for its category.
        block = self.document.blocks[self.heading] if self.heading is not None else None
        heading = self.heading if block and (block.level or block.box in self.known.naming) else None
        return find_cards(self.document, Surroundings(heading, self.said, self.priced, self.known.fixed))

    @cached_property
    def priced(self) -> frozenset[int]:
        """The blocks that state any price."""
        return priced_blocks(self.document)

    @cached_property
    def in_teasers(self) -> frozenset[int]:
        return frozenset(at for card in self.cards if card.is_teaser for at in card.blocks)

    @cached_property
    def is_about_one_thing(self) -> bool:
        """Whether it declares the thing that it names, such as an estate above its houses for sale.

        Shops declare a product on a category's page too, for the stars in search results.
        """
        declared = self.document.declared
        is_named = self.heading is not None and any(name.startswith(self.title.text) for name in declared.names[:1])
        return declared.is_specific and not declared.subject.startswith("Product") and is_named

    @cached_property
    def is_catalogue(self) -> bool:
        """Whether its cards have prices and it has none, however long its sales talk."""
        start = self.heading or 0
        teasers = (card for card in self.cards if card.is_teaser and card.name > start and not self.is_aside(card.name))
        priced = {card.blocks for card in teasers if not self.priced.isdisjoint(card.blocks)}
        if len(priced) < 2 or self.price or self.is_about_one_thing:
            return False
        # A product may have no price yet, and is then known by its facts.
        between = range(start, min(held.start for held in priced))
        facts = [
            row
            for rows in self.records
            for row in rows
            if row.blocks[0] in between and row.form != "pair" and not row.is_link
        ]
        return len(facts) < MIN_ENTRIES

    @cached_property
    def card_weight(self) -> float:
        """What the text of its teasers counts for against its own: little, if a line sets them apart from a text."""
        if self.price or self.is_catalogue:
            return CATALOGUE_WEIGHT * self.is_catalogue
        blocks, start = self.document.blocks, self.heading or 0
        firsts = sorted({card.blocks.start for card in self.cards if card.is_teaser and card.name > start})
        if len(firsts) < MIN_ENTRIES:
            return TEASER_WEIGHT
        *text, line = blocks[start : firsts[0]] or blocks[:1]
        return TEASER_WEIGHT if not is_prose(line.text) and any(is_prose(block.text) for block in text[1:]) else 1.0

    @cached_property
    def records(self) -> list[list[Row]]:
        found = find_records(self.document, self.controls) if self.document.type == "html" else []
        return [rows for rows in found if rows[0].blocks[-1] not in self.in_teasers]

    @cached_property
    def said(self) -> frozenset[int]:
        """What is marked as a comment, a review or a post."""
        boxes = (self.document.boxes[index] for index in comment_boxes(self.document, self.heading))
        return frozenset(at for box in boxes for at in range(box.start, box.end))

    @cached_property
    def comments(self) -> frozenset[int]:
        """What readers say below a text, a record or a product. On any other page these are a thread's posts."""
        if not self.said or is_forum(self.document):
            return frozenset()
        blocks = self.document.blocks
        before = (at for at in range(self.heading or 0, max(self.said)) if at not in self.said)
        own = (at for at in before if not blocks[at].level and blocks[at].box not in self.known.template)
        above = range(self.heading or 0, min(self.said))
        has_subject = (
            any(is_prose(blocks[at].text) for at in own)
            or self.document.declared.offers
            or self.price
            or sum(row.blocks[0] in above for rows in self.records for row in rows) >= MIN_ENTRIES
        )
        return self.said if has_subject else frozenset()

    @cached_property
    def controls(self) -> frozenset[int]:
        return find_controls(self.document, self.heading)

    @cached_property
    def repeats(self) -> dict[int, int]:
        """For each block that says its neighbour again, a block of that neighbour."""
        return find_repeats(self.document, self.heading, self.known.template)

    @cached_property
    def price(self) -> list[int]:
        """The blocks that state what the page's subject costs."""
        return find_price(self.document, self.asking, self.heading, self.near, self.known.pricing)

    @cached_property
    def asking(self) -> list[int]:
        """The blocks that may do so: those from the heading on that ask a price, and then those just above it."""
        blocks, start = self.document.blocks, self.heading or 0
        places = sorted((at for at in self.priced if at >= start or at in self.near), key=lambda at: (at < start, at))
        own = (at for at in places if not is_link(blocks[at]) and not self._is_of_another(at))
        return [at for at in islice(own, MAX_PRICES) if any(asked_prices(self.document, at))]

    def is_aside(self, at: int) -> bool:
        """Whether a block is in a list's filter, or far from the heading in a menu, a side column or the like."""
        parts = self.parts_around(at)
        if "filter" in parts or ASIDES.isdisjoint(parts):
            return "filter" in parts
        # Page builders call every element a widget. Only a summary may stand between a heading and its byline.
        between = self.document.blocks[(self.heading or 0) + 1 : at] if at in self.near else None
        return between is None or sum(is_prose(block.text) and not block.link_size for block in between) > 1

    def parts_around(self, at: int) -> set[str]:
        return parts_around(self.document, at, self.heading)

    def _is_of_another(self, at: int) -> bool:
        is_fixed = self.document.blocks[at].box in self.known.fixed and at not in self.near
        return is_fixed or at in self.in_teasers or at in self.said or at in self.controls or self.is_aside(at)


def outline_of(document: Document, known: Known | None = None) -> Outline:
    return Outline(document, known or Known())
