"""What the cells of a crawl's pages become: typed tables, in every output."""

import csv
import io
import json
import subprocess
import sys
from datetime import date, datetime, time

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lamp_shop import lamp_shop
from made_up_cells import ORIGIN, amount, cell, row, set_pages
from programs import oldest_duckdb
from sites import cli
from threshr import Crawl, UsageError
from threshr.store import shell_tables
from threshr.store.commits import create_crawl
from threshr.store.folder import CrawlFolder
from threshr.store.layouts import MAX_VIEWS
from threshr.store.sql_files import public_views

HOSTILE = "=cmd()|'a' \"b\" </script> $since {tag} {{reading}} from cells -- \x1b[31m\x9b\u202e;"


def grams(number):
    return amount(f"{number} g", number, "g", "mass", 0.001)


def kilos(text, number):
    return amount(text, number, "kg", "mass")


def bare(number):
    return amount(str(number), number)


def pounds(number):
    return amount(f"£{number}", number, "GBP", "GBP", type="money")


def day(text):
    return cell(text, "datetime" if "T" in text else "date", text)


def lamps(count, **columns):
    """Pages with a row of their own. A column is a function of the page's number."""
    return {
        f"/{n:03}": row(
            "lamp", {"title": cell(f"Lamp {n}", origin="field")} | {name: of(n) for name, of in columns.items()}
        )
        for n in range(count)
    }


def listed(table, rows):
    return [one for number, columns in enumerate(rows, 1) for one in row(table, columns, number)]


def names(crawl, table):
    return [column.name for column in crawl.tables(table)[0].columns]


def exported(crawl, format, table, **options):
    crawl.export(out := io.BytesIO(), format, table=table, **options)
    return out.getvalue()


def in_shell(crawl, query):
    with duckdb.connect(crawl.folder / "crawl.duckdb", read_only=True) as shell:
        return shell.execute(query).fetchall()


def views_in_shell(crawl):
    views = in_shell(crawl, "select view_name from duckdb_views() where not internal")
    return {name for (name,) in views} - public_views().keys()


@pytest.fixture
def with_pages(new_crawl):
    def make(pages, **documents):
        set_pages(crawl := new_crawl(), pages, **documents)
        return crawl

    return make


NINE = [bare(n) for n in range(9)]
# Each column's cells; then its type, its type in SQL, its unit, its values, and whether it needs its text beside it.
COLUMNS = {
    "whole": ([bare(1), amount("-2", -2.0)], "number", "bigint", "", [1, -2], False),
    "fraction": ([bare(1), amount("2,5", 2.5)], "number", "double", "", [1, 2.5], True),
    "too_long": ([bare(2**62 + 1)], "number", "double", "", [2.0**62], True),
    "four_in_five": ([*NINE[:4], "n/a"], "number", "bigint", "", [*range(4), None], True),
    "three_in_four": ([*NINE[:3], "n/a"], "text", "text", "", [*map(str, range(3)), "n/a"], False),
    "stray_unit": ([*NINE, grams(5)], "number", "bigint", "", [*range(9), None], True),
    "in_kilos": (
        [kilos("2,5 kg", 2.5), kilos("1 kg", 1), grams(500), bare(3), amount("2 lb", 2, "lb", "mass", 0.45359237)],
        *("number", "double", "kg", [2.5, 1, 0.5, 3, 0.907185], True),
    ),
    "in_grams": ([grams(5), grams(7), kilos("1234 kg", 1234)], "number", "bigint", "g", [5, 7, 1_234_000], True),
    "two_measures": ([grams(5), amount("2 m", 2, "m", "length")], "text", "text", "", ["5 g", "2 m"], False),
    "two_things": ([amount("5 pp", 5, "pp"), amount("2 x", 2, "x")], "text", "text", "", ["5 pp", "2 x"], False),
    "money": ([pounds(3), bare(4.5)], "money", "double", "GBP", [3, 4.5], True),
    "other_currency": (
        [*map(pounds, range(9)), amount("€1", 1, "EUR", "EUR", type="money")],
        *("money", "bigint", "GBP", [*range(9), None], True),
    ),
    "field": ([amount("£9.50", 9.5, type="money", origin="field")], "money", "double", "", [9.5], False),
    "duration": ([amount("1 h", 60, "min", type="duration"), bare(5)], "duration", "bigint", "min", [60, 5], True),
    "date": ([day("2031-05-17")], "date", "date", "", [date(2031, 5, 17)], False),
    "datetime": (
        [day("2031-05-17"), day("2031-05-19T09:30:00")],
        *("datetime", "timestamp", "", [datetime(2031, 5, 17), datetime(2031, 5, 19, 9, 30)], False),
    ),
    "time": ([cell("9.30 am", "time", "09:30:00")], "time", "time", "", [time(9, 30)], True),
    "boolean": ([cell("No", "boolean", "false")], "boolean", "boolean", "", [False], True),
    "link": ([cell("Map", "link", "http://a.test/")], "link", "text", "", ["http://a.test/"], True),
    "image": ([cell("", "image", "http://a.test/a.png")], "image", "text", "", ["http://a.test/a.png"], False),
    "list": ([["rye", "oats"], *NINE], "list", "text[]", "", [["rye", "oats"], *([str(n)] for n in range(9))], False),
}  # fmt: skip


