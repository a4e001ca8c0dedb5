"""Cut a page's clean text along its headings, for retrieval pipelines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from typing import NamedTuple
from urllib.parse import quote

from threshr.output.inline import Style
from threshr.output.markdown import MarkdownWriter, alert_of
from threshr.output.plain_text import TextWriter
from threshr.records.documents import Block, Document

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese: each character counts as a word
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")
_SENTENCE_ENDS = (".", "!", "?", "。", "！", "？")
_LINE_END = re.compile(r"\s*\n|\Z")
_SPACE = re.compile(r"\s*")
_EVERYTHING = Style()
_MAX_LISTED_CHARS = 100_000


@dataclass(frozen=True, slots=True)
class Chunk:
    headings: list[str]  # from the page's heading down to the chunk's own
    text: str
    markdown: str
    anchor: str = ""  # the fragment that leads to its section, or to its page of a PDF. See `link_to`
    page: int | None = None  # of a PDF
    part: int = 0  # its number in its section


def anchor_at(path: Sequence[Block], block: Block) -> str:
    """The fragment that leads nearest to a block, given the headings above it, outermost first."""
    if block.page:
        return f"page={block.page}"
    return next((heading.anchor for heading in reversed(path) if heading.anchor), "")


def link_to(url: str, anchor: str) -> str:
    """A page that is known by a fragment, as a script's routes are, can take no second one."""
    return f"{url}#{quote(anchor, safe='/?:@!$&*+,;=')}" if anchor and "#" not in url else url


def to_chunks(
    document: Document, blocks: Iterable[Block], max_words: int, overlap: int = 0, style: Style = _EVERYTHING
) -> list[Chunk]:
    """Split the blocks into chunks of at most `max_words`, none of which crosses into another section.

    Every word is in exactly one chunk, but that each repeats up to `overlap` words of the one before in its section.
    """
    shown = [block for block in blocks if block.text or style.images]
    writer, plain = MarkdownWriter(document, shown, style), TextWriter(document)
    chunks = []
    for path, section in _sections(document, shown):
        for part, run in enumerate(_packed(_units(writer, section), max(1, max_words), overlap)):
            text, first = plain.write(run), next((block for block in run if block.text), run[0])
            headings = [heading.text for heading in path]
            chunks.append(Chunk(headings, text, writer.write(run), anchor_at(path, first), first.page or None, part))
    return chunks


def _sections(document: Document, blocks: list[Block]) -> Iterator[tuple[list[Block], list[Block]]]:
    """Each section's headings and blocks. A heading with nothing under it but a lower one opens that one's section."""
    path: list[Block] = []
    section: list[Block] = []
    has_text, level = False, 0
    for block in blocks:
        if block.level and not alert_of(document.boxes, max(document.boxes[block.box].parent, 0)):
            if has_text or block.level <= level:
                yield path, section
                section, has_text = [], False
            path, level = [*(heading for heading in path if heading.level < block.level), block], block.level
        else:
            has_text = has_text or bool(block.text)
        section.append(block)
    if section:
        yield path, section


def _units(writer: MarkdownWriter, blocks: list[Block]) -> list[list[Block]]:
    """Group the blocks of each table row."""
    rows = groupby(blocks, lambda block: writer.innermost(block.box, 0, ("tr",)))
    return [unit for row, run in rows for unit in ([list(run)] if row >= 0 else [[block] for block in run])]


def _packed(units: list[list[Block]], max_words: int, overlap: int) -> Iterator[list[Block]]:
    pending: list[list[Block]] = []
    words, is_new = 0, False  # whether `pending` has more than headings and overlap

    def close() -> Iterator[list[Block]]:
        nonlocal pending, words, is_new
        if is_new or (pending and (pending[0][0].level or not pending[0][0].text)):
            yield [block for unit in pending for block in unit]
        pending = _tail(pending, overlap) if is_new else []
        words, is_new = sum(map(_size, pending)), False

    def resume(block: Block, start: int, end: int) -> int:
        """Where a block that was cut at `end` goes on: at `start`, or earlier, to take in its own overlap."""
        is_overlapped = start and pending and pending[-1][0].box == block.box
        return end - len(pending.pop()[0].text) if is_overlapped else start

    for unit in (part for one in units for part in ([one] if _size(one) <= max_words else [[b] for b in one])):
        block, size, start, end = unit[0], _size(unit), 0, 0
        while words + size > max_words:
            # A heading is not left alone in a chunk: the block below it is cut to fit.
            if not is_new and len(unit) == 1 and (cut := _cut(block, start, max_words - words, max_words)):
                pending.append([block.part(resume(block, start, end), cut.end)])
                start, end, size, is_new = cut.rest, cut.end, size - cut.words, True
            yield from close()
        pending.append([block.part(resume(block, start, end), len(block.text))] if start else unit)
        words, is_new = words + size, is_new or (size > 0 and not block.level)
    if pending:
        yield [block for unit in pending for block in unit]


def _size(unit: list[Block]) -> int:
    return sum(map(_word_count, (block.text for block in unit)))


def _word_count(text: str) -> int:
    """A list of the words is quicker, but takes ten times the memory of the text."""
    return len(_WORD.findall(text)) if len(text) < _MAX_LISTED_CHARS else sum(1 for _ in _WORD.finditer(text))


class _Cut(NamedTuple):
    end: int
    rest: int  # where the text goes on
    words: int


def _cut(block: Block, start: int, words_left: int, max_words: int) -> _Cut | None:
    """Cut after at most `words_left` words: at the end of a sentence or a line, or failing that between words."""
    text, is_code = block.text, block.kind == "code"
    ends = [word.end() for word in islice(_WORD.finditer(text, start), max_words + 1)]
    if words_left < 1 or (block.kind == "cell" and len(ends) <= max_words):
        return None

    def is_break(at: int) -> bool:
        return bool(_LINE_END.match(text, at)) or (not is_code and text[at - 1] in _SENTENCE_ENDS)

    words = next((n for n in range(words_left, 0 if is_code else words_left // 2, -1) if is_break(ends[n - 1])), 0)
    if not words and is_code and any(map(is_break, ends[:max_words])):
        return None  # its next line fits into a chunk of its own
    end = ends[(words or words_left) - 1]
    gap = (is_code and _LINE_END.match(text, end)) or _SPACE.match(text, end)
    return _Cut(end, gap.end() if gap else end, words or words_left)


def _tail(units: list[list[Block]], words_left: int) -> list[list[Block]]:
    """The last rows, lines and words of a chunk, at most `words_left` words."""
    tail: list[list[Block]] = []
    for unit in reversed(units if words_left else []):
        block, size = unit[0], _size(unit)
        if block.level or not size:
            break
        if size > words_left:
            starts = [word.start() for word in _WORD.finditer(block.text)][size - words_left :] if words_left else []
            if block.kind == "code" and starts:
                line = block.text.find("\n", starts[0] - 1) + 1
                starts = [line] if line else []
            if starts and len(unit) == 1 and block.kind != "cell":
                tail.append([block.part(starts[0], len(block.text))])
            break
        tail.append(unit)
        words_left -= size
    return tail[::-1]
