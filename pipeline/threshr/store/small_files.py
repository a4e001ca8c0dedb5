"""Join the small files that short rounds leave, so that a commit names few files however many rounds there were."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from threshr.store.batches import write_arrow
from threshr.store.commits import PendingCommit
from threshr.store.manifest import StoredFile
from threshr.store.schemas import SEGMENT
from threshr.store.segments import Segment
from threshr.store.tables import Tables

MAX_SMALL_FILES = 16  # of each table
SMALL_BYTES = 2 * 2**20
_ROWS_PER_READ = {"responses": 16, "parses": 64}


def join_small_files(tables: Tables, commit: PendingCommit, segment: Segment) -> None:
    """Each row keeps the number of its segment, so nothing that points to it has to change."""
    for table in (*SEGMENT, "change_log", "page_versions", "replaced_pages", "inbox"):
        if small := _files_to_join(tables.commit.files.get(table, ())):
            commit.files[table] = tuple(file for file in commit.files[table] if file not in small)
            if table in SEGMENT:
                commit.add({table: (_joined(tables, table, small, segment),)})
            else:
                commit.append(table, tables.scan(table, small), order_by="shard_key" if table == "inbox" else "")


def _files_to_join(files: Sequence[StoredFile]) -> list[StoredFile]:
    """The smallest half, and each other that is no larger than all before it. So a row is copied only a few times."""
    small = sorted((file for file in files if file.size < SMALL_BYTES), key=lambda file: file.size)
    if len(small) <= MAX_SMALL_FILES:
        return []
    chosen: list[StoredFile] = []
    total = 0
    for file in small:
        if total > 2 * SMALL_BYTES or (len(chosen) >= MAX_SMALL_FILES // 2 and file.size > total):
            break
        chosen.append(file)
        total += file.size
    return chosen


def _joined(tables: Tables, table: str, files: list[StoredFile], segment: Segment) -> StoredFile:
    def fill(path: Path) -> None:
        query = f"select * exclude (segment, file, file_row), segment as origin from {tables.scan(table, files).source}"
        write_arrow(path, table, tables.db.sql(query).to_arrow_reader(_ROWS_PER_READ.get(table, 2048)))

    stored = tables.folder.store(segment.file_prefix(table), len(SEGMENT[table]), fill)
    span = min(file.segments.start for file in files), max(file.segments.stop for file in files)
    return msgspec.structs.replace(stored, origins=span)
