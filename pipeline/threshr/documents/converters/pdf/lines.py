"""Join words into lines. A wide gap ends a line, so each column and each cell of a table has its own."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html import escape
from itertools import groupby, pairwise
from statistics import median_low
from typing import NamedTuple

from msgspec import Struct

from threshr.documents.converters.pdf.bidi import RIGHT_TO_LEFT
from threshr.documents.converters.pdf.words import BREAKING_HYPHEN, Word

# Distances are in ems: multiples of the font's size.
MIN_GAP = 1.2  # between columns or cells
MIN_ALIGNED_GAP = 0.5  # between cells, where other rows have a gap too
MAX_ROW_DISTANCE = 5  # to such a row
MAX_SPACE = 2.5  # of a loosely justified line
MONOSPACED_WIDTH = 0.6
NEAR_ROWS = 2  # above and below, whose gutters count
MAX_COLUMNS = 100
UNSPACED = "\u2e80-\u303f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\u0e00-\u0eff"  # CJK, Thai and Lao
BULLETS = "•◦▪▫‣●○■□∙·\uf0a7\uf0b7\uf0d8\uf0fc"
_MARKER = re.compile(rf"[{BULLETS}–*-]|\(?(?:\d{{1,3}}|[a-z]|[ivx]{{1,4}})[.)]|(?:[A-Z]|\d+)(?:\.\d+)+\.?")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")


class Line(Struct, gc=False):
    """On a page that reads from right to left, places are mirrored."""

    text: str
    html: str
    left: float
    right: float
    y: float
    size: float
    turns: int = 0
    is_bold: bool = False
    is_monospaced: bool = False
    is_hyphenated: bool = False  # the hyphen is in neither `text` nor `html`
    first_width: float = 0  # of its first word
    is_field: bool = False  # what was typed into a form
    opens_column: bool = False
    level: int = 0  # if a bookmark names it
    continues_heading: bool = False

    def is_level_with(self, other: "Line") -> bool:
        return self.turns == other.turns and abs(self.y - other.y) < 0.45 * max(self.size, other.size)


class Gap(NamedTuple):
    left: float
    right: float
    ems: float

    def meets(self, other: "Gap") -> bool:
        return self.left < other.right and other.left < self.right


@dataclass
class Page:
    lines: list[Line]
    links: list[str]  # those that cover no words
    running: list[str] = field(default_factory=list)


class BodyStyle(NamedTuple):
    size: float
    leading: float  # in ems, from one baseline to the next
    is_bold: bool
    is_monospaced: bool

    def is_smaller_than(self, line: Line) -> bool:
        return line.size >= 1.15 * self.size

    def is_code(self, line: Line) -> bool:
        return line.is_monospaced and not self.is_monospaced


def body_style(pages: list[Page]) -> BodyStyle:
    """That of most of the text."""
    styles, leadings = Counter[tuple[float, bool, bool]](), Counter[float]()
    for page in pages:
        for line in page.lines:
            styles[round(line.size, 1), line.is_bold, line.is_monospaced] += len(line.text)
        for above, line in pairwise(page.lines):
            if 0.8 < (leading := (above.y - line.y) / line.size) < 3 and line.text[0].islower():
                leadings[round(leading, 1)] += 1
    size, is_bold, is_monospaced = max(styles, key=lambda style: styles[style] / (3 if style[2] else 1))
    return BodyStyle(size, leadings.most_common(1)[0][0] if leadings else 1.4, is_bold, is_monospaced)


def rows_of(lines: Iterable[Line]) -> list[list[Line]]:
    """The lines that are level with each other, from the top down and from left to right."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: (line.turns, -line.y)):
        if not rows or not line.is_level_with(rows[-1][0]):
            rows.append([])
        rows[-1].append(line)
    return [sorted(row, key=lambda line: line.left) for row in rows]


def lines_of(words: list[Word]) -> list[Line]:
    if 2 * sum(bool(RIGHT_TO_LEFT.search(word.text)) for word in words) > len(words):
        for word in words:
            word.left, word.right = -word.right, -word.left
    runs = list(map(_Run, _level_runs(words)))
    for ordered in (runs, runs[::-1]):
        for at, run in enumerate(ordered):
            for other in ordered[max(at - NEAR_ROWS, 0) : at]:
                run.cut_like(other)
    lines = (_line(part) for run in runs for part in run.parts())
    return [line for line in lines if line.text]


def _level_runs(words: list[Word]) -> Iterator[list[Word]]:
    run: list[Word] = []
    for word in words:
        last = run[-1] if run else word
        if word.turns != last.turns or abs(word.y - last.y) > 0.6 * max(word.size, last.size):
            yield run
            run = []
        run.append(word)
    if run:
        yield run


