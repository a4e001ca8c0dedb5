"""Find a product's price, currency, number, brand and stock, from what its page shows."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from threshr.records.documents import Block, Document
from threshr.records.prices import is_price_line, price_lines, prices_in

Found = tuple[str, Any, str]  # a field's name, its value, and where it came from

_LABELS = {
    "sku": re.compile(
        r"sku|upc|(?:product|item|article|part|stock) (?:code|number|no\.?|#)|art(?:ikel)?[.-]* ?(?:nr\.?|nummer)"
        r"|référence|referencia|артикул",
        re.I,
    ),
    "brand": re.compile(r"brand|manufacturer|marke|hersteller|marque|marca|merk|бренд", re.I),
    "price": re.compile(r"(?:our |sale )?(?:price|preis|prix|precio|prezzo|prijs|pris|цена)(?: \(incl[^)]*\))?", re.I),
}
_OUT_OF_STOCK = re.compile(
    r"out of stock|not in stock|sold out|(?:currently )?unavailable|not available|ausverkauft"
    r"|nicht (?:auf lager|lieferbar)|rupture de stock|épuisé|agotado"
    r"|esaurito|uitverkocht|niet op voorraad|slut i lager|нет в наличии",
    re.I,
)
_IN_STOCK = re.compile(
    r"in stock|auf lager|sofort lieferbar|en stock|en existencia|disponibile|op voorraad|i lager|в наличии", re.I
)
_STOCK_PREFIX = re.compile(r"^(?:availability|stock|status)?\W*(?:only )?(?:\d+ (?:left )?)?", re.I)
_NOT_THE_PRICE = re.compile(
    r"(?:\b|_)(?:was|old|rrp|msrp|uvp|list|compare|save|saving|off|shipping|delivery|versand|tax|over|orders?|total)(?:\b|_)",
    re.I,
)
_INCLUSIVE = re.compile(r"\(?(?:incl?|inkl|excl?|plus|zzgl)\b.*", re.I)


def shown_offer(
    document: Document, own: Sequence[Block], near: Sequence[Block], attributes: dict[str, str], language: str
) -> Iterator[Found]:
    """`own` are the kept blocks outside cards and comments, and `near` all those around the heading."""
    lines = [block for block in near if block.kind == "paragraph" or block.level or _is_named_price(document, block)]
    if not any(map(_states_price, lines)):
        lines = [own[at] for at in price_lines(own) if _is_named_price(document, own[at])]
    texts = [block.text for block in lines if _states_price(block) and not _is_named_otherwise(document, block)]
    labelled = [value for label, value in attributes.items() if _LABELS["price"].fullmatch(label)]
    struck = (clue.text for clue in document.clues if clue.name == "former_price")
    former = {price for text in struck for price in prices_in(text, language)}
    for candidates, origin in ((texts, "the price beside its heading"), (labelled, "its record")):
        prices = {price for text in candidates for price in prices_in(text, language)} - former
        if len(prices) == 1 and (price := prices.pop())[0] is not None:  # of several, any may be the one
            yield "price", price[0], origin
            yield "currency", price[1], origin
    for label, value in attributes.items():
        for name in ("sku", "brand"):
            if _LABELS[name].fullmatch(label) and len(value) <= 60:
                yield name, value, f'the row "{label}" of its record'
    if texts or labelled or "price" in document.fields:
        for block in near:
            label, _, value = block.text.partition(": ")
            for name in ("sku", "brand"):
                if 0 < len(value) <= 60 and _LABELS[name].fullmatch(label):
                    yield name, value, "a line beside its heading"
        stated = [*(block.text for block in near), *attributes.values()]
        if len(stock := {_stock(text) for text in stated if len(text) <= 60} - {None}) == 1:
            yield "in_stock", stock.pop(), "a line of its text"


def _states_price(block: Block) -> bool:
    text = block.text
    return (
        is_price_line(text)
        and not block.link_size
        and not _NOT_THE_PRICE.search(_INCLUSIVE.sub("", text))
        and text[-1] not in ".!?"
    )


def _is_named_price(document: Document, block: Block) -> bool:
    return "price" in _names(document, block).lower()


def _is_named_otherwise(document: Document, block: Block) -> bool:
    return bool(_NOT_THE_PRICE.search(_names(document, block)))


def _names(document: Document, block: Block) -> str:
    box = document.boxes[block.box]
    return document.boxes[box.parent].classes if box.tag == "text" else box.classes


def _stock(text: str) -> bool | None:
    text = _STOCK_PREFIX.sub("", text)
    return False if _OUT_OF_STOCK.match(text) else True if _IN_STOCK.match(text) else None
