"""Read one cell's text as a number, an amount, a duration, a date, a time, a boolean or an address."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from threshr.documents.written_dates import find_dates, is_month, orders_shown
from threshr.records import words
from threshr.records.cells import Reading
from threshr.records.prices import AMOUNT, known_locale, mark_shown, prices_in, read_number

MAX_TYPED = 60  # characters: a longer text is an address, or else only text
MAX_DIGITS = 11  # a longer run is a bar code or a telephone's number
MAX_WORDS_BESIDE = 3  # such as a weekday, or "per month"
TEXT = Reading()

# By CLDR's names, how many of its measure's base unit each is.
_UNITS = {
    "duration": {"second": 1 / 60, "minute": 1, "hour": 60, "day": 1440, "week": 10_080},
    "mass": {"milligram": 1e-6, "gram": 1e-3, "kilogram": 1, "ounce": 0.028349523125, "pound": 0.45359237},
    "length": {"millimeter": 1e-3, "centimeter": 0.01, "meter": 1, "kilometer": 1000, "inch": 0.0254, "foot": 0.3048},
    "volume": {"milliliter": 1e-3, "centiliter": 0.01, "liter": 1},
    "area": {"square-meter": 1, "square-foot": 0.09290304, "hectare": 10_000, "acre": 4046.8564224},
    "digital": {"kilobyte": 1e3, "megabyte": 1e6, "gigabyte": 1e9, "terabyte": 1e12},
}
_SHORTENED = {"mins": "min", "hrs": "hr", "secs": "sec", "lbs": "lb", "kgs": "kg", "gr": "g", "m2": "m²", "sqm": "m²"}
_QUANTITY = re.compile(rf"(?P<sign>[-−+])?(?P<amount>{AMOUNT}) ?(?P<unit>[^\W\d][^\d,;:()]{{0,24}}|[%°\"′″]\w?|m2)?")
_SPAN_OF_TIME = re.compile(r"(\d+(?:[.,]\d\d?)?) ?([^\W\d]+)\.?,? ?")
_ISO_DURATION = re.compile(r"P(?:0Y0M)?(?:(\d+)D)?(?:T(?:(\d+(?:\.\d+)?)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?)?")
_TIME = re.compile(
    r"(?<![\d:.])(\d\d?)(?::([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)?|(?= ?[ap]\.?m))(?: ?([ap])\.?m\b\.?)?", re.I
)
_DIGIT = re.compile(r"\d")
_ZONE = re.compile(r"(?:Z| ?[+-]\d\d:?\d\d)$")
_ADDRESS = re.compile(r"https?://[^\s/]+\S*")
_IMAGE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg)(?:$|[?#])", re.I)
_TICKS = {"✓": True, "✔": True, "✅": True, "[x]": True, "✗": False, "✘": False, "❌": False, "[ ]": False}


class Style(NamedTuple):
    """How numbers and dates are written here. What is unknown is empty."""

    language: str = ""
    decimal_mark: str = ""
    date_order: str = ""

    def within(self, column: Iterable[str]) -> "Style":
        """The other values of a column show best how to read 1,234 or 01/02/2031."""
        texts = [text for text in column if len(text) <= MAX_TYPED and _DIGIT.search(text)]
        if not texts:
            return self
        amounts = (found["amount"] for text in texts if (found := _QUANTITY.fullmatch(text)))
        marks, orders = set(map(mark_shown, amounts)) - {""}, set(orders_shown("\n".join(texts)))
        return Style(
            self.language,
            marks.pop() if len(marks) == 1 else self.decimal_mark,
            orders.pop() if len(orders) == 1 else self.date_order,
        )


MACHINE = Style("en", ".")  # as structured data is written


@lru_cache(maxsize=8192)
def read(text: str, style: Style) -> Reading:
    """What could be read in two ways is only text."""
    if _ADDRESS.fullmatch(text):
        return Reading("image" if _IMAGE.search(text) else "link", text)
    if len(text) > MAX_TYPED:
        return TEXT
    if not _DIGIT.search(text):
        return _boolean(text, style)
    return _moment(text, style) or _duration(text, style) or _money(text, style) or _quantity(text, style) or TEXT


def _boolean(text: str, style: Style) -> Reading:
    word, language = text.casefold(), style.language[:2]
    if word in _TICKS or word in words.listed("yes", language) or word in words.listed("no", language):
        return Reading("boolean", str(_TICKS.get(word, word in words.listed("yes", language))).lower())
    return TEXT


def _moment(text: str, style: Style) -> Reading | None:
    """A zone is left out, so that the hour stays the one that the page shows."""
    dates = find_dates(text, style.language, style.date_order)
    rest = f"{text[: dates[0][0]]} {text[dates[0][1] :]}" if dates else text
    if (found := _TIME.search(rest)) and dates:
        rest = _ZONE.sub("", rest)
    rest = f"{rest[: found.start()]} {rest[found.end() :]}" if found else rest
    if any(map(str.isdigit, rest)) or len(re.findall(r"\w+", rest)) > (MAX_WORDS_BESIDE if dates else 0):
        return None
    if not found:
        return Reading("date", dates[0][2]) if dates else None
    hour = int(found[1]) if not found[4] else int(found[1]) % 12 + 12 * (found[4].lower() == "p")
    time = f"{hour:02}:{found[2] or '00'}:{found[3] or '00'}"
    if hour > 23:
        return None
    return Reading("datetime", f"{dates[0][2]}T{time}") if dates else Reading("time", time)


def _duration(text: str, style: Style) -> Reading | None:
    """In minutes, from `PT1H10M` or "1 h 10 min"."""
    if iso := _ISO_DURATION.fullmatch(text):
        spans = list(zip(iso.groups(), (1440, 60, 1, 1 / 60), strict=True))
    elif _SPAN_OF_TIME.sub("", text):
        return None
    else:
        written = _SPAN_OF_TIME.findall(text)
        # Alone, `m` is a length.
        units = [_unit("min" if name == "m" and len(written) > 1 else name, style) for _, name in written]
        if any(unit.measure != "duration" for unit in units):
            return None
        spans = [(number, unit.scale) for (number, _), unit in zip(written, units, strict=True)]
    minutes = sum(float(number.replace(",", ".")) * scale for number, scale in spans if number)
    return Reading("duration", as_value(minutes), "min", "duration")


def _money(text: str, style: Style) -> Reading | None:
    """The words beside an amount are part of its unit: a rent a month is not compared with one a week."""
    prices = prices_in(text, style.language, style.decimal_mark)
    if len(prices) != 1 or (price := prices[0]).amount is None:
        return None
    before, after = text[: price.start].strip(), text[price.end :].rstrip(". ")
    factor = {"k": 1e3, "K": 1e3, "M": 1e6}.get(re.split(r"\W", after)[0], 1) * (-1 if before in ("-", "−") else 1)
    beside = f"{before.lstrip('-−')} {after[abs(factor) > 1 :]}".casefold().split()
    if len(beside) > MAX_WORDS_BESIDE or any(map(str.isdigit, before + after)):
        return None
    unit = " ".join([price.currency or re.sub(r"[\d\s.,'’-]", "", text[price.start : price.end]), *beside])
    return Reading("money", as_value(price.amount * factor), unit, unit)


def _quantity(text: str, style: Style) -> Reading | None:
    """A number that begins with a zero, or is very long, is a code."""
    found = _QUANTITY.fullmatch(text)
    if not found or re.match(rf"0\d|\d{{{MAX_DIGITS + 1}}}", found["amount"]):
        return None
    name, number = found["unit"] or "", read_number(found["amount"], style.language, style.decimal_mark, is_price=False)
    if number is None or name.count(" ") > 1 or is_month(name, style.language):
        return None
    return _unit(name, style)._replace(value=as_value(-number if found["sign"] in ("-", "−") else number))


def _unit(name: str, style: Style) -> Reading:
    """Of an unknown unit only the stem counts, so that "1 bedroom" and "2 bedrooms" are of one measure."""
    word = name.casefold().rstrip(".")
    word = _SHORTENED.get(word, word)
    known = _unit_names(known_locale(style.language) or "en").get(word) or _unit_names("en").get(word)
    return Reading("number", None, name, *(known or (word.removesuffix("s")[:4], 1)))


@lru_cache(maxsize=64)
def _unit_names(locale: str) -> dict[str, tuple[str, float]]:
    """Each way in which the language writes a unit, with its measure and scale. A length wins the name `m`."""
    from babel import Locale
    from babel.units import format_unit

    parsed = Locale.parse(locale)
    counts = {parsed.plural_form(count): count for count in (5, 2, 1)}.values()
    return {
        re.sub(r"\d+\s*", "", written, count=1).casefold().strip(". ").replace("\xa0", " "): (measure, scale)
        for measure, units in _UNITS.items()
        for unit, scale in units.items()
        for length in ("narrow", "short", "long")
        for count in counts
        for written in [format_unit(count, f"{measure}-{unit}", length, locale=parsed)]
    }


def as_value(number: float) -> str:
    return f"{number:.15g}"