class _Run:
    """Words that are level with each other, and the gaps at which they part into lines."""

    def __init__(self, words: list[Word]) -> None:
        self.words, self.gaps = words, dict[int, Gap]()  # each under the index of the word after it
        left, right = words[0].left, words[0].right
        for at, word in enumerate(words[1:], 1):  # measured from all that came before, since cells come in any order
            edges = max((right, word.left), (word.right, left), key=lambda edges: edges[1] - edges[0])
            self.gaps[at] = Gap(*edges, (edges[1] - edges[0]) / max(word.size, words[0].size))
            left, right = min(left, word.left), max(right, word.right)
        widths = [gap.ems for gap in self.gaps.values()]
        widest = max(MIN_GAP, min(2.2 * median_low(widths), MAX_SPACE)) if len(widths) > 3 else MIN_GAP
        self.cuts, start = set[int](), 0
        for at, gap in self.gaps.items():
            follows_marker = at == start + 1 and gap.ems < 3 and _MARKER.fullmatch(words[start].text)
            if gap.ems > widest and not follows_marker:
                self.cuts.add(start := at)

    def cut_like(self, other: "_Run") -> None:
        """A full cell leaves only a narrow gap. It shows by lining up with a gutter of a row nearby.

        A justified line has such gaps too, but also others as wide, which line up with nothing.
        """
        first = self.words[0]
        if not other.cuts or abs(first.y - other.words[0].y) > MAX_ROW_DISTANCE * first.size:
            return
        wide = {at: gap for at, gap in self.gaps.items() if gap.ems > MIN_ALIGNED_GAP and at not in self.cuts}
        if not wide or len(wide) > len(other.cuts) or len(other.cuts) > MAX_COLUMNS:
            return
        found = set[int]()
        for gutter in (other.gaps[at] for at in other.cuts):
            within = [at for at, gap in wide.items() if gutter.meets(gap)]
            if within and not any(gutter.meets(self.gaps[at]) for at in self.cuts):
                found.add(max(within, key=lambda at: wide[at].ems))
        spaces = [gap.ems for at, gap in self.gaps.items() if at not in found and at not in self.cuts]
        cuts = self.cuts | {at for at in found if wide[at].ems > 1.5 * max(spaces, default=0)}
        if len(cuts) > 1:  # one gap alone may be chance, as after a caption's number
            self.cuts = cuts

    def parts(self) -> Iterator[list[Word]]:
        return (self.words[start:end] for start, end in pairwise([0, *sorted(self.cuts), len(self.words)]))


def _line(words: list[Word]) -> Line:
    is_hyphenated = words[-1].text.endswith(BREAKING_HYPHEN)
    for word in words:
        word.text = word.text.replace(BREAKING_HYPHEN, "" if word is words[-1] else "-")
    sizes = Counter[float]()
    for word in words:
        sizes[word.size] += len(word.text)
    size = max(sizes, key=lambda one: sizes[one] * one**3)
    y = next(word.y for word in words if word.size == size)
    lettered = [word for word in words if any(map(str.isalnum, word.text))] or words
    is_bold, is_monospaced = all(word.font.is_bold for word in lettered), all(word.font.is_monospaced for word in words)
    spaces = ["", *(_space(before, word, is_monospaced) for before, word in pairwise(words))]
    html = []
    for (link, tags), run in groupby(
        zip(spaces, words, strict=True), lambda one: (one[1].link, _tags(one[1], size, y))
    ):
        [(space, first), *rest] = run
        marked = escape(first.text + "".join(space + word.text for space, word in rest))
        for tag in tags:
            marked = f"<{tag}>{marked}</{tag}>"
        html.append(space + (f'<a href="{escape(link)}">{marked}</a>' if link else marked))
    opening = words[0]
    first_width = (opening.right - opening.left) * len(opening.text.partition(" ")[0]) / max(len(opening.text), 1)
    return Line(
        "".join(space + word.text for space, word in zip(spaces, words, strict=True)),
        "".join(html),
        min(word.left for word in words),
        max(word.right for word in words),
        y,
        size,
        words[0].turns,
        is_bold,
        is_monospaced,
        is_hyphenated,
        2 * size if _IS_UNSPACED.search(words[0].text) else first_width,
    )


def _space(before: Word, word: Word, is_monospaced: bool) -> str:
    follows_mark = _is_raised_or_lowered(before, word.size, word.y)  # PDFium takes the step back for a space
    if word.is_attached or (follows_mark and abs(word.left - before.right) < 0.08 * word.size):
        return ""
    if is_monospaced:
        return " " * min(max(1, round((word.left - before.right) / (MONOSPACED_WIDTH * word.size))), 8)
    # PDFium takes the stretch of a justified line for a space.
    is_stretch = word.left - before.right < 0.3 * word.size and word.size == before.size
    return "" if is_stretch and _IS_UNSPACED.match(word.text) and _IS_UNSPACED.match(before.text[-1:]) else " "


def _is_raised_or_lowered(word: Word, size: float, y: float) -> bool:
    return word.size < 0.9 * size and abs(word.y - y) > 0.06 * size


def _tags(word: Word, size: float, y: float) -> tuple[str, ...]:
    font, struck = word.font, ("s",) * word.is_struck
    if _is_raised_or_lowered(word, size, y):
        return ("sup" if word.y > y else "sub", *struck)
    return (("code",) if font.is_monospaced else ("i",) * font.is_italic + ("b",) * font.is_bold) + struck
