"""What a block's text is like."""

import re
from collections.abc import Iterable

from threshr.records.documents import Block

LINK_SHARE = 0.7  # a block with this share of link text is a link, and no sentence with one
CUT_SHORT = ("…", "...", "…]", "...]")  # as a teaser is
SENTENCE_WORDS, UNPUNCTUATED_WORDS = 5, 12
ENDINGS = tuple(".!?。！？।؟")
# A date with a time, or a hash, as in a log of edits.
LOG_LINE = re.compile(
    r"\b\d{4}\b.{0,12}\d:\d\d|\d:\d\d.{0,20}\b\d{4}\b|\b(?=[a-f]{0,40}\d)(?=\d{0,40}[a-f])[0-9a-f]{7,}\b"
)

_CLOSERS = "')]’*_"
_UNSPACED = "\u0e00-\u0eff\u3040-\u9fff"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]+")
_DIGITS = re.compile(r"\d+")


def is_link(block: Block) -> bool:
    return block.link_size >= LINK_SHARE * len(block.text)


def is_prose(text: str) -> bool:
    """Whether it reads as a sentence, and so would not stand on two pages by chance."""
    words = sum(word[:1].isalpha() for word in text.split(maxsplit=4 * UNPUNCTUATED_WORDS))
    if not text.isascii():  # two ideographs make a word
        words += sum("\u0e00" <= char <= "\u0eff" or "\u3040" <= char <= "\u9fff" for char in text[:200]) // 2
    if text.endswith(CUT_SHORT):
        return False
    if text.rstrip(_CLOSERS).endswith(ENDINGS):
        return words >= SENTENCE_WORDS
    return words >= UNPUNCTUATED_WORDS and not LOG_LINE.search(text)


def prose_size(blocks: Iterable[Block]) -> int:
    return sum(len(block.text) for block in blocks if block.kind == "code" or is_prose(block.text))


def words_of(text: str) -> list[str]:
    """In lower case. In a script that has no spaces, each character is one."""
    return _WORD.findall(text.casefold())


def without_numbers(text: str) -> str:
    return _DIGITS.sub("0", text)
