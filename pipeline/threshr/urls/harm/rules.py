"""The pattern that a refused URL shares with its like, and what a `+` rule must say to allow it."""

import re

from threshr.urls.harm.addresses import Address, Part, Role, address_of
from threshr.urls.patterns import escaped

_MADE_UP = "zq"


def pattern_of(url: str) -> str:
    """A regex for the URL with any other record in place of its own. Python and DuckDB read it alike."""
    address, verb = address_of(url), _verb_of(address_of(url))
    if "#" in url:
        head, _, route = url.partition("#")
        head, rest = f"{head}#{route[: len(route) - len(route.lstrip('!/'))]}", route.lstrip("!/")
    else:
        *origin, rest = url.split("/", 3)
        head = "/".join([*origin, ""])
    path, mark, query = rest.partition("?")
    wildcards = {
        part.raw: wildcard for at, part in enumerate(address.path) if (wildcard := _wildcard(address, at, verb))
    }
    segments = [wildcards.get(segment) or escaped(segment) for segment in path.split("/")]
    subjects = {value.raw for _, value in address.parameters if not value.text}
    telling = (part for part in address.parts if part.role in (Role.ACTION, Role.PATH) and part.raw not in subjects)
    said = {part.raw for part in (*telling, *filter(None, [verb])) if part is verb or not part.is_id}
    pairs = re.sub(
        r"([^&;=]*)(?:=([^&;]*))?",
        lambda pair: escaped(pair[0]) if pair[2] is None or pair[2] in said else f"{escaped(pair[1])}=[^&;]*",
        query,
    )
    return f"^{escaped(head)}{'/'.join(segments)}{escaped(mark)}{pairs}$"


def rule_for(url: str) -> str:
    """What `scope.rules` needs to allow the URL and its like."""
    return f"+{pattern_of(url)}"


def disguised(url: str) -> str:
    """The URL with its verb made up, or for want of one, its end. A rule that accepts this too is only about scope."""
    *origin, rest = url.split("/", 3)
    if verb := _verb_of(address_of(url)):
        rest = re.sub(rf"(?<![^/?&;=#!]){re.escape(verb.raw)}(?![^/?&;=#])", _MADE_UP, rest)
    elif "?" in rest:
        rest = f"{rest.rpartition('?')[0]}?{_MADE_UP}"
    else:
        rest = re.sub(r"[^/]*(/?)$", rf"{_MADE_UP}\1", rest, count=1)
    return "/".join([*origin, rest])


def _verb_of(address: Address) -> Part | None:
    return next(reversed(address.changes() or address.editors() or address.possible_changes()), None)


def _wildcard(address: Address, at: int, verb: Part | None) -> str:
    part, is_last = address.path[at], at == len(address.path) - 1
    if part is verb:
        return ""
    if part.raw.isdecimal():
        return r"\d+"
    if part.is_id and re.search(r"\d", part.raw):
        return r"[^/?]*\d[^/?]*"
    is_object = any(before is verb for before in address.path[:at])
    return "[^/?]+" if is_object or (not is_last and address.follows_record(at + 1)) else ""
