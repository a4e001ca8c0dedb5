"""Write a flat table of the pages, with a column for each field that the user names."""

import json
import logging
from collections.abc import Iterator, Sequence
from typing import IO, Any

from threshr.errors import suggest
from threshr.operations.export.contents import Content, Row, changed_contents
from threshr.operations.export.rows import stored_rows
from threshr.operations.export.selection import Exported
from threshr.output.inline import Style
from threshr.records.cells import spelt
from threshr.store.formats import decoded_rows, write_csv, write_jsonl

MARKDOWN = "markdown"  # the one column that is not stored
# Any other name is a field's, as `kind` is where a page has such a field.
_COLUMNS = ("url", "title", "text", MARKDOWN, "language", "type", "kind", "changed_at", "deleted")
_MAX_SUGGESTED = 50  # names, beyond which no attribute is suggested for a misspelt field
log = logging.getLogger(__name__)


def write_fields(
    exported: Exported, out: IO[bytes], format: str, fields: Sequence[str], style: Style, *, with_deletions: bool
) -> int:
    """`attributes.Weight`, `attributes.weight` and `weight` are one of a page's attributes. Returns the rows' count."""
    names = list(dict.fromkeys(["url", *fields, *["deleted"] * with_deletions]))
    columns = [name for name in _COLUMNS if name in names]
    missing, known, count = set(names) - set(columns), set(_COLUMNS), 0

    def flat(row: Row) -> list[Any]:
        nonlocal count
        count += 1
        own = row["fields"] or {}
        attributes = own["attributes"] if isinstance(own.get("attributes"), dict) else {}
        by_column = {spelt(label): value for label, value in reversed(attributes.items())}
        prefixed = {f"attributes.{label}": value for label, value in (by_column | attributes).items()}
        page = by_column | {name: row.get(name) for name in columns} | own | prefixed | {"url": row["url"]}
        missing.difference_update(page)
        known.update(own, by_column if len(known) < _MAX_SUGGESTED else ())
        return [page.get(name) for name in names]

    rows = _with_markdown(exported, columns, style) if MARKDOWN in names else _stored(exported, columns)
    (write_csv if format == "csv" else write_jsonl)(names, map(flat, rows), out)
    for name in sorted(missing):
        log.warning('No exported page has the field "%s": %s', name, suggest(name, known, "Fields"))
    return count


def _stored(exported: Exported, columns: Sequence[str]) -> Iterator[Row]:
    names = ["fields", *(name for name in columns if name != MARKDOWN)]
    rows = decoded_rows(stored_rows(exported, ", ".join(names)))
    return map(lambda values: dict(zip(names, values, strict=True)), rows)  # noqa: C417 (a loop would hold the last row)


def _with_markdown(exported: Exported, columns: Sequence[str], style: Style) -> Iterator[Row]:
    def written(_row: Row, content: Content) -> Row:
        return {"text": content.text, MARKDOWN: content.markdown(style)}

    for row, texts in changed_contents(exported, written):
        yield row | texts | {"fields": json.loads(row["fields"] or "{}"), "deleted": False}
        del texts
    if (deleted := exported.where("not is_live")).count():
        yield from _stored(deleted, columns)
