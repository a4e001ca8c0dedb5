"""Read the offers that a page declares for its subject, and leave out the prices that nobody is asked now."""

import re
from collections.abc import Iterator
from typing import Any

from threshr.documents.items import Item, items_in, page_path, term, types_of
from threshr.records.documents import Document, Offer
from threshr.records.prices import read_number

MAX_OFFERS = 200

_IN_STOCK = dict.fromkeys(["instock", "limitedavailability", "onlineonly", "instoreonly"], True)
_IN_STOCK |= dict.fromkeys(["outofstock", "oos", "soldout", "discontinued", "reserved"], False)
_IN_STOCK |= dict.fromkeys(["backorder", "preorder", "presale", "madetoorder"], False)
_ASKED_TYPES = ("", "SalePrice", "RegularPrice")
_META_PRICES = ("product:sale_price", "product:price", "og:price")


def offers_of(
    document: Document, subjects: list[tuple[Item, str]], items: list[Item], metas: dict[str, list[str]]
) -> list[Offer]:
    """Those that name the page's address, if only some do. Those in stock come first."""
    found: list[tuple[Offer, bool]] = []
    own, language = page_path(document.url), document.declared_language
    for subject, origin in subjects:
        for holder in [subject, *_variants(subject, items)]:
            for offer in _offer_items(holder):
                is_own = bool(own) and own in (page_path(offer.get("url")), page_path(holder.get("url")))
                found += [(one, is_own) for one in _read(offer, f"{origin}.offers", language)]
    offers = [offer for offer, is_own in found if is_own] or [offer for offer, _ in found]
    offers.sort(key=lambda offer: (offer.price is None, not offer.in_stock))
    return [*offers[:MAX_OFFERS], *_meta_offer(metas, language)]


def _variants(subject: Item, items: list[Item]) -> list[Item]:
    beside = [item for item in items if "isVariantOf" in item] if "ProductGroup" in types_of(subject) else []
    return [*items_in(subject.get("hasVariant")), *beside]


def _offer_items(holder: Item) -> Iterator[Item]:
    is_offer = any(name.endswith("Offer") for name in types_of(holder))
    for offer in [holder] if is_offer else items_in(holder.get("offers")):
        # An aggregate offer's currency holds for the offers within it.
        yield from ({"priceCurrency": offer.get("priceCurrency")} | one for one in items_in(offer.get("offers")))
        yield offer


def _read(offer: Item, origin: str, language: str) -> Iterator[Offer]:
    stock = _stock(offer.get("availability"))
    specified = sorted(
        items_in(offer.get("priceSpecification")), key=lambda one: term(one.get("priceType")) != "SalePrice"
    )
    asked = [one for one in specified if term(one.get("priceType")) in _ASKED_TYPES and "validForMemberTier" not in one]
    prices = [
        Offer(price, _currency(one.get("priceCurrency") or offer.get("priceCurrency")), stock, origin)
        for one in (offer, *asked)
        if (price := _price(one.get("price", one.get("lowPrice")), language)) is not None
    ]
    yield from prices or [Offer(None, "", stock, origin)] * (stock is not None)


def _meta_offer(metas: dict[str, list[str]], language: str) -> list[Offer]:
    def first(*names: str) -> str | None:
        return next((metas[name][0] for name in names if name in metas), None)

    stock = _stock(first("product:availability", "og:availability"))
    currency = _currency(first(*(f"{name}:currency" for name in _META_PRICES)))
    for name in _META_PRICES:
        if price := _price(first(f"{name}:amount"), language):
            return [Offer(price, currency, stock, f"<meta> {name}")]
    return [Offer(None, "", stock, "<meta> availability")] * (stock is not None)


def _first(value: Any) -> Any:
    """A property holds one value, or a list of them."""
    return value[0] if isinstance(value, list) and value else value


def _price(value: Any, language: str) -> float | None:
    value = _first(value)
    if not isinstance(value, str):
        return value if type(value) in (int, float) else None
    digits = re.sub(r"^[^\d-]+|\D+$", "", value[:40])
    # schema.org prescribes a decimal point.
    return float(digits) if re.fullmatch(r"\d{1,12}(?:\.\d+)?", digits) else read_number(digits, language)


def _currency(value: Any) -> str:
    value = _first(value)
    return value.strip().upper() if isinstance(value, str) and re.fullmatch(r"\s*[A-Za-z]{3}\s*", value) else ""


def _stock(value: Any) -> bool | None:
    return _IN_STOCK.get("".join(filter(str.isalpha, term(_first(value)).lower())))
