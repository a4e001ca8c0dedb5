"""crawl.duckdb: views for people, which find the newest commit at every query. threshr itself never reads it."""

import hashlib
from functools import cache

import duckdb

from threshr.shipped import described_by
from threshr.store.files import write_bytes, written_aside
from threshr.store.folder import CrawlFolder
from threshr.store.schemas import SEGMENT, STATE
from threshr.store.tables import connect, public_views, quoted, tables_in

# Relative paths follow the working directory and absolute ones break on a move,
# but DuckDB puts its spill folder beside the open file. The folder's name is escaped, since it is no glob.
_CRAWL_PATH = r"""create or replace macro crawl_path(p) as regexp_replace(coalesce(
    getvariable('crawl_dir'),
    nullif(regexp_extract(current_setting('temp_directory'), '^(.*)crawl\.duckdb\.tmp$', 1), ''),
    '.'), '[*?\[]', '[\0]', 'g') || '/' || p"""
# The commits are listed before the state, so a commit that is seen always finds its files.
_HEAD = "head as (select max(parse_filename(file, true)::bigint) as gen from glob(crawl_path('commits/*.json')))"


def write_shell_views(folder: CrawlFolder) -> None:
    """Create the file, or bring its views up to date in place: renaming over it would strand an open shell."""
    stamp = hashlib.sha256(_script().encode()).hexdigest().encode()
    if not folder.views_file.exists():
        with written_aside(folder.views_file) as scratch:
            _fill(folder, f"attach {quoted(scratch)} as shell (storage_version 'v1.0.0')")
    elif folder.views_stamp.exists() and folder.views_stamp.read_bytes() == stamp:
        return
    else:
        try:
            _fill(folder, f"attach {quoted(folder.views_file)} as shell")
        except (duckdb.IOException, duckdb.BinderException):
            return  # someone has it open; the next commit tries again
    write_bytes(folder.views_stamp, stamp)


def _fill(folder: CrawlFolder, attach: str) -> None:
    with connect() as db:
        db.execute(f"{attach}; use shell; set variable crawl_dir = {quoted(folder.path)}; begin; {_script()}; commit")


@cache
def _script() -> str:
    statements = [_CRAWL_PATH]
    for name, query in public_views().items():
        used = sorted(tables_in(query))
        sources = [_HEAD, *(_state(t) for t in used if t in STATE), *(_segments(t) for t in used if t in SEGMENT)]
        statements.append(f"create or replace view {name} as with {', '.join(sources)} select * from (\n{query}\n)")
        statements.append(f"comment on view {name} is {quoted(described_by(query))}")
    return ";\n".join(statements)


def _state(table: str) -> str:
    files = f"read_parquet(crawl_path('state/*/{table}.parquet'), hive_partitioning = true)"
    return f"{table} as not materialized (select * exclude (gen) from head join {files} using (gen))"


def _segments(table: str) -> str:
    files = f"read_parquet(crawl_path('segments/*/{table}/*.parquet'), hive_partitioning = true)"
    return f"{table} as not materialized (select * from {files})"
