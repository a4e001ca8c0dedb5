"""The table of each type of page, and which of its slots are columns."""

import json
import random

import pytest

from job_board import LEVELS, facts, job, jobs
from learnt_tables import learnt
from templated import cards, fields, html, name, prose, story
from threshr.noise import changed_keys


def by_number(make, count=12, folder="jobs"):
    return {f"/{folder}/{n}": make(n) for n in range(count)}


def test_slots_with_no_label_are_columns_named_by_class_or_type():
    site = learnt(jobs())
    assert site.rows("jobs")[7] == {"title": name(7), "firm": "Cobalt", "text": "Turku", "level": "Senior"}
    assert fields(site.pages["/jobs/7"])["attributes"] == {"firm": "Cobalt", "text": "Turku", "level": "Senior"}
    cell = site.pages["/jobs/7"].parsed.cells[1]
    assert site.pages["/jobs/7"].document.blocks[cell.block].text.startswith("Cobalt")


@pytest.mark.parametrize(
    ("meta", "row"),
    [
        ("<h3>Venue</h3><div><p class='hall'>{firm}</p></div>", {"venue": "Cobalt"}),
        ("<p><span itemprop='jobLocation'>{town}</span></p>", {"job_location": "Turku"}),
        ("<p>Posted in <a href='/towns/{town}'>{town}</a></p>", {"posted_in": "Turku"}),
        ("<h4><a href='/firms/profile/{firm}'>{firm}</a></h4>", {"firms": "Cobalt"}),
        ("<ul><li>{firm}</li><li>{town}</li></ul>", {"text": "Cobalt", "text_2": "Turku"}),
        ("<ul><li><b>{n}</b> desks</li><li><b>1{n}</b> windows</li></ul>",
         {"desks": "7 desks", "windows": "17 windows"}),
        ("<p class='px-2 text-sm css-1x2y'>Monday {n}:30–19:00</p>", {"time": "Monday 7:30–19:00"}),
        ("<div><p class='k'>Base</p><p class='v'>{town}</p><p class='n'>Floor {n}</p></div>",
         {"base": "Turku", "base_2": "Floor 7"}),
        ("<p class='stock {level}'>{level}</p>", {"stock": "Senior"}),
        (
            "<p><span class='badge {level}'>{level}</span><span class='badge'>{town}</span></p>",
            {"badge": "Senior", "badge_2": "Turku"},
        ),
        ("<h3>Office:</h3><p>{n} High Street, in the old town<br><span class='town'>{town}</span> T5 9XY</p>",
         {"office": "7 High Street, in the old town, Turku T5 9XY"}),
    ],
)  # fmt: skip
def test_a_slot_is_cut_and_named_by_what_its_pages_show(meta, row):
    assert learnt(jobs(meta=meta)).rows("jobs")[7] == {"title": name(7), **row}


def test_tags_are_a_list_though_cleaning_takes_them_out():
    def tags(n):
        return [f"topic {(n + step) % 7}" for step in range(1 + n % 3)]

    def page(n):
        links = "".join(f'<li><a href="/t/{tag}">{tag}</a></li>' for tag in tags(n))
        return story(n, after=f'<ul class="post-tags">{links}</ul>')

    site = learnt(by_number(page, folder="notes"))
    assert [row["tags"] for row in site.rows("notes")] == [tags(n) for n in range(12)]
    assert "topic" not in site.pages["/notes/2"].parsed.text


def test_a_label_with_several_values_keeps_them_all():
    def page(n):
        values = "".join(f"<div class='value'>Painter {n}{letter}</div>" for letter in "ab"[: 1 + (n == 7)])
        return job(
            n,
            meta=f"<div class='f'><h3>Creator</h3>{values}</div>"
            f"<div class='f'><h3>Size</h3><div class='value'>{n}</div></div>",
        )

    assert [row["creator"] for row in learnt(by_number(page)).rows("jobs")[6:8]] == [
        "Painter 6a",
        ["Painter 7a", "Painter 7b"],
    ]


@pytest.mark.parametrize(
    "extra",
    [
        lambda n: f"<p class='lead'>{prose((n, 9), 20)}</p>",
        lambda n: "<p class='note'>Apply by post</p>",
        lambda n: f"<p class='appeal'>Interested in {name(n)} then</p>",
        lambda n: f"<p class='next'><a href='/jobs/{n + 1}'>{name(n + 1)}</a></p>",
        lambda n: f"<div class='more'><h2>Like it</h2>{cards(range(20 + n, 23 + n))}</div>",
        lambda n: f"<h2>{prose((n, 3), 2)}</h2><p>{prose((n, 4))}</p><h2>{prose((n, 5), 2)}</h2><p>{prose((n, 6))}</p>",
        lambda n: f"<p>File: part{n}.rs</p><p>{prose((n, 4))}</p>" * (n % 2),
        lambda n: f"<p>Call <code>run_{n}</code></p>",
        lambda n: (
            f"<p>We would like <b>{LEVELS[n % 3]}</b> people to come and see us at <em>{n}</em> on any fine day</p>"
        ),
    ],
    ids=["prose", "constant", "echo", "next", "teasers", "sections", "caption", "code", "stress"],
)
def test_prose_template_and_other_pages_give_no_column(extra):
    assert learnt(by_number(lambda n: job(n, after=extra(n)))).columns("jobs") == {"title", "firm", "text", "level"}


