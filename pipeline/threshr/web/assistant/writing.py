"""What the answers share: crawled text as text, a link, and a page's date."""

from collections.abc import Mapping
from typing import Any

from threshr.output.inline import address, escape
from threshr.output.wording import shortened

MAX_LINE = 300  # characters


def quoted(text: object, max_chars: int = MAX_LINE) -> str:
    """One line, which cannot become markup."""
    return escape(shortened(" ".join(str(text).split()), max_chars))


def link(text: str, url: str) -> str:
    return f"[{quoted(text or url)}]({address(url)})"


def dates(fields: Mapping[str, Any]) -> list[str]:
    return [f"{name} {quoted(str(fields[name])[:10])}" for name in ("published", "modified") if fields.get(name)]
