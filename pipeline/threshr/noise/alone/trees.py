"""Apply the boosted trees that say how likely each block of a page alone is to be content."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from threshr.noise.alone.features import Column

TREES_FILE = Path(__file__).with_name("trees.json")  # written by benchmarks/cleaning_trees.py
_BATCH = 2048  # blocks, which bounds the memory


class Trees:
    """Nodes are in flat arrays, so that all blocks descend all trees at once. A leaf leads to itself."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.base, self.depth = stored["base"], stored["depth"]
        sizes = [len(tree) for tree in stored["trees"]]
        self.roots = np.cumsum([0, *sizes[:-1]])
        feature, self.limit, left, right, self.value = np.concatenate(stored["trees"]).T
        offsets = np.repeat(self.roots, sizes)
        self.feature, self.left, self.right = (
            feature.astype(int),
            left.astype(int) + offsets,
            right.astype(int) + offsets,
        )

    def likelihoods(self, features: Column) -> Column:
        sums = []
        for start in range(0, len(features), _BATCH):
            batch = features[start : start + _BATCH]
            nodes = np.tile(self.roots, (len(batch), 1))
            for _ in range(self.depth):
                values = np.take_along_axis(batch, self.feature[nodes], axis=1)
                nodes = np.where(values <= self.limit[nodes], self.left[nodes], self.right[nodes])
            sums.append(self.value[nodes].sum(axis=1))
        return np.asarray(1 / (1 + np.exp(-self.base - np.concatenate(sums))))


@cache
def shipped_trees() -> Trees:
    return Trees(json.loads(TREES_FILE.read_bytes()))
