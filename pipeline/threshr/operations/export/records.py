"""Stream an export as typed records. Structure is not stored, so each page is read again from its body.

A page may be a whole book, so each loop over pages deletes its variables before the next page is read.
"""

import hashlib
import json
import logging
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from threshr.documents.plain import set_blocks
from threshr.errors import UsageError
from threshr.execution.workspace import Workspace
from threshr.noise import NoiseModel, clean
from threshr.operations.export.rows import stored_rows
from threshr.operations.export.selection import Exported, Selection, Snapshot
from threshr.output.chunks import link_to, to_chunks
from threshr.output.inline import Style
from threshr.output.markdown import to_markdown
from threshr.pages.process import PageProcessor
from threshr.pages.stored import address_of, locate_bodies, stored_model
from threshr.records.corpus import Change, Changes, Chunk, Page
from threshr.records.documents import Block, Document
from threshr.store.batches import RowAddress
from threshr.store.database import as_dicts
from threshr.store.sql_files import filtered
from threshr.store.tables import Tables

MAX_CHUNK_WORDS = 100_000
_ABOUT = ("url", "title", "language", "type", "kind", "changed_at", "duplicate_of")
log = logging.getLogger(__name__)

Row = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Chunking:
    words: int
    overlap: int
    style: Style

    def __post_init__(self) -> None:
        if not 0 < self.words <= MAX_CHUNK_WORDS:
            raise UsageError(f"a chunk cannot have {self.words} words.", f"give 1 to {MAX_CHUNK_WORDS:,}.")
        if not 0 <= self.overlap <= self.words // 2:
            cause = f"chunks of {self.words} words cannot overlap by {self.overlap}."
            raise UsageError(cause, f"give an overlap of 0 to {self.words // 2}.")


@dataclass(frozen=True, slots=True)
class _Content:
    document: Document
    blocks: list[Block]
    text: str


def pages(workspace: Workspace, selection: Selection, style: Style | None) -> Iterator[Page]:
    """With no style, there is no Markdown, and no body is read."""
    with Snapshot.take(workspace, selection).opened() as exported:
        if style:
            yield from pages_with_markdown(workspace, exported, style)
        else:
            for row in as_dicts(stored_rows(exported), batch=1):
                yield _page(row, row["text"], "")


def changes(workspace: Workspace, selection: Selection, cursor: str | None, chunking: Chunking) -> Changes:
    snapshot = Snapshot.take(workspace, selection, cursor, chunking)

    def read() -> Iterator[Change]:
        with snapshot.opened() as exported:
            yield from chunked_pages(snapshot, exported, chunking)
            yield from removals(exported)

    return Changes(str(snapshot.next_cursor), read)


def pages_with_markdown(workspace: Workspace, exported: Exported, style: Style) -> Iterator[Page]:
    with ExitStack() as stack:
        for row, content in _Reader(workspace, exported, stack).pages(rounds=None):
            yield _page(row, content.text, to_markdown(content.document, content.blocks, style))
            del content


def chunked_pages(snapshot: Snapshot, exported: Exported, chunking: Chunking) -> Iterator[Change]:
    with ExitStack() as stack:
        reader = _Reader(snapshot.workspace, exported, stack)
        for row, content in reader.pages(snapshot.after.rounds if snapshot.after else None):
            chunks = _chunks(row, content, chunking)
            # The crawl compares text only. Whether a new body changed a link or an image shows here.
            earlier = reader.earlier_content(row)
            if earlier is None or _chunks(row, earlier, chunking) != chunks:
                yield Change(row["url"], chunks)
            del content, earlier, chunks


def removals(exported: Exported) -> Iterator[Change]:
    for url, reason in exported.tables.stream(exported.pages, "url, reason", "not is_live order by url"):
        yield Change(url, [], reason)


def _page(row: Row, text: str, markdown: str) -> Page:
    about = {name: row[name] for name in _ABOUT}
    return Page(**about, fields=json.loads(row["fields"] or "{}"), text=text, markdown=markdown)


