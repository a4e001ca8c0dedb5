"""Read a dotted key, and its value as that setting's own type."""

import re
import tomllib
from functools import cache
from typing import Any

from msgspec import inspect as types

from threshr.settings import Settings

Key = tuple[str, ...]
_PATTERN_LISTS = ("rules", "follow_only", "keep", "include", "exclude", "title")


def split_key(dotted: str) -> Key:
    """Split at dots, except those in the host name of `hosts.NAME.key` and those between quotes."""
    if dotted.startswith("hosts.") and not re.search("[\"']", dotted):
        labels = dotted.split(".")[1:]
        # The key is the last label, after as many as name tables within a host's, such as `headers`.
        tables = ((at, type_at(("hosts", "", *labels[at:-1]))) for at in range(1, len(labels)))
        start = next((at for at, kind in tables if isinstance(kind, types.StructType | types.DictType)), 1)
        return ("hosts", ".".join(labels[:start]), *labels[start:])
    return tuple(part.strip("\"'") for part in re.findall(r"\"[^\"]*\"|'[^']*'|[^.\s]+", dotted)) or (dotted,)


def typed_value(key: Key, value: Any) -> Any:
    """Read typed text as the setting's own type: `a,b` and `["a","b"]` are lists, and `007` may be a name."""
    if not isinstance(value, str):
        return value
    try:
        parsed = tomllib.loads(f"value = {value}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        parsed = value
    kind = type_at(key)
    if isinstance(kind, types.StrType | types.LiteralType):
        return parsed if isinstance(parsed, str) else value
    if isinstance(kind, types.VarTupleType) and not isinstance(parsed, list):
        return [item.strip() for item in _list_items(key[-1], value) if item.strip()]
    return parsed


def type_at(key: Key) -> types.Type | None:
    """Return the declared type of a setting or a table, or None if there is none of that name."""
    kind: types.Type | None = _settings_type()
    for name in key:
        if isinstance(kind, types.StructType):
            kind = next((field.type for field in kind.fields if field.name == name), None)
        else:
            kind = kind.value_type if isinstance(kind, types.DictType) else None
        while isinstance(kind, types.Metadata | types.UnionType):  # a description, or an optional value
            kind = kind.type if isinstance(kind, types.Metadata) else kind.types[0]
    return kind


def _list_items(name: str, text: str) -> list[str]:
    """Split at the commas that separate items. A regex, a selector or a URL may hold commas of its own."""
    if name in _PATTERN_LISTS:
        return text.split(",") if re.fullmatch(r"[\w\s.,/-]*", text) else [text]
    holds_urls = "://" in text and not name.endswith("domains")
    return re.split(r",(?=\s*https?://)" if holds_urls else ",", text)


@cache
def _settings_type() -> types.Type:
    return types.type_info(Settings)
