"""Cut a page's plain text into pieces along its sections: the chunks of an export, and the passages of a search.

Where a long section is cut depends on the text at the cut, and not on the distance from the section's start. So an
edit moves only the cuts beside it, and the other pieces need not be embedded again.
"""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from threshr.output.sections import Path, is_comment, section_at, with_paths
from threshr.records.structure import Formatted, Section, Structure

MIN_WORDS = 15  # a section with fewer, beside its heading, is a scrap
_MAX_LOOKAHEAD = 20  # pieces' worth of text in which a cut is sought, which keeps the time linear
_HASHED_CHARS = 60

# A character of a script without spaces counts as a word, as do 40 of any other in a row.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]{{1,40}}")
_LINE_END = re.compile(r"\n\s*")
_SENTENCE_END = re.compile(r"[.!?\u0e00-\u0eff] +|[。！？]")  # Thai and Lao end a sentence with a space
_BETWEEN_PARAGRAPHS, _BETWEEN_LINES, _IN_CODE = range(3)  # the better places for a cut first


class Piece(NamedTuple):
    start: int
    end: int
    path: Path
    anchor: str
    part: int  # its number in its section


@dataclass(slots=True)
class _Unit:
    """A section, with the pages of a PDF that it runs over."""

    section: Section
    path: Path
    end: int
    words: int = 0  # beside its heading, counted only as far as `MIN_WORDS`

    @property
    def body(self) -> int:
        return self.section.start + self.section.heading_chars


class _Break(NamedTuple):
    rank: tuple[int, int]  # the lowest is the best
    word: int  # the first after it


def count_words(text: str, start: int, end: int, at_most: int | None = None) -> int:
    return sum(1 for _ in islice(_WORD.finditer(text, start, end), at_most))


