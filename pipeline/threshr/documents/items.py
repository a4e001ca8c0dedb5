"""Read the parts of a schema.org item, which a page may write in several shapes."""

import re
from typing import Any

Item = dict[str, Any]


def items_in(value: Any) -> list[Item]:
    """A property holds one item, or a list of them."""
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, dict)]


def term(value: Any) -> str:
    """`InStock`, from `https://schema.org/InStock`, `schema:InStock` or an item with that `@id`."""
    value = value.get("@id") if isinstance(value, dict) else value
    return re.split("[/:#]", value[:200].strip().rstrip("/"))[-1] if isinstance(value, str) else ""


def types_of(item: Item) -> tuple[str, ...]:
    written = item.get("@type")
    return tuple(map(term, written if isinstance(written, list) else str(written or "").split()))


def page_path(url: Any) -> str:
    """The path and the query of an absolute or a relative address."""
    return re.sub(r"^(?:\w+:)?//[^/]*|#.*", "", url).rstrip("/") if isinstance(url, str) else ""
