"""Back ends, ranking and evaluation. Importing this loads nothing slow, such as OpenSearch's client."""

from pathlib import Path

from threshr.extensions import load_extension
from threshr.search.backend import Backend
from threshr.search.fields import ANALYSIS_VERSION
from threshr.search.results import Hit, Refinement, Results
from threshr.search.searcher import Searcher
from threshr.settings import Settings

__all__ = ["Backend", "Hit", "Refinement", "Results", "Searcher", "index_version", "open_backend"]


def index_version(backend: Backend) -> int:
    """It changes with the way that threshr analyses text, and with the way that the back end stores it."""
    return 1000 * ANALYSIS_VERSION + backend.version


def open_backend(settings: Settings, folder: Path) -> Backend:
    """Build the back end that `index.backend` names. `folder` is its own, and need not exist yet."""
    backend: Backend = load_extension("backends", settings.index.backend, "index.backend")(settings, folder)
    return backend
