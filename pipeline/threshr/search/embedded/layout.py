"""The embedded index's files: tantivy's own, its identity, and the boosts beside them."""

import os
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path

from tantivy import Index, Schema, SchemaBuilder, TextAnalyzerBuilder, Tokenizer

from threshr.errors import IndexUnavailableError
from threshr.search.fields import COUNTED_FIELDS, ORDERED_FIELDS
from threshr.settings import Settings

FORMAT = 1  # a new schema or analysis takes a new number, and so starts a new index


def _schema() -> Schema:
    builder = SchemaBuilder()
    builder.add_unsigned_field("key", indexed=True, fast=True)
    builder.add_float_field("listing_factor", fast=True)
    builder.add_bytes_field("summary", stored=True)
    builder.add_bytes_field("content", stored=True)
    builder.add_text_field("tags", tokenizer_name="raw", index_option="basic")
    for name in ORDERED_FIELDS + COUNTED_FIELDS:
        builder.add_text_field(
            name, tokenizer_name="terms", index_option="freq" if name in COUNTED_FIELDS else "position"
        )
    return builder.build()


SCHEMA = _schema()


def page_key(url: str) -> int:
    return int.from_bytes(blake2b(url.encode(errors="replace"), digest_size=8).digest()) >> 1


class IndexFolder:
    def __init__(self, settings: Settings, folder: Path) -> None:
        self._path = folder / f"tantivy-{FORMAT}"
        self._boosts_path = self._path / "boosts"

    def _open(self) -> Index:
        index = Index.open(str(self._path))
        index.config_reader("manual")
        index.register_tokenizer("terms", TextAnalyzerBuilder(Tokenizer.whitespace()).build())
        return index

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """tantivy raises ValueError for everything, a full disk included, and may panic on a damaged file."""
        try:
            yield
        except BaseException as error:
            if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":  # not importable
                raise
            fix = "check that its disk has room and can be written to; if it is damaged, run `threshr reindex`."
            raise IndexUnavailableError(f"the index cannot be used: {error}", fix, str(self._path)) from error


class Boosts:
    """Every page's boost, kept apart because boosts move far more often than text, and tantivy cannot update a field.

    The file is the median, the sorted page keys, and then their boosts: eight bytes each.
    """

    def __init__(self, path: Path) -> None:
        data = path.read_bytes() if path.exists() else array("d", [1.0]).tobytes()
        if len(data) % 16 != 8:
            raise ValueError("its boosts are cut short")
        middle = 8 + (len(data) - 8) // 2
        self.median = array("d", data[:8])[0]
        self.keys, self.values = array("Q", data[8:middle]), array("d", data[middle:])
        self.largest = max(self.median, max(self.values, default=0.0))

    def of(self, key: int) -> float:
        at = bisect_left(self.keys, key)
        return self.values[at] if at < len(self.keys) and self.keys[at] == key else self.median

    @staticmethod
    def write(path: Path, boosts: Mapping[int, float], median: float) -> None:
        keys = sorted(boosts)
        aside = path.with_suffix(".new")
        with aside.open("wb") as file:
            file.writelines([array("d", [median]), array("Q", keys), array("d", map(boosts.__getitem__, keys))])
            file.flush()
            os.fsync(file.fileno())
        aside.replace(path)
