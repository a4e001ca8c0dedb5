"""Read a typed query. Whatever is not an operator is text, so nothing is a syntax error."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from threshr.search.analysis import tokens
from threshr.search.tags import AUTOMATIC, BUILT_IN

MAX_CHARS = 4_000
MAX_OPERATORS = 32
MAX_PREFIXES = 4
_TOO_MANY_OPERATORS = f"What follows the first {MAX_OPERATORS} operators was searched for as words."
_NAME = r"(?:attributes\.)?\w(?:[\w-]|[^\w\s\x00-\x7f])*"  # `\w` leaves out the vowel marks of many scripts
_PART = re.compile(rf'(?P<minus>-(?=[^\W_]|"))?(?:(?P<name>{_NAME}):(?![:/]))?(?:"(?P<quoted>[^"]*)"|(?P<bare>\S+))')
_NARROWING = re.compile(r"\+[^\W\d_]\S*")
_PREFIX = re.compile(r"[^*]*[^\s*!-/:-@]\*")
_QUOTES = str.maketrans("“”„", '"""')


@dataclass(slots=True)
class TypedQuery:
    text: str = ""  # what is ranked by, with the phrases in it
    phrases: list[str] = field(default_factory=list)
    exclusions: list[str] = field(default_factory=list)
    filters: dict[str, list[str]] = field(default_factory=dict)  # a page needs one value of each name
    excluded_filters: list[tuple[str, str]] = field(default_factory=list)
    required: list[str] = field(default_factory=list)  # not ranked by, which keeps the order of what is left
    prefixes: list[str] = field(default_factory=list)  # the words of `text` that may go on
    unknown: dict[str, list[str]] = field(default_factory=dict)  # what looks like a filter, and is text
    notices: set[str] = field(default_factory=set)  # of the limits that it passed


def is_prefix(word: str) -> bool:
    return bool(_PREFIX.fullmatch(word))


def parse_query(
    typed: str, field_names: Collection[str] = (), columns: Mapping[str, str] | None = None, *, plain: bool = False
) -> TypedQuery:
    """`columns` maps each further name that filters, as it was typed, to the name of its filter."""
    columns = columns or {}
    typed = typed[:MAX_CHARS].encode(errors="replace").decode()
    if plain:
        return TypedQuery(typed)
    query, ranked, operators = TypedQuery(), [], 0
    for part in _PART.finditer(typed.translate(_QUOTES)):
        value = part["bare"] or part["quoted"]
        name = part["name"] if part["name"] in field_names else (part["name"] or "").lower()
        is_field = name in BUILT_IN or name in AUTOMATIC or name in field_names
        is_filter, name = bool(value) and (is_field or part["name"] in columns), columns.get(part["name"], name)
        if _NARROWING.fullmatch(part[0]):
            if len(query.required) < MAX_OPERATORS:
                query.required.append(part[0][1:])
                continue
            query.notices.add(_TOO_MANY_OPERATORS)
        if not is_filter and name:
            if not is_field:
                query.unknown.setdefault(part["name"], []).append(value)
            value = f"{part['name']}:{value}"
        is_operator = is_filter or ((part["minus"] or part["quoted"]) and tokens(value))
        if not is_operator or (operators := operators + 1) > MAX_OPERATORS:
            ranked.append(value if part["quoted"] else part[0])
            if is_operator:
                query.notices.add(_TOO_MANY_OPERATORS)
            if is_prefix(part[0]):
                query.prefixes.append(part[0][:-1])
        elif is_filter and part["minus"]:
            query.excluded_filters.append((name, value))
        elif is_filter:
            query.filters.setdefault(name, []).append(value)
        elif part["minus"]:
            query.exclusions.append(value)
        else:
            query.phrases.append(value)
            ranked.append(value)
    query.text = " ".join(ranked or query.required)
    if not ranked:
        query.prefixes = [word[:-1] for word in query.required if is_prefix(word)]
    if query.prefixes[MAX_PREFIXES:]:
        del query.prefixes[MAX_PREFIXES:]
        query.notices.add(f"Only the first {MAX_PREFIXES} words that end in * were completed.")
    return query
