"""The pages that the index is sent, read from their parses: in this process, or in batches on the workers."""

import json
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec

from threshr.errors import DamagedCrawlError
from threshr.execution.workers import Workers
from threshr.pages.stored import address_of
from threshr.records.cells import Cell
from threshr.records.search import IndexDocument, PageBatches
from threshr.records.structure import Structure
from threshr.search.column_tags import MAX_CELLS, MAX_COLUMNS
from threshr.search.fields import MAX_CHARS
from threshr.search.tags import MAX_FIELDS, MAX_VALUES
from threshr.store.batches import RowReader
from threshr.store.database import as_dicts
from threshr.store.folder import CrawlFolder
from threshr.store.sql_files import Relation
from threshr.store.tables import Tables

Result = TypeVar("Result")
_COLUMNS = ["url", "host", "title", "text", "excluded_text", "headings", "language", "type", "link_share", "fields"]
_VERDICT = ("topic", "relevance", "is_relevant")
_BATCH_PAGES, _BATCH_CHARS = 250, 2**20
_CPU_SECONDS_PER_PAGE, _CPU_SECONDS_PER_CHAR = 0.0007, 2e-7
_MAX_WARNINGS = 10
log = logging.getLogger(__name__)


class StoredPages(PageBatches):
    """The pages that `changes` wants sent. A damaged crawl fails here, before the back end has changed."""

    def __init__(self, tables: Tables, workers: Workers, changes: Relation) -> None:
        self._tables, self._workers, self._losses = tables, workers, 0
        [(parses, anchors)] = tables.select(
            changes, "list(distinct parse_segment), list(distinct anchor_segment)", "action = 'upsert'"
        )
        self._pages = tables.make(
            "pages_to_send",
            unsent_changes=changes,
            their_parses=tables.in_segments("parses", parses or ()),
            their_anchors=tables.in_segments("inlink_anchors", anchors or ()),
        )
        for url in tables.column(self._pages, "url", "file is null limit 1"):
            raise DamagedCrawlError(f"has lost the parse of {url}.", where=str(tables.folder.location))

    def __iter__(self) -> Iterator[IndexDocument]:
        return _documents(self._tables.folder, self._rows(), self._report)

    def on_workers(self, function: Callable[[Iterator[IndexDocument]], Result]) -> Iterator[Result] | None:
        [(pages, chars)] = self._tables.select(self._pages, "count(*), coalesce(sum(text_length), 0)")
        count = self._workers.workers_for(pages * _CPU_SECONDS_PER_PAGE + chars * _CPU_SECONDS_PER_CHAR)
        tasks = (IndexTask(self._tables.folder, rows, function) for rows in self._batches())
        return self._reported(self._workers.stream(index_batch, tasks, count)) if count else None

    def _reported(self, batches: Iterator[tuple[Result, list[str]]]) -> Iterator[Result]:
        for result, losses in batches:
            for loss in losses:
                self._report(loss)
            yield result

    def _report(self, loss: str) -> None:
        self._losses += 1
        more = " --verbose names any further pages." * (self._losses == _MAX_WARNINGS)
        log.log(logging.WARNING if self._losses <= _MAX_WARNINGS else logging.INFO, "%s%s", loss, more)

    def _rows(self) -> Iterator[dict[str, Any]]:
        return as_dicts(self._tables.db.execute(f"from {self._pages.source} order by file, file_row"))

    def _batches(self) -> Iterator[list[dict[str, Any]]]:
        batch: list[dict[str, Any]] = []
        chars = 0
        for row in self._rows():
            batch.append(row)
            chars += row["text_length"] or 0
            if len(batch) == _BATCH_PAGES or chars >= _BATCH_CHARS:
                yield batch
                batch, chars = [], 0
        if batch:
            yield batch


@dataclass(frozen=True)
class IndexTask(Generic[Result]):
    folder: CrawlFolder
    rows: list[dict[str, Any]]
    function: Callable[[Iterator[IndexDocument]], Result]


def index_batch(task: IndexTask[Result]) -> tuple[Result, list[str]]:
    """With the losses, since a worker's log is not shown."""
    losses: list[str] = []
    return task.function(_documents(task.folder, iter(task.rows), losses.append)), losses


def _limits_passed(page: dict[str, Any]) -> str:
    cells, fields = page["cells"] or (), page["fields"]
    sizes = {
        f"{MAX_CHARS:,} characters": len(page["text"]) > MAX_CHARS,
        f"{MAX_FIELDS} fields": len(fields) > MAX_FIELDS,
        f"{MAX_VALUES} values of a field": any(isinstance(v, list) and len(v) > MAX_VALUES for v in fields.values()),
        f"{MAX_COLUMNS} columns": len({cell["column_name"] for cell in cells}) > MAX_COLUMNS,
        f"{MAX_CELLS:,} cells": len(cells) > MAX_CELLS,
    }
    return " and ".join(size for size, is_passed in sizes.items() if is_passed)


def _documents(
    folder: CrawlFolder, rows: Iterator[dict[str, Any]], report: Callable[[str], None]
) -> Iterator[IndexDocument]:
    reader = RowReader(folder, [*_COLUMNS, "structure", "cells"])
    for row in rows:
        page = reader.read(address_of(row))
        page |= {"fields": json.loads(page["fields"]), "language": page["language"] or ""}
        if limits := _limits_passed(page):
            report(f"Only the first {limits} of {page['url']} are indexed. `threshr sql` has the rest.")
        page["kind"] = row["kind"]
        page["cells"] = [Cell(**cell) for cell in (page["cells"] or ())[:MAX_CELLS]]
        page["sections"], page["formatted"] = msgspec.json.decode(page.pop("structure") or "[]", type=Structure)
        page["fields"] = {name: row[name] for name in _VERDICT if row[name] is not None} | page["fields"]
        anchors = [(anchor["anchor"], anchor["pages"]) for anchor in row["anchors"] or ()]
        yield IndexDocument(**page, anchors=anchors, boost=row["boost"])
