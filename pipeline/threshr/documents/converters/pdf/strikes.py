"""Find struck words. A PDF has only the line that is drawn through them, or a reviewer's mark."""

import ctypes
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as raw

from threshr.documents.converters.pdf.words import Word

MAX_THICKNESS = 3  # points
MAX_OBJECTS = 20_000  # a page with more is a map or a plot, whose lines cross its labels by chance
_LOWEST, _HIGHEST = 0.15, 0.5  # in ems above the baseline


def mark_struck(page: Any, words: list[Word]) -> None:
    by_height = sorted((word for word in words if not word.turns), key=lambda word: word.y)
    heights, largest = [word.y for word in by_height], max((word.size for word in words), default=0)
    for left, right, y in _level_lines(page) if words else ():
        crossed = [
            word
            for word in by_height[bisect_left(heights, y - _HIGHEST * largest) : bisect_right(heights, y)]
            if _LOWEST < (y - word.y) / word.size < _HIGHEST and left < (word.left + word.right) / 2 < right
        ]
        # A rule or a grid goes on past the words that it crosses.
        if crossed and min(one.left - one.size / 2 for one in crossed) < left:
            ends_there = right < max(one.right + one.size / 2 for one in crossed)
            for word in crossed if ends_there else ():
                word.is_struck = True


def _level_lines(page: Any) -> Iterator[tuple[float, float, float]]:
    """The left, the right and the height of each."""
    left, bottom, right, top = edges = [ctypes.c_float() for _ in range(4)]
    count = raw.FPDFPage_CountObjects(page.raw)
    for index in range(count if count <= MAX_OBJECTS else 0):
        drawn = raw.FPDFPage_GetObject(page.raw, index)
        is_path = raw.FPDFPageObj_GetType(drawn) == raw.FPDF_PAGEOBJ_PATH and raw.FPDFPageObj_GetBounds(drawn, *edges)
        if is_path and top.value - bottom.value < min(MAX_THICKNESS, (right.value - left.value) / 3):
            yield left.value, right.value, (top.value + bottom.value) / 2
    quad = raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        annotation = raw.FPDFPage_GetAnnot(page.raw, index)
        is_strike = raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_STRIKEOUT
        for part in range(raw.FPDFAnnot_CountAttachmentPoints(annotation) if is_strike else 0):
            raw.FPDFAnnot_GetAttachmentPoints(annotation, part, quad)
            yield min(quad.x1, quad.x2), max(quad.x1, quad.x2), (quad.y1 + quad.y2 + quad.y3 + quad.y4) / 4
        raw.FPDFPage_CloseAnnot(annotation)
