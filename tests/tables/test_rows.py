"""The rows within a page: of its tables, of its entries, and of a user's rule."""

from datetime import time

import pytest

from job_board import entry, facts, paged_list
from learnt_tables import learnt
from sites import found
from templated import cards, html, name, product, prose
from threshr import UsageError
from threshr.tabular.cells import MAX_CELLS

TALKS = [("9:00", "Opening", "Hall A"), ("10:30", "Rye in the north", "Room 2"), ("12:00", "Lunch", "Garden")]


def table(*rows, header="th"):
    first = "".join(f"<{header}>{text}</{header}>" for text in rows[0])
    return (
        f"<table><tr>{first}</tr>"
        + "".join("<tr>" + "".join(f"<td>{text}</td>" for text in row) for row in rows[1:])
        + "</table>"
    )


def page_of(body, path="/programme"):
    return learnt({path: html("Programme", f"<main><h1>Programme</h1>{body}</main>")})


def test_a_timetable_gives_a_typed_row_for_each_talk_under_its_day(serve, crawled):
    days = "".join(f"<h2>{day} May 2031</h2>{table(('Time', 'Talk', 'Room'), *TALKS)}" for day in (17, 18))
    site = serve({"/programme": html("Programme", f"<main><h1>Programme</h1>{days}</main>")})
    crawl = crawled(site.url("/programme"))
    rows = crawl.sql("select url, day(section) as day, time, talk, room from programme")
    assert [row["day"] for row in rows] == [17] * 3 + [18] * 3
    assert rows[4] == {
        "url": site.url("/programme"),
        "day": 18,
        "time": time(10, 30),
        "talk": TALKS[1][1],
        "room": "Room 2",
    }
    assert found(crawl, "room:garden") == {"/programme"}


@pytest.mark.parametrize(("headers", "across"), [(("Monday", "Tuesday"), "day"), (("Room A", "Room B"), "room")])
def test_in_a_grid_of_times_each_cell_is_a_row(headers, across):
    grid = f"""<table><tr><th></th><th>{headers[0]}</th><th>{headers[1]}</th></tr>
        <tr><td>9:00</td><td rowspan="2">Yoga</td><td>Judo</td></tr><tr><td>10:00</td><td></td></tr>
        <tr><td>11:00</td><td>Chess</td><td>Choir</td></tr></table>"""
    rows = page_of(grid).rows("programme")
    assert [(row["time"], row[across], row["entry"]) for row in rows] == [
        ("9:00", headers[0], "Yoga"),
        ("9:00", headers[1], "Judo"),
        ("11:00", headers[0], "Chess"),
        ("11:00", headers[1], "Choir"),
    ]


def test_a_timetable_of_boxes_has_rows_and_not_days():
    talks = "".join(
        f'<li><time>{at}</time> <b class="talk">{talk}</b> <span class="room">{room}</span></li>'
        for at, talk, room in TALKS
    )
    days = "".join(
        f'<section class="day"><h2>{day}</h2><ul>{talks}</ul></section>' for day in ("Friday", "Saturday", "Sunday")
    )
    rows = page_of(days).rows("programme")
    assert len(rows) == 9 and rows[4] == {"section": "Saturday", "time": "10:30", "talk": TALKS[1][1], "room": "Room 2"}


def test_a_table_as_people_make_it_gives_the_rows_of_a_clean_one():
    untidy = """<table><tr><td colspan="3">Our grains</td></tr>
        <tr><td><b>Grain</b></td><td><b>Yield</b></td><td><b>Sown</b></td></tr>
        <tr><td></td><td></td><td></td></tr><tr><td colspan="3">Winter</td></tr>
        <tr><td>Rye</td><td>5 t</td><td rowspan="2">October</td></tr><tr><td><a href="http://a.test/">Wheat</a></td><td>–</td></tr>
        <tr><td><b>Grain</b></td><td><b>Yield</b></td><td><b>Sown</b></td></tr></table>"""
    assert page_of(untidy).rows("programme") == [
        {"group": "Winter", "grain": "Rye", "yield": "5 t", "sown": "October"},
        {"group": "Winter", "grain": "Wheat", "sown": "October", "link": "http://a.test/"},
    ]


def test_years_above_an_empty_corner_are_a_header():
    rows = page_of(table(("", 2030, 2031), ("Guests", 90, 120), ("Talks", 12, 20), header="td")).rows("programme")
    assert rows[0] == {"text": "Guests", "2030": "90", "2031": "120"}


@pytest.mark.parametrize(
    "body",
    [
        table(("Colour", "Red"), ("Weight", "2 kg"), ("Size", "L"), header="td"),
        table("MTWTFSS", range(1, 8), range(8, 15)),
        table(("a", "b", "c"), (table(("x", "y"), header="td"), prose(1), prose(2)), header="td"),
        cards(range(6)),
        "".join(f"<h2>{name(n)}</h2><p>{prose(n)}</p>" + f"<p>See {n}</p>" * n for n in range(6)),
        "".join(
            f"<dl class='f'><dt><code>f{n}</code> <em class='arg'>x{n}</em></dt><dd>{prose(n)}</dd></dl>"
            for n in range(6)
        ),
    ],
    ids=["record", "calendar", "layout", "teasers", "sections", "reference"],
)
def test_what_is_no_list_of_entries_gives_no_rows(body):
    assert not [cell for cell in page_of(body).pages["/programme"].parsed.cells if cell.row_number]


