"""Read the dates and numbers of added documents as a page's are read. Their file shows how it writes them."""

import logging
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any
from unicodedata import normalize

from threshr.documents.written_dates import date_in, orders_shown
from threshr.errors import UsageError
from threshr.outline.language import language_of
from threshr.records.documents import DATE_FIELDS
from threshr.records.prices import AMOUNT, mark_shown, prices_in, read_number

_MAX_WARNINGS = 5
_LANGUAGE_SAMPLE = 20  # documents
_ISO_DATE = re.compile(r"\d{4}(?:-\d\d(?:-\d\d(?:[T ]\d\d:\d\d[\d:.+Z-]*)?)?)?")
_ONE_DATE = re.compile(
    r"(?=.*\d{4})(?:[^\W\d]*[ ,./-]*\d{1,4}(?:st|nd|rd|th|[年月日])?){2,3}\.?(?:,? [\d:]{4,8}.{0,9})?"
)
_GROUPED = re.compile(r"-?\d+(?:[.,'’ ]\d+)+")
_EXPONENT = re.compile(r"\d+(?:\.\d+)?[eE][+-]?\d\d?")
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
log = logging.getLogger(__name__)
Placed = tuple[str, dict[str, Any]]  # a document, after its file and line


def read_values(documents: Sequence[Placed]) -> None:
    """Rewrite the fields in place. Other fields than the usual ones change only if all their values are of one kind."""
    columns: dict[str, list[Placed]] = {}
    for where, fields in documents:
        for name, value in fields.items():
            if isinstance(value, str) and value.strip() and name not in ("title", "text"):
                columns.setdefault(name, []).append((where, fields))
    reader = _Reader(documents[:_LANGUAGE_SAMPLE])
    for name, holders in columns.items():
        texts = [" ".join(normalize("NFKC", fields[name]).split()) for _, fields in holders]
        if name in DATE_FIELDS or all(map(_is_date, texts)):
            reader.read_dates(name, holders, texts)
        elif name == "price" or (_are_grouped_numbers(texts) and name != "sku"):
            reader.read_numbers(name, holders, texts)
        elif name == "in_stock":
            reader.put(name, holders, [_TRUTHS.get(text.lower()) for text in texts], "true or false")


class _Reader:
    def __init__(self, sample: Iterable[Placed]) -> None:
        self._sample, self._warnings = sample, 0

    def read_dates(self, name: str, holders: Sequence[Placed], texts: Sequence[str]) -> None:
        if all(map(_ISO_DATE.fullmatch, texts)):
            return
        order, language = _agreed(orders_shown(" | ".join(texts))), self._language
        days = [text if _ISO_DATE.fullmatch(text) else date_in(text, language, order) for text in texts]
        for (where, _), text, day in zip(holders, texts, days, strict=True):
            if not day and date_in(text, language, "dm"):
                cause = f'{name} is "{text[:50]}", and nothing in the file tells the day from the month.'
                raise UsageError(cause, "write the year first, as in 2024-03-05.", where)
        self.put(name, holders, [day or None for day in days], "a date such as 2024-03-05")

    def read_numbers(self, name: str, holders: Sequence[Placed], texts: Sequence[str]) -> None:
        mark = _agreed(mark_shown(number) for text in texts for number in re.findall(AMOUNT, text))
        language, numbers = self._language, list[float | None]()
        for (where, fields), text in zip(holders, texts, strict=True):
            bare = text.removeprefix("-")
            if _EXPONENT.fullmatch(bare):
                number: float | None = float(bare)
            elif len(prices := prices_in(bare, language, mark)) == 1:
                number = prices[0].amount
                if prices[0].currency:
                    fields.setdefault("currency", prices[0].currency)
            else:
                number = read_number(bare, language, mark, is_price=name == "price")
            if number is None and read_number(bare, "", ".", is_price=False) is not None:
                cause = f'{name} is "{text[:50]}", and nothing in the file tells its decimal mark.'
                raise UsageError(cause, "write it as a JSON number, with no mark between thousands.", where)
            numbers.append(number if number is None or bare == text else -number)
        self.put(name, holders, numbers, "a number")

    def put(self, name: str, holders: Sequence[Placed], values: Sequence[Any], kind: str) -> None:
        """A text that cannot be read becomes an attribute, where no filter or sort of its field can misjudge it."""
        for (where, fields), value in zip(holders, values, strict=True):
            if value is not None:
                fields[name] = value
            elif isinstance(attributes := fields.setdefault("attributes", {}), dict):
                attributes[name] = text = fields.pop(name)
                self._warnings += 1
                if self._warnings <= _MAX_WARNINGS:
                    more = " Further ones are not named." * (self._warnings == _MAX_WARNINGS)
                    log.warning(
                        '%s: %s is "%s", not %s. It is kept as an attribute.%s', where, name, text[:50], kind, more
                    )

    @cached_property
    def _language(self) -> str:
        return language_of(" ".join(str(fields.get("text") or "")[:200] for _, fields in self._sample))


def _agreed(shown: Iterable[str]) -> str:
    found = set(shown) - {""}
    return found.pop() if len(found) == 1 else ""


def _is_date(text: str) -> bool:
    return len(text) < 50 and bool(_ONE_DATE.fullmatch(text) and date_in(text, "", "dm"))


def _are_grouped_numbers(texts: Sequence[str]) -> bool:
    """A plain number may be a code or a version, so it stays as written. The index compares it as a number too."""
    are_numbers = all(read_number(text.removeprefix("-"), "", ".", is_price=False) is not None for text in texts)
    return are_numbers and any("," in text and _GROUPED.fullmatch(text) for text in texts)
