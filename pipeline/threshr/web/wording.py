"""Numbers, times and addresses as people read them."""

import re
from datetime import UTC, datetime
from urllib.parse import unquote

_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))
_LONGEST_URL = 200


def number(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 100 else f"{value:.3g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def from_now(moment: datetime) -> str:
    seconds = (moment - datetime.now(UTC)).total_seconds()
    for unit, length in _UNITS:
        if abs(seconds) >= length:
            span = counted(round(abs(seconds) / length), unit)
            return f"in {span}" if seconds > 0 else f"{span} ago"
    return "within a minute" if seconds > 0 else "just now"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def short_url(url: str, host: str = "") -> str:
    """Without its scheme, and without its host if that is `host`."""
    rest = re.sub(r"^https?://", "", url)
    rest = rest.removeprefix(host) if rest.startswith(f"{host}/") else rest
    readable = unquote(rest) if unquote(rest).isprintable() else rest
    return readable if len(readable) <= _LONGEST_URL else readable[: _LONGEST_URL - 1] + "…"
