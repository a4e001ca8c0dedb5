"""A page's tree once it is cut into blocks, and the title that a selector finds in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser, LexborNode

from threshr.documents.chunker import ElementReader
from threshr.documents.layout import ChunkOptions
from threshr.documents.selectors import OWN_TEXT, select
from threshr.documents.source import label

MAX_TITLE_MATCHES = 20  # of one selector, among which one with text is sought


@dataclass(frozen=True)
class Elements:
    tree: LexborHTMLParser
    options: ChunkOptions
    of_boxes: Sequence[LexborNode]

    def title(self, selector: str) -> str:
        """The text of the first match that has any, read as its blocks are. Of a `<meta>`, its content."""
        for node in select(self.tree, selector)[:MAX_TITLE_MATCHES]:
            if node.tag == "meta":
                text = label(node.attributes.get("content"))
            else:
                text = label(self._reader.text(node, only_own=selector.endswith(OWN_TEXT)))
            if text:
                return text
        return ""

    @cached_property
    def _reader(self) -> ElementReader:
        return ElementReader(self.tree, self.options)
