"""Ask trafilatura for a page's text, and find that text among the page's blocks."""

import re
import warnings
from functools import cache
from importlib import import_module
from types import ModuleType

from threshr.records.documents import Document

# trafilatura cannot be interrupted, so a larger page is left to the scorer.
MAX_MARKUP = 2_000_000
MAX_BOXES = 10_000
PROBE = 40  # characters by which a long block is found in trafilatura's text
MAX_SLIP = 3  # characters that may come before a short one, such as its number in a list
MAX_GAP = 6  # blocks between a short one that is out of step and one that was found

_MARKS = re.compile(r"[\W_]+")


def chosen_by_trafilatura(document: Document, extracted: str) -> list[bool]:
    """Find trafilatura's text among our blocks, which keep their structure and their links."""
    lines = {_squeeze(line) for row in extracted.splitlines() for line in row.split("|")}
    text = _squeeze(extracted)
    is_line = [all(_squeeze(line) in lines for line in block.text.split("\n")) for block in document.blocks]
    squeezed = [_squeeze(block.text) for block in document.blocks]
    chosen = [False] * len(squeezed)
    cursor = 0
    for at, block in enumerate(squeezed):
        # An entry of a table of contents would be found at its heading, far ahead.
        if len(block) < PROBE or document.blocks[at].link_size * 2 > len(document.blocks[at].text):
            found = text.find(block, cursor, cursor + len(block) + MAX_SLIP) if block else -1
        elif (found := text.find(block, max(0, cursor - PROBE))) < 0 and (found := text.find(block, 0, cursor)) < 0:
            # trafilatura may have changed a part of it.
            size = PROBE // 2
            starts = [*range(0, len(block) - size, max(size, len(block) // 8)), len(block) - size]
            hits = [hit for start in starts if (hit := text.find(block[start : start + size], cursor)) >= 0]
            chosen[at] = len(hits) * 3 >= len(starts) * 2
            if chosen[at] and hits[-1] - hits[0] <= len(block):
                cursor = hits[-1] + size
        if found >= 0:
            chosen[at], cursor = True, found + len(block)
    # A short text that is out of step may be a menu's, so it counts only near a block that was found.
    for order in (range(len(chosen)), reversed(range(len(chosen)))):
        distance = MAX_GAP if any(chosen) else -len(chosen)
        for at in order:
            chosen[at] = chosen[at] or (distance < MAX_GAP and is_line[at])
            distance = min(distance, 0) if chosen[at] else distance + 1
    return chosen


def _squeeze(text: str) -> str:
    """Leave out spaces and marks, which trafilatura adds and drops as it lays out lists and tables."""
    return _MARKS.sub("", text)


def extract(document: Document) -> str:
    if len(document.markup) > MAX_MARKUP or len(document.boxes) > MAX_BOXES:
        return ""
    return _trafilatura().extract(document.markup, include_comments=False) or ""


@cache
def _trafilatura() -> ModuleType:
    """Imported on first use. It looks for SOCKS proxies, which it has no use for here, and urllib3 warns of that."""
    warnings.filterwarnings("ignore", message="SOCKS support in urllib3")
    return import_module("trafilatura")
