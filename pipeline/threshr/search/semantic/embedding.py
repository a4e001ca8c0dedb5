"""Load the embedder that the settings name, and turn its output into the vectors that are stored."""

from collections.abc import Sequence
from threading import Lock
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from threshr.errors import UsageError
from threshr.extensions import load_extension
from threshr.records.search import Embedder
from threshr.search.semantic.extra import graph_class
from threshr.search.semantic.model_files import find_model, is_folder, split_revision
from threshr.settings import Settings

_loaded: dict[str, Embedder] = {}
_loading = Lock()
_NONSENSE = ("qwfp zxcv arst", "blorft quangle mipsy")
_UNRELATED = ("The ferry leaves the harbour at noon.", "Interest is paid yearly on the balance of the account.")


def model_name(settings: Settings) -> str:
    """All that a vector depends on, besides its text and the model's revision. Vectors of two cannot be compared."""
    search = settings.search
    model = [search.embedder, search.embedding_model, search.embedding_tokens, settings.extensions.get(search.embedder)]
    recipe = [search.embedding_pooling, search.query_prefix, search.passage_prefix]
    chosen = [one for one in enumerate(recipe) if one[1] != "auto"]  # so an earlier release's folder is used again
    return msgspec.json.encode([*model, *chosen], order="sorted").decode()


def revision_to_use(settings: Settings, recorded: str | None) -> str:
    """A crawl keeps to the commit that it was first embedded with. A folder has only the files that it has now."""
    if settings.search.embedder != "onnx":
        return ""
    name = settings.search.embedding_model
    return recorded if recorded and not is_folder(split_revision(name)[0]) else find_model(name).revision


def at_revision(settings: Settings, revision: str) -> Settings:
    """Settings under which any process loads just that revision of the model, or fails."""
    name = f"{split_revision(settings.search.embedding_model)[0]}@{revision}"
    return replace(settings, search=replace(settings.search, embedding_model=name)) if revision else settings


def load_embedder(settings: Settings) -> Embedder:
    """A process loads each model once."""
    with _loading:
        if (name := model_name(settings)) not in _loaded:
            graph_class()
            _loaded[name] = load_extension("embedders", settings.search.embedder, "search.embedder")(settings)
        return _loaded[name]


def embedded(settings: Settings, texts: Sequence[str], *, is_query: bool = False) -> Any:
    """A row of bytes for each text. A cosine does not depend on length, so each row is scaled to use all eight bits."""
    vectors = np.asarray(load_embedder(settings).embed(texts, is_query=is_query), np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
        cause = f'search.embedder: "{settings.search.embedder}" did not give one vector of numbers for each text.'
        raise UsageError(cause, "correct its `embed` method.")
    largest = np.abs(vectors).max(axis=1, keepdims=True)
    return np.rint(vectors * 127 / np.where(largest > 0, largest, 1)).astype(np.int8)


def unit_vectors(rows: Any) -> Any:
    rows = rows.astype(np.float32)
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1)


def unrelated_cosine(settings: Settings) -> float:
    """What the model gives texts that have nothing in common: about 0 for most, and over 0.7 for some."""
    queries, passages = embedded(settings, _NONSENSE, is_query=True), embedded(settings, _UNRELATED)
    return float((unit_vectors(queries) @ unit_vectors(passages).T).mean())
