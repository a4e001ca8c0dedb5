"""The candidates that a page shows for a product's price, currency, number, brand and stock."""

from collections.abc import Iterator, Mapping, Sequence

from threshr.outline.prices import asked_prices, marked_prices
from threshr.outline.records import MAX_LABEL
from threshr.pages.shown import Shown
from threshr.records import words
from threshr.records.documents import Candidate, Offer
from threshr.records.prices import MAX_PRICE_LINE, prices_in

BESIDE_HEADING = "the price beside its heading"


def shown_offers(shown: Shown, attributes: Mapping[str, str]) -> list[Offer]:
    """The first is the price, unless it is None: the page then shows several, and any may be the one."""
    document, places, mark = shown.document, shown.outline.price, shown.habits.decimal_mark
    by_block = [list(asked_prices(document, at, shown.language, mark)) for at in places]
    prices, origin = [price for some in by_block for price in some], BESIDE_HEADING
    first = by_block[0] if by_block else []
    if not prices:
        labelled = (
            value for label, value in attributes.items() if _label(label.partition("(")[0]) in words.listed("price")
        )
        prices = first = [price for value in labelled for price in prices_in(value, shown.language, mark)]
        origin = "its record"
    offers = list({price.amount: Offer(price.amount, price.currency, None, origin) for price in prices}.values())
    if len(offers) == 2 and any(words.pattern("without_tax").search(document.blocks[at].text) for at in places):
        return sorted(offers, key=lambda offer: -(offer.price or 0))
    return offers if len({price.amount for price in first}) < 2 else [Offer(None), *offers]


def is_contradicted(declared: Offer, offers: Sequence[Offer], shown: Shown) -> bool:
    """Whether the page plainly asks another price, in the same currency, and does not show this one."""
    if offers[0].price is None or declared.price in [offer.price for offer in offers] or not shown.outline.price:
        return False
    at, currencies = shown.outline.price[0], {declared.currency, offers[0].currency} - {""}
    is_in_slot = shown.document.blocks[at].box in shown.outline.known.pricing
    is_plain = is_in_slot or (at in shown.near and at in marked_prices(shown.document))
    return is_plain and len(currencies) < 2


def product_candidates(shown: Shown, attributes: Mapping[str, str], offer: Offer | None) -> Iterator[Candidate]:
    for label, value in attributes.items():
        for name in ("sku", "brand"):
            if _label(label) in words.listed(name) and len(value) <= MAX_PRICE_LINE:
                yield Candidate(name, value, f'the row "{label}" of its record')
    if not offer:
        return
    texts = [shown.document.blocks[at].text for at in [*shown.near, *shown.kept[: 2 * MAX_LABEL]]]
    lines = [
        (_label(label), value.strip())
        for text in texts
        for line in text.split("\n")
        for label, _, value in [line.partition(":")]
    ]
    for name in ("sku", "brand"):
        values = {value for label, value in lines if label in words.listed(name) and 0 < len(value) <= MAX_PRICE_LINE}
        if len(values) == 1:
            yield Candidate(name, values.pop(), "a line of its text")
    for clue in shown.clues("sku", "brand"):
        value = clue.text.rpartition(":")[2].strip()
        is_placed = clue.start in shown.near or clue.start in shown.kept
        is_label = _label(value) in words.listed(clue.name) or value.upper() == "N/A"
        # A number is one word, unless a label of unknown words stands before it.
        if is_placed and not is_label and 0 < len(value) <= MAX_LABEL and (clue.name == "brand" or " " not in value):
            yield Candidate(clue.name, value, clue.origin)
    # What all of its offers agree on holds for the chosen one too.
    declared = [one for offer in shown.document.declared.offers for one in offer.candidates() if one.name != "price"]
    yield from (one for one in declared if one.name == "currency")
    stated = [*(shown.document.blocks[at].text for at in shown.near), *attributes.values()]
    if len(stock := {_stock(text) for text in stated if len(text) <= MAX_PRICE_LINE} - {None}) == 1:
        yield Candidate("in_stock", stock.pop(), "a line of its text")
    elif offer.in_stock is None and len({one.value for one in declared if one.name == "in_stock"}) == 1:
        yield next(one for one in declared if one.name == "in_stock")


def _label(text: str) -> str:
    return text.casefold().strip(" .:#")


def _stock(text: str) -> bool | None:
    """A line such as "Availability: only 3 left in stock" opens with what it states."""
    said = words.pattern("in_stock", "out_of_stock").search(text)
    if not said or any(map(str.isalpha, words.pattern("stock").sub("", text[: said.start()]))):
        return None
    return said[0].casefold() in words.listed("in_stock")
