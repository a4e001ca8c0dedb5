"""The files in sql/ are a graph of models, and a scope builds them."""

import graphlib
import json
from collections import Counter
from datetime import UTC

import duckdb
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from threshr.settings import StoreSettings
from threshr.shipped import shipped
from threshr.store.database import connect
from threshr.store.schemas import TABLES
from threshr.store.sql_files import (
    Expression,
    Relation,
    SqlFile,
    dependencies,
    literal,
    model_paths,
    public_views,
    sql_file,
)
from threshr.store.tables import Tables

PATHS = sorted(file.relative_to(shipped("sql")).with_suffix("").as_posix() for file in shipped("sql").rglob("*.sql"))
QUERIES = [sql_file(path) for path in PATHS if not path.startswith("expressions/")]
MODELS = {name: sql_file(path) for name, path in model_paths().items()}


class Anything(Expression):
    """Stands for any parameter."""

    def __getattribute__(self, name):
        return super().__getattribute__(name) if name == "split" or name.startswith("_") else self


@pytest.fixture(scope="module")
def db():
    with connect() as db:
        yield db


def tables_in(node, own=frozenset()):
    if isinstance(node, list):
        for child in node:
            yield from tables_in(child, own)
    elif isinstance(node, dict):
        own |= {entry["key"] for entry in node.get("cte_map", {}).get("map", [])} | {node.get("cte_name")}
        if node.get("type") == "BASE_TABLE" and node["table_name"] not in own:
            yield node["table_name"]
        yield from tables_in(list(node.values()), own)


def tables_read(db, file):
    """By DuckDB's parser, once each declared input is in place as `given_<name>`."""
    inputs = {name: Relation(f"given_{name}") for name in (*file.reads, *file.takes)}
    query = file.query(inputs, lambda name: Anything("null"))
    [(tree,)] = db.execute("select json_serialize_sql(?::text)", [query]).fetchall()
    assert len(json.loads(tree).get("statements", ())) == 1, (file.path, tree[:300])
    return set(tables_in(json.loads(tree)))


def test_each_file_is_one_query_that_reads_exactly_what_it_declares(db):
    declared = {file.path: {f"given_{name}" for name in (*file.reads, *file.takes)} for file in QUERIES}
    assert {file.path: tables_read(db, file) for file in QUERIES} == declared


def test_an_input_that_a_comma_joins_would_be_noticed(db):
    assert "b" in tables_read(db, SqlFile("sly", "-- Reads: a, b\nselect * from a, b"))


def test_each_file_states_its_grain():
    assert [file.path for file in QUERIES if "Grain: " not in file.description] == []


def test_each_name_has_one_definition():
    folders = {file.path.partition("/")[0] for file in MODELS.values()}
    defined = Counter([*TABLES, "shards", *(file.name for file in QUERIES if file.path.partition("/")[0] in folders)])
    assert [name for name, count in defined.items() if count > 1] == []
    assert [(file.path, name) for file in QUERIES for name in file.reads if name not in defined] == []
    assert [(file.path, name) for file in QUERIES for name in file.takes if name in MODELS] == []


def test_no_model_depends_on_itself():
    graph = {name: {*file.reads, file.driver, file.otherwise} for name, file in MODELS.items()}
    order = list(graphlib.TopologicalSorter(graph).static_order())
    assert order.index("crawldb") < order.index("updated_urls")


def test_no_query_needs_one_name_both_as_a_value_and_as_rows():
    def clashes(file):
        upstream = [MODELS[name] for read in file.reads for name in dependencies(read) if name in MODELS]
        relations = {name for one in (file, *upstream) for name in (*one.reads, *one.takes)}
        return [(file.path, name) for one in (file, *upstream) for name in one.parameters & relations]

    assert [clash for file in QUERIES for clash in clashes(file)] == []


def test_a_scope_never_changes_the_rows_of_another(empty_tables):
    def redirecting_to(target):
        columns = {"url": "text", "redirect_to": "text", "held_since": "timestamptz"}
        return empty_tables.put(columns, [("a", target, None)])

    def targets(scope):
        return scope.column("redirect_targets", "final_url")

    wide = empty_tables.given(crawldb=redirecting_to("b"))
    narrow, beside = wide.given(crawldb=redirecting_to("c")), wide.given(crawldb=lambda scope: redirecting_to("d"))
    assert [targets(scope) for scope in (narrow, wide, beside, narrow, empty_tables)] == [
        ["c"],
        ["b"],
        ["d"],
        ["c"],
        [],
    ]


def test_a_model_is_built_once_for_the_scopes_that_agree_on_its_inputs(empty_tables):
    wide = empty_tables.given(everything=True, urls=[], prefixes=[], held=False)
    assert wide.given(unrelated=1)["chosen_urls"] == wide["chosen_urls"] != wide.given(held=True)["chosen_urls"]


def test_closing_any_scope_frees_the_tables_that_were_built(empty_tables):
    def table_count():
        return empty_tables.db.execute("select count(*) from duckdb_tables()").fetchone()

    before = table_count()
    with Tables(empty_tables.folder, writer=True).given(unrelated=1) as scope:
        scope.put({"url": "text"}, [("a",)])
        assert table_count() > before
    assert table_count() == before


def test_a_missing_parameter_is_named_with_its_file(empty_tables):
    with pytest.raises(LookupError, match="everything is no stored table or model") as error:
        empty_tables["chosen_urls"]
    assert "in sql/edit/chosen_urls.sql" in error.value.__notes__


texts = st.lists(st.text() | st.sampled_from([*"'\"\\\0\n;", "-- ", "$value", "{{value}}", " from a "])).map("".join)
numbers = st.integers(-(2**63), 2**63) | st.floats(allow_nan=False)
times = st.datetimes(timezones=st.just(UTC))


@given(texts | numbers | times | st.booleans() | st.none() | st.lists(texts) | st.dictionaries(texts, texts))
@example(-1)
def test_a_value_reaches_a_query_as_it_is(db, value):
    file = SqlFile("echo", "-- Takes: a\nselect $value from a")
    assert db.execute(file.query({"a": Relation("range(1)")}, lambda name: value)).fetchall() == [(value,)]


def test_only_an_expression_is_pasted_as_sql():
    file = SqlFile("pasting", "select {{value}}")
    assert file.query({}, lambda name: Expression("1 + 1")) == "select 1 + 1"
    with pytest.raises(TypeError, match="needs an expression"):
        file.query({}, lambda name: "1 + 1")
    with pytest.raises(TypeError, match="no value for SQL"):
        literal(b"bytes")


@pytest.mark.parametrize(
    ("cores", "megabytes", "threads"), [(64, StoreSettings().memory_megabytes, 4), (64, 100, 1), (2, 8000, 2)]
)
def test_duckdbs_threads_fit_its_memory(monkeypatch, cores, megabytes, threads):
    monkeypatch.setattr("os.cpu_count", lambda: cores)
    with connect(megabytes=megabytes) as db:
        assert db.execute("select current_setting('threads')").fetchall() == [(threads,)]


def test_each_public_view_declares_the_columns_that_it_has(new_crawl):
    crawl = new_crawl()
    with duckdb.connect(crawl.folder / "crawl.duckdb", read_only=True) as shell:
        for name in public_views():
            declared = shell.execute("select column_name, data_type from duckdb_columns() where table_name = ?", [name])
            real = [(row["column_name"], row["column_type"]) for row in crawl.sql(f"describe {name}")]
            assert declared.fetchall() == real, name
