"""Compaction: copy what is still live into one new segment, so that the old ones can go."""

import logging
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from threshr.store.batches import RowAddress, RowReader, write_responses, write_rows
from threshr.store.commits import PendingCommit
from threshr.store.manifest import StoredFile
from threshr.store.schemas import SEGMENT
from threshr.store.segments import Segment
from threshr.store.sql_files import Relation, filtered
from threshr.store.tables import Tables

FETCHES_KEPT = 10  # of each URL
MIN_SEGMENTS = 10
_PARSE_BATCH_CHARS = 16 * 2**20
_CHARS_PER_CELL = 500  # about what one takes in memory
log = logging.getLogger(__name__)


def is_worth_compacting(tables: Tables) -> bool:
    segments = tables.commit.last_segment - tables.commit.first_segment + 1
    if segments < MIN_SEGMENTS:
        return False
    stored = tables.row("compact/waste")
    return bool(
        stored["stored_parses"] > 3 * stored["live_parses"] + 100
        or stored["stored_responses"] > 2 * (FETCHES_KEPT * stored["fetched_urls"] + stored["earlier_bodies"])
    )


def compact(tables: Tables) -> None:
    """No round may be open, since the new segment takes the next number."""
    segment, commit = Segment(tables.folder, tables.commit.last_segment + 1), PendingCommit(tables)
    segment.discard()
    since = tables.value("now") - timedelta(seconds=tables.value("settings").recrawl.history_seconds)
    tables = tables.given(since=since, segment=segment.number, max_fetches=FETCHES_KEPT)

    def store(table: str, rows: str, order_by: str = "") -> tuple[StoredFile, ...]:
        return tables.store(table, tables[rows], segment.file_prefix(table), order_by)

    # Bodies go through Arrow in bounded batches: DuckDB would hold thousands of them at once.
    bodies = write_responses(segment, _rows(tables, tables["kept_responses"], "is_live", "responses"))
    commit.files |= {
        "responses": bodies + store("responses", "kept_history", "url, fetched_at"),
        "parses": _copy_parses(tables, segment),
        "outlinks": store("outlinks", "kept_outlinks"),
        "sentences": store("sentences", "kept_sentences"),
        "inlink_anchors": store("inlink_anchors", "kept_inlink_anchors"),
    }
    commit.replace("documents", tables["compacted_documents"])
    commit.replace("page_versions", tables["kept_versions"])
    [expired] = tables.column("change_log", "coalesce(max(commit), 0)", "changed_at < $since", since=since)
    changes_after = max(expired, tables.commit.changes_after)
    commit.replace("change_log", filtered(tables["change_log"], f"commit > {changes_after}"))
    commit.replace("replaced_pages", tables.make("kept_replaced_pages", changes_after=changes_after))
    commit.finish(
        "compact",
        logs_changes=False,
        changes_after=changes_after,
        first_segment=segment.number,
        last_segment=segment.number,
        caught_up_through=segment.number,
    )
    log.info("Compacted %d segments into one.", segment.number - tables.commit.first_segment)


def _copy_parses(tables: Tables, segment: Segment) -> tuple[StoredFile, ...]:
    files: tuple[StoredFile, ...] = ()
    batch: list[dict[str, Any]] = []
    chars = 0
    for row in _rows(tables, tables["kept_parses"], "true", "parses"):
        batch.append(row)
        chars += len(row["text"]) + len(row["excluded_text"]) + _CHARS_PER_CELL * len(row["cells"] or ())
        if chars > _PARSE_BATCH_CHARS:
            files += write_rows(segment, "parses", batch)
            batch, chars = [], 0
    return files + write_rows(segment, "parses", batch)


def _rows(tables: Tables, addresses: Relation, where: str, table: str) -> Iterator[dict[str, Any]]:
    reader = RowReader(tables.folder, list(SEGMENT[table]))
    for address in tables.stream(addresses, "file, file_row", f"{where} order by file, file_row"):
        yield reader.read(RowAddress(*address))
