"""A chunker, a processor and a scoring filter. pyproject.toml gives each the name that the settings use."""

import math

from selectolax.lexbor import LexborHTMLParser

from threshr.plugin import BlockChunker, ChunkOptions, Document, Layout, ScoringFilter, Source


class VisibleOnlyChunker(BlockChunker):
    """Leaves out what the page marks as hidden."""

    def chunk(self, tree: LexborHTMLParser, options: ChunkOptions) -> Layout:
        for node in reversed(tree.css("body [hidden]")):  # innermost first
            node.decompose()
        return super().chunk(tree, options)


class ReadingTime:
    """Adds the field `minutes`."""

    def process(self, source: Source, document: Document) -> Document:
        pace = source.settings.extensions.get("reading-time", {}).get("words_a_minute", 200)
        words = sum(len(block.text.split()) for block in document.blocks)
        document.fields["minutes"] = math.ceil(words / pace)
        return document


class ShallowFirst(ScoringFilter):
    """Fetches pages near the seeds sooner, and ranks them a little higher."""

    def sort_value(self, init_score: str) -> str:
        return f"({init_score}) / (1 + depth)"

    def index_score(self, init_score: str) -> str:
        return self.sort_value(init_score)
