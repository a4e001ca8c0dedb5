"""Read query files and relevance judgments."""

import logging
import re
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

from threshr.errors import UsageError
from threshr.records.delimited import Layout, Row, read_table
from threshr.textfiles import read_text

log = logging.getLogger(__name__)

MAX_QUERIES = 1_000_000
Judgments = dict[str, dict[str, int]]  # query id -> document key -> grade
_ID_HEADING = re.compile(r"(?:q|query|topic)?[ _-]?(?:id|no|number)|query|topic", re.IGNORECASE)
_QUERY_HEADING = re.compile(r"(?:search )?(?:query(?:[ _-]?text)?|queries|text|question|title|words)", re.IGNORECASE)
_GRADE = re.compile(r"([+-]?[0-9]{1,3})(?:[.,]0+)?")
_COMMENT = re.compile(r"\s*#(?!\S+\t)")
_ORIGIN = re.compile(r"(https?://[^/?#]*)/?([^#]*)", re.IGNORECASE)


def document_key(name: str) -> str:
    """Return the key that matches a judgment's id to a result's URL: `doc:a%20b` is `a b`; URLs are normalised."""
    if url := _ORIGIN.match(name):
        return f"{url[1].lower()}/{unquote(url[2])}"
    return unquote(name.removeprefix("doc:"))


def read_queries(path: Path) -> dict[str, str]:
    """Read `id<TAB>query` lines, or a spreadsheet's CSV with those two columns and perhaps others."""
    names, found = read_table(read_text(path), path, Layout(_header_rank, _is_query, _COMMENT.match))
    rows = list(found)
    id_column, query_column, width = (*_named_columns(names), len(names)) if names else _filled_columns(rows, path)
    queries: dict[str, str] = {}
    for line, cells in rows:
        where = f"{path}:{line}"
        if len(cells) <= max(id_column, query_column):
            cause = "the line has no tab, or other delimiter of the file, before its query."
            raise UsageError(cause, "write an id, a tab, and the query's words.", where)
        query_id, query = cells[id_column], " ".join(cells[query_column].split())
        if any(cells[width:]):
            fix = "put a query that holds the delimiter in quotes, or name each column in a header row."
            raise UsageError(f"the line has {len(cells)} columns, and the first has {width}.", fix, where)
        if len(query_id.split()) != 1:
            raise UsageError(f"{query_id[:50]!r} is not an id.", "start the line with one word, and a tab.", where)
        if not query:
            raise UsageError(f"the id {query_id[:50]!r} has no query.", "add its words, or take the line out.", where)
        if query_id in queries:
            raise UsageError(f"the id {query_id[:50]!r} is used twice.", "give each query an id of its own.", where)
        queries[query_id] = query
    if not 0 < len(queries) <= MAX_QUERIES:
        fix = f"give 1 to {MAX_QUERIES:,} lines of an id, a tab and a query."
        raise UsageError(f"holds {len(queries):,} queries.", fix, str(path))
    return queries


def _header_rank(cells: list[str]) -> int:
    """Two known headings count for more than a first cell that names an id."""
    has_id, has_query = (any(map(heading.fullmatch, cells)) for heading in (_ID_HEADING, _QUERY_HEADING))
    known = sum(bool(_ID_HEADING.fullmatch(cell) or _QUERY_HEADING.fullmatch(cell)) for cell in cells)
    return 2 if has_id and has_query and known > 1 else int(len(cells) > 1 and bool(_ID_HEADING.fullmatch(cells[0])))


def _is_query(cells: list[str]) -> bool:
    filled = list(filter(None, cells))
    return len(filled) > 1 and bool(re.fullmatch(r"[^\s,;|]+", filled[0])) and not _header_rank(cells)


def _named_columns(names: list[str]) -> tuple[int, int]:
    ids = [column for column, name in enumerate(names) if _ID_HEADING.fullmatch(name)]
    id_column = next((column for column in ids if not _QUERY_HEADING.fullmatch(names[column])), ids[0])
    named = (column for column, name in enumerate(names) if _QUERY_HEADING.fullmatch(name) and column != id_column)
    return id_column, next(named, 1)


def _filled_columns(rows: list[Row], path: Path) -> tuple[int, int, int]:
    """With no header: the columns of the id and the query, and how many columns there are."""
    filled = sorted({column for row in rows for column, cell in enumerate(row.cells) if cell})
    id_column, query_column = filled[:2] if len(filled) > 1 else (0, 1)
    if rows and not any(rows[0].cells[query_column + 1 :]):
        return id_column, query_column, max(len(rows[0].cells), query_column + 1)
    if rows:
        if all(re.fullmatch(r"\S*\d\S*", "".join(row.cells[query_column : query_column + 1])) for row in rows):
            cause = f"has {len(filled)} columns, and the second does not look like queries."
            raise UsageError(cause, "add a header row that names the columns id and query.", str(path))
        log.warning("%s has %d columns and no header: the first two are read as id and query.", path, len(filled))
    return id_column, query_column, len(rows[0].cells) if rows else 2


def read_judgments(path: Path) -> Judgments:
    """Read TREC's `query 0 document grade` lines, or the same without the 0."""
    judgments: Judgments = defaultdict(dict)
    width = 0
    layout = Layout(lambda cells: _header_rank(_judged(cells)), _is_judgment, _COMMENT.match)
    for row in read_table(read_text(path), path, layout).rows:
        cells, where = _judged(row.cells), f"{path}:{row.line}"
        width = width or len(cells)
        if width not in (3, 4) or len(cells) != width:
            raise UsageError(f"the line has {len(cells)} columns.", "write `query 0 document grade` on each.", where)
        if not (grade := _GRADE.fullmatch(cells[-1])):
            raise UsageError(f"the grade {cells[-1][:50]!r} is not a small whole number.", "use 0, 1, 2...", where)
        if judgments[cells[0]].setdefault(document_key(cells[-2]), int(grade[1])) != int(grade[1]):
            raise UsageError(f"{cells[-2]!r} has two grades for query {cells[0]!r}.", "keep one of them.", where)
    if not judgments:
        raise UsageError("holds no judgments.", "write `query 0 document grade` on each line.", str(path))
    return dict(judgments)


def _judged(cells: list[str]) -> list[str]:
    """TREC's own files have spaces between their columns."""
    filled = list(filter(None, cells))
    return filled if len(filled) >= 3 else [word.strip('"') for word in " ".join(filled).split()]


def _is_judgment(cells: list[str]) -> bool:
    return len(found := _judged(cells)) in (3, 4) and bool(_GRADE.fullmatch(found[-1]))