def test_two_badges_are_no_label_and_value():
    line = "<p><span class='badge'>{}</span><span class='badge'>{}</span></p>"
    site = learnt(jobs(30, meta=line.format("{level}", "{town}") + line.format("{firm}", "{pay}")))
    assert site.columns("jobs") == {"title", "badge", "badge_2", "badge_3", "badge_4"}


def test_the_template_in_two_languages_is_no_column():
    def page(n):
        language, word = [("en", "Apply now"), ("de", "Jetzt bewerben")][n % 2]
        return job(n, after=f"<p class='call'>{word}</p>").replace('lang="en"', f'lang="{language}"')

    assert "call" not in learnt(by_number(page)).columns("jobs")


def _recipe(n):
    return {
        "json_ld": '<script type="application/ld+json">'
        + json.dumps(
            {"@type": "Recipe", "name": name(n), "totalTime": f"PT{n + 20}M", "recipeIngredient": ["rye", f"{n} eggs"]}
        )
        + "</script>",
        "microdata": f'<div itemscope itemtype="https://schema.org/Recipe">'
        f'<meta itemprop="totalTime" content="PT{n + 20}M">'
        f'<meta itemprop="recipeIngredient" content="rye"><meta itemprop="recipeIngredient" content="{n} eggs"></div>',
        "rdfa": f'<div vocab="https://schema.org/" typeof="Recipe"><meta property="totalTime" content="PT{n + 20}M">'
        f'<meta property="recipeIngredient" content="rye"><meta property="recipeIngredient" content="{n} eggs"></div>',
        "microformats": f'<div class="h-recipe"><data class="p-total-time" value="PT{n + 20}M"></data>'
        f'<data class="p-recipe-ingredient" value="rye"></data>'
        f'<data class="p-recipe-ingredient" value="{n} eggs"></data></div>',
    }


@pytest.mark.parametrize("syntax", _recipe(0))
def test_the_main_item_names_the_table_and_gives_columns_in_any_syntax(syntax):
    site = learnt(by_number(lambda n: story(n, after=_recipe(n)[syntax])))
    assert site.rows("recipe")[7] == {"title": name(7), "total_time": "PT27M", "recipe_ingredient": ["rye", "7 eggs"]}


def test_an_inner_item_gives_its_name_and_a_fact_that_is_shown_too_comes_once():
    def page(n):
        firm, town, level, _ = facts(n)
        item = {
            "@type": "JobPosting",
            "hiringOrganization": {"@type": "Organization", "name": firm, "foundingDate": "1990"},
            "jobLocation": {"@type": "Place", "address": {"addressLocality": town}},
            "baseSalary": {"currency": "GBP", "value": {"minValue": n, "unitText": "HOUR"}},
            "height": {"value": n, "unitCode": "CMT"},
            "aggregateRating": {"ratingValue": 0, "reviewCount": 0},
            "additionalProperty": [{"name": "Grade", "value": level}],
        }
        return job(n, head=f'<script type="application/ld+json">{json.dumps(item)}</script>')

    assert learnt(by_number(page)).rows("job_posting")[7] == {
        "title": name(7),
        "hiring_organization": "Cobalt",
        "address_locality": "Turku",
        "grade": "Senior",
        "height": "7 cm",
        "base_salary_currency": "GBP",
        "base_salary_min_value": "7 HOUR",
    }


def test_folders_of_one_layout_are_tables_of_their_own_only_if_their_facts_differ():
    people = by_number(
        lambda n: job(n + 50, meta="<p class='role'>{level}</p><p class='desk'>Desk {n}</p>"), folder="people"
    )
    assert learnt(jobs() | people).tables == {"jobs", "people"}
    assert learnt(jobs() | by_number(lambda n: job(n + 50), folder="archive")).tables == {"page"}


def test_a_page_that_declares_the_thing_it_names_is_a_row_though_it_lists_offers():
    def page(n):
        item = f'<script type="application/ld+json">{json.dumps({"@type": "Residence", "name": name(n)})}</script>'
        return job(n, head=item, after=cards(range(100 + 3 * n, 103 + 3 * n)))

    site = learnt(by_number(page))
    assert site.pages["/jobs/7"].parsed.page_kind == "content" and site.rows("residence")[7]["firm"] == "Cobalt"


def test_a_label_takes_no_name_that_is_in_use():
    rows = "<table><tr><th>URL</th><td>http://{n}.test/</td></tr><tr><th>Title</th><td>{level}</td></tr></table>"
    site = learnt(by_number(lambda n: job(n, meta=rows), folder="links"))
    assert site.rows("links_table")[7] == {"title": name(7), "url_2": "http://7.test/", "title_2": "Senior"}


