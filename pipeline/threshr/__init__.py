"""threshr: a crawler that learns each site's template. docs/reference/library.md lists the public surface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from threshr.errors import CrawlBusyError, IndexUnavailableError, ThreshrError, UsageError

if TYPE_CHECKING:
    from threshr.crawl import Crawl

__all__ = ["Crawl", "CrawlBusyError", "IndexUnavailableError", "ThreshrError", "UsageError"]


def __getattr__(name: str) -> Any:
    if name == "Crawl":  # on first use, so that `threshr --help` and DAG files load nothing more
        return import_module("threshr.crawl").Crawl
    raise AttributeError(f"module 'threshr' has no attribute {name!r}")
