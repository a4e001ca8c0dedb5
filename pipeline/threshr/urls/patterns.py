"""Compile and run the regexes that users write, in Python's dialect or in Java's, as Nutch's files hold them."""

import re
from functools import lru_cache
from typing import Any

from threshr.errors import UsageError

Pattern = Any  # of the `regex` package, which is imported only by crawls that have rules
MATCH_SECONDS = 0.5
_SPECIAL = re.compile(r"[.^$*+?()\[\]{}|\\]")
_QUOTED = re.compile(r"\\Q(.*?)(?:\\E|$)|\\.", re.S)


class PatternError(UsageError):
    def __init__(self, cause: str, fix: str = "", where: str = "", text: str = "") -> None:
        super().__init__(cause, fix, where)
        self.text = text  # by which the line of the settings file is found


@lru_cache(maxsize=4096)
def compile_pattern(text: str, where: str) -> Pattern:
    import regex

    try:
        return regex.compile(_QUOTED.sub(lambda m: m[0] if m[1] is None else re.escape(m[1]), text))
    except (regex.error, RecursionError, OverflowError) as error:
        fix = "correct it; a literal ( [ ? * + or . needs a backslash before it."
        raise PatternError(f'"{text}" is not a valid regex: {error}.', fix, where, text) from None


def escaped(text: str) -> str:
    """A regex for just this text. A quote is spelt out, so that it fits between two in TOML."""
    return _SPECIAL.sub(lambda found: f"\\{found[0]}", text).replace("'", r"\x27")


def matches(pattern: Pattern, url: str) -> bool:
    try:
        return pattern.search(url, timeout=MATCH_SECONDS) is not None
    except TimeoutError:
        raise _too_slow(pattern, url) from None


def substitute(pattern: Pattern, replacement: str, url: str) -> str:
    try:
        return str(pattern.sub(replacement, url, timeout=MATCH_SECONDS))
    except TimeoutError:
        raise _too_slow(pattern, url) from None
    except Exception as error:  # the package raises several kinds for a bad group
        cause = f'"{replacement}" cannot replace "{pattern.pattern}": {error}.'
        raise UsageError(
            cause, r"write groups as \1, and use only those that the regex has.", "scope.rewrite"
        ) from None


def _too_slow(pattern: Pattern, url: str) -> UsageError:
    cause = f'the regex "{pattern.pattern}" took over {MATCH_SECONDS} s on {url[:200]}.'
    return UsageError(cause, "simplify it: a repeat inside a repeat, such as (a+)+, is the usual cause.")