def cut(text: str, structure: Structure, max_words: int, overlap: int = 0) -> Iterator[Piece]:
    """Pieces of at most `max_words`. Each word is in one, but for the `overlap` that the next may repeat."""
    min_words = max(min(MIN_WORDS, max_words // 4), 1)
    for group in _joined(_units(text, structure.sections, min_words), min_words):
        starts, last, part = [unit.section.start for unit in group], None, 0
        for start, new_from, end in _Splitter(text, group, structure.formatted, min_words).ranges(max_words, overlap):
            unit = _named_by(group, bisect_right(starts, new_from) - 1, end)
            part, last = part + 1 if unit is last else 0, unit
            anchor = section_at(structure.sections, max(new_from, unit.section.start)).anchor
            yield Piece(start, end, unit.path, anchor, part)


def _units(text: str, sections: Sequence[Section], min_words: int) -> Iterator[_Unit]:
    placed = [pair for at, pair in enumerate(with_paths(sections)) if pair[0].kind != "page" or not at]
    ends = [*(section.start for section, _ in placed[1:]), len(text)]
    for (section, path), end in zip(placed, ends, strict=True):
        if section.start < len(text):  # a long text is indexed only in part
            unit = _Unit(section, path, min(end, len(text)))
            unit.words = count_words(text, unit.body, unit.end, min_words)
            yield unit


def _joined(units: Iterator[_Unit], min_words: int) -> Iterator[list[_Unit]]:
    """A scrap joins what follows it within its parent section, or else what precedes it. Comments stay apart."""
    last: list[_Unit] = []
    scraps: list[_Unit] = []
    words = 0
    for unit in units:
        first = (scraps or last or [unit])[0]
        is_apart = is_comment(unit.path) != is_comment(first.path)
        if scraps and last and (is_apart or not _lies_in_parent(unit, first)):
            last += scraps
            scraps, words = [], 0
        if is_apart:
            yield from filter(None, [last, scraps])
            last, scraps, words = [], [], 0
        scraps.append(unit)
        words += unit.words
        if words >= min_words:
            yield from filter(None, [last])
            last, scraps, words = scraps, [], 0
    yield from filter(None, [last + scraps])


def _lies_in_parent(unit: _Unit, scrap: _Unit) -> bool:
    parent = scrap.path[:-1] if scrap.section.kind != "rest" else scrap.path
    return unit.path[: len(parent)] == parent


def _named_by(group: Sequence[_Unit], at: int, end: int) -> _Unit:
    """A heading with nothing under it but a lower one opens that one's section."""
    while at + 1 < len(group) and group[at + 1].section.start < end:
        if group[at].words or len(group[at + 1].path) <= len(group[at].path):
            break
        at += 1
    return group[at]


class _Splitter:
    """Splits joined sections at their best break, and each side again until it fits. Places are numbers of words."""

    def __init__(self, text: str, group: Sequence[_Unit], formatted: Sequence[Formatted], min_words: int) -> None:
        self.text, self.formatted, self.min_words = text, formatted, min_words
        self.start, self.end = group[0].section.start, group[-1].end
        self.headings = [(unit.section.start, unit.body) for unit in group if unit.section.heading_chars]
        self.words = array("q", map(re.Match.start, _WORD.finditer(text, self.start, self.end)))
        self.lines: list[_Break] = []
        self.after_headings: list[_Break] = []

    def ranges(self, max_words: int, overlap: int) -> Iterator[tuple[int, int, int]]:
        """Each piece's start, where its own words start, and its end."""
        if len(self.words) > max_words:
            self.find_line_breaks()
        low, highs, earlier = 0, [len(self.words)], 0
        while highs and self.words:
            limit = max_words - overlap if low else max_words
            if highs[-1] - low > limit:
                highs.append(self.best_cut(low, highs[-1], limit))
                continue
            high = highs.pop()
            end = self.words[high] if high < len(self.words) else self.end
            start = self.offset(self.overlap_from(max(low - overlap, earlier), low))
            yield start, self.words[low], start + len(self.text[start:end].rstrip())
            earlier, low = low, high

    def find_line_breaks(self) -> None:
        text = self.text
        for gap in _LINE_END.finditer(text, self.start, self.end):
            at, (heading_start, heading_end) = gap.end(), _last_before(self.headings, gap.start())
            if self.kind_at(gap.start()) == "code":
                quality = _IN_CODE
            elif "\n\n" in gap[0] and text[gap.start() - 1] != ":":  # a colon leads into what follows
                quality = _BETWEEN_PARAGRAPHS
            else:
                quality = _BETWEEN_LINES
            is_below_heading = heading_start < gap.start() <= heading_end
            (self.after_headings if is_below_heading else self.lines).append(self.break_at(at, quality))

    def best_cut(self, low: int, high: int, limit: int) -> int:
        margin, far = max(limit // 6, 1), min(high, low + _MAX_LOOKAHEAD * limit)
        return (
            _best(self.lines, low + margin, far - margin)
            or _best(self.lines, low + self.min_words, far - self.min_words)
            or _best(self.sentence_breaks(low, min(high, low + 2 * limit)), low + margin, far - margin)
            or _best(self.after_headings, low + 1, far - 1)
            or min(low + limit, max(high - self.min_words, low + 1))
        )

    def sentence_breaks(self, low: int, high: int) -> list[_Break]:
        ends = _SENTENCE_END.finditer(self.text, self.words[low], self.words[high - 1])
        return [self.break_at(end.end(), _BETWEEN_LINES) for end in ends if self.kind_at(end.start()) != "code"]

    def break_at(self, at: int, quality: int) -> _Break:
        following = self.text[at : at + _HASHED_CHARS].partition("\n")[0]
        return _Break((quality, crc32(following.encode(errors="replace"))), bisect_left(self.words, at))

    def overlap_from(self, first: int, low: int) -> int:
        """What is repeated has no heading, and no part of a row or of a line of code."""
        if first < low:
            first = max(first, bisect_left(self.words, _last_before(self.headings, self.words[low])[1]))
        if first < low and self.kind_at(self.words[first]) in ("code", "table"):
            place = bisect_left(self.lines, first, key=_word_of)
            first = self.lines[place].word if place < len(self.lines) else low
        return min(first, low)

    def offset(self, word: int) -> int:
        """Where a piece that begins with this word starts: with the line's indent, if the word is its first."""
        at = self.words[word]
        previous = self.words[word - 1] if word else self.start
        line = self.text.rfind("\n", previous, at) + 1
        return line or (at if word else self.start)

    def kind_at(self, offset: int) -> str:
        place = bisect_right(self.formatted, offset, key=lambda one: one.start)
        return self.formatted[place - 1].kind if place and offset < self.formatted[place - 1].end else ""


def _last_before(ranges: Sequence[tuple[int, int]], offset: int) -> tuple[int, int]:
    place = bisect_left(ranges, (offset, 0))
    return ranges[place - 1] if place else (0, 0)


def _best(breaks: Sequence[_Break], first: int, last: int) -> int:
    """The word after the best break in a range, or 0."""
    start, end = bisect_left(breaks, first, key=_word_of), bisect_right(breaks, last, key=_word_of)
    return min(breaks[start:end]).word if start < end else 0


def _word_of(one: _Break) -> int:
    return one.word
