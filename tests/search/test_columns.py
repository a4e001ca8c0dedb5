"""Filters, facets and sorts by the columns of the crawl's tables, on both back ends."""

from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sites import cli, prose
from threshr.errors import UsageError
from threshr.records.cells import Cell, spelt
from threshr.records.search import IndexDocument
from threshr.search.column_tags import MAX_CELLS, MAX_COLUMNS, column_tags
from threshr.tabular.readings import Style, read


def cells(*rows, first_row=0, origin="label"):
    """Each row maps labels to their texts."""
    return [
        Cell("things", number, number, spelt(label), at, text, *read(text, Style("en")), origin, None)
        for number, row in enumerate(rows, first_row)
        for at, (label, text) in enumerate(row.items())
    ]


def page(*rows, text="rye", fields=None, **options):
    return {"text": text, "cells": cells(*rows, **options), "fields": fields or {}}


def found(index, query, **options):
    return "".join(sorted(index.names(query, **options)))


def check(index, expected):
    assert {query: found(index, query) for query in expected} == expected


def test_a_column_filters_by_its_text_under_each_spelling(index):
    index.fill({
        "a": page({"Level": "VP", "Product Type": "Paperback", "स्तर": "उच्च"}),
        "b": page({"Level": "Junior"}, {"Room": "Hall A"}, {"Room": "Hall B"}),
        "c": page({}, {"Room": "Hall B"}, text="oats"),
    })  # fmt: skip
    check(index, {
        "level:vp": "a", "Level:VP level:junior": "ab", "level:vp Level:ceo": "a", "rye -level:vp": "b",
        'room:"hall a"': "b", 'room:"Hall B"': "bc", 'oats room:"Hall B"': "c", "स्तर:उच्च": "a",
        "product_type:paperback": "a", "attributes.product_type:paperback": "a", "attributes.Level:vp": "a",
        "attributes.level:a..k": "b",
    })  # fmt: skip
    assert found(index, "", filters={"attributes.Product Type": "paperback"}) == "a"
    assert found(index, "rye", filters={"level": "ceo"}) == ""
    facets = index.search("rye oats", facets=["room", "attributes.Level"]).facets
    assert facets == {"room": {"Hall B": 2, "Hall A": 1}, "attributes.Level": {"VP": 1, "Junior": 1}}
    with pytest.raises(UsageError, match='did you mean "level"'):
        index.search("rye", facets=["levle"])


def test_typed_columns_compare_and_sort_across_units(index):
    labels = ("Total", "Weight", "Start", "Doors", "Remote", "Fee")
    rows = {
        "a": ("35 min", "2.5 kg", "17 May 2031", "9:30", "Yes", "€15"),
        "b": ("1 h 10 min", "700 g", "2031-04-30 18:00", "7 pm", "No", "€120"),
        "c": ("2 h", "1 kg", "2032-01-02", "18:00", "✓", "£5"),
        "d": ("a while", "3", "soon", "late", "ask", "free"),
    }
    index.fill({name: page(dict(zip(labels, row, strict=True))) for name, row in rows.items()})
    check(index, {
        "total:<60": "a", "total:<1h": "a", "total:>=70": "bc", "total:>70": "c", "total:1h..2h": "bc",
        'total:"35 min"': "a", "total:120": "c", 'total:"a while"': "d", "total:<5": "", "rye -total:<60": "bcd",
        "weight:<1": "b", "weight:<=1": "bc", "weight:<800g": "b", "weight:0.7kg": "b", "weight:600..1000g": "bc",
        "weight:>2000g": "ad", "weight:>2": "ad",
        "start:2031-05..": "ac", "start:2031": "ab", "start:>2031": "c", "start:<2031-05-17": "b",
        "start:2031-04-30": "b", "start:..2031-04-30T17": "", "doors:>=18:00": "bc", "doors:<9:45": "a",
        "remote:true": "ac", "remote:yes": "ac", "remote:false": "b", "fee:<20": "a", "fee:<£20": "c",
    })  # fmt: skip
    assert found(index, "", filters={"remote": True, "start": date(2031, 5, 17), "weight": 2.5}) == "a"
    orders = {"total": "abcd", "-total": "cbad", "weight": "bcad", "-attributes.Start": "cabd", "doors": "acbd"}
    assert {sort: "".join(index.names("rye", sort=sort)) for sort in orders} == orders
    assert [index.names("rye", sort="weight", limit=1, offset=at)[0] for at in range(4)] == list("bcad")


