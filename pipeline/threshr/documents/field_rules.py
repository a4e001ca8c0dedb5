"""Extract custom fields and rows: apply the user's XPath, CSS and JSON-LD rules to a page, an XML file or a field."""

import html
import math
import re
from contextlib import suppress
from functools import cache, lru_cache, partial
from typing import Any

import regex

from threshr.documents.dates import iso_date
from threshr.documents.source import Source
from threshr.documents.xml import parse_xml
from threshr.errors import UsageError
from threshr.records.documents import Document
from threshr.records.rules import rule_key
from threshr.settings.parsing import FieldRule
from threshr.settings.tables import RowRule

MAX_VALUES = 1000
MAX_CHARS = 100_000  # of one value
_NUMBER = re.compile(r"[-+−]?(?:\d{1,3}(?:[ \u00a0\u202f']\d{3})+|\d)[\d.,]*(?:e[-+]?\d{1,3})?|[-+]?\.\d+", re.I)
_LOCALES = {".": ("en", "en_IN"), ",": ("de",)}  # by decimal mark; India groups digits in twos
_FALSE = ("", "false", "no", "off", "0")


class FieldRules:
    def process(self, source: Source, document: Document) -> Document:
        page = cache(partial(_page, source))
        rules = source.settings.parse.fields
        document.ruled_fields = tuple(rule.name for rule in rules)
        # What was filled in automatically gives way, unless a fragment rule reads it.
        for name in document.origins.keys() & set(document.ruled_fields) - {rule.fragment for rule in rules}:
            document.fields.pop(name, None)
            del document.origins[name]
        for rule in rules:
            if not _applies(rule, source):
                continue
            if rule.json_ld:
                roots = document.fields.get("structured", {}).get("json_ld", [])
            elif rule.fragment:
                markup = document.fields.get(rule.fragment)
                texts = markup if isinstance(markup, list) else [markup]
                roots = [_fragment(text) for text in texts if isinstance(text, str) and text.strip()]
            else:
                roots = page()
            if (value := _value(rule, roots)) is not None:
                document.fields[rule.name] = value
                # A boolean is false for want of a match too.
                if value is not False or any(_results(rule, root) for root in roots):
                    document.matched_rules.append(field_key(rule))
            if rule.name in document.fields:
                document.origins[rule.name] = "a rule in parse.fields"
        for table in source.settings.tables.rows:
            if _applies(table.selector, source) and (rows := _rows(table, page())):
                document.ruled_rows.setdefault(table.name, []).extend(rows)
                filled = (rows_key(table, one) for one in table.columns if any(one.name in row for row in rows))
                document.matched_rules += [rows_key(table), *filled]
        return document


def field_key(rule: FieldRule) -> str:
    return rule_key("parse.fields", rule.name, rule.written, rule.attribute, rule.fragment, rule.url)


def rows_key(table: RowRule, column: FieldRule | None = None) -> str:
    return rule_key("tables.rows", table.name, table.selector.written, table.url, column.name if column else "")


def _applies(rule: FieldRule, source: Source) -> bool:
    return not rule.url or bool(regex.search(rule.url, source.url, timeout=1))


def _page(source: Source) -> list[Any]:
    """The tree as a browser built it, in a form that XPath reads, if the document has one."""
    root = _html(source.tree.html or "") if source.xml is None and source.tree is not None else source.xml
    return [] if root is None else [root]


def _value(rule: FieldRule, roots: list[Any]) -> Any:
    found = (_typed(result, rule) for root in roots for result in _results(rule, root)[:MAX_VALUES])
    values = [value for value in found if value is not None][:MAX_VALUES]
    if values:
        return values if rule.multiple else values[0]
    return False if roots and rule.type == "boolean" else None


def _rows(table: RowRule, roots: list[Any]) -> list[dict[str, Any]]:
    """A column's selector looks within its row. With no columns, a row is its text."""
    matches = (one for root in roots for one in _results(table.selector, root) if hasattr(one, "xpath"))
    columns = table.columns or (FieldRule("text", "."),)
    rows = ({rule.name: _value(rule, [match]) for rule in columns} for match in matches)
    return [kept for row in rows if (kept := {name: value for name, value in row.items() if value is not None})]