def test_a_clock_in_the_template_is_no_column():
    def page(n):
        clock = f"<div class='clock'>It is now 12:{10 + n}</div>"
        return (
            job(n).replace("Help</a>", f"Help</a>{clock}").replace("Society.", f"Society. <p>Served: 0.{n + 10} s</p>")
        )

    assert learnt(by_number(page)).columns("jobs") == {"title", "firm", "text", "level"}


def test_a_new_column_sends_only_the_pages_that_have_it_to_be_parsed_again():
    with_ref = {f"/jobs/{n}": job(n, after=f"<p class='ref'>R{n}x</p>") for n in range(12, 28)}
    pages = by_number(lambda n: story(n + 50), folder="notes") | jobs() | with_ref
    before = learnt({path: page for path, page in pages.items() if path not in with_ref})
    after = learnt(pages, before)
    changed, stored = changed_keys(before.model, after.model), learnt(pages, model=before.model).pages
    assert "ref" in after.columns("jobs")
    assert {path for path, page in stored.items() if changed & {*page.parsed.depends_on}} == set(with_ref)


def test_a_host_with_thousands_of_labels_has_a_small_model():
    def page(n):
        rows = "".join(f"<tr><th>Measure {(n * 31 + k) % 3000}x</th><td>{n + k}</td></tr>" for k in range(150))
        return html(name(n), f"<h1>{name(n)}</h1><table>{rows}</table><p>{prose(n)}</p>")

    site = learnt(by_number(page, 100))
    [table] = site.model.schema.page_types
    assert len(table.columns) == 200 and len(fields(site.pages["/jobs/7"])["attributes"]) == 100


def test_a_table_leaves_out_prose_and_rare_remarks_which_stay_attributes(serve, crawled):
    def page(n):
        record = f"<table><tr><th>Room</th><td>{n}</td></tr><tr><th>About</th><td>{prose((n, 7), 30)}</td></tr></table>"
        return job(n, meta=record + "<p>Mind: step {n}</p><p>Hint: door {n}</p>" * (n < 3))

    site = serve(by_number(page, 40))
    crawl = crawled(*map(site.url, site.pages))
    assert crawl.table("jobs").column_names == ["url", "title", "room"]
    assert next(crawl.pages(markdown=False)).fields["attributes"].keys() == {"Room", "About", "Mind", "Hint"}


def test_a_label_that_is_named_like_a_field_with_no_column_is_an_attribute():
    def page(n):
        record = f"<table><tr><th>Room</th><td>{n}</td></tr><tr><th>Description</th><td>Oak {n}</td></tr></table>"
        return f'<meta name="description" content="{prose(n, 12)}">' + job(n, meta=record)

    found = fields(learnt(by_number(page)).pages["/jobs/7"])
    assert found["description"] == prose(7, 12) and found["attributes"] == {"Room": "7", "Description": "Oak 7"}


@pytest.mark.parametrize("edited", [0, 1])
def test_a_field_that_only_copies_another_is_a_column_once_any_page_says_more(serve, crawled, edited):
    def page(n):
        dates = {"datePublished": f"2030-01-1{n}", "dateModified": f"2030-0{1 + (n < edited)}-1{n}"}
        return (
            job(n, meta="") + f'<script type="application/ld+json">{json.dumps({"@type": "Article"} | dates)}</script>'
        )

    site = serve(by_number(page, 6))
    crawl = crawled(*map(site.url, site.pages))
    assert crawl.table("article").column_names == ["url", "title", "published", *["modified"] * edited]
    assert all("modified" in one.fields and "attributes" not in one.fields for one in crawl.pages(markdown=False))


@pytest.mark.parametrize("seed", range(12))
def test_a_page_that_a_new_model_does_not_send_to_be_parsed_again_has_the_same_cells(seed):
    chance = random.Random(seed)
    parts = [
        "<p class='firm'>{firm}</p>",
        "<p><span class='badge {level}'>{level}</span><span class='badge'>{town}</span></p>",
        "<h3>Venue</h3><div><p>{town}</p><p>Floor {n}</p></div>",
        "<p>Posted in <a href='/towns/{town}'>{town}</a></p>",
        "<dl><dt>Pay</dt><dd>{pay}</dd><dt>Rank</dt><dd>{level}</dd></dl>",
        "<div class='box'><div class='inner'><ul><li>{firm}</li><li>{n}</li></ul></div></div>",
    ]
    shares = [chance.random() ** 2 for _ in parts]
    metas = [
        "".join(part for part, share in zip(parts, shares, strict=True) if chance.random() < share) for _ in range(40)
    ]
    pages = {f"/{chance.choice(['jobs', 'posts'])}/{n}": job(n, meta=meta) for n, meta in enumerate(metas)}
    some = [dict(chance.sample(sorted(pages.items()), count)) for count in (25, 35)]
    models = [(before := learnt(some[0])).model, learnt(some[1], before).model]
    old, new = (learnt(pages, model=model).pages for model in models)
    changed = changed_keys(*models)
    differing = {path for path in pages if old[path].parsed.cells != new[path].parsed.cells}
    assert differing <= {path for path, page in old.items() if changed is None or changed & {*page.parsed.depends_on}}
