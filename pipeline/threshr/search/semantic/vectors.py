"""The stored vectors of one model: a USearch graph keyed by each passage's text, and each page's passages."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from threshr.search.semantic.embedding import unit_vectors
from threshr.search.semantic.extra import graph_class
from threshr.store.embeddings import EmbeddingFiles, Manifest

_MAX_STALE_SHARE = 0.25  # of the vectors may be of text that is gone, before the graph is built anew
_SEARCH_BREADTH = 256


class PagePassages(NamedTuple):
    url: str
    content_hash: int
    prior: float  # below 1 for a listing
    keys: Any  # of its passages, as an array
    starts: Any  # of each in the page's text


class Vectors:
    """A published state. Its graph is mapped from the file, so it opens at once and may exceed memory."""

    def __init__(self, files: EmbeddingFiles, manifest: Manifest) -> None:
        table = files.read_table(manifest.passages)
        self.manifest, self.urls = manifest, table["url"].to_pylist()
        self.page_numbers = {url: number for number, url in enumerate(self.urls)}
        self._hashes, self._priors = table["content_hash"].to_numpy(), table["prior"].to_numpy()
        keys, starts = table["keys"].combine_chunks(), table["starts"].combine_chunks()
        self._bounds, self._keys, self._starts = (
            keys.offsets.to_numpy(),
            keys.values.to_numpy(),
            starts.values.to_numpy(),
        )
        path = files.path(manifest.graph) if manifest.graph else None
        self.graph: Any = graph_class().restore(str(path), view=True) if path else None
        if self.graph is not None:
            self.graph.expansion_search = _SEARCH_BREADTH

    def page(self, url: str) -> PagePassages:
        number = self.page_numbers[url]
        own = slice(self._bounds[number], self._bounds[number + 1])
        return PagePassages(
            url, int(self._hashes[number]), float(self._priors[number]), self._keys[own], self._starts[own]
        )

    def holds(self, keys: Any) -> Any:
        return (
            np.zeros(len(keys), bool) if self.graph is None or not len(keys) else self.graph.contains(_unsigned(keys))
        )

    def rows(self, keys: Any) -> Any:
        """The vectors of keys that it holds."""
        return np.asarray(self.graph.get(_unsigned(keys), np.int8)).reshape(len(keys), -1)

    def similarities(self, query: Any, keys: Any) -> Any:
        """The cosine of each passage with a unit vector; 0 for one that is not embedded yet."""
        cosines, stored_at = np.zeros(len(keys), np.float32), np.flatnonzero(self.holds(keys))
        for start in range(0, len(stored_at), 8192):
            part = stored_at[start : start + 8192]
            cosines[part] = unit_vectors(self.rows(keys[part])) @ query
        return cosines

    def nearest_pages(self, query: Any, passages: int, least: float) -> tuple[list[str], bool]:
        """The pages of the nearest passages, best first, and whether no further passage has the `least` cosine."""
        if self.graph is None:
            return [], True
        found = self.graph.search(np.rint(query * 127 / np.abs(query).max()).astype(np.int8), passages, threads=1)
        keys = found.keys[1 - found.distances >= least].view(np.int64)
        order, in_order = self._by_key
        ranges = zip(np.searchsorted(in_order, keys), np.searchsorted(in_order, keys, "right"), strict=True)
        rows = np.array([row for low, high in ranges for row in order[low : min(high, low + passages)]], np.int64)
        numbers = np.searchsorted(self._bounds, rows, "right") - 1
        return [self.urls[number] for number in dict.fromkeys(numbers.tolist())], len(keys) < passages

    @cached_property
    def _by_key(self) -> tuple[Any, Any]:
        order = np.argsort(self._keys, kind="stable")
        return order, self._keys[order]


def save_batch(files: EmbeddingFiles, keys: Sequence[int], rows: Any) -> None:
    files.write_batch({"key": np.array(keys, np.int64), "vector": [row.tobytes() for row in rows]})


def batch_keys(files: EmbeddingFiles) -> set[int]:
    return {key for batch in files.batches() for key in batch["key"].to_pylist()}


def publish(files: EmbeddingFiles, old: Vectors | None, pages: Mapping[str, PagePassages]) -> None:
    """Store these pages' passages, and a graph with the old vectors and the saved batches."""
    wanted = np.unique(np.concatenate([np.zeros(0, np.int64), *(page.keys for page in pages.values())]))
    graph, parts = None, []
    if old and old.graph is not None:
        kept = wanted[old.holds(wanted)]
        if len(kept) >= (1 - _MAX_STALE_SHARE) * len(old.graph):
            graph = graph_class().restore(str(files.path(old.manifest.graph)))
        else:
            parts = np.array_split(kept, len(kept) // 8192 + 1)
    for keys in filter(len, parts):
        graph = _added(graph, keys, old.rows(keys) if old else None)
    for keys, rows in _saved(files) if len(wanted) else ():
        is_new = _among(keys, wanted) & (graph is None or ~graph.contains(_unsigned(keys)))
        graph = _added(graph, keys[is_new], rows[is_new]) if is_new.any() else graph
    files.publish(list(pages.values()), None if graph is None else lambda path: graph.save(str(path)))


def _among(keys: Any, in_order: Any) -> Any:
    return in_order[np.minimum(np.searchsorted(in_order, keys), len(in_order) - 1)] == keys


def _saved(files: EmbeddingFiles) -> Iterable[tuple[Any, Any]]:
    for batch in files.batches():
        rows = np.frombuffer(b"".join(batch["vector"].to_pylist()), np.int8)
        yield batch["key"].to_numpy(), rows.reshape(len(batch), -1)


def _added(graph: Any, keys: Any, rows: Any) -> Any:
    if graph is None:
        graph = graph_class()(ndim=rows.shape[1], metric="cos", dtype="i8")
    graph.add(_unsigned(keys), rows, threads=1)  # one thread gives the same graph each time
    return graph


def _unsigned(keys: Any) -> Any:
    return np.ascontiguousarray(keys).view(np.uint64)