def _chunks(row: Row, content: _Content, chunking: Chunking) -> list[Chunk]:
    fields = {name: value for name, value in json.loads(row["fields"] or "{}").items() if name != "structured"}
    about = {name: row[name] for name in ("url", "title", "language", "kind", "changed_at")}
    about |= {name: value if isinstance(value := fields.get(name), str) else None for name in ("published", "modified")}
    chunks, places = [], Counter[tuple[str, ...]]()
    for number, cut in enumerate(
        to_chunks(content.document, content.blocks, chunking.words, chunking.overlap, chunking.style)
    ):
        # Sections under the same headings are told apart by their order.
        places[tuple(cut.headings)] += cut.part == 0
        place = json.dumps([row["url"], cut.headings, places[tuple(cut.headings)], cut.part])
        chunks.append(
            Chunk(
                id=str(uuid.uuid5(uuid.NAMESPACE_URL, place)),
                hash=hashlib.sha256(json.dumps([cut.headings, cut.text, cut.markdown]).encode()).hexdigest()[:32],
                link=link_to(row["url"], cut.anchor),
                fields=fields,
                chunk=number,
                page=cut.page,
                headings=cut.headings,
                text=cut.text,
                markdown=cut.markdown,
                **about,
            )
        )
    return chunks


class _Reader:
    """Reads one page at a time, host by host."""

    def __init__(self, workspace: Workspace, exported: Exported, stack: ExitStack) -> None:
        self._workspace, self._exported, self._tables = workspace, exported, exported.tables
        self._processor = PageProcessor(workspace.folder, workspace.settings, with_marks=True)
        self._model: NoiseModel | None = None
        self._newer_scope = stack.enter_context(ExitStack())
        self._newer: Tables | None = None

    def pages(self, rounds: int | None) -> Iterator[tuple[Row, _Content]]:
        """`rounds` is the cursor's, if there is one."""
        tables, host = self._tables, None
        located = locate_bodies(tables, self._exported.where("is_live").pages)
        models = tables.keep(tables["models"])  # a running crawl may delete their file
        bodies = tables.make("bodies", located_bodies=located, exported_pages=self._exported.pages, rounds=rounds)
        columns = tables.db.table(bodies.source).columns
        for values in tables.stream(bodies, "*", size=1):
            row = dict(zip(columns, values, strict=True))
            if row["host"] != host:
                host, self._model = row["host"], stored_model(tables, row["host"], models)
            if content := self._present_content(row):
                yield row, content
            del content

    def earlier_content(self, row: Row) -> _Content | None:
        """What a page with a new body and the same text held at the cursor, if that is still stored."""
        if row["earlier_file"] is None:
            return None
        try:
            return self._content(RowAddress(row["earlier_file"], row["earlier_row"]))
        except FileNotFoundError:
            return None

    def _content(self, address: RowAddress) -> _Content:
        """The rest of a parse is stored, and making it again would copy the text several times."""
        document = self._processor.stored_document(address)
        try:
            cleaned = clean(document, self._model, self._workspace.settings.noise)
        except Exception:  # the processor meets the same error, logs it, and keeps the text as the parse did
            cleaned = self._processor.page(document, self._model).cleaned
        return _Content(cleaned.document, cleaned.illustrated_blocks, cleaned.text)

    def _present_content(self, row: Row) -> _Content | None:
        """Nothing for a page that a running crawl has dropped meanwhile, which the next cursor will report."""
        try:
            content = self._content(address_of(row))
        except FileNotFoundError:
            if (address := self._moved_body(row["url"])) is None:
                return None
            content = self._content(address)
        return content if content.text else self._stored_text(row["url"], content.document.problem)

    def _moved_body(self, url: str) -> RowAddress | None:
        """A slow reader can outlast the files of its commit, if a running crawl joins or compacts them."""
        if self._newer is None or self._newer.commit.last_segment != self._workspace.folder.head().last_segment:
            self._newer_scope.close()
            self._newer = self._newer_scope.enter_context(self._workspace.reading())
            stored = filtered(self._newer["documents"], "body_segment is not null")
            self._newer_bodies = locate_bodies(self._newer, stored)
        found = self._newer.select(self._newer_bodies, "file, file_row", "url = $url", url=url)
        return RowAddress(*found[0]) if found else None

    def _stored_text(self, url: str, problem: str) -> _Content:
        log.warning("%s cannot be read again (%s), so its stored text is given without marks.", url, problem or "empty")
        [text] = self._tables.column(self._exported.rows, "text", "url = $url", url=url)
        document = Document(url)
        set_blocks(document, (Block(paragraph) for paragraph in text.split("\n\n")))
        return _Content(document, document.blocks, text)
