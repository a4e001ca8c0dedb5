"""Lay out the lines that differ between two versions, with the words that differ marked."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from rapidfuzz.distance import Indel

from threshr.output.wording import shortened
from threshr.pages.differences import Hunk

MAX_LINES, MAX_LINE_CHARS = 100, 5000
_MIN_LIKENESS = 0.5  # below it, marks would only be specks
_PIECE = re.compile(r"[^\W\u2e80-\u9fff]+|.", re.S)  # in a script with no spaces, each character


class MarkedLine(NamedTuple):
    is_added: bool
    runs: list[tuple[str, bool]]  # its text, and whether each part of it differs


def marked_lines(hunks: Sequence[Hunk]) -> tuple[list[MarkedLine], int]:
    """The first lines, and how many more there are."""
    lines = list(islice((line for hunk in hunks for line in _of_hunk(hunk)), MAX_LINES))
    return lines, sum(bool(line) for hunk in hunks for line in hunk.removed + hunk.added) - len(lines)


def _of_hunk(hunk: Hunk) -> Iterator[MarkedLine]:
    olds, news = ([shortened(line, MAX_LINE_CHARS) for line in side if line] for side in (hunk.removed, hunk.added))
    for is_added, lines, others in ((False, olds, news), (True, news, olds)):
        for at, line in enumerate(lines):
            yield MarkedLine(is_added, _runs(line, others[at] if at < len(others) else ""))


def _runs(line: str, other: str) -> list[tuple[str, bool]]:
    pieces, others = _PIECE.findall(line), _PIECE.findall(other)
    if Indel.normalized_similarity(line.split(), other.split()) < _MIN_LIKENESS and len(line.split()) > 3:
        return [(line, False)]
    steps = Indel.opcodes(pieces, others)
    runs = (("".join(pieces[step.src_start : step.src_end]), step.tag != "equal" and bool(other)) for step in steps)
    return [run for run in runs if run[0]]
