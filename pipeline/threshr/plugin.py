"""All that an extension needs to import. docs/extending.md describes each extension point."""

from threshr.documents import Chunker, ChunkOptions, Layout, Processor, Refused, Source
from threshr.documents.chunker import BlockChunker
from threshr.documents.plain import set_blocks
from threshr.errors import IndexUnavailableError
from threshr.records.documents import Block, Box, Document, Link
from threshr.records.search import Embedder, IndexDocument, IndexRecord, PageBatches
from threshr.records.structure import Formatted, Section
from threshr.scoring.filters import Payout, ScoreUpdate, ScoringFilter
from threshr.search.backend import Backend, Match, Overview, Plan, Prefix, StoredPage, TagRange
from threshr.settings import Settings
from threshr.urls.schedules import FetchSchedule

__all__ = [
    "Backend",
    "Block",
    "BlockChunker",
    "Box",
    "ChunkOptions",
    "Chunker",
    "Document",
    "Embedder",
    "FetchSchedule",
    "Formatted",
    "IndexDocument",
    "IndexRecord",
    "IndexUnavailableError",
    "Layout",
    "Link",
    "Match",
    "Overview",
    "PageBatches",
    "Payout",
    "Plan",
    "Prefix",
    "Processor",
    "Refused",
    "ScoreUpdate",
    "ScoringFilter",
    "Section",
    "Settings",
    "Source",
    "StoredPage",
    "TagRange",
    "set_blocks",
]
