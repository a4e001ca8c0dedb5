"""Write a page's chunks, for retrieval pipelines."""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass

from threshr.output.cutting import cut
from threshr.output.inline import Style, inline
from threshr.output.markdown import MarkdownWriter
from threshr.output.plain_text import plain_text
from threshr.output.sections import is_comment, trail
from threshr.output.structure import structure_of
from threshr.records.documents import Block, Document

_EVERYTHING = Style()


@dataclass(frozen=True, slots=True)
class Chunk:
    headings: list[str]  # from the page's heading down to the chunk's own
    text: str
    markdown: str
    anchor: str  # the fragment that leads to its section, or to its page of a PDF
    page: int | None  # of a PDF
    part: int  # its number in its section
    is_comment: bool


class MarkedText:
    """A page's plain text and its structure, of which any range can be written as Markdown, with all its marks."""

    def __init__(
        self, document: Document, blocks: Iterable[Block], comments: Container[int] = (), style: Style = _EVERYTHING
    ) -> None:
        """`blocks` are those that stay, with the images between them. `comments` has the boxes of readers' comments."""
        shown = [block for block in blocks if block.text or style.images]
        self._shown, self._writer = shown, MarkdownWriter(document, shown, style)
        self._places = [at for at, block in enumerate(shown) if block.text]
        written = [shown[at] for at in self._places]
        plain = plain_text(document, written)
        self.text, self._starts = plain.text, plain.starts
        self.structure = structure_of(document, written, plain, comments)

    def markdown(self, start: int, end: int) -> str:
        return self._writer.write(self._blocks(start, end))

    def chunks(self, title: str, max_words: int, overlap: int = 0) -> Iterator[Chunk]:
        for piece in cut(self.text, self.structure, max_words, overlap):
            text, headings = self.text[piece.start : piece.end], [section.heading for section in piece.path]
            # The headings that it opens with speak for themselves.
            above = headings[:]
            while above and (last := piece.path[len(above) - 1]).kind == "heading" and last.start >= piece.start:
                above.pop()
            is_named = not above and headings[:1] == [title]
            source = "" if is_named else inline(Block(trail(title, above)), _EVERYTHING, {})
            markdown = "\n\n".join(filter(None, [source, self.markdown(piece.start, piece.end)]))
            page = int(piece.anchor.removeprefix("page=")) if self._shown[self._places[0]].page else None
            yield Chunk(headings, text, markdown, piece.anchor, page, piece.part, is_comment(piece.path))

    def _blocks(self, start: int, end: int) -> list[Block]:
        """An image goes with the text before it."""
        starts, places, shown = self._starts, self._places, self._shown
        first, past = max(bisect_right(starts, start) - 1, 0), bisect_left(starts, end)
        if past and start >= starts[first] + len(shown[places[first]].text):  # before a row's empty cells
            first += 1
        if first >= past:
            return []
        is_first_whole = start <= starts[first]
        is_last_whole = end >= starts[past - 1] + len(shown[places[past - 1]].text.rstrip())
        low = 0 if is_first_whole and not first else places[first]
        high = places[past - 1] + 1 if not is_last_whole else places[past] if past < len(places) else len(shown)
        blocks = shown[low:high]
        if not is_last_whole and not is_first_whole and first == past - 1:
            return [blocks[0].part(start - starts[first], end - starts[first])]  # two cuts would copy all before it
        if not is_last_whole:
            blocks[-1] = blocks[-1].part(0, end - starts[past - 1])
        if not is_first_whole:
            blocks[0] = blocks[0].part(start - starts[first], len(blocks[0].text))
        return blocks
