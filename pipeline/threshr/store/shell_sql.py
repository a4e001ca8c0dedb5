"""The definitions in crawl.duckdb: the public views, the ready queries as table macros, and the crawl's tables.

Each holds its whole query as text, which `query()` reads at every use. So any DuckDB from 1.4 on parses it in its own
way, nothing in it can resolve to another attached crawl, and creating it costs no planning: meanwhile a variable
stands in for the text, with a query that only has the right columns.
"""

from collections.abc import Mapping
from functools import cache

from threshr.store.database import identifier, quoted, schema_option
from threshr.store.folder import LATEST_COMMIT
from threshr.store.layouts import Layout
from threshr.store.schemas import SEGMENT, SHARD_COLUMNS, TABLES
from threshr.store.sql_files import Relation, SqlFile, dependencies, model, public_views, ready_queries, sql_file

# Relative paths follow the working directory and absolute ones break on a move,
# but DuckDB puts its spill folder beside the open file. The folder's name is escaped, since it is no glob.
_FOLDER = r"""regexp_replace(coalesce(getvariable('crawl_dir_{tag}'), getvariable('crawl_dir'),
    nullif(regexp_extract(current_setting('temp_directory'), '^(.*)crawl\.duckdb\.tmp$', 1), ''), '.'),
    '[*?\[]', '[\0]', 'g')"""
_COMMITS = f"{_FOLDER} || '/commits/[0-9]*.json'"
# A view cannot tell where its file lies, so it checks that the folder which it was given is its crawl's.
_CHECKED_COMMIT = f"""case
        when not starts_with(coalesce(json_extract_string(content, '$.crawl_id'), ''), '{{tag}}') then error(
            'The folder ' || {_FOLDER} || ' holds another crawl than these views. '
            || 'Name theirs: SET VARIABLE crawl_dir_{{tag}} = ''the/folder'';')
        when (select count(*) from duckdb_schemas() where schema_name = 'crawl_{{tag}}') > 1 then error(
            'Two copies of one crawl are attached, which the views cannot tell apart. Open each by itself.')
        else content::json
    end"""
# The commits are listed only once, since two listings differ when one lands between them, and before any other file,
# so that a commit that is seen always finds its files. If the newest is lost, its copy stands in, but not one that was
# written after the query began, whose files may not have been listed.
_HEAD = f"""head as materialized (
    select {_CHECKED_COMMIT} as head_commit
    from (
        (select content from read_text({_COMMITS}) order by filename desc limit 1)
        union all
        select content from read_text({_FOLDER} || '/{LATEST_COMMIT}')
        where last_modified < now() - interval 1 second and json_valid(content)
    )
    order by json_extract(content, '$.number')::bigint desc
    limit 1
)"""
_SEGMENT_COLUMNS = r"* exclude (origin), coalesce(origin, regexp_extract(filename, 'segment=(\d+)[^=]*$', 1)::integer)"
_SEGMENT_COLUMNS += " as segment"
_SINCE = "coalesce('''' || replace(since::text, '''', '''''') || '''', 'null')"


def shell_script(crawl_id: str) -> str:
    return _tagged(_definitions(), crawl_id)


def table_view(layout: Layout, crawl_id: str) -> str:
    """The statements that define the view of a table. Its names and units are crawled, so they are put in last."""
    rows = sql_file("tables/typed_rows")
    query = layout.query(Relation(f"({rows.query({}, layout.parameters.__getitem__)}\n)"))
    text = quoted(f"{_tagged(_with_sources(rows), crawl_id)} {query}")
    columns = {column.name: column.sql_type for column in layout.table.columns}
    return _view(identifier(layout.table.name), columns, _read_at_each_use(text))


def macro_name(ready_query: SqlFile) -> str:
    return ready_query.name.replace("-", "_")


def stored_tables() -> tuple[str, ...]:
    """The stored tables that the definitions may read."""
    return tuple(sorted({name for view in public_views() for name in dependencies(view)} & TABLES.keys()))


@cache
def _definitions() -> str:
    statements = ["create schema if not exists crawl_{tag}"]
    for name, view in public_views().items():
        statements += [
            _view(name, view.columns, _deferred(view)),
            f"comment on view {name} is {quoted(view.description)}",
        ]
    for file in ready_queries().values():
        parameters = "since := null" * ("{{since}}" in file.text)
        statements.append(f"create or replace macro {macro_name(file)}({parameters}) as table {_deferred(file)}")
    return "\n;".join(statements)


def _tagged(text: str, crawl_id: str) -> str:
    return text.replace("{tag}", crawl_id[:8])


def _view(name: str, columns: Mapping[str, str], query: str) -> str:
    stand_in = "select " + ", ".join(f"null::{kind} as {identifier(column)}" for column, kind in columns.items())
    return f"set variable threshr_stand_in = {quoted(stand_in)}\n;create or replace view {name} as {query}"


def _deferred(file: SqlFile) -> str:
    text = quoted(f"{_with_sources(file)} select * from (\n{file.code}\n)")
    if "$since" in text:
        text = f"replace({text}, '$since', {_SINCE})"
    return _read_at_each_use(text)


def _read_at_each_use(text: str) -> str:
    return f"select * from query(coalesce(getvariable('threshr_stand_in'), {text}))"


def _with_sources(file: SqlFile) -> str:
    """All that it reads stands in one list, since DuckDB 1.4 takes exponential time to plan nested ones."""
    named = ", ".join(f"{name} as not materialized (\n{query}\n)" for name, query in _sources(file).items())
    return f"with {_HEAD}, {named}"


def _sources(file: SqlFile) -> dict[str, str]:
    """The query for each table that it reads, directly or not, after those that it reads in turn."""
    sources: dict[str, str] = {}
    for name in file.reads:
        view = model(name)
        sources |= _sources(view) | {name: view.code} if view else {name: _stored(name)}
    return sources


def _stored(table: str) -> str:
    """`read_parquet` takes no subquery, so a glob offers the candidates, and the commit says which of them count."""
    if table == "shards":
        columns = ", ".join(f'"{name}": "{kind}"' for name, kind in SHARD_COLUMNS.items())
        return f"select unnest(from_json(head_commit -> 'shards', '[{{{columns}}}]'), recursive := true) from head"
    in_segment = table in SEGMENT
    pattern = f"{_FOLDER} || " + (f"'/segments/*/{table}/*.parquet'" if in_segment else f"'/state/*/{table}.*parquet'")
    name = rf"regexp_extract(file, '{'segments/[^/]+' if in_segment else 'state'}/[^/]+/[^/]+$')"
    return f"""select {_SEGMENT_COLUMNS if in_segment else "*"}
        from read_parquet({pattern}, hive_partitioning = false, {schema_option(table)})
        where filename in (
            select coalesce(file, error(named || ' is missing: run `threshr verify`'))
            from (select unnest(json_extract_string(head_commit, '$.files.{table}[*].name')) as named from head)
            left join glob({pattern}) on {name} = named
        )"""