def test_a_page_is_no_list_for_a_box_that_looks_like_those_of_its_footer():
    def box(*texts):
        return "<div class='box'><h3>{}</h3><p class='day'>{}</p><p class='fee'>{}</p></div>".format(*texts)

    def page(n):
        hours = box("Open", "1 May 2030", "€5") * 2
        footer = f"<footer>{'<p>Valley Hall</p>' * 9}<div class='row'>{hours}</div></footer>"
        own = box(name((n, 1)), f"{n + 1} May 2030", f"Hall {n}")
        return f"<h1>{name(n)}</h1><div class='row'>{own}</div>{footer}"

    pages = learnt({f"/shows/{n}": page(n) for n in range(8)}).pages.values()
    assert not [cell for page in pages for cell in page.parsed.cells if cell.row_number]


@pytest.mark.parametrize(
    ("count", "size"), [(11, 5), (12, 5), (25, 4)], ids=["one left", "two left", "with a template"]
)
def test_a_paged_list_is_one_table_with_no_row_twice(serve, crawled, count, size):
    site = serve(paged_list(count, size, pinned=[0] * (count == 25)))
    crawl = crawled(site.url("/vacancies"))
    rows = crawl.sql("select title, firm, town, pay from vacancies order by pay")
    assert [tuple(row.values()) for row in rows] == [(name(n), *facts(n)[:2], 30_500 + 1000 * n) for n in range(count)]
    assert [column.name for column in crawl.tables("vacancies")[0].columns] == [
        "url",
        "title",
        "firm",
        "town",
        "pay",
        "pay_text",
    ]
    assert len(crawl.tables()) == 1 and not any("price" in page.fields for page in crawl.pages(markdown=False))


def test_labels_and_buttons_within_entries_are_no_columns(serve, crawled):
    def labelled(n):
        firm, town, *_ = facts(n)
        lines = f"<p>Firm: {firm}</p><p><strong>Town</strong> {town}</p><p class='state'>Open</p>"
        return f"<article><h2>{name(n)}</h2>{lines}<a class='go' href='http://127.0.0.9:1/{n}'>Apply</a></article>"

    crawl = crawled(serve(paged_list(8, 4, labelled)).url("/vacancies"))
    assert [column.name for column in crawl.tables("vacancies")[0].columns] == ["url", "title", "firm", "town", "link"]


def test_like_rows_on_two_days_or_beside_two_products_are_not_one():
    days = {
        f"/plan/{day}": html(day, f"<h1>{day}</h1>{table(('Time', 'Talk', 'Room'), *TALKS)}")
        for day in ("monday", "tuesday")
    }
    assert len(learnt(days).rows("plan")) == 6

    def sizes(n):
        return table(("Size", "Chest", "Arm"), ("S", f"9{n // 2} cm", "60 cm"), ("M", f"10{n // 2} cm", f"6{n} cm"))

    shop = learnt({f"/p{n}": product(n, f"<p>{prose((n, 'sizes'))}</p>{sizes(n)}") for n in range(8)})
    assert len(shop.rows("product_size_chest_arm")) == 16


def test_past_its_limit_a_page_says_that_rows_were_left_out():
    page = page_of(table("abcde", *([n] * 5 for n in range(MAX_CELLS // 5 + 1)))).pages["/programme"].parsed
    assert len(page.cells) == MAX_CELLS and page.truncated == "only its first 50,000 cells are in tables"


def test_a_rule_gives_a_row_for_each_match_in_place_of_the_table_of_its_name():
    columns = [{"name": "role", "css": "h3"}, {"name": "pay", "xpath": ".//*[@class='pay']", "type": "number"}]
    rules = [
        {"name": "vacancies", "css": ".vacancy", "columns": columns},
        {"name": "firms", "css": ".firm", "url": "page="},
    ]
    site = learnt(paged_list(7, 4), tables__rows=rules)
    assert site.rows("vacancies") == [{"role": name(n), "pay": f"{30 + n}500"} for n in range(7)]
    assert site.rows("firms") == [{"text": facts(n)[0]} for n in range(4, 7)]


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"name": "My jobs", "css": "p"}, "cannot name a table"),
        ({"name": "jobs"}, "needs css or xpath"),
        ({"name": "jobs", "css": "p >"}, "cannot be used"),
        ({"name": "jobs", "css": "p", "columns": [{"name": "url", "css": "a"}]}, "other than url"),
    ],
)
def test_a_wrong_rule_is_refused_with_its_cause(rule, cause):
    with pytest.raises(UsageError, match=cause) as refusal:
        learnt({"/": entry(0)}, tables__rows=[rule])
    assert "tables.rows" in str(refusal.value)
