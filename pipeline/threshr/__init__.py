"""threshr: a crawler that learns each site's template. docs/reference/library.md lists the public surface."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from threshr.errors import CrawlBusyError, IndexUnavailableError, PageNotFoundError, ThreshrError, UsageError

if TYPE_CHECKING:
    from threshr.crawl import Crawl
    from threshr.operations.extract import extract
    from threshr.records.corpus import Change, Changes, Chunk, Page

__all__ = [
    "Change",
    "Changes",
    "Chunk",
    "Crawl",
    "CrawlBusyError",
    "IndexUnavailableError",
    "Page",
    "PageNotFoundError",
    "ThreshrError",
    "UsageError",
    "extract",
]
# Imported on first use, so that `threshr --help` and DAG files load nothing more.
_MODULES = {"Crawl": "crawl", "extract": "operations.extract"}
_MODULES |= dict.fromkeys(("Change", "Changes", "Chunk", "Page"), "records.corpus")

# These libraries report to their makers unless told not to, and read that when they are imported. Every process that
# runs threshr's code passes here first, a Dask worker too.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # also hf-xet's


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return getattr(import_module(f"threshr.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'threshr' has no attribute {name!r}")