@pytest.fixture(scope="module")
def mixed(slow, tmp_path_factory):
    """One table with all of `COLUMNS`, and one in which all that can be is hostile."""
    rows = [
        {"n": f"row {n}"} | {name: cells[n] for name, (cells, *_) in COLUMNS.items() if n < len(cells)}
        for n in range(10)
    ]
    hostile = {HOSTILE: HOSTILE, "select": [HOSTILE, "b"], "1st": amount(HOSTILE, -1, HOSTILE, HOSTILE), "one": "\0"}
    crawl = Crawl.create(tmp_path_factory.mktemp("tables") / "crawl")
    set_pages(crawl, {"/mixed": listed("mixed", rows)[::-1], "/odd": listed(HOSTILE, [hostile])})
    return crawl


@pytest.fixture(scope="module")
def typed(mixed):
    return {column.name: column for column in mixed.tables("mixed")[0].columns}, mixed.table("mixed").to_pydict()


@pytest.mark.parametrize("name", COLUMNS)
def test_a_type_is_decided_over_the_whole_column(typed, name):
    (columns, values), (cells, *expected) = typed, COLUMNS[name]
    column, has_text = columns[name], f"{name}_text" in columns
    assert [column.type, column.sql_type, column.unit, values[name][: len(cells)], has_text] == expected
    assert values[name][len(cells) :] == [None] * (10 - len(cells)) and column.filled == len(cells) / 10
    if has_text:
        assert list(columns).index(f"{name}_text") == list(columns).index(name) + 1
        assert values[f"{name}_text"][: len(cells)] == [getattr(one, "text", one) for one in cells]


def test_every_output_has_the_same_rows(mixed):
    arrow = mixed.table("mixed")
    rows = arrow.to_pylist()
    assert [one["n"] for one in rows] == [f"row {n}" for n in range(10)] and arrow.column_names == names(mixed, "mixed")
    assert mixed.sql("from MIXED") == rows
    assert in_shell(mixed, "from mixed") == [tuple(one.values()) for one in rows]
    parquet = pq.read_table(io.BytesIO(exported(mixed, "parquet", "mixed")))
    assert parquet.to_pylist() == rows
    kinds = [parquet.schema.field(name).type for name in ("whole", "fraction", "date", "boolean", "datetime")]
    assert kinds == [pa.int64(), pa.float64(), pa.date32(), pa.bool_(), pa.timestamp("us")]
    first = json.loads(exported(mixed, "jsonl", "mixed").splitlines()[0])
    assert [first[name] for name in ("url", "in_kilos", "time", "list")] == [
        *(f"{ORIGIN}/mixed", 2.5, "09:30:00", ["rye", "oats"])
    ]
    lines = list(csv.DictReader(io.StringIO(exported(mixed, "csv", "mixed").decode())))
    assert [lines[0]["list"], lines[0]["datetime"], lines[1]["whole"]] == ["rye; oats", "2031-05-17T00:00:00", "-2"]


