"""Parse a response: detect its type and charset, and extract its text, links and metadata."""

from threshr.documents.layout import Chunker, ChunkOptions, Layout
from threshr.documents.reading import Processor, read_document
from threshr.documents.selectors import check_selector
from threshr.documents.source import Refused, Source

__all__ = ["ChunkOptions", "Chunker", "Layout", "Processor", "Refused", "Source", "check_selector", "read_document"]
