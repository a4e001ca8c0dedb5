"""Read the commits of earlier formats. sql/format_2/ gives their rows as today's tables."""

from collections.abc import Iterable
from typing import Any

import msgspec

from threshr.store.manifest import Commit, Files, StoredFile, joined
from threshr.store.schemas import DROPPED, FORMAT_2
from threshr.store.storage import Storage

_FORMAT_1_STATE = {"crawldb": "hot_urls", "documents": "hot_documents"}
_FORMAT_1_STATE |= {name: name for name in ("host_states", "models", "round_log", "focus_pages", "focus_weights")}
_FORMAT_1_SEGMENT = ("responses", "parses", "outlinks", "inlink_anchors")


def read_commit(storage: Storage, stored: dict[str, Any]) -> Commit:
    if stored["format"] == 1:
        return _of_format_1(storage, stored)
    commit = msgspec.convert(stored, Commit)
    files = {"copied_user_urls" if table == "user_urls" else table: its for table, its in commit.files.items()}
    # With no number of columns, a file's columns are found by name.
    for table in files.keys() & {*FORMAT_2, *DROPPED}:
        files[table] = tuple(msgspec.structs.replace(file, columns=0) for file in files[table])
    return msgspec.structs.replace(commit, files=files)


def _of_format_1(storage: Storage, stored: dict[str, Any]) -> Commit:
    """It did not name its files. They are found by listing their folders."""
    folder = f"state/gen={stored['number']}"
    state = {table: _adopted(storage, [f"{folder}/{name}.parquet"]) for name, table in _FORMAT_1_STATE.items()}
    numbers = range(stored["first_segment"], stored["last_segment"] + 1)
    files = joined(state, *(segment_files(storage, number, _FORMAT_1_SEGMENT) for number in numbers))
    commit = msgspec.convert(stored | {"crawl_id": "", "changes_after": stored["number"]}, Commit)
    return msgspec.structs.replace(commit, files=files)


def segment_files(storage: Storage, number: int, tables: Iterable[str]) -> Files:
    listed = {table: storage.names(f"segments/segment={number}/{table}") for table in tables}
    return {table: _adopted(storage, (n for n in names if n.endswith(".parquet"))) for table, names in listed.items()}


def _adopted(storage: Storage, names: Iterable[str]) -> tuple[StoredFile, ...]:
    """The files with the sizes that they have now. A missing one gets size 0, so that it is noticed on first use."""
    return tuple(StoredFile(name, info.size if (info := storage.info(name)) else 0) for name in names)
