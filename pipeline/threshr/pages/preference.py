"""Which of several addresses of one text its site would prefer, as far as each page tells by itself."""

import re

from threshr.records.documents import Document

_LANGUAGE_FOLDER = re.compile(r"([a-z]{2})(?:[-_][A-Za-z]{2,4})?")
_VERSION_FOLDER = re.compile(r"(?:v(?:ersion)?[-_]?(?=\d)|(?=\d+\.[\dx]))(\d{1,4})(?:\.(\d{1,3}))?(?:\.(\d{1,3}))?.*")
_UNRELEASED_FOLDERS = frozenset({"dev", "devel", "next", "nightly", "beta"})


def demerits_of(document: Document, language: str | None) -> list[int]:
    """The page with the least is preferred. They are compared in order."""
    folders = document.url.partition("?")[0].split("/")[3:-1]
    named = [found[1] for found in map(_LANGUAGE_FOLDER.fullmatch, folders[:3]) if found]
    is_foreign = bool(named and language) and (language or "")[:2] not in named
    versions = [found.groups("0") for found in map(_VERSION_FOLDER.fullmatch, folders) if found]
    # An address with no number, such as /latest/, stays with the newest version.
    age = 2 if not _UNRELEASED_FOLDERS.isdisjoint(folders) else int(bool(versions))
    numbers = [-int(number) for number in (versions[0] if versions else "000")]
    return [int(document.type != "html"), age, *numbers, int(is_foreign)]