def test_the_views_work_in_the_oldest_duckdb_opened_or_attached(mixed):
    sources = ["mixed", "table_columns", "cells", '"' + HOSTILE.replace('"', '""') + '"']
    script = """if True:
        import duckdb, json, sys
        attached = duckdb.connect()
        attached.execute("attach 'crawl/crawl.duckdb' as c (read_only); set variable crawl_dir = 'crawl'")
        found = [sorted(map(repr, attached.execute(f"from c.{name}").fetchall())) for name in sys.argv[1:]]
        attached.close()
        opened = duckdb.connect('crawl/crawl.duckdb', read_only=True)
        print(json.dumps([found, repr(opened.execute("from mixed").fetchall())]))"""
    printed = subprocess.check_output(
        [sys.executable, "-c", script, *sources], cwd=mixed.folder.parent, env={"PYTHONPATH": str(oldest_duckdb())}
    )
    expected = [[tuple(one.values()) for one in mixed.sql(f"from {name}")] for name in sources]
    assert json.loads(printed) == [[sorted(map(repr, rows)) for rows in expected], repr(expected[0])]


def test_hostile_names_and_values_stay_data(mixed):
    expected = {"url": f"{ORIGIN}/odd", HOSTILE: HOSTILE, "select": [HOSTILE, "b"], "1st": -1, "1st_text": HOSTILE}
    expected |= {"one": "\0"}
    quoted = '"' + HOSTILE.replace('"', '""') + '"'
    assert mixed.table(HOSTILE).to_pylist() == mixed.sql(f"from {quoted}") == [expected]
    assert in_shell(mixed, f"from {quoted}") == [tuple(expected.values())]
    assert pq.read_table(io.BytesIO(exported(mixed, "parquet", HOSTILE))).to_pylist() == [expected]
    assert json.loads(exported(mixed, "jsonl", HOSTILE, where='"1st" < 0')) == expected
    header, line = csv.reader(io.StringIO(exported(mixed, "csv", HOSTILE).decode()))
    assert [text[:7] for text in (header[1], *line[1:])] == ["'=cmd()", "'=cmd()", "'=cmd()", "-1", "'=cmd()", ""]
    for words in (["tables"], ["tables", "--format", "jsonl"], ["export", "--table", HOSTILE], ["sql", "from cells"]):
        printed = cli(*words, "--dir", mixed.folder).stdout
        assert "=cmd()" in printed and not set("\0\x1b\x9b") & set(printed), words


def test_a_paged_list_has_each_row_once_on_its_first_page(with_pages):
    def jobs(*titles):
        return listed("jobs", [{"title": title, "skills": ["hay", title]} for title in titles])

    crawl = with_pages(
        {
            "/jobs?page=10": jobs("Cooper", "Drover"),
            "/jobs?page=2": jobs("Baker", "Cooper"),
            "/jobs": jobs("Z", "Baker"),
        }
    )
    rows = [(one["url"].removeprefix(ORIGIN), one["title"]) for one in crawl.sql("from jobs")]
    assert rows == [("/jobs", "Z"), ("/jobs", "Baker"), ("/jobs?page=10", "Drover"), ("/jobs?page=2", "Cooper")]
    [table] = crawl.tables()
    assert (table.rows, [column.filled for column in table.columns], len(crawl.sql("from cells"))) == (4, [1, 1, 1], 12)


def test_only_searchable_pages_count_and_only_content_has_its_own_row(with_pages):
    pages = {path: own + listed("lamp", [{"title": f"In {path}"}]) for path, own in lamps(3).items()} | {"/old": None}
    crawl = with_pages(pages, page_kind={"/001": "listing"}, searchable={"/002": False})
    assert crawl.table("lamp")["title"].to_pylist() == ["Lamp 0", "In /000", "In /001"]


