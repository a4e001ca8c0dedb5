"""Write an export: as rows, as Markdown, as chunks for retrieval, as llms.txt, or as the pages' responses."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import IO, Any

from threshr.execution.workspace import Workspace
from threshr.operations.export.fields import MARKDOWN, write_fields
from threshr.operations.export.page_files import markdown_file
from threshr.operations.export.records import Chunking, chunked_pages, chunks_snapshot, pages_with_markdown, removals
from threshr.operations.export.rows import stored_rows, write_stored_parquet
from threshr.operations.export.selection import Exported, Selection, Snapshot
from threshr.operations.export.unfinished import warn_if_unfinished
from threshr.output.front_matter import with_front_matter
from threshr.output.inline import Style
from threshr.pages.stored import address_of, locate_bodies
from threshr.records.corpus import Chunk
from threshr.records.documents import USUAL_FIELDS
from threshr.store.batches import RowReader
from threshr.store.database import as_dicts
from threshr.store.formats import as_readable, decoded_rows, write_csv, write_json_line, write_jsonl


def export(
    workspace: Workspace,
    out: IO[bytes],
    format: str,
    selection: Selection,
    *,
    style: Style,
    chunking: Chunking | None,
    fields: Sequence[str],
    cursor: str | None,
    vectors: bool = False,
    full: bool = False,
) -> int:
    """Write the pages, and return how many, deletions included. The options have passed `checked_format`."""
    warn_if_unfinished(workspace)
    has_markdown = MARKDOWN in fields
    if chunking:
        snapshot = chunks_snapshot(workspace, selection, cursor, chunking)
    else:
        snapshot = Snapshot.take(workspace, selection, cursor, [*fields, *[style] * has_markdown])
    with snapshot.opened() as exported:
        if format == "warc":
            return _write_responses(exported, out)
        if format == "llms-txt":
            from threshr.operations.export.llms_txt import write_llms_txt  # late, so that other formats start sooner

            return write_llms_txt(exported, out, style if full else None)
        if chunking:
            count = _write_chunks(exported, out, format, chunking, vectors)
        elif format == "markdown":
            count = _write_markdown(exported, out, style)
        else:
            with_deletions = cursor is not None or selection.since is not None
            listed = exported if cursor is None else exported.where("is_live")
            if not has_markdown:  # only that has links and images, so a new body with the same text changes no column
                listed = listed.where("has_new_text")
            if fields:
                count = write_fields(listed, out, format, fields, style, with_deletions=with_deletions)
            else:
                count = _write_rows(listed, out, format, with_deletions=with_deletions)
        if chunking or format == "markdown" or cursor is not None:  # other rows have the removals among them
            count += _write_removals(exported, out, format, with_reasons=cursor is not None)
    if cursor is not None:
        write_json_line({"cursor": str(snapshot.next_cursor)}, out)  # last, so that an export that broke off has none
    return count


def _write_record(record: dict[str, Any], out: IO[bytes], format: str) -> None:
    if format == "markdown":
        about = {name: value for name, value in record.items() if name not in ("text", "markdown")}
        out.write(with_front_matter(about, record.get("markdown", "")).encode(errors="replace"))
    else:
        write_json_line(record, out)


def _write_markdown(exported: Exported, out: IO[bytes], style: Style) -> int:
    count = 0
    for page in pages_with_markdown(exported, style):
        out.write(markdown_file(page))
        count += 1
        del page  # before the next is read
    return count


def _write_chunks(exported: Exported, out: IO[bytes], format: str, chunking: Chunking, vectors: bool) -> int:
    count = 0

    def chunks() -> Iterator[Chunk]:
        nonlocal count
        for page in chunked_pages(exported, chunking):
            yield from page.chunks
            count += 1
            del page  # before the next is read

    records: Iterator[dict[str, Any]] = map(asdict, chunks())
    if vectors:
        from threshr.operations.export.vectors import with_vectors  # late, since it loads NumPy

        records = with_vectors(exported.workspace, chunks())
    for record in records:
        _write_record(record, out, format)
    return count


def _write_removals(exported: Exported, out: IO[bytes], format: str, *, with_reasons: bool) -> int:
    for page in removals(exported):
        reason = {"reason": page.reason} if with_reasons else {}
        _write_record({"url": page.url, "deleted": True} | reason, out, format)
    return exported.where("not is_live").count()


def _write_rows(exported: Exported, out: IO[bytes], format: str, *, with_deletions: bool) -> int:
    wanted = "*" if with_deletions else "* exclude (deleted)"
    if format == "parquet":
        return write_stored_parquet(exported, wanted, out)
    result = stored_rows(exported, wanted)
    columns = [column[0] for column in result.description or ()]

    def with_fields(row: tuple[Any, ...]) -> list[Any]:
        fields = row[columns.index("fields")] or {}
        return [*row, *(as_readable(fields.get(name)) for name in USUAL_FIELDS)]

    if format == "csv":
        write_csv([*columns, *USUAL_FIELDS], map(with_fields, decoded_rows(result)), out)
    else:
        write_jsonl(columns, decoded_rows(result), out)
    return exported.count()


def _write_responses(exported: Exported, out: IO[bytes]) -> int:
    from threshr.store import warc

    tables = exported.tables
    located = locate_bodies(tables, exported.where("is_live").pages)
    reader = RowReader(tables.folder, warc.COLUMNS)
    rows = as_dicts(tables.run("export/warc_responses", located_bodies=located))
    warc.write_warc((reader.read(address_of(row)) for row in rows), out)
    return tables.count(located, "url like 'http%'")  # an added document was never a response