def _html(text: str) -> Any:
    from lxml import etree

    return etree.fromstring(
        text.encode(errors="replace") or b"<p>", etree.HTMLParser(encoding="utf-8", no_network=True)
    )


def _fragment(text: str) -> Any:
    """Parse markup as XML if it is well-formed, which keeps its names' case, or else as HTML."""
    from lxml import etree

    wrapped = "<fragment>" + re.sub(r"^\s*<\?xml[^>]*>", "", text) + "</fragment>"
    try:
        etree.fromstring(wrapped, etree.XMLParser(resolve_entities=False, no_network=True))
    except (etree.XMLSyntaxError, ValueError):
        return _html(f"<body>{text}")
    return parse_xml(wrapped)


@lru_cache(maxsize=1024)
def _expression(rule: FieldRule) -> str:
    return rule.as_xpath()


def _results(rule: FieldRule, root: Any) -> list[Any]:
    from lxml import etree

    if rule.json_ld:
        return _at_path(root, rule.json_ld.split("."))
    try:
        result = (root.getroottree() if root.getparent() is None else root).xpath(_expression(rule))
    except etree.XPathError as error:
        raise UsageError(f'the rule for the field "{rule.name}" failed: {error}.', "correct its xpath.") from None
    return result if isinstance(result, list) else [result]


def _at_path(item: dict[str, Any], steps: list[str]) -> list[Any]:
    """The values at a path such as `Product.offers.price`. The type may be left out, and a list is searched through."""
    types = item.get("@type")
    if len(steps) > 1 and steps[0] in (types if isinstance(types, list) else [types]):
        steps = steps[1:]
    values: list[Any] = [item]
    for step in steps:
        inner = (value.get(step) for value in values if isinstance(value, dict))
        values = [one for value in inner for one in (value if isinstance(value, list) else [value])]
    plain = (value for value in values if isinstance(value, str | int | float))
    return [html.unescape(v) if isinstance(v, str) else v if isinstance(v, bool) else float(v) for v in plain]


def _typed(result: Any, rule: FieldRule) -> Any:
    """Convert an XPath result to the rule's type, or return None if it does not fit."""
    from lxml import etree

    if isinstance(result, etree._Element):
        if rule.attribute:
            result = result.get(rule.attribute)
        elif rule.type == "boolean":
            return True
        elif rule.type == "markup":
            result = etree.tostring(result, encoding="unicode", with_tail=False)
        else:
            result = etree.tostring(result, encoding="unicode", with_tail=False, method="text")
    if result is None or (isinstance(result, float) and not math.isfinite(result)):
        return None
    if isinstance(result, bool) and rule.type in ("auto", "boolean"):
        return result
    if isinstance(result, float):
        result = int(result) if result.is_integer() and abs(result) < 2**53 else result
        if rule.type in ("auto", "number"):
            return result
    text = str(result)[:MAX_CHARS]
    if rule.type == "boolean":
        return text.strip().lower() not in _FALSE
    if rule.type in ("number", "integer"):
        number = _number(text, rule.decimal)
        return int(number) if number is not None and (rule.type == "integer" or number.is_integer()) else number
    return (
        iso_date(text) if rule.type == "date" else text if rule.type == "markup" else " ".join(text.split())
    ) or None


def _number(text: str, decimal: str) -> float | None:
    """The first number in the text, such as 1,234.50 in "$1,234.50 each". 1,5 is not read as 15."""
    from babel.numbers import NumberFormatError, parse_decimal

    found = _NUMBER.search(text)
    digits = re.sub("[ \u00a0\u202f'+]", "", found[0].rstrip(".,").replace("−", "-")) if found else ""
    for locale in _LOCALES[decimal]:
        with suppress(NumberFormatError):
            number = float(parse_decimal(digits, locale, strict=True))
            return number if abs(number) < 2**53 else None
    return None