def test_a_column_that_says_nothing_of_its_page_is_left_out(with_pages):
    pages = lamps(
        10,
        repeat=lambda n: cell(f"Lamp {n}", origin="repeat" if n < 5 else "label"),
        seldom_a_repeat=lambda n: cell(f"Lamp {n}", origin="repeat" if n < 4 else "label"),
        constant=lambda n: "Free delivery" if n else None,
        constant_list=lambda n: ["Visa", "Cash"],
        constant_field=lambda n: cell("GBP", origin="field"),
        flag=lambda n: "Sale" if n < 6 else None,
        manual=lambda n: cell("Download", "link", f"{ORIGIN}/{n}.pdf"),
        rare=lambda n: f"Kind {n}" if n < 2 else None,
        rare_field=lambda n: cell("Ann", origin="field") if n < 1 else None,
    )
    crawl = with_pages(pages | {"/list": listed("hours", [{"day": f"Day {n}", "opens": "9"} for n in range(6)])})
    kept = {"url", "title", "seldom_a_repeat", "constant_field", "flag", "manual", "manual_text", "rare_field"}
    assert set(names(crawl, "lamp")) == kept and names(crawl, "hours") == ["url", "day", "opens"]
    assert len(crawl.sql("from cells where column_name = 'rare'")) == 2


def test_a_text_column_gives_way_to_a_real_one_of_its_name(with_pages):
    crawl = with_pages(lamps(3, weight=grams, weight_text=lambda n: f"Note {n}"))
    first = {"url": f"{ORIGIN}/000", "title": "Lamp 0", "weight": 0, "weight__text": "0 g", "weight_text": "Note 0"}
    assert list(crawl.sql("from lamp")[0].items()) == list(first.items())


def test_a_table_keeps_its_200_best_filled_columns(with_pages):
    columns = {f"c{at}": lambda n, at=at: f"{at} of {n}" if n or at >= 6 else None for at in range(205)}
    crawl = with_pages(lamps(4, **columns))
    assert set(names(crawl, "lamp")) == {"url", "title", *(f"c{at}" for at in range(6, 205))}
    printed = cli("tables", "--dir", crawl.folder).stdout
    assert "no room for 6 rarer columns" in printed and "175 more columns" in printed
    assert "c204" in cli("tables", "Lamp", "--dir", crawl.folder).stdout


def test_of_many_tables_the_largest_are_listed_and_any_can_be_named(with_pages, caplog):
    small = {f"/t{n}": listed(f"t{n:03}", [{"a": "b"}]) for n in range(MAX_VIEWS + 1)}
    crawl, largest = with_pages(small | lamps(3)), {"lamp", *(f"t{n:03}" for n in range(MAX_VIEWS - 1))}
    assert {one["name"] for one in crawl.sql("show tables")} - public_views().keys() == views_in_shell(crawl) == largest
    assert "only the 100 largest of 102 tables" in caplog.text
    assert crawl.sql("select 1; select a from t100") == [{"a": "b"}]
    printed = cli("tables", "--dir", crawl.folder).stdout
    assert printed.startswith("lamp: 3 rows") and len(printed.splitlines()) < 80 and "and 57 more" in printed
    lines = list(map(json.loads, cli("tables", "--format", "jsonl", "--dir", crawl.folder).stdout.splitlines()))
    title = {"name": "title", "type": "text", "unit": "", "filled": 1, "example": "Lamp 0"}
    assert (len(lines), lines[0]["name"], lines[0]["rows"]) == (MAX_VIEWS + 2, "lamp", 3)
    assert title.items() <= lines[0]["columns"][1].items()
    with pytest.raises(UsageError, match=r'did you mean "t099"\?.*shows them all'):
        crawl.table("t099x")


