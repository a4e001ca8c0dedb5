"""Write rows as JSON lines and CSV, for `export` and `sql`."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, time
from typing import IO, Any

import duckdb
import msgspec

from threshr.records.printable import without_controls

LONG_TEXT = 2**20  # characters, from which on a copy is worth avoiding
_FORMULA_STARTS = ("=", "+", "-", "@", "\t")
# JSON allows them raw, but a terminal obeys DEL and C1 controls, and some readers end a line at U+2028 or U+2029.
# One pattern each, since a literal start is found many times faster than an alternation.
_ESCAPED_IN_JSON = [re.compile(pattern) for pattern in (rb"\x7f", rb"\xc2[\x80-\x9f]", rb"\xe2\x80[\xa8\xa9]")]
_encoder = msgspec.json.Encoder(enc_hook=str, decimal_format="number")


def decoded_rows(result: duckdb.DuckDBPyConnection) -> Iterator[tuple[Any, ...]]:
    """The result's rows, with each JSON column as a value rather than as text."""
    is_json = [str(column[1]) == "JSON" for column in result.description or ()]

    def decoded(row: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(json.loads(v) if flag and v else v for v, flag in zip(row, is_json, strict=True))

    # A row may be a whole book, so no variable here or in the writers keeps it while the next is fetched.
    return map(decoded, iter(result.fetchone, None))


def write_json_line(record: Any, out: IO[bytes]) -> None:
    encoded = _json(record)
    out.writelines([encoded + b"\n"] if len(encoded) < LONG_TEXT else [encoded, b"\n"])


def _json(value: Any) -> bytes:
    encoded = _encoder.encode(value)
    for pattern in _ESCAPED_IN_JSON:
        encoded = pattern.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), encoded)
    return encoded


def write_jsonl(columns: Sequence[str], rows: Iterable[Sequence[Any]], out: IO[bytes]) -> None:
    for row in rows:
        write_json_line(dict(zip(columns, row, strict=True)), out)
        del row


def write_csv(columns: Sequence[str], rows: Iterable[Sequence[Any]], out: IO[bytes]) -> None:
    text = io.TextIOWrapper(out, "utf-8", newline="", write_through=True)
    try:
        writer = csv.writer(text)
        writer.writerow(map(_cell, columns))
        for row in rows:
            writer.writerow(map(_cell, row))
            del row
    finally:
        text.detach()


def as_readable(value: Any) -> Any:
    """A list as a spreadsheet's cell would have it, rather than as JSON."""
    return "; ".join(map(str, value)) if isinstance(value, list) else value


def _cell(value: Any) -> Any:
    """Format a CSV cell. Text that starts like a formula gets an apostrophe, or a spreadsheet would run it."""
    if isinstance(value, str):
        value = without_controls(value)
        return f"'{value}" if value.lstrip(" \n").startswith(_FORMULA_STARTS) else value
    if isinstance(value, date | time):
        return value.isoformat()
    return _json(value).decode() if isinstance(value, dict | list) else value