def test_filters_on_one_table_are_met_by_one_row(index, monkeypatch):
    def shirt(*variants, own=None):
        rows = [dict(zip(("Size", "Colour", "Cost"), one.split(), strict=True)) for one in variants]
        shops = [cell._replace(table_name="shops") for cell in cells({"Town": "Ely"}, {"Town": "Rye"}, first_row=1)]
        return {"text": "rye", "cells": cells(own or {"Brand": "Mill"}, *rows) + shops}

    index.fill({
        "a": shirt("small red 5", "large blue 50"),
        "b": shirt("large red 9", "small blue 30"),
        "c": shirt("small red 40", "large red 5", own={"Cost": "7"}),
        "d": page({"Size": "small", "Colour": "blue"}),
    })  # fmt: skip
    check(index, {
        "size:small colour:blue": "bd", "size:small colour:red": "ac", "size:small cost:<10": "ac",
        "size:small colour:blue colour:red": "abcd", "size:large colour:red cost:6..10": "bc",
        "rye size:small colour:blue brand:mill town:ely": "b", "size:small town:rye": "abc",
    })  # fmt: skip
    results = index.search("rye size:small", filters={"colour": "blue"}, facets=["brand"], sort="cost")
    assert (results.total, results.facets, results.notices) == (2, {"brand": {"Mill": 1}}, [])
    index.fill({"b": shirt("large blue 9", "small red 30"), "a": shirt("large red 5", "small blue 50")})
    assert found(index, "size:small colour:blue") == "ad"
    monkeypatch.setattr("threshr.search.rows.MAX_ROWS", 1)
    assert "different rows" in index.search("size:small colour:blue").notices[0]


def test_a_bare_number_follows_the_unit_that_most_cells_now_have(index):
    index.fill({"a": page({"Weight": "2 kg"}), "b": page({"Weight": "3 kg"}), "c": page({"Weight": "500 g"})})
    assert found(index, "weight:<600") == "abc"
    index.fill({"d": page({"Weight": "700 g"}, {"Weight": "800 g"})})
    assert found(index, "weight:<600") == "c"
    assert index.search("weight:<600").notices == ['"<600" was taken to be in g. The column "weight" also has kg.']
    assert index.search("weight:<600g").notices == []


def test_the_columns_of_a_manual_do_not_turn_its_queries_into_filters(index):
    texts = {
        "a": "error: file not found",
        "b": "note remember std::vector",
        "c": "http proxy 16:9 path ../up",
        "d": "x",
    }
    queries = ["error: file not found", "error:file not found", "std::vector", "note:remember", "http:proxy", "16:9"]
    queries += ["path:../up", "note:<vector>", "error:404 file", "file -note:remember"]
    index.fill(texts)
    before = [index.names(query) for query in queries]
    table = cells({"Error": "2", "Note": "None", "std": "C99", "HTTP": "GET", "16": "9", "Path": "-"}, first_row=1)
    index.rebuild([index.page(name, text, cells=table * (name == "d")) for name, text in texts.items()])

    assert [index.names(query) for query in queries] == before and all(before)
    assert index.search("note:remember").notices == [
        'No page has "remember" in the column "note", so it was searched for as words.'
    ]
    check(index, {"attributes.note:remember": "", "note:none": "d", "attributes.16:9": "d"})


def test_a_comparison_that_cannot_be_made_says_why(index):
    index.fill({"a": page({"Level": "VP", "Total": "35 min"})})

    def notice(query, **options):
        [only] = index.search(query, **options).notices
        return only

    assert "holds only text" in notice("level:>3") and notice("level:>3").endswith("searched for as words.")
    assert notice("attributes.level:1..3").endswith('cannot be compared with "1..3", so no page matches its filter.')
    assert "holds only text" in notice("rye", filters={"level": "<3"})
    assert 'holds min, which cannot be compared with "<3kg"' in notice("total:<3kg")
    assert "No result has a date or a number" in notice("rye", sort="level")


def test_a_field_wins_a_clash_of_names(index):
    index.fill({
        "a": page({"Type": "Workshop", "Price": "€5", "Brand": "Mill"}, first_row=1, origin="field"),
        "b": page({"price": "9", "cost": "9", "mass": "2 kg"}, origin="field", fields={"price": 9, "mass": "2 kg"}),
    })  # fmt: skip
    check(index, {
        "type:html": "ab", "type:workshop": "", "attributes.type:workshop": "a", "price:<20": "b",
        "attributes.price:<20": "a", "brand:mill": "a", "cost:<20": "b", "attributes.mass:>900g": "b",
    })  # fmt: skip
    assert index.search("type:workshop").notices[0].endswith("write attributes.type.")
    assert index.search("mass:>900g").notices[0].endswith("write attributes.mass.")
    assert index.search("price:<20 type:pdf").notices == []


def test_attributes_with_no_cells_filter_too(index):
    rows = {"Product Type": ["Paperback", "Used"], "Total": "35 min", "Pages": 120, "New": True, "?": "x", "Deep": {}}
    index.fill(
        {"a": page(fields={"attributes": rows}), "b": page({"Sum": "2 h"}, fields={"attributes": {"Total": "2 h"}})}
    )
    check(index, {"attributes.product_type:used": "a", "total:<60": "a", "pages:>100": "a", "new:true": "a"})
    index.fill({"c": page({"sku": "L-2"}, origin="field", fields={"sku": "L-2", "attributes": {"SKU": "L-2"}})})
    check(index, {"attributes.sku:l-2": "c", "sum:>60": "b", "attributes.Total:>60": "b"})