def test_a_table_may_have_the_name_of_a_keyword_or_of_a_step_of_its_query(with_pages):
    awkward = ["order", "2031", "head", "parses", "documents", "one", "shell", "values", "duckdb_tables", "हिंदी"]
    crawl = with_pages({f"/{name}": listed(name, [{"texts": name, "row_number": "a"}]) for name in awkward})
    query = " union all ".join(f'select texts from "{name}"' for name in awkward)
    assert [one["texts"] for one in crawl.sql(query)] == [name for (name,) in in_shell(crawl, query)] == awkward
    set_pages(crawl, lamps(1))
    assert views_in_shell(crawl) == {"lamp"}


def test_an_export_takes_a_condition_and_columns(mixed, tmp_path):
    words = ["--table", "mixed", "--format", "csv", "--where", "in_kilos > 1", "--fields", "In Kilos,attributes.n"]
    done = cli("export", *words, "-o", tmp_path / "rows.csv", "--dir", mixed.folder)
    lines = ["url,in_kilos,n", f"{ORIGIN}/mixed,2.5,row 0", f"{ORIGIN}/mixed,3.0,row 3"]
    assert (tmp_path / "rows.csv").read_text().splitlines() == lines and "Wrote 2 rows" in done.stderr
    assert mixed.table("mixed", where="false", fields="date").schema == pa.schema({"url": "string", "date": "date32"})


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"table": "mixd"}, 'did you mean "mixed"'),
        ({"fields": "hole"}, 'did you mean "whole"'),
        ({"where": "wieght > 1"}, "over these columns: url, n"),
        ({"where": "n::integer > 1"}, "the condition cannot be used"),
        ({"where": "true); select (1"}, "the condition cannot be used"),
        ({"where": " "}, "the condition is empty"),
        ({"format": "warc"}, "use --format csv, jsonl or parquet"),
        ({"chunk_words": 50}, "leave out --chunks or --table"),
        ({"cursor": "start"}, "leave out --cursor or --table"),
        ({"links": False}, "leave out --no-links or --table"),
    ],
)
def test_a_mistake_in_an_export_names_its_fix(mixed, tmp_path, options, words):
    with pytest.raises(UsageError, match=words):
        mixed.export(tmp_path / "rows", **{"table": "mixed"} | options)
    assert list(tmp_path.iterdir()) == []


def test_no_table_and_outdated_cells_are_explained(new_crawl):
    crawl = new_crawl()
    done = cli("tables", "--dir", crawl.folder)
    assert done.stdout == "" and "has no table" in done.stderr
    assert "does not exist" in cli("sql", "from tables", "--dir", crawl.folder, status=2).stderr
    set_pages(crawl, lamps(3))
    assert "threshr crawl" not in cli("tables", "--dir", crawl.folder).stderr
    set_pages(crawl, lamps(3), parser_version={"/001": 1})
    assert "The cells of 1 page were" in cli("tables", "--dir", crawl.folder).stderr


def test_the_shell_follows_the_tables_and_keeps_what_is_the_users(with_pages, caplog):
    crawl = with_pages(lamps(3) | {"/a": listed("gone", [{"a": "b"}]) + listed("replaced", [{"a": "b"}])})
    with duckdb.connect(crawl.folder / "crawl.duckdb") as shell:
        shell.execute("create table Jobs as select 1; create view mine as select 2")
        shell.execute("create or replace view replaced as select 3")
    set_pages(crawl, lamps(3, weight=grams) | {"/b": listed("jobs", [{"a": "b"}])})
    assert views_in_shell(crawl) == {"lamp", "mine", "replaced"} and '"jobs" of your own' in caplog.text
    assert in_shell(crawl, "from jobs, mine, replaced, (select max(weight) from lamp)") == [(1, 2, 3, 2)]


def test_the_shell_is_written_only_when_a_definition_changes(with_pages):
    crawl = with_pages(lamps(3, weight=grams))
    before = (crawl.folder / "crawl.duckdb").stat().st_mtime_ns
    set_pages(crawl, lamps(5, weight=grams))
    assert (crawl.folder / "crawl.duckdb").stat().st_mtime_ns == before and len(in_shell(crawl, "from lamp")) == 5


