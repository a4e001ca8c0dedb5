"""Bytes to blocks: a response's type and charset, and its text, links and metadata."""

from threshr.documents.chunker import Chunker, ChunkOptions, Layout, check_selector
from threshr.documents.reading import read_document

__all__ = ["ChunkOptions", "Chunker", "Layout", "check_selector", "read_document"]
