"""Read a page's words from PDFium, each with its place and its font."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as raw
from msgspec import Struct

from threshr.documents.converters import MONOSPACED
from threshr.documents.converters.pdf.bidi import RIGHT_TO_LEFT, Glyph, in_logical_order, is_mark, mend_ligatures

BREAKING_HYPHEN = "\x02"  # PDFium's mark for a hyphen that ends a line
_ACCENTS = dict(
    zip(
        "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{re.escape(''.join(_ACCENTS))}]")
_WORD = re.compile(r"[^\s\x02]+\x02?")
_LINE = re.compile(r"[^\r\n\x02]+\x02?")
_CLEANED = dict.fromkeys([0, 1, *range(3, 32), *range(0x7F, 0xA0), 0xAD, 0xFFFE, 0xFFFF])
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_PLAIN = _CLEANED | _LIGATURES
_MAY_BE_RAISED = re.compile(r"\d\D|\D\d|[*†‡]")
_PUNCTUATED = re.compile(r"[(„“]?(.{1,80}?)[.,:;)“”]{0,3}")  # whose punctuation may be in another font
_BOLD = re.compile(r"bold|black|heavy|demi|-medi|[cs][mf]s?s?bx|-bd|\.b$", re.I)
_ITALIC = re.compile(r"ital|oblique|-it$|cmti|sfti", re.I)


class Font(NamedTuple):
    is_bold: bool = False
    is_italic: bool = False
    is_monospaced: bool = False


class Word(Struct, gc=False):
    """Its place is in points, as if the page were turned to put it upright. `y` is its baseline, and grows upwards."""

    text: str
    left: float
    right: float
    y: float
    size: float
    font: Font
    turns: int  # quarters, anticlockwise
    is_attached: bool  # to the word before, with no space
    link: str = ""
    is_struck: bool = False


def upright(x: float, y: float, turns: int) -> tuple[float, float]:
    return ((x, y), (y, -x), (-x, -y), (-y, x))[turns]


def words_of(text_page: Any) -> list[Word]:
    """In the order in which they are drawn, except within a line that has words from right to left."""
    chars = _Chars(text_page)
    text, words = chars.text(), list[Word]()
    lines = [found.span() for found in _LINE.finditer(text)]
    glyphs = {line: chars.glyphs(text, *line) for line in lines if RIGHT_TO_LEFT.search(text, *line)}
    mend_ligatures([glyph for rows in glyphs.values() for row in rows for glyph in row])
    is_right_to_left = bool(glyphs) and _is_mostly_right_to_left(text)
    for line in lines:
        if line not in glyphs:
            words += _drawn_words(chars, text, *line)
        for row in glyphs.get(line, ()):
            goes_left = is_right_to_left or _is_mostly_right_to_left(text[line[0] : line[1]])
            words += _ordered_words(chars, in_logical_order(row, is_right_to_left=goes_left))
    return words


def _is_mostly_right_to_left(text: str) -> bool:
    words = [word for word in text.split() if any(map(str.isalpha, word))]
    return 2 * sum(bool(RIGHT_TO_LEFT.search(word)) for word in words) > len(words)


def _drawn_words(chars: "_Chars", line: str, *span: int) -> Iterator[Word]:
    """A call to PDFium is slow, so most words are measured only at their ends."""
    for found in _WORD.finditer(line, *span):
        first, past = found.span()
        cuts = [first, past]
        if past - first > 1 and (_MAY_BE_RAISED.search(found[0]) or chars.differ(first, past - 1)):
            cuts[1:1] = [at for at in range(first + 1, past) if chars.differ(at - 1, at)]
        elif (inner := _PUNCTUATED.fullmatch(found[0])) and inner[1] != found[0]:
            edges = (first + inner.start(1), first + inner.end(1))
            cuts[1:1] = [at for at in edges if first < at < past and chars.font(at - 1) != chars.font(at)]
        for start, end in pairwise(cuts):
            if text := _readable(line[start:end]):
                yield chars.word(text, start, end - 1, is_attached=start > first)


def _ordered_words(chars: "_Chars", glyphs: list[Glyph]) -> Iterator[Word]:
    """A run that goes against its line is one word, or its far end would look like another cell."""
    for is_space, run in groupby(glyphs, lambda glyph: glyph.at < 0 and not glyph.joins):
        for number, (_, part) in enumerate(() if is_space else groupby(run, lambda glyph: round(glyph.size))):
            own = list(part)
            if text := _readable("".join(glyph.text for glyph in own)):
                at = max(glyph.at for glyph in own)
                word = chars.word(text, at, at, is_attached=number > 0)
                word.left, word.right = min(glyph.left for glyph in own), max(glyph.right for glyph in own)
                yield word


def _readable(text: str) -> str:
    text = text.translate(_PLAIN)
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


class _Chars:
    def __init__(self, text_page: Any) -> None:
        self._page, self._text = text_page.raw, text_page.get_text_range().replace("\ufffe", BREAKING_HYPHEN)
        self._box, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._name, self._flags = ctypes.create_string_buffer(128), ctypes.c_int()

    def text(self) -> str:
        """One character for each of PDFium's indexes."""
        chars, count = list(self._text), raw.FPDFText_CountChars(self._page)
        if len(chars) != count:  # it has left some out
            chars = [chr(min(raw.FPDFText_GetUnicode(self._page, at), 0x10FFFF)) for at in range(count)]
        for found in _ACCENT.finditer("".join(chars)):
            self._join_accent(chars, found.start())
        return "".join(chars)

    def _join_accent(self, chars: list[str], at: int) -> None:
        """TeX draws an accent as a character of its own, over or under its letter."""
        left, bottom, right, top = self._loose_box(at)
        for step in (1, -1):
            other = at + step * (2 if chars[at + step : at + step + 1] == [" "] else 1)
            if chars[at] not in _ACCENTS or not 0 <= other < len(chars) or not chars[other].isalpha():
                continue
            box = self._loose_box(other)
            if box[0] < (left + right) / 2 < box[2] and box[1] < top and bottom < box[3]:
                first, last = sorted((at, other))
                letter = chars[other].replace("ı", "i").replace("ȷ", "j")
                chars[first : last + 1] = [letter, *"\0" * (last - first - 1), _ACCENTS[chars[at]]]

    def differ(self, one: int, other: int) -> bool:
        """Whether two characters of a word have different sizes, as a power has."""
        smaller, larger = sorted((self._size(one), self._size(other)))
        return smaller < 0.9 * larger

    def _size(self, at: int) -> float:
        """Some programs set every font at one size, and scale it by the matrix. This leaves that in `_matrix`."""
        raw.FPDFText_GetMatrix(self._page, at, self._matrix)
        return float(abs(raw.FPDFText_GetFontSize(self._page, at)) * math.hypot(self._matrix.c, self._matrix.d))

    def _turns(self) -> int:
        matrix = self._matrix
        return 0 if matrix.a > abs(matrix.b) else round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4

    def glyphs(self, text: str, first: int, past: int) -> list[list[Glyph]]:
        """Those of one of PDFium's lines, in a row for each baseline."""
        rows, last_box, baseline = list[list[Glyph]](), None, math.inf
        for at in range(first, past):
            if text[at] == " " and raw.FPDFText_IsGenerated(self._page, at):
                continue
            box = self._loose_box(at)
            if box == last_box:
                rows[-1][-1].text += text[at]
                continue
            size, turns, last_box = max(self._size(at), 1), self._turns(), box
            raw.FPDFText_GetCharOrigin(self._page, at, self._x, self._y)
            y = upright(self._x.value, self._y.value, turns)[1]
            if not rows or (abs(y - baseline) > 0.8 * size and not is_mark(text[at].strip())):
                rows.append([])
                baseline = y
            left, right = sorted(upright(box[side], box[side + 1], turns)[0] for side in (0, 2))
            rows[-1].append(Glyph(text[at], left, right, size, at))
        return rows

    def word(self, text: str, first: int, last: int, *, is_attached: bool) -> Word:
        middle = (first + last) // 2
        size, turns = self._size(middle), self._turns()
        raw.FPDFText_GetCharOrigin(self._page, middle, self._x, self._y)
        boxes = self._loose_box(first), self._loose_box(last)
        edges = [boxes[0][0], boxes[0][2], boxes[1][0], boxes[1][2]]
        if turns:
            edges = [upright(box[at], box[at + 1], turns)[0] for box in boxes for at in (0, 2)]
        y, height = upright(self._x.value, self._y.value, turns)[1], boxes[0][3] - boxes[0][1]
        # A bitmap font's size may be anything, since its own matrix scales it.
        size = size if turns or height / 4 < size or height <= 0 else height
        return Word(text, min(edges), max(edges), y, max(size, 1), self.font(middle), turns, is_attached)

    def font(self, at: int) -> Font:
        self._name.value = b""
        raw.FPDFText_GetFontInfo(self._page, at, self._name, len(self._name), self._flags)
        return _font(self._name.value)

    def _loose_box(self, at: int) -> tuple[float, float, float, float]:
        box = self._box
        raw.FPDFText_GetLooseCharBox(self._page, at, box)
        return box.left, box.bottom, box.right, box.top


@lru_cache(maxsize=256)
def _font(name: bytes) -> Font:
    family = name.decode("latin-1").rpartition("+")[2]
    return Font(*(bool(pattern.search(family)) for pattern in (_BOLD, _ITALIC, MONOSPACED)))
