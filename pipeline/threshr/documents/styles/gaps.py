"""Write into the tree the space between words that only a style sets apart, and the point between a price's parts."""

import re
from collections.abc import Iterator, Set
from itertools import chain, islice, takewhile
from typing import NamedTuple

import regex
from selectolax.lexbor import LexborHTMLParser, LexborNode

from threshr.documents.styles.lines import WORD_TAGS, is_hidden, is_inline, texts_beside, texts_within, wrappers

_MAX_CHARS, _MAX_TEXTS = 24, 6  # that are read on each side of an edge
_CODE = {"pre", "code", "kbd", "samp", "tt", "xmp", "listing"}
_INLINE_TAG = rf"/?(?:{WORD_TAGS.replace(' ', '|')}|!--)(?![a-z])[^<>]*+>"
_FIGURES_APART = re.compile(rf"<(?<=[0-9]<){_INLINE_TAG}(?:<{_INLINE_TAG}){{0,7}}[0-9]".encode(), re.I)
_OPENS, _CLOSES = "([{‘“«„¿¡'’/-@#_", ")]}’”»'.,;:!?%°/-_…、。，"
_SIGN = r"(?:\p{Sc}|[円元])"
_SIGN_BEFORE = regex.compile(rf"{_SIGN}\s?\d[\d.,]*$")
_SIGN_AFTER = regex.compile(rf"[\d.,]+\s?{_SIGN}(?!\d)")
_WHOLE = regex.compile(r"(?<![\d.,])(?:\d+|\d{1,3}(?:,\d{3})+|(?P<dotted>\d{1,3}(?:\.\d{3})+))$")
_CENTS = regex.compile(rf"\d\d\s?{_SIGN}?\s*")
# The text before an edge and after it, with a line break between, where the edge lies within one number or price.
_WITHIN_NUMBER = regex.compile(
    rf"(?<!\d){_SIGN}\n\d|\d[.,:]\n\d|(?<!\w)[+−]\n\d"
    rf"|(?<!{_SIGN}[\d.,]*)\d(?:\n{_SIGN}(?!\d)|\n€\d\d(?![\d.,])|€\n\d\d(?![\d.,]|\s?€))"
)


class _Side(NamedTuple):
    node: LexborNode  # the text node at the edge
    piece: str  # its text
    text: str  # with what runs on from it

    def within(self, *tags: str) -> LexborNode | None:
        return next((outer for outer in wrappers(self.node) if outer.tag in tags), None)


def touches_text(node: LexborNode) -> bool:
    """A quick test, which most elements fail: they stand between spaces, or alone in a block."""
    for other, at in ((node.prev, -1), (node.next, 0)):
        if other is None:
            if node.parent is not None and is_inline(node.parent):
                return True
        elif not (other.text_content or "?")[at].isspace():
            return True
    return False


def set_apart(node: LexborNode) -> None:
    """Make the element's text a word of its own, unless it is a part of a word, a number or a listing."""
    for is_end, left, right in _edges(node):
        if not _is_one_word(left, right):
            (node.insert_after if is_end else node.insert_before)(" ")


def part_figures(tree: LexborHTMLParser, struck: Set[int]) -> None:
    """Keep `£<b>24</b><b>50</b>` from reading as £2450, whatever its style."""
    if not _FIGURES_APART.search(tree.raw_html):
        return
    for node in tree.css(WORD_TAGS.replace(" ", ", ")):
        first = node.first_child
        text = (first.text_content or "0") if first is not None and first.next is None else "0"
        if not (text[0].isdecimal() or text[-1].isdecimal()) or not touches_text(node):
            continue
        for is_end, left, right in _edges(node):
            if not (left.text[-1].isdecimal() and right.text[0].isdecimal()) or _is_spelt_out(left, right):
                continue
            if not (_SIGN_BEFORE.search(left.text) or _SIGN_AFTER.match(right.text)):
                continue
            raised = right.within("sup", "sub")
            if point := _decimal_point(left, right, struck):
                # Within the raised part, which would otherwise read as a power.
                (right.node.insert_before if raised else node.insert_after if is_end else node.insert_before)(point)
            elif not raised:
                (node.insert_after if is_end else node.insert_before)(" ")


def _decimal_point(left: _Side, right: _Side, struck: Set[int]) -> str:
    """Nothing unless exactly two figures, in an element of their own, follow the whole part of the same price."""
    whole, holder = _WHOLE.search(left.text), right.node.parent
    if not whole or holder is None or not _CENTS.fullmatch(holder.text()) or re.match(r"\d\d[.,]?\d", right.text):
        return ""

    def owners(side: _Side) -> list[int]:
        around = wrappers(side.node)
        return [one.mem_id for one in around if one.tag in ("a", "del", "s", "strike") or one.mem_id in struck]

    return "" if owners(left) != owners(right) else "," if whole["dotted"] else "."


def _edges(node: LexborNode) -> Iterator[tuple[bool, _Side, _Side]]:
    """Its start and its end, where text touches its own. Each comes with whether it is the end."""
    for is_end in () if is_hidden(node) else (False, True):
        outer = _side(texts_beside(node, forward=is_end), forward=is_end)
        inward = chain(texts_within(node, forward=not is_end), texts_beside(node, forward=not is_end))
        inner = outer and _side(inward, forward=not is_end)
        if outer and inner and not inner.within(*_CODE):
            yield (is_end, inner, outer) if is_end else (is_end, outer, inner)


def _side(texts: Iterator[LexborNode | None], *, forward: bool) -> _Side | None:
    """Nothing if white space lies at the edge."""
    node = next(texts, None)
    if node is None or (piece := node.text_content or " ")[0 if forward else -1].isspace():
        return None
    pieces = [piece, *(one.text_content or "" for one in takewhile(bool, islice(texts, _MAX_TEXTS)) if one)]
    text = "".join(pieces)[:_MAX_CHARS] if forward else "".join(reversed(pieces))[-_MAX_CHARS:]
    return _Side(node, piece, text.replace("\n", " "))


def _is_one_word(left: _Side, right: _Side) -> bool:
    if left.text[-1] in _OPENS or right.text[0] in _CLOSES or right.within("sup", "sub"):
        return True
    if _WITHIN_NUMBER.search(f"{left.text}\n{right.text}") or _is_spelt_out(left, right):
        return True
    # A drop cap, unless a word with a capital of its own follows, as a name does its initial.
    is_initial = left.text[-1].isalpha() and len(left.piece.strip().lstrip(_OPENS + '"')) == 1
    has_capital = right.piece[0].isupper() and right.piece[1:2].islower()
    return is_initial and right.text[0].isalpha() and not has_capital and not _are_two_links(left, right)


def _is_spelt_out(left: _Side, right: _Side) -> bool:
    """Letter by letter or figure by figure, as for an animation."""
    return len(left.piece.strip()) == len(right.piece.strip()) == 1 and not _are_two_links(left, right)


def _are_two_links(left: _Side, right: _Side) -> bool:
    first, second = (link.mem_id if (link := side.within("a")) else None for side in (left, right))
    return first != second and second is not None
