"""Every page's boost, in a file of its own: boosts move far more often than text, and tantivy cannot update a field.

The file is a header with the length of the rest, the median, the sorted page keys, and then their boosts: eight bytes
each.
"""

import os
from array import array
from bisect import bisect_left
from collections.abc import Mapping
from pathlib import Path
from struct import Struct

_HEADER, _MAGIC = Struct("<8sQ"), b"boosts\0\0"


class Boosts:
    def __init__(self, path: Path) -> None:
        data = (path.read_bytes() if path.exists() else encode_boosts({}, 1.0))[_HEADER.size :]
        middle = 8 + (len(data) - 8) // 2
        self.median = array("d", data[:8])[0]
        self.keys, self.values = array("Q", data[8:middle]), array("d", data[middle:])
        self.largest = max(self.median, max(self.values, default=0.0))

    def of(self, key: int) -> float:
        at = bisect_left(self.keys, key)
        return self.values[at] if at < len(self.keys) and self.keys[at] == key else self.median


def encode_boosts(boosts: Mapping[int, float], median: float) -> bytes:
    keys = sorted(boosts)
    data = b"".join([array("d", [median]), array("Q", keys), array("d", map(boosts.__getitem__, keys))])
    return _HEADER.pack(_MAGIC, len(data)) + data


def are_boosts_whole(path: Path) -> bool:
    with path.open("rb") as file:
        header, size = file.read(_HEADER.size), os.fstat(file.fileno()).st_size
    return header == _HEADER.pack(_MAGIC, max(size - _HEADER.size, 0))
