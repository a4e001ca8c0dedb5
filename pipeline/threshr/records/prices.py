"""Read a price as a page writes it. One that could be read in two ways is left out."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from threshr.records.documents import Block

_SIGNS = {"£": "GBP", "€": "EUR", "₹": "INR", "₩": "KRW", "₽": "RUB", "₺": "TRY", "₪": "ILS", "₴": "UAH", "₫": "VND"}
_SIGNS |= {"US$": "USD", "CA$": "CAD", "C$": "CAD", "AU$": "AUD", "A$": "AUD", "NZ$": "NZD", "HK$": "HKD"}
_SIGNS |= {"NT$": "TWD", "R$": "BRL", "zł": "PLN", "Kč": "CZK", "Ft": "HUF", "円": "JPY", "руб": "RUB", "฿": "THB"}
_SIGNS |= {
    "р": "RUB",
    "Р": "RUB",
    "рублей": "RUB",
    "грн": "UAH",
    "лв": "BGN",
    "lei": "RON",
    "TL": "TRY",
    "Rp": "IDR",
    "RM": "MYR",
    "đ": "VND",
    "원": "KRW",
}
_SIGNS |= {"₦": "NGN", "₱": "PHP", "৳": "BDT", "₸": "KZT", "S/": "PEN", "KSh": "KES", "Euro": "EUR"}
# These name several currencies, so the page's country decides.
_SHARED_SIGNS = {"$": "USD CAD AUD NZD MXN SGD HKD TWD ARS CLP COP", "¥": "JPY CNY", "￥": "JPY CNY", "元": "CNY TWD"}
_SHARED_SIGNS |= {"kr": "SEK NOK DKK ISK", "Rs": "INR PKR LKR NPR"}
_OTHER_CODES = "CHF ZAR AED RON IDR BYN BGN RSD KZT SAR EGP NGN KES PHP MYR BDT PEN UYU MAD"
_CODES = sorted({*_SIGNS.values(), *" ".join(_SHARED_SIGNS.values()).split(), *_OTHER_CODES.split()})
_UNIT = "|".join(map(re.escape, sorted([*_SIGNS, *_SHARED_SIGNS, *_CODES], key=len, reverse=True)))
AMOUNT = r"\d{1,3}(?:[ '’]\d{3}){1,4}(?:[.,]\d{1,2})?|\d(?:[\d.,]{0,16}\d)?"
_PRICE = re.compile(
    rf"(?<![A-Za-zА-я])(?P<before>{_UNIT})\.? ?(?P<first>{AMOUNT})(?: ?(?P<code>{'|'.join(_CODES)})\b)?"
    rf"|(?<![\w.,])(?P<second>{AMOUNT})(?:[,.]-)? ?(?P<after>{_UNIT})(?![A-Za-zА-я])(?P<cents>(?<=€)\d\d\b)?"
)
_BARE = re.compile(rf"[^\d%]{{0,8}}({AMOUNT})[^\d%]{{0,8}}")
_ANY_UNIT = re.compile(rf"(?:{_UNIT})(?![A-Za-zА-я_(])")
_DIGIT = re.compile(r"\d")
MAX_PRICE_LINE = 60  # characters: a longer block mentions a price, and does not state one


def is_price_line(text: str) -> bool:
    """Whether a block is a price with a few words at most."""
    return len(text) <= MAX_PRICE_LINE and _is_short_price_line(text)


@lru_cache(maxsize=4096)  # a template's lines are on every page
def _is_short_price_line(text: str) -> bool:
    if not _DIGIT.search(text) or not _ANY_UNIT.search(text):
        return False
    rest, count = _PRICE.subn("", text)
    return count > 0 and len(rest.split()) <= 4


def price_lines(blocks: Sequence[Block]) -> list[int]:
    """Which blocks are price lines."""
    return [at for at, block in enumerate(blocks) if is_price_line(block.text)]


class Price(NamedTuple):
    amount: float | None  # None if it could be read in two ways
    currency: str  # an ISO 4217 code, or empty if that is unclear
    start: int
    end: int


def prices_in(text: str, language: str, site_mark: str = "") -> list[Price]:
    """`site_mark` is the decimal mark that the site's other prices show."""
    return [
        Price(
            read_number(_amount(found), language, site_mark),
            _currency(found["code"] or found["before"] or found["after"], language),
            *found.span(),
        )
        for found in _PRICE.finditer(text)
    ]


