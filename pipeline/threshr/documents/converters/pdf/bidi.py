"""Put a line that has Arabic or Hebrew in reading order, from where its glyphs stand.

PDFium's own order goes wrong around Latin words, marks and ligatures.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
MIN_SPACE = 0.2  # in ems
MAX_SPACE = 1.2  # a wider gap parts cells, each of which has its own order

# A letter for each kind of glyph: Right, Left, Digit, Separator of digits, Terminator of a number, | for a wide gap.
_KINDS = {"R": "R", "AL": "R", "L": "L", "EN": "D", "AN": "D", "CS": "S", "ES": "S", "ET": "T"}
_NUMBER = "D+(?:SD+)*"
_LEFT_RUN = re.compile(f"(?:{_NUMBER})?L(?:[^R|]*[LD])?[TP]*|T?{_NUMBER}[TP]*")
_RIGHT_RUN = re.compile("R(?:[^L|]*R)?")
_LAM_ALEF = re.compile("ل[اآأإ]")
_OPENING, _CLOSING = "([{«", ")]}»"


class Glyph(Struct, gc=False):
    text: str  # a ligature has several letters
    left: float
    right: float
    size: float
    at: int  # PDFium's index, or -1 for a space
    joins: bool = False  # a space within a run that goes against the line


def mend_ligatures(glyphs: list[Glyph]) -> None:
    """PDFium reverses a ligature's letters along with the line's, unless the font gives them as one character.

    Lam-alef, which has no twin in the other order, shows which has happened.
    """
    ligatures = [glyph for glyph in glyphs if len(glyph.text) > 1 and RIGHT_TO_LEFT.match(glyph.text)]
    is_reversed = not any(_LAM_ALEF.fullmatch(glyph.text) for glyph in ligatures)
    for glyph in ligatures:
        if is_mark(glyph.text[0]) or (is_reversed and not is_mark(glyph.text[-1])):
            glyph.text = glyph.text[::-1]


def is_mark(text: str) -> bool:
    return all(unicodedata.bidirectional(char) == "NSM" for char in text)


def in_logical_order(glyphs: list[Glyph], *, is_right_to_left: bool) -> list[Glyph]:
    seen = list(_spaced(_with_marks(sorted(glyphs, key=lambda glyph: glyph.left + glyph.right))))
    read = _from_the_right(seen) if is_right_to_left else seen
    for found in () if is_right_to_left else _RIGHT_RUN.finditer(_kinds(seen)):
        read[found.start() : found.end()] = _joined(_from_the_right(seen[found.start() : found.end()]))
    _face_brackets(read)
    # Word may draw the space on the wrong side of a Latin word. Only a prefix is ever joined to one.
    for found in reversed(list(re.finditer("L(?=R)", _kinds(read)))):
        read.insert(found.end(), replace(read[found.start()], text=" ", at=-1, joins=False))
    return read


def _with_marks(glyphs: list[Glyph]) -> list[Glyph]:
    """Add each vowel mark to the letter over or under which it stands."""
    letters = [glyph for glyph in glyphs if glyph.text.strip() and not is_mark(glyph.text)]
    lefts = [letter.left for letter in letters]
    for mark in (glyph for glyph in glyphs if letters and is_mark(glyph.text)):
        letters[max(bisect_right(lefts, (mark.left + mark.right) / 2) - 1, 0)].text += mark.text
    return [glyph for glyph in glyphs if not is_mark(glyph.text)]


def _spaced(glyphs: list[Glyph]) -> Iterator[Glyph]:
    """With one space wherever there is any or a gap, and a tab for a wide gap."""
    last, has_space = None, False
    for glyph in glyphs:
        if not glyph.text.strip():
            has_space = True
            continue
        if last is not None:
            gap = (glyph.left - last.right) / max(glyph.size, last.size)
            if gap > MIN_SPACE / (4 if has_space else 1):  # Word draws a space of no width before a mark
                yield Glyph("\t" if gap > MAX_SPACE else " ", last.right, glyph.left, last.size, -1)
        yield glyph
        last, has_space = glyph, False


def _kinds(glyphs: list[Glyph]) -> str:
    # A per cent sign follows its number, on whichever side it stands.
    own = {"\t": "|", "%": "P", "٪": "P"}
    return "".join(own.get(one.text) or _KINDS.get(unicodedata.bidirectional(one.text[0]), " ") for one in glyphs)


def _from_the_right(seen: list[Glyph]) -> list[Glyph]:
    """Latin words and numbers keep their own order."""
    read = list(seen)
    for found in _LEFT_RUN.finditer(_kinds(seen)):
        read[found.start() : found.end()] = _joined(seen[found.start() : found.end()])[::-1]
    return read[::-1]


def _joined(run: list[Glyph]) -> list[Glyph]:
    for glyph in run:
        glyph.joins = True
    return run


def _face_brackets(read: list[Glyph]) -> None:
    """A file may name a mirrored bracket by its look or by its sense. The side that touches a word tells which."""
    for at, glyph in enumerate(read):
        if len(glyph.text) == 1 and (pair := (_OPENING + _CLOSING).find(glyph.text)) >= 0:
            ends_word, opens_word = (
                0 <= near < len(read) and read[near].text[0].isalnum() for near in (at - 1, at + 1)
            )
            if ends_word != opens_word:
                glyph.text = (_OPENING if opens_word else _CLOSING)[pair % len(_OPENING)]