def test_a_hostile_label_or_value_stays_text(index):
    label, value = '"} OR tags:* .*|<script>\\', "a.*[b\\ '; drop\0table x#^~=%:"
    odd = Cell("things", 0, 0, "size", 0, "5 #:^", "number", "5", '#:^"]', '#:^"]', 1.0, "label", None)
    index.fill({
        "a": page({label: value, "Lang": "de", "Site": "evil.test", "Long": "é" * 5000, "Op": "<5"}),
        "b": {"text": "rye", "cells": [*cells({label: "ab", "Op": "*"}), odd]},
    })  # fmt: skip
    check(index, {f'or_tags_script:"{value}"': "a", "attributes.or_tags_script:a.*": "", "op:*": "b", "op:<5": "a"})
    check(index, {"lang:de": "", "site:evil.test": "", "long:" + "é" * 300: "a", "size:<6": "b"})
    assert index.search("rye", facets=[label, "lang"]).facets == {label: {value: 1, "ab": 1}, "lang": {"en": 2}}
    assert index.names("rye", sort="size") == ["b", "a"]


def test_no_filter_on_a_column_is_an_error(index):
    index.fill({"a": page(*({"n": text} for text in ("5 kg", "2031-05-17", "9:30", "Yes", "7", "€2")))})
    pieces = st.sampled_from([*'<>=.-: "€\0\ud800٣', "..", "1", "2031", "kg", "h", "e999", "nan", "inf", "09:30"])

    @settings(derandomize=True, deadline=None, max_examples=80, suppress_health_check=list(HealthCheck))
    @given(st.lists(pieces, max_size=5).map("".join))
    def search(value):
        assert index.search(f"n:{value} -attributes.n:{value}", filters={"n": value}).total <= 1

    search()


def test_thousands_of_columns_each_filter_and_hide_no_field(index):
    wide = {f"p{n}": page({f"c{n % 8}x{at}": "v" for at in range(250)}) for n in range(16)}
    index.fill(wide | {"z": page({"Rare": "one"}, fields={"shelf": 3})})
    check(index, {"rare:one": "z", "shelf:3": "z", "c7x249:v": "p15p7"})
    assert set(index.searcher().field_names()) == {"kind", "shelf"}


def test_a_page_has_few_tags_and_a_bounded_number():
    def tags(*rows, **fields):
        return column_tags(IndexDocument("doc:1", "", "", fields=fields, cells=cells(*rows))).tags

    assert tags({"Level": "VP"}, attributes={"Level": "VP"}) == tags({"Level": "VP"})
    assert sum("=" in tag for tag in tags(*({"n": f"x{n}"} for n in range(MAX_CELLS + 5)))) == MAX_CELLS
    assert sum("=" in tag for tag in tags({f"c{n}": "x" for n in range(MAX_COLUMNS + 5)})) == MAX_COLUMNS


def test_the_columns_of_a_crawled_site_filter_from_the_command_line(index, serve, crawled):
    def recipe(n, total, weight):
        rows = {"Total": total, "Weight": weight, "Oven Needed": ("No", "Yes")[n % 2], "SKU": f"L-{n}"}
        record = "".join(f"<tr><th>{label}</th><td>{text}</td></tr>" for label, text in rows.items())
        return f'<html lang="en"><title>Loaf {n}</title><h1>Loaf {n}</h1><p>{prose(n)}</p><table>{record}</table>'

    facts = [("35 min", "2.5 kg"), ("1 h 10 min", "500 g"), ("2 h", "1 kg"), ("50 min", "3 kg"), ("3 h", "2 kg")]
    talks = "".join(f"<tr><td>1{n}:00</td><td>Baking part {n}</td><td>Hall {'AB'[n % 2]}</td></tr>" for n in range(6))
    timetable = f"<h1>Classes</h1><p>{prose(9)}</p><table><tr><th>Start</th><th>Class</th><th>Room</th></tr>{talks}"
    site = serve({f"/loaf/{n}": recipe(n, *fact) for n, fact in enumerate(facts)} | {"/classes": timetable})
    settings = {f"index.{name}": value for name, value in index.index_settings.items()}
    crawl = crawled(*map(site.url, site.pages), settings=settings)

    def paths(*words):
        lines = cli("search", "--dir", crawl.folder, "--format", "trec", *words).stdout.splitlines()
        return [line.split()[2].rpartition("/")[2] for line in lines]

    assert paths("total:<1h", "--sort", "-total") == ["3", "0"]
    assert paths("loaf", "--filter", "weight=<1", "--filter", "attributes.Oven Needed=true") == ["1"]
    assert paths('room:"Hall B" start:>=15:00') == ["classes"]
    assert paths('room:"Hall A" start:>=15:00') == []
    assert paths("sku:l-2") == paths("attributes.SKU:l-2") == ["2"]
    assert crawl.search("loaf", facets=["oven_needed"]).facets == {"oven_needed": {"No": 3, "Yes": 2}}
