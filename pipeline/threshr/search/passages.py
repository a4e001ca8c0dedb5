"""A page's passages. They are ranges of its stored text, so nothing is stored twice."""

from collections.abc import Sequence
from hashlib import blake2b
from itertools import islice, pairwise
from typing import NamedTuple

from threshr.output.cutting import cut
from threshr.output.sections import TOP
from threshr.records.structure import Section, Structure

MAX_PASSAGE_WORDS = 150
MAX_PASSAGES = 1000  # of one page
_MAX_LABEL_CHARS = 120


class Passage(NamedTuple):
    start: int
    end: int
    labelled: str  # its text under the page's title and its heading, which say what it is about


def passages_of(title: str, text: str, structure: Structure) -> list[Passage]:
    return [
        Passage(start, end, labelled(title, path[-1].heading if path else "", text[start:end]))
        for start, end, path, _, _ in islice(cut(text, structure, MAX_PASSAGE_WORDS), MAX_PASSAGES)
    ]


def with_opening(title: str, text: str, sections: Sequence[Section], passages: list[Passage]) -> list[Passage]:
    """The page's first section comes first, on its own: one that is too short for a passage says what the page is."""
    for section, following in pairwise([TOP, *sections]):
        if not passages or following.start >= passages[0].end:
            break
        if text[section.start + section.heading_chars : following.start].strip():
            return [Passage(0, following.start, labelled(title, section.heading, text[: following.start])), *passages]
    return passages


def labelled(title: str, heading: str, text: str) -> str:
    """What is embedded for a piece of a page."""
    lines = text.split("\n")
    labels = [label[:_MAX_LABEL_CHARS] for label in dict.fromkeys([title, heading]) if label and label not in lines]
    return " ".join(" ".join([*labels, text]).split())


def passage_key(labelled_text: str) -> int:
    return int.from_bytes(blake2b(labelled_text.encode(errors="replace"), digest_size=8).digest(), signed=True)
