"""What a block's text is like."""

import re
from collections.abc import Iterable
from operator import itemgetter

from threshr.records.documents import Block

LINK_SHARE = 0.7  # a block with this share of link text is a link, and no sentence with one
CUT_SHORT = ("…", "...", "…]", "...]")  # as a teaser is
SENTENCE_WORDS, UNPUNCTUATED_WORDS = 5, 12
ENDINGS = tuple(".!?。！？।؟")

_LOG_LINE = re.compile(
    r"\b\d{4}\b.{0,12}\d:\d\d|\d:\d\d.{0,20}\b\d{4}\b|\b(?=[a-f]{0,40}\d)(?=\d{0,40}[a-f])[0-9a-f]{7,}\b"
)
_CLOSERS = "')]’*_"
_UNSPACED = "\u0e00-\u0eff\u3040-\u9fff"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]+")
_IDEOGRAPH = re.compile(f"[{_UNSPACED}]")
_DIGITS = re.compile(r"\d+")
_ASCII_WORDS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256)).lower()
_initial = itemgetter(0)


def is_link(block: Block) -> bool:
    return block.link_size >= LINK_SHARE * len(block.text)


def is_prose(text: str) -> bool:
    """Whether it reads as a sentence, and so would not stand on two pages by chance."""
    if text.endswith(CUT_SHORT):
        return False
    is_punctuated = text.rstrip(_CLOSERS).endswith(ENDINGS)
    needed = SENTENCE_WORDS if is_punctuated else UNPUNCTUATED_WORDS
    parts = text.split(maxsplit=4 * UNPUNCTUATED_WORDS)
    if not text.isascii():
        needed -= len(_IDEOGRAPH.findall(text, 0, 200)) // 2  # two make a word
    if len(parts) < needed or sum(map(str.isalpha, map(_initial, parts))) < needed:
        return False
    return is_punctuated or not is_log_line(text)


def is_log_line(text: str) -> bool:
    """Whether it has a date with a time, or a hash, as in a log of edits."""
    return bool(_DIGITS.search(text) and _LOG_LINE.search(text))  # the first search is far quicker


def prose_size(blocks: Iterable[Block]) -> int:
    return sum(len(block.text) for block in blocks if block.kind == "code" or is_prose(block.text))


def words_of(text: str) -> list[str]:
    """In lower case. In a script that has no spaces, each character is one."""
    if text.isascii():  # several times faster than the pattern
        return text.encode().translate(_ASCII_WORDS).decode().split()
    return _WORD.findall(text.casefold())


def without_numbers(text: str) -> str:
    return _DIGITS.sub("0", text)