def test_an_open_shell_keeps_working_views_until_the_next_run(with_pages, caplog):
    crawl = with_pages(lamps(3, size=bare))
    script = """if True:
        import duckdb
        shell = duckdb.connect('crawl.duckdb')
        print('open', flush=True)
        input()
        print(shell.execute('select size from lamp').fetchall())"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], cwd=crawl.folder, **pipes) as shell:
        assert shell.stdout.readline() == "open\n"
        set_pages(crawl, pages := lamps(3, size=lambda n: bare(n / 2)))
        # Its column is still of whole numbers, and no fraction is rounded to fit.
        assert shell.communicate("\n")[0] == "[(0,), (None,), (1,)]\n"
    assert "follow at the next run" in caplog.text
    set_pages(crawl, pages)
    assert in_shell(crawl, "select size from lamp") == [(0,), (0.5,), (1,)]


def test_in_a_bucket_the_shell_is_written_anew_with_all_its_views(s3, tmp_path):
    create_crawl(CrawlFolder(url := s3.new_url()), "")
    set_pages(Crawl(url), lamps(3))
    for name, content in s3.files(url).items():
        (tmp_path / "copy" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "copy" / name).write_bytes(content)
    assert in_shell(Crawl(tmp_path / "copy"), "select count(*) from lamp join cells using (url)") == [(3,)]


def test_pages_with_long_tables_fit_in_little_memory(new_crawl):
    crawl = new_crawl(store__memory_megabytes=100)
    rows = [row("stock", dict.fromkeys("abcde", f"Item number {n}"), n) for n in range(1, 1001)]
    pages = {
        f"/{page:02}": [one._replace(row_key=page * 10**4 + one.row_number) for cells in rows for one in cells]
        for page in range(60)
    }
    set_pages(crawl, pages)
    assert crawl.export(io.BytesIO(), "csv", table="stock") == 60_000


def test_the_shell_follows_each_run_and_edit_and_an_idle_run_reads_no_cell(serve, crawled, monkeypatch):
    site = serve(lamp_shop(6))
    crawl = crawled(*map(site.url, site.pages))
    [hours] = [table.name for table in crawl.tables() if "opens" in [column.name for column in table.columns]]
    assert in_shell(crawl, f'select (select max(weight) from lamps), min(opens) from "{hours}"') == [(10, time(8, 30))]
    crawl.remove(site.url("/visit"))
    assert views_in_shell(crawl) == {"lamps"}
    (crawl.folder / "crawl.duckdb").unlink()
    assert Crawl.verify(crawl.folder, repair=True).repaired and views_in_shell(crawl) == {"lamps"}
    before = crawl.sql("from lamps")
    crawl.compact()
    assert crawl.sql("from lamps") == before
    crawl.run()
    monkeypatch.setattr(shell_tables, "read_layouts", lambda tables: pytest.fail("an idle run read the cells"))
    assert crawl.run().rounds == 0


def test_an_export_of_pages_has_the_usual_fields_and_takes_a_columns_name(serve, crawled):
    site = serve(lamp_shop(6))
    crawl = crawled(*map(site.url, site.pages))
    one = {"where": "title = 'Lamp 1'"}
    [page] = csv.DictReader(io.StringIO(exported(crawl, "csv", None, **one).decode()))
    usual = ["published", "modified", "author", "categories", "price", "currency", "sku", "brand", "in_stock"]
    assert list(page)[-10:] == ["kind", *usual] and [page[name] for name in usual[3:7]] == ["", "11.5", "GBP", "L-1"]
    fields = ["shade_colour", "attributes.shade_colour", "attributes.Shade colour", "rooms"]
    line = json.loads(exported(crawl, "jsonl", None, fields=fields, **one))
    assert [line[name] for name in fields] == ["Green", "Green", "Green", ["Study", "Room 1"]]
