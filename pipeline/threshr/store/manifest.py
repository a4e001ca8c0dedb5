"""The records that say what a crawl consists of: a commit, and the files that it names."""

from datetime import datetime

import msgspec

# Format 1 is threshr 0.1's. Format 2 cut a large crawl into ranges, and format 3 cuts it into shards.
FORMAT_VERSION = 3
NORMALISER_VERSION = 1


class StoredFile(msgspec.Struct, frozen=True, omit_defaults=True):
    """A Parquet file. It is written once, under a name that no other file ever had."""

    name: str
    size: int
    crc32: int | None = None  # unknown for a file from format 1
    columns: int = 0  # a table only ever gains columns, so fewer than it has now means that some read as null
    origins: tuple[int, int] | None = None  # of a file that joins small ones: the bounds of their segments
    rows: int | None = None
    shard: int = 0  # of a file of URLs or documents

    @property
    def segments(self) -> range:
        """The segments that a segment's file may hold rows of."""
        return range(*self.origins) if self.origins else range(self._folder_number, self._folder_number + 1)

    @property
    def generation(self) -> int:
        """The commit that wrote a state table's file."""
        return self._folder_number

    @property
    def _folder_number(self) -> int:
        return int(self.name.split("/")[1].partition("=")[2])


Files = dict[str, tuple[StoredFile, ...]]  # by table


class Shard(msgspec.Struct, frozen=True):
    """The rows whose keys lie from `first_key` up to the next shard's."""

    number: int = 0
    first_key: str = ""
    inbox_through: int = 0  # the last commit whose links it has read from the inbox
    # Totals, so that a round need not read a closed shard.
    urls: int = 0
    live_urls: int = 0
    cash: float = 0
    # What the rounds since it was written have done to each of its URLs.
    kept: float = 1  # the share of its score
    dividend: float = 0  # the cash that it got, if it is live
    score_dividend: float = 0


class Commit(msgspec.Struct, frozen=True, kw_only=True):
    format: int
    normaliser: int
    crawl_id: str  # random, so that an index can tell whose it is
    number: int
    parent: int | None
    kind: str
    at: datetime
    rounds: int = 0
    first_segment: int = 1
    last_segment: int = 0
    rules: str = ""  # fingerprint of the filters that were applied to the known URLs
    focus: str = ""  # fingerprint of the focus and the marks that ordered them
    is_caught_up: bool = True  # whether the pages, their copies and their anchors have followed every change
    caught_up_through: int = 0  # the last segment as of which they had
    is_ranked: bool = False  # whether the scores are PageRank's
    changes_after: int = 0  # the log of changes is whole for the commits after this one
    shards: tuple[Shard, ...] = (Shard(),)  # in the order of their keys
    inbox_cash: float = 0
    files: Files = {}

    def file_names(self) -> set[str]:
        return {file.name for files in self.files.values() for file in files}


def joined(*parts: Files) -> Files:
    """All the files of each table, in the order given."""
    tables = dict.fromkeys(table for part in parts for table in part)
    return {table: tuple(file for part in parts for file in part.get(table, ())) for table in tables}
