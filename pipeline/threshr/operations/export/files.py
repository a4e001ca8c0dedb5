"""Write an export: as rows, as Markdown, as chunks for retrieval, or as the responses that the pages came from."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import starmap
from typing import IO, Any

from threshr.errors import UsageError, suggest
from threshr.execution.workspace import Workspace
from threshr.operations.export.records import Chunking, chunked_pages, pages_with_markdown, removals
from threshr.operations.export.rows import stored_rows, write_parquet
from threshr.operations.export.selection import Exported, Selection, Snapshot
from threshr.operations.export.unfinished import warn_if_unfinished
from threshr.output.front_matter import with_front_matter
from threshr.output.inline import Style
from threshr.pages.stored import address_of, locate_bodies
from threshr.records.cells import spelt
from threshr.records.corpus import Chunk
from threshr.records.documents import USUAL_FIELDS
from threshr.store.batches import RowReader
from threshr.store.database import as_dicts
from threshr.store.formats import as_readable, decoded_rows, write_csv, write_json_line, write_jsonl

FORMATS = ("jsonl", "csv", "parquet", "markdown", "warc")
# Any other name is a field's, as `kind` is where a page has such a field.
_COLUMNS = ("url", "title", "text", "language", "type", "kind", "changed_at", "deleted")
_FRONT_MATTER_FIELDS = ("author", "published", "modified")
_MAX_SUGGESTED = 50  # names, beyond which no attribute is suggested for a misspelt field
log = logging.getLogger(__name__)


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
) -> int:
    """Write the pages, and return how many, deletions included."""
    if format not in FORMATS:
        raise UsageError(f'there is no export format "{format}".', suggest(format, FORMATS, "Formats"))
    if chunking and format not in ("jsonl", "markdown"):
        raise UsageError(f"chunks cannot be written as {format}.", "use --format jsonl or --format markdown.")
    if fields and (format not in ("csv", "jsonl") or chunking):
        raise UsageError(
            "fields can be chosen only for a table of whole pages.", "use --format csv or jsonl, without --chunks."
        )
    if vectors and not (chunking and format == "jsonl"):
        raise UsageError("only chunks in JSON lines can have vectors.", "use --chunks and --format jsonl.")
    if cursor is not None and format != "jsonl":
        raise UsageError(f"{format} has no place for the next cursor.", "use --format jsonl, or --since.")
    warn_if_unfinished(workspace)
    snapshot = Snapshot.take(workspace, selection, cursor, chunking or list(fields))
    with snapshot.opened() as exported:
        if format == "warc":
            return _write_responses(exported, out)
        if format == "markdown" or chunking:
            count = (
                _write_chunks(snapshot, exported, out, format, chunking, vectors)
                if chunking
                else _write_markdown(workspace, exported, out, style)
            )
            count += _write_removals(exported, out, format, with_reasons=cursor is not None)
        elif cursor is not None:
            # A table has no links or images, so a new body with the same text changes nothing in it.
            count = _write_table(exported.where("is_live and has_new_text"), out, format, fields, with_deletions=True)
            count += _write_removals(exported, out, format, with_reasons=True)
        else:
            count = _write_table(exported, out, format, fields, with_deletions=selection.since is not None)
    if cursor is not None:
        write_json_line({"cursor": str(snapshot.next_cursor)}, out)  # last, so that an export that broke off has none
    return count


def _write_record(record: dict[str, Any], out: IO[bytes], format: str) -> None:
    if format == "markdown":
        about = {name: value for name, value in record.items() if name not in ("text", "markdown")}
        out.write(with_front_matter(about, record.get("markdown", "")).encode(errors="replace"))
    else:
        write_json_line(record, out)


def _write_markdown(workspace: Workspace, exported: Exported, out: IO[bytes], style: Style) -> int:
    count = 0
    for page in pages_with_markdown(workspace, exported, style):
        about = {"url": page.url, "title": page.title, "language": page.language, "kind": page.kind}
        about |= {name: page.fields[name] for name in _FRONT_MATTER_FIELDS if name in page.fields}
        _write_record(about | {"markdown": page.markdown}, out, "markdown")
        count += 1
        del page  # before the next is read
    return count


def _write_chunks(
    snapshot: Snapshot, exported: Exported, out: IO[bytes], format: str, chunking: Chunking, vectors: bool
) -> int:
    count = 0

    def chunks() -> Iterator[Chunk]:
        nonlocal count
        for page in chunked_pages(snapshot, exported, chunking):
            yield from page.chunks
            count += 1
            del page  # before the next is read

    records: Iterator[dict[str, Any]] = map(asdict, chunks())
    if vectors:
        from threshr.operations.export.vectors import with_vectors  # late, since it loads NumPy

        records = with_vectors(snapshot.workspace, chunks())
    for record in records:
        _write_record(record, out, format)
    return count


def _write_removals(exported: Exported, out: IO[bytes], format: str, *, with_reasons: bool) -> int:
    for page in removals(exported):
        _write_record(
            {"url": page.url, "deleted": True} | ({"reason": page.reason} if with_reasons else {}), out, format
        )
    return exported.where("not is_live").count()


def _write_table(
    exported: Exported, out: IO[bytes], format: str, fields: Sequence[str], *, with_deletions: bool
) -> int:
    if fields:
        _write_fields(exported, out, format, fields, with_deletions=with_deletions)
    else:
        _write_rows(exported, out, format, with_deletions=with_deletions)
    return exported.count()


def _write_rows(exported: Exported, out: IO[bytes], format: str, *, with_deletions: bool) -> None:
    wanted = "*" if with_deletions else "* exclude (deleted)"
    if format == "parquet":
        write_parquet(exported, wanted, out)
        return
    result = stored_rows(exported, wanted)
    columns = [column[0] for column in result.description or ()]

    def with_fields(row: tuple[Any, ...]) -> list[Any]:
        fields = row[columns.index("fields")] or {}
        return [*row, *(as_readable(fields.get(name)) for name in USUAL_FIELDS)]

    if format == "csv":
        write_csv([*columns, *USUAL_FIELDS], map(with_fields, decoded_rows(result)), out)
    else:
        write_jsonl(columns, decoded_rows(result), out)


def _write_fields(
    exported: Exported, out: IO[bytes], format: str, fields: Sequence[str], *, with_deletions: bool
) -> None:
    """A column for each field. `attributes.Weight`, `attributes.weight` and `weight` are one of a page's attributes."""
    names = list(dict.fromkeys(["url", *fields, *["deleted"] * with_deletions]))
    columns = [name for name in _COLUMNS if name in names]
    result = stored_rows(exported, ", ".join(["fields", *columns]))
    missing, known = set(names) - set(columns), set(_COLUMNS)

    def flat(own: dict[str, Any] | None, *values: Any) -> list[Any]:
        own = own or {}
        attributes = own["attributes"] if isinstance(own.get("attributes"), dict) else {}
        page = dict(zip(columns, values, strict=True))
        by_column = {spelt(label): value for label, value in reversed(attributes.items())}
        prefixed = {f"attributes.{label}": value for label, value in (by_column | attributes).items()}
        page = by_column | page | own | prefixed | {"url": page["url"]}
        missing.difference_update(page)
        known.update(own, by_column if len(known) < _MAX_SUGGESTED else ())
        return [page.get(name) for name in names]

    (write_csv if format == "csv" else write_jsonl)(names, starmap(flat, decoded_rows(result)), out)
    for name in sorted(missing):
        log.warning('No exported page has the field "%s": %s', name, suggest(name, known, "Fields"))


def _write_responses(exported: Exported, out: IO[bytes]) -> int:
    from threshr.store import warc

    tables = exported.tables
    located = locate_bodies(tables, exported.where("is_live").pages)
    reader = RowReader(tables.folder, warc.COLUMNS)
    rows = as_dicts(tables.run("export/warc_responses", located_bodies=located))
    warc.write_warc((reader.read(address_of(row)) for row in rows), out)
    return tables.count(located)
