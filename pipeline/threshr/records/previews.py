"""What changed settings would do to a crawl's stored pages and known URLs."""

from dataclasses import dataclass, field
from typing import Any

# Each sort of change, in words that follow "3 pages would".
CHANGES = {
    "text": "get other text",
    "title": "get another title",
    "kind": "be of another kind",
    "fields": "get other fields",
    "cells": "give other cells to the tables",
    "enters": "enter the index",
    "leaves": "leave the index",
    "held": "leave the index once the deletion guard lets go",
}


@dataclass(frozen=True)
class Sample:
    url: str
    lost: list[str] = field(default_factory=list)  # its first lines that would go
    gained: list[str] = field(default_factory=list)
    more_lines: int = 0  # that would go or come
    values: dict[str, list[Any]] = field(default_factory=dict)  # the old and the new, by name
    alike: int = 0  # how many more of the pages that were read change in just this way


@dataclass(frozen=True)
class Effect:
    change: str  # one of `CHANGES`
    pages: int  # an estimate, if the preview is one
    urls: list[str]  # of those that were found
    samples: list[Sample]  # the commonest ways in which they change, and the rarest


@dataclass(frozen=True)
class Preview:
    urls: list[dict[str, Any]]  # as `Crawl.preview_filters` gives them
    effects: list[Effect] = field(default_factory=list)
    pages_touched: int = 0  # that the change can reach
    pages_read: int = 0
    notes: list[str] = field(default_factory=list)  # what it cannot know

    @property
    def is_estimate(self) -> bool:
        return self.pages_read < self.pages_touched

    @property
    def counts(self) -> dict[str, int]:
        return {effect.change: effect.pages for effect in self.effects}
