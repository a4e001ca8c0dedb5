"""What particular software calls things, as software.toml lists it."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec

_MIN_SIGN_CHARS = 4  # a shorter name is a part of some word on most pages


class Mark(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One entry of the file."""

    product: str
    role: str
    classes: tuple[str, ...] = ()
    class_parts: tuple[str, ...] = ()
    selectors: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    example: str = ""


class Role:
    """All the entries of one role, in the forms that a reader of pages needs."""

    def __init__(self, marks: Sequence[Mark]) -> None:
        classes = [name for mark in marks for name in mark.classes]
        parts = [part for mark in marks for part in mark.class_parts]
        self.words = tuple(word for mark in marks for word in mark.words)
        self.selector = ", ".join(
            [
                *(f'[class~="{name}" i]' for name in classes),
                *(f'[class*="{part}" i]' for part in parts),
                *(css for mark in marks for css in mark.selectors),
            ]
        )
        # Markup that holds none of these has none of the classes, as the file writes them.
        self.signs = (
            *parts,
            *(lead + name for name in classes for lead in ([""] if len(name) >= _MIN_SIGN_CHARS else ['"', "="])),
        )
        named = [*(rf"(?<!\S){re.escape(name)}(?!\S)" for name in classes), *map(re.escape, parts)]
        self._classes = re.compile("|".join(named) or "(?!)", re.I)

    def is_in(self, classes: str | None) -> bool:
        """Whether a `class` attribute has one of the role's classes."""
        return bool(classes and self._classes.search(classes))

    def has_word_in(self, text: str) -> bool:
        return any(word in text for word in self.words)


@cache
def _file() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("software.toml").read_text(encoding="utf-8"))


@cache
def marks() -> list[Mark]:
    return msgspec.convert(_file()["marks"], list[Mark])


@cache
def parts() -> dict[str, str]:
    """The part of a page that each word of a tag, a class or an id names."""
    return {word: part for part, words in _file()["parts"].items() for word in words.split()}


@cache
def role(name: str) -> Role:
    found = [mark for mark in marks() if mark.role == name]
    if not found:
        raise LookupError(f"software.toml has no role {name!r}")
    return Role(found)
