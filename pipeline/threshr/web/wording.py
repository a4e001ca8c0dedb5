"""Numbers, times and addresses as people read them."""

import re
from datetime import UTC, datetime, timedelta
from urllib.parse import unquote

from babel.dates import format_timedelta

from threshr.output.wording import shortened
from threshr.settings.loading import SECTIONS

_MAX_URL_CHARS = 200
_SETTING = rf"(?:{'|'.join(SECTIONS)})\.[a-z_]+"
_SETTINGS_ASIDE = re.compile(rf" \((?:{_SETTING}|login\.[a-z_]+|its max_pages)(?:, [^()]*)?\)")


def number(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 100 else f"{value:.3g}"


def from_now(moment: datetime) -> str:
    span = moment - datetime.now(UTC)
    if abs(span) < timedelta(minutes=1):
        return "within a minute" if span > timedelta() else "just now"
    return format_timedelta(span, threshold=1, add_direction=True, locale="en")


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def plain(text: str) -> str:
    """A message without the settings that it names in brackets, which mean nothing to most readers of a screen."""
    return _SETTINGS_ASIDE.sub("", text)


def settings_named(text: str) -> list[str]:
    """The settings that `plain` leaves out."""
    return re.findall(_SETTING, " ".join(_SETTINGS_ASIDE.findall(text)))


def short_url(url: str, host: str = "") -> str:
    """The URL without its scheme, and without its host if that is `host`."""
    rest = re.sub(r"^https?://", "", url)
    rest = rest.removeprefix(host) if rest.startswith(f"{host}/") else rest
    return shortened(unquote(rest) if unquote(rest).isprintable() else rest, _MAX_URL_CHARS)
