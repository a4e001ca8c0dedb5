"""The words by which pages label things, from one file for each language. en.toml says what each list is for."""

import re
import tomllib
from functools import cache
from importlib.resources import files

# Chinese, Japanese and Korean join a word to its neighbours, so theirs are found anywhere.
_FIRST_UNSPACED = "\u3040"


@cache
def languages() -> dict[str, dict[str, list[str]]]:
    found = sorted((file for file in files(__package__).iterdir() if file.name.endswith(".toml")), key=str)
    return {file.name.removesuffix(".toml"): tomllib.loads(file.read_text(encoding="utf-8")) for file in found}


@cache
def listed(name: str, language: str = "") -> frozenset[str]:
    """A list's words in every language, or in one language and in English, which themes leave untranslated."""
    wanted = (lists for code, lists in languages().items() if not language or code in ("en", language))
    return frozenset(word for lists in wanted for word in lists.get(name, ()))


@cache
def pattern(*names: str, language: str = "") -> re.Pattern[str]:
    """Matches any whole word or phrase of these lists, in any case, the longest first."""
    words = sorted({word for name in names for word in listed(name, language)}, key=lambda word: (-len(word), word))
    spaced = "|".join(re.escape(word) for word in words if word < _FIRST_UNSPACED)
    unspaced = [re.escape(word) for word in words if word >= _FIRST_UNSPACED]
    return re.compile("|".join([rf"(?<![^\W\d_])(?:{spaced})(?![^\W\d_])", *unspaced]), re.I)
