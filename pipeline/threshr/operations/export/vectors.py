"""Give exported chunks their vectors. A chunk that is a stored passage is not embedded again."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import asdict
from itertools import islice
from typing import Any

import numpy as np

from threshr.execution.workspace import Workspace
from threshr.records.corpus import Chunk
from threshr.search.indexing.embeddings import embed_in_waves, recorded_model, stored_vectors
from threshr.search.passages import labelled, passage_key
from threshr.search.semantic.embedding import unit_vectors

_CHUNKS_AT_ONCE = 1_500


def with_vectors(workspace: Workspace, chunks: Iterable[Chunk]) -> Iterator[dict[str, Any]]:
    """Each chunk's record, with a `vector` of length 1."""
    stored, model, left = stored_vectors(workspace), recorded_model(workspace), iter(chunks)
    with closing(workspace.workers):
        while batch := list(islice(left, _CHUNKS_AT_ONCE)):
            texts = [labelled(chunk.title, "".join(chunk.headings[-1:]), chunk.text) for chunk in batch]
            keys, rows = [passage_key(text) for text in texts], {}
            if stored and len(known := np.array(keys)[stored.holds(np.array(keys))]):
                rows = dict(zip(known.tolist(), stored.rows(known), strict=True))
            missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in rows}
            for wave, embedded in embed_in_waves(workspace, model, missing.items(), len(missing)):
                rows.update(zip(wave, embedded, strict=True))
            for chunk, key in zip(batch, keys, strict=True):
                yield asdict(chunk) | {"vector": unit_vectors(rows[key]).astype(float).round(5).tolist()}
