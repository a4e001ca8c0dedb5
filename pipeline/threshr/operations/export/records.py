"""Stream an export as typed records.

A page may be a whole book, so each loop over pages deletes its variables before the next page is read.
"""

import hashlib
import json
import logging
import uuid
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from threshr.errors import UsageError
from threshr.execution.workspace import Workspace
from threshr.operations.export.contents import Content, Row, changed_contents
from threshr.operations.export.rows import stored_rows
from threshr.operations.export.selection import START, Exported, Selection, Snapshot
from threshr.output.chunks import MarkedText
from threshr.output.inline import Style
from threshr.output.sections import link_to
from threshr.output.wording import counted
from threshr.records.corpus import Change, Changes, Chunk, Page
from threshr.store.database import as_dicts

MAX_CHUNK_WORDS = 100_000
log = logging.getLogger(__name__)
_ABOUT = ("url", "title", "language", "type", "kind", "changed_at", "duplicate_of")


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


def pages(workspace: Workspace, selection: Selection, style: Style | None) -> Iterator[Page]:
    """With no style, there is no Markdown, and no body is read."""
    with Snapshot.take(workspace, selection).opened() as exported:
        if style:
            yield from pages_with_markdown(exported, style)
        else:
            for row in as_dicts(stored_rows(exported), batch=1):
                yield page_of(row, row["text"], "")


def changes(workspace: Workspace, selection: Selection, cursor: str | None, chunking: Chunking) -> Changes:
    snapshot = chunks_snapshot(workspace, selection, cursor, chunking)

    def read() -> Iterator[Change]:
        with snapshot.opened() as exported:
            yield from chunked_pages(exported, chunking)
            yield from removals(exported)

    return Changes(str(snapshot.next_cursor), read)


def chunks_snapshot(workspace: Workspace, selection: Selection, cursor: str | None, chunking: Chunking) -> Snapshot:
    """Only content, unless a kind is asked for: a listing quotes other pages, and would crowd them out of results."""
    snapshot = Snapshot.take(workspace, replace(selection, kind=selection.kind or "content"), cursor, chunking)
    if selection.kind is None and cursor in (None, START):
        with workspace.reading(snapshot.commit) as tables:
            if count := tables.count("documents", "searchable and page_kind = 'listing'"):
                log.warning("%s gave no chunks. `--kind all` adds listings.", counted(count, "listing"))
    return snapshot


def pages_with_markdown(exported: Exported, style: Style) -> Iterator[Page]:
    for _, page in changed_contents(exported, lambda row, content: page_of(row, content.text, content.markdown(style))):
        yield page
        del page


def chunked_pages(exported: Exported, chunking: Chunking) -> Iterator[Change]:
    for row, chunks in changed_contents(exported, lambda row, content: _chunks(row, content, chunking)):
        yield Change(row["url"], chunks)
        del chunks


def removals(exported: Exported) -> Iterator[Change]:
    for url, reason in exported.tables.stream(exported.pages, "url, reason", "not is_live order by url"):
        yield Change(url, [], reason)


def page_of(row: Row, text: str, markdown: str) -> Page:
    about = {name: row[name] for name in _ABOUT}
    return Page(**about, fields=json.loads(row["fields"] or "{}"), text=text, markdown=markdown)


def _chunks(row: Row, content: Content, chunking: Chunking) -> list[Chunk]:
    fields = {name: value for name, value in json.loads(row["fields"] or "{}").items() if name != "structured"}
    about = {name: row[name] for name in ("url", "title", "language", "kind", "changed_at")}
    about |= {name: value if isinstance(value := fields.get(name), str) else None for name in ("published", "modified")}
    chunks, places = [], Counter[tuple[str, ...]]()
    marked = MarkedText(content.document, content.blocks, content.comments, chunking.style)
    for number, cut in enumerate(marked.chunks(row["title"] or "", chunking.words, chunking.overlap)):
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
                is_comment=cut.is_comment,
                text=cut.text,
                markdown=cut.markdown,
                **about,
            )
        )
    return chunks
