"""The patterns that a URL belongs to. They follow from the URL and its link alone, so they can be stored with it.

A URL has several, since it is not known beforehand which of its parts matters. The first is its whole shape.

    /catalogue/*?page&sort    the shape: the first folder, the depth and the parameters' names
    /*/*/print, /*/tags/**    one word at one place in the path
    /*/*.patch                an extension
    /wiki/Special:*           a namespace
    /{id}/*                   a random token at one place in the path
    /catalogue/*?*sort        one parameter, under a first folder or under any
    /catalogue/*?*sort=price  one parameter with one value
    /shop?*size=(twice)       one parameter more than once, as where filters are combined
    /*/* "print view"         the link's text, or # for a number
"""

import re
from collections import Counter
from functools import lru_cache
from urllib.parse import unquote

MAX_PATTERNS = 24
_MAX_ANCHOR_WORDS, _MAX_ANCHOR_CHARS = 4, 30
_WORD = re.compile(r"_?[^\W\d_][^\W_]{0,19}#?(?:[-_.][^\W\d_]{1,20})?")
_EXTENSION = re.compile(r"\.(?!html?$)[a-z]{2,6}$")
_SERIES = re.compile(r"^([^\W\d_]{1,20})\d+$")
_NAMESPACE = re.compile(r"[^\W\d]+:")
_SCRIPT = re.compile(r"\.(?:php\d?|aspx?|jsp|cgi|do|pl)$", re.IGNORECASE)
# Letters and digits that alternate as no word or model number does.
_TOKEN = re.compile(r"(?=[0-9A-Za-z]{8})(?:[A-Za-z]*\d+[A-Za-z]+\d[0-9A-Za-z]*)|[0-9A-Za-z]{20,}|(?<=\()\w{6,}(?=\))")
_FIRST_VALUES = ("", "0", "1")  # `page=1` repeats the plain page, and says nothing of `page=2`


def patterns_of(url: str, anchor: str | None = None) -> list[str]:
    if not url.startswith("http"):
        return []
    address, _, route = url.partition("#")
    path, _, query = (route.lstrip("!/") if route else address.split("/", 3)[3]).partition("?")
    scope, anywhere, patterns = _path_patterns(path)
    pairs = [unquote(pair).partition("=") for pair in query.replace(";", "&").split("&") if pair]
    given = [_name(name, has_value) for name, has_value, _ in pairs]
    names = sorted(set(given))
    found = [f"{scope}?{'&'.join(names)}" if names else scope, *patterns]
    for name, (_, _, value) in zip(given, pairs, strict=True):
        found += [f"{where}?*{test}" for test in _parameter_tests(name, value) for where in (scope, anywhere)]
    if len(given) > len(names):
        found += [f"{scope}?*{name}=(twice)" for name, count in sorted(Counter(given).items()) if count > 1]
    if (said := _anchor_words(anchor or "")) and (names or said != "#") and len(found) < MAX_PATTERNS:
        found.append(f'{anywhere}{"?" if names else ""} "{said}"')
    return list(dict.fromkeys(found))[:MAX_PATTERNS]


@lru_cache(maxsize=4096)
def _path_patterns(path: str) -> tuple[str, str, tuple[str, ...]]:
    """The path with only its first segment spelt out, with none, and with each other telling one."""
    segments = [_without_number(unquote(segment)) for segment in path.split("/") if segment]

    def only(at: int, text: str) -> str:
        return "/*" * at + f"/{text}" + "/*" * (len(segments) - at - 1)

    anywhere, patterns = "/*" * len(segments) or "/", []
    for at, segment in enumerate(segments):
        if namespace := _NAMESPACE.match(segment):
            patterns.append("/*" * at + f"/{namespace[0]}*")
        elif _TOKEN.search(segment):
            patterns.append("/*" * at + "/{id}/**")
        elif at and _WORD.fullmatch(segment) and not segment.startswith("index."):
            patterns.append(only(at, segment) if at == len(segments) - 1 else "/*" * at + f"/{segment}/**")
    if segments and not _SCRIPT.search(segments[-1]) and (extension := _EXTENSION.search(segments[-1])):
        patterns.append(anywhere + extension[0])
    first = segments[0] if segments else ""
    is_folder_or_script = _SCRIPT.search(first) or (_WORD.fullmatch(first) and (len(segments) > 1 or "." not in first))
    return only(0, first) if is_folder_or_script else anywhere, anywhere, tuple(patterns)


def _without_number(segment: str) -> str:
    """`issue7` and `issue8` are of one series."""
    return _SERIES.sub(r"\1#", segment)


def _name(name: str, has_value: str) -> str:
    """A bare value, as in `?123`, has no name. An index, as in `f[0]`, is no part of one."""
    return re.sub(r"\[\d+\]", "[]", name)[:40] if has_value or _WORD.fullmatch(name) else "_"


def _parameter_tests(name: str, value: str) -> list[str]:
    if value in _FIRST_VALUES:
        return [f"{name}={value}"] if name != "_" else [name]
    if namespace := _NAMESPACE.match(value):
        return [name, f"{name}={namespace[0]}*"]
    return [name, f"{name}={value}"] if _WORD.fullmatch(value) else [name]


def _anchor_words(anchor: str) -> str:
    words = anchor.casefold().replace('"', "").split()
    if anchor.strip().isdigit():
        return "#"
    is_label = 0 < len(words) <= _MAX_ANCHOR_WORDS and len(anchor) <= _MAX_ANCHOR_CHARS
    return " ".join(words) if is_label else ""
