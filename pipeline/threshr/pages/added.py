"""Documents that were not crawled: read from JSON or a table, stored as responses, and parsed like any other."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import zip_longest
from pathlib import Path
from typing import Any
from urllib.parse import quote

from threshr.errors import UsageError
from threshr.pages.added_values import read_values
from threshr.records.delimited import Layout, read_table
from threshr.records.documents import USUAL_FIELDS, Block, Box, Document
from threshr.records.fetching import Outcome, Response, body_hash
from threshr.textfiles import odd_character, read_text
from threshr.urls.normalise import Normaliser, host_of

ADDED_TYPE = "application/vnd.threshr.document+json"
MAX_ID_LENGTH = 1000
_ID_KEYS = ("id", "_id", "url")
_KEYS = {*_ID_KEYS, "title", "text", *USUAL_FIELDS}  # which may be written in any case
_JSON_START = re.compile(r"\s*+(?:[{\[]|\Z)")
_VALUE_START = re.compile(r"[^\s\[\],]")
_SHAPE = 'write one object a line, as in {"id": "7", "title": "Rye", "text": "..."}.'


def added_responses(path: Path, now: datetime) -> Iterator[Response]:
    text, normalise = read_text(path), Normaliser()
    lines_by_url: dict[str, int] = {}
    documents = []
    for number, given in _objects(text, path) if _JSON_START.match(text) else _rows(text, path):
        where = f"{path}:{number}"
        if not isinstance(given, dict):
            raise UsageError("not a JSON object.", _SHAPE, where)
        given = {
            key if (usual := key.strip().lower()) in given or usual not in _KEYS else usual: given[key] for key in given
        }
        name = next((given.pop(key) for key in _ID_KEYS if key in given), None)
        if not isinstance(name, str | int) or not 0 < len(str(name).strip()) <= MAX_ID_LENGTH:
            raise UsageError(f"needs an id of 1 to {MAX_ID_LENGTH} characters.", _SHAPE, where)
        if not {"title", "text"} & given.keys() or any(
            not isinstance(given.get(k) or "", str) for k in ("title", "text")
        ):
            raise UsageError("needs a title or a text, as a string.", _SHAPE, where)
        url = normalise(str(name)) or f"doc:{quote(str(name).strip(), safe='', errors='replace')}"
        if url in lines_by_url:
            raise UsageError(f'the id "{name}" is on line {lines_by_url[url]} too.', "give each its own id.", where)
        lines_by_url[url] = number
        documents.append((where, given))
    read_values(documents)
    for url, (_, given) in zip(lines_by_url, documents, strict=True):
        body = json.dumps(given, sort_keys=True, ensure_ascii=False).encode(errors="replace")
        yield stored_response(url, body, [("Content-Type", ADDED_TYPE)], now)


def _objects(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    """Each JSON value with the line that it starts on. They may span lines, and stand in an array."""
    decoder, line, counted, at = json.JSONDecoder(), 1, 0, 0
    while start := _VALUE_START.search(text, at):
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        try:
            value, at = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            cause = f"not valid JSON: {error.msg}, at column {error.colno}{odd_character(text[error.pos :][:1])}."
            raise UsageError(cause, _SHAPE, f"{path}:{error.lineno}") from None
        except (ValueError, RecursionError):
            raise UsageError(
                "not valid JSON: it is nested too deeply, or a number is too long.", _SHAPE, f"{path}:{line}"
            ) from None
        yield line, value


def _rows(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    def header_rank(cells: list[str]) -> int:
        names = {cell.lower() for cell in cells}
        return 2 * bool(names.intersection(_ID_KEYS) and names & {"title", "text"})

    names, rows = read_table(text, path, Layout(header_rank, lambda cells: False, lambda line: False))
    if not names:
        raise UsageError("is not valid JSON, nor a table with the columns id, and title or text.", _SHAPE, f"{path}:1")
    for line, cells in rows:
        if unnamed := [cell for name, cell in zip_longest(names, cells) if cell and not name]:
            fix = "put a cell that holds the delimiter in quotes, or name each column in the header."
            raise UsageError(f'"{unnamed[0][:50]}" stands in a column that has no name.', fix, f"{path}:{line}")
        yield line, {name: cell for name, cell in zip(names, cells, strict=False) if cell}


def stored_response(url: str, body: bytes, headers: list[tuple[str, str]], now: datetime) -> Response:
    response = Response(url, host_of(url), now, Outcome.OK, http_status=200, headers=headers, body=body)
    response.body_hash = body_hash(response)
    return response


def added_document(url: str, body: bytes) -> Document:
    fields = json.loads(body)
    title, text = fields.pop("title", "") or "", fields.pop("text", "") or ""
    document = Document(url, type="text", title=" ".join(title.split()), fields=fields)
    if content := text.strip() or document.title:
        document.boxes = [Box("body", end=1, stop=1)]
        document.blocks = [Block(content, pieces=(content,))]
    return document
