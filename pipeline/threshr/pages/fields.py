"""A page's fields. Each is a choice among what the page declares and what it shows."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from msgspec.structs import replace

from threshr.documents.declared import MAX_VALUES
from threshr.pages.bylines import byline_candidates, searched_date
from threshr.pages.offers import is_contradicted, product_candidates, shown_offers
from threshr.pages.shown import Shown
from threshr.records.documents import DATE_FIELDS, Candidate, Document, Offer

T = TypeVar("T")


@dataclass(slots=True)
class Fields:
    values: dict[str, Any]
    origins: dict[str, str]


def choose(
    declared: Sequence[T], shown: Sequence[T], key: Callable[[T], object], is_doubted: Callable[[T], bool]
) -> T | None:
    """A declared value stands, unless it is doubted and the page shows another. Of several, one that is shown stands.

    Each list has the most reliable first. Two candidates agree if their `key` is the same.
    """
    trusted: list[T] = [one for one in declared if not (shown and is_doubted(one))]
    seen = list(map(key, shown))
    ranked: list[T] = [*(one for one in trusted if key(one) in seen), *trusted, *shown]
    return ranked[0] if ranked else None


def stated_fields(document: Document) -> Fields:
    """Those of its rules, its processors and its structured data."""
    return Fields(dict(document.fields), dict(document.origins))


def listing_fields(document: Document) -> Fields:
    """A listing was published on no day. The date that it declares is that of the site's build, or of an entry."""
    return _stated_without(document, [one for one in document.declared.candidates() if one.name == "published"])


def _stated_without(document: Document, declared: Iterable[Candidate]) -> Fields:
    fields = stated_fields(document)
    for one in declared:
        if (fields.values.get(one.name), fields.origins.get(one.name)) == (one.value, one.origin):
            del fields.values[one.name], fields.origins[one.name]
    return fields


def chosen_fields(shown: Shown, constants: Container[str], *, is_alone: bool) -> Fields:
    """The fields of a page of content. `constants` are the `field=value`s that its host's pages hardly vary."""
    document = shown.document
    # What a rule, a processor or the document's format has set stands. The rest is chosen afresh.
    fields = _stated_without(document, document.declared.candidates())
    for one in _chosen(shown, constants, is_alone=is_alone):
        if one.name not in fields.values and one.name not in document.ruled_fields and one.value != "":
            fields.values[one.name], fields.origins[one.name] = one.value, one.origin
    return fields


def _chosen(shown: Shown, constants: Container[str], *, is_alone: bool) -> Iterator[Candidate]:
    def is_constant(one: Candidate) -> bool:
        return f"{one.name}={one.value}" in constants

    document, attributes = shown.document, {label: ", ".join(one.texts) for label, one in shown.labelled.items()}
    offer = _offer(shown, attributes)
    declared = [*document.declared.values, *(offer.candidates() if offer else document.declared.candidates())]
    seen = [*product_candidates(shown, attributes, offer), *_categories(shown)]
    is_product = bool(offer and offer.price) or any(one.name == "sku" for one in [*declared, *seen])
    if not is_product:  # the names and dates on a product's page are its reviewers'
        seen += byline_candidates(shown, attributes, constants)
    elif "Product" in document.declared.types:  # and those that it declares are the page's
        declared = [one for one in declared if one.name not in ("author", "published")]
    chosen = {}
    for name in dict.fromkeys(one.name for one in [*declared, *seen]):
        stated, rivals = ([one for one in some if one.name == name] for some in (declared, seen))
        varies = not all(map(is_constant, rivals))
        doubted = [
            one for one in stated if name == "in_stock" or (varies and is_constant(one)) or _is_the_site(one, document)
        ]
        if one_chosen := choose(stated, rivals, _comparable, doubted.__contains__):
            chosen[name] = one_chosen
    yield from chosen.values()
    if is_alone and not is_product and "published" not in chosen:
        day = searched_date(shown)
        if "modified" not in chosen or day not in chosen["modified"].value:
            yield Candidate("published", day, "htmldate")


def _offer(shown: Shown, attributes: dict[str, str]) -> Offer | None:
    """Of two declared prices, such as with and without tax, the page shows first the one that it asks."""
    offers = shown_offers(shown, attributes)
    amounts = {round(one.price, 2): one.price for one in reversed(offers) if one.price}
    places = {one.price: at for at, one in enumerate(offers)}
    # A declared price with tax is often not rounded.
    priced = (
        replace(one, price=amounts.get(round(one.price, 2), one.price))
        for one in shown.document.declared.offers
        if one.price is not None
    )
    return choose(
        sorted(priced, key=lambda one: places.get(one.price, len(places))),
        offers,
        lambda one: one.price,
        lambda one: is_contradicted(one, offers, shown),
    )


def _is_the_site(one: Candidate, document: Document) -> bool:
    return one.name == "author" and one.value == document.declared.site_name


def _comparable(one: Candidate) -> object:
    return one.value[:10] if one.name in DATE_FIELDS else one.value


def _categories(shown: Shown) -> list[Candidate]:
    names = dict.fromkeys(clue.text.lstrip("# ") for clue in shown.clues("categories"))
    found = list(filter(None, names))[:MAX_VALUES]
    return [Candidate("categories", found, "its links to categories and tags")] if found else []
