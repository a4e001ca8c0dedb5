"""Read stored pages again from their bodies, since their marks are not stored."""

import json
import logging
from collections.abc import Callable, Iterator, Set
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any, TypeVar

from threshr.documents.plain import set_blocks
from threshr.execution.workspace import Workspace
from threshr.noise import NoiseModel
from threshr.operations.export.selection import Exported
from threshr.output.inline import Style
from threshr.output.markdown import to_markdown
from threshr.pages.process import PageProcessor
from threshr.pages.stored import address_of, locate_bodies, stored_model
from threshr.records.documents import Block, Document
from threshr.store.batches import RowAddress
from threshr.store.sql_files import filtered
from threshr.store.tables import Tables

log = logging.getLogger(__name__)

Row = dict[str, Any]
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Content:
    document: Document
    blocks: list[Block]
    text: str
    comments: Set[int] = frozenset()  # the boxes of readers' comments

    def markdown(self, style: Style) -> str:
        return to_markdown(self.document, self.blocks, style)


def contents(exported: Exported) -> Iterator[tuple[Row, Content]]:
    with closing(_Reader(exported)) as reader:
        yield from reader.pages()


def changed_contents(exported: Exported, write: Callable[[Row, Content], T]) -> Iterator[tuple[Row, T]]:
    """What `write` makes of each page, unless it made the same of the page's body at the cursor or the time.

    The crawl compares text only. Whether a new body changed a link or an image shows here.
    """
    with closing(_Reader(exported)) as reader:
        for row, content in reader.pages():
            written, earlier = write(row, content), reader.earlier_content(row)
            if earlier is None or write(row, earlier) != written:
                yield row, written
            del content, earlier, written


def content_at(workspace: Workspace, tables: Tables, url: str) -> tuple[Row, Content] | None:
    """The page at a URL, or where that redirects."""
    return next(contents(Exported(workspace, tables, tables.make("page_at", url=url))), None)


class _Reader:
    """Reads one page at a time, host by host."""

    def __init__(self, exported: Exported) -> None:
        self._exported, self._workspace, self._tables = exported, exported.workspace, exported.tables
        self._processor = PageProcessor(self._workspace.folder, self._workspace.settings, with_marks=True)
        self._model: NoiseModel | None = None
        self._newer_scope = ExitStack()
        self._newer: Tables | None = None

    def close(self) -> None:
        self._newer_scope.close()

    def pages(self) -> Iterator[tuple[Row, Content]]:
        exported, tables, host = self._exported, self._tables, None
        located = locate_bodies(tables, exported.where("is_live").pages)
        models = tables.keep(tables["models"])  # a running crawl may delete their file
        then = {"rounds": exported.after.rounds if exported.after else None, "since": exported.since}
        bodies = tables.make("bodies", located_bodies=located, exported_pages=exported.pages, **then)
        columns = tables.db.table(bodies.source).columns
        for values in tables.stream(bodies, "*", size=1):
            row = dict(zip(columns, values, strict=True))
            if row["host"] != host:
                host, self._model = row["host"], stored_model(tables, row["host"], models)
            if content := self._present_content(row):
                yield row, content
            del content

    def earlier_content(self, row: Row) -> Content | None:
        """What a page with a new body and the same text held at the cursor or the time, if that is still stored."""
        if row["earlier_file"] is None:
            return None
        try:
            return self._content(RowAddress(row["earlier_file"], row["earlier_row"]))
        except FileNotFoundError:
            return None

    def _content(self, address: RowAddress) -> Content:
        document = self._processor.stored_document(address)
        cleaned = self._processor.cleaned(document, self._model)
        return Content(cleaned.document, cleaned.illustrated_blocks, cleaned.text, cleaned.comments)

    def _present_content(self, row: Row) -> Content | None:
        """Nothing for a page that a running crawl has dropped meanwhile, which the next cursor will report."""
        try:
            content = self._content(address_of(row))
        except FileNotFoundError:
            if (address := self._moved_body(row["url"])) is None:
                return None
            content = self._content(address)
        if not content.text:
            return self._stored_text(row["url"], content.document.problem)
        loss = content.document.fields.get("truncated")  # OCR may get less far this time, or be gone
        is_another_part = loss and loss != json.loads(row["fields"]).get("truncated")
        return self._stored_text(row["url"], str(loss)) if is_another_part else content

    def _moved_body(self, url: str) -> RowAddress | None:
        """A slow reader can outlast the files of its commit, if a running crawl joins or compacts them."""
        if self._newer is None or self._newer.commit.last_segment != self._workspace.folder.head().last_segment:
            self._newer_scope.close()
            self._newer = self._newer_scope.enter_context(self._workspace.reading())
            stored = filtered(self._newer["documents"], "body_segment is not null")
            self._newer_bodies = locate_bodies(self._newer, stored)
        found = self._newer.select(self._newer_bodies, "file, file_row", "url = $url", url=url)
        return RowAddress(*found[0]) if found else None

    def _stored_text(self, url: str, problem: str) -> Content:
        log.warning("%s cannot be read again (%s), so its stored text is given without marks.", url, problem or "empty")
        [text] = self._tables.column(self._exported.rows, "text", "url = $url", url=url)
        document = Document(url)
        set_blocks(document, (Block(paragraph) for paragraph in text.split("\n\n")))
        return Content(document, document.blocks, text)