def bare_price(text: str, language: str, site_mark: str = "") -> list[Price]:
    """The amount of an element that is marked as a price, where an icon or an unknown word is its currency."""
    found = _BARE.fullmatch(text)
    return [Price(read_number(found[1], language, site_mark), "", *found.span(1))] if found else []


def marks_shown(text: str) -> list[str]:
    """The decimal mark of each price that can be read with only one: 9.50 and 1,200,000 both show a point."""
    readings = (_price_readings(found["first"] or found["second"]) for found in _PRICE.finditer(text))
    return [mark for read in readings if len(read) == 1 for mark in read]


def mark_shown(number: str) -> str:
    """The only decimal mark with which a number can be read, or an empty string."""
    readings = _readings(number)
    return next(iter(readings)) if len(readings) == 1 else ""


def _amount(found: re.Match[str]) -> str:
    return f"{found['second']},{found['cents']}" if found["cents"] else found["first"] or found["second"]


def read_number(text: str, language: str, site_mark: str = "", *, is_price: bool = True) -> float | None:
    """Read 1,234.50 or 1.234,50. Only the site or the language can tell what 1.234 is."""
    from babel.numbers import get_decimal_symbol

    readings = _price_readings(text) if is_price else _readings(text)
    if len(set(readings.values())) > 1:
        name = known_locale(language)
        return readings.get(site_mark or (get_decimal_symbol(name) if name else ""))
    return next(iter(readings.values()), None)


@lru_cache(maxsize=1024)
def _readings(text: str) -> dict[str, float]:
    """By decimal mark."""
    from babel.numbers import NumberFormatError, parse_decimal

    digits, readings = re.sub(r"[\s'’]", "", text), {}
    if len(digits) <= 20 and re.fullmatch(r"\d[\d.,]*", digits):
        for mark, locale in ((".", "en_IN"), (".", "en"), (",", "de")):
            with suppress(NumberFormatError):
                readings[mark] = float(parse_decimal(digits, locale, strict=True))
    return readings


def _price_readings(text: str) -> dict[str, float]:
    readings = _readings(text)
    if len(set(readings.values())) > 1 and text.endswith("0"):  # no third decimal is written to be a zero
        return {max(readings, key=readings.__getitem__): max(readings.values())}
    return readings


@lru_cache(maxsize=256)
def known_locale(language: str) -> str:
    """The name of Babel's locale for a tag such as `en-GB`, or of its language alone, or an empty string."""
    from babel.localedata import exists

    found = re.match(r"([a-z]{2,3})(?:[-_]([a-z]{2}))?\b", language.lower().replace("_", "-"))
    names = [f"{found[1]}_{(found[2] or '').upper()}", found[1]] if found else []
    return next(filter(exists, names), "")


@lru_cache(maxsize=256)
def _currency(unit: str, language: str) -> str:
    if unit not in _SHARED_SIGNS:
        return _SIGNS.get(unit, unit)
    from babel.core import get_global
    from babel.numbers import get_territory_currencies

    name = known_locale(language)
    # English and Spanish are the languages of too many countries with a dollar sign of their own.
    if name and "_" not in name and name not in ("en", "es"):
        name = get_global("likely_subtags").get(name, "")
    used = get_territory_currencies(name.rpartition("_")[2]) if "_" in name else []
    return next((code for code in used if code in _SHARED_SIGNS[unit].split()), "")
