"""Show a spreadsheet's numbers as its cells do: 62%, £1,200.00 and 00417, rather than 0.62, 1200 and 417."""

import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

MAX_CODE = 255  # Excel's own limit
_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|[Ee][+-]0+|General|.', re.S)
_DIGITS = re.compile(r"[0#?]")
_EXACT = Context(prec=600, rounding=ROUND_HALF_UP)


def formatted(code: str, value: float) -> object:
    """The bare value where the code is not understood: it may be a fraction's, or have conditions."""
    sections = _sections(code)
    if not sections or not math.isfinite(value):
        return value
    tokens = sections[1] if value < 0 and len(sections) > 1 else sections[0]
    number = abs(Decimal(repr(value))) * 100 ** tokens.count("%")
    places = [at for at, token in enumerate(tokens) if _DIGITS.fullmatch(token)]
    if not places:
        return value
    first, past = places[0] - (tokens[places[0] - 1 : places[0]] == (".",)), places[-1] + 1
    while tokens[past : past + 1] == (",",):  # each stands for a thousand
        number, past = number / 1000, past + 1
    exponent = ""
    if past < len(tokens) and re.fullmatch(r"[Ee][+-]0+", tokens[past]):
        power = number.adjusted() if number else 0
        number, exponent, past = number.scaleb(-power), f"E{power:+0{len(tokens[past]) - 1}d}", past + 1
    body = list(tokens[first : places[-1] + 1])
    point = body.index(".") if "." in body else len(body)
    whole, fraction = body[:point], "".join(token for token in body[point:] if _DIGITS.fullmatch(token))
    digits, _, decimals = f"{number.quantize(Decimal(1).scaleb(-len(fraction)), context=_EXACT):f}".partition(".")
    decimals = decimals.rstrip("0").ljust(fraction.count("0"), "0")
    text = _whole_part(digits.zfill(whole.count("0")), whole) + f".{decimals}" * bool(decimals) + exponent
    before, after = ("".join(map(_literal, part)) for part in (tokens[:first], tokens[past:]))
    # A loss that only its colour marks needs a sign in plain text.
    sign = "-" if value < 0 and not set("-−(") & set(before + after if len(sections) > 1 else "") else ""
    return " ".join(f"{sign}{before}{text}{after}".split())


@lru_cache(maxsize=256)
def _sections(code: str) -> list[tuple[str, ...]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:MAX_CODE]):
        if token in ("/", "General") or re.match(r"\[[<>=]", token):
            return []
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return [tuple(section) for section in sections[:2]]


def _whole_part(digits: str, tokens: list[str]) -> str:
    if "," in tokens:
        return re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", digits)
    written = ""
    for token in reversed(tokens):  # text may stand between the digits, as in a telephone number
        written, digits = (
            (digits[-1:] + written, digits[:-1]) if _DIGITS.fullmatch(token) else (_literal(token) + written, digits)
        )
    return digits + written


def _literal(token: str) -> str:
    if len(token) == 1:
        return token
    if token[0] == "[":  # a currency, or a colour
        return token[2:-1].partition("-")[0] if token[1] == "$" else ""
    return {'"': token[1:-1], "\\": token[1:]}.get(token[0], "")
