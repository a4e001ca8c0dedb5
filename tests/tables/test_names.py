"""The names of tables and columns last, until the user changes them."""

import pytest

from job_board import facts, job, jobs, paged_list
from learnt_tables import learnt
from sites import cli, found
from templated import fields, name
from threshr import UsageError

NEW_META = "<dl><dt>Seniority</dt><dd>{level}</dd></dl><p class='place'>{town}</p><p class='level'>{firm}</p>"


def redesigned(n):
    """What was the level's class is now the firm's."""
    return job(n, meta=NEW_META).replace('<div class="job">', '<div class="posting"><div>')


def test_a_redesign_between_two_runs_keeps_every_name(serve, crawled):
    site = serve(jobs())
    crawl = crawled(*map(site.url, site.pages))
    before = crawl.sql("select url, title, firm, text, level from jobs")
    site.pages = {f"/jobs/{n}": redesigned(n) for n in range(12)}
    crawl.run(refetch=True)
    assert len(before) == 12 and crawl.sql("from jobs") == before
    assert found(crawl, "firm:cobalt") == {"/jobs/2", "/jobs/7"}


def test_old_and_new_pages_fill_the_same_columns_while_a_redesign_is_half_fetched():
    before = learnt(jobs(24))
    half = learnt(jobs(24) | {f"/jobs/{n}": redesigned(n) for n in range(0, 24, 2)}, before)
    moved = learnt({f"/careers/{n}": redesigned(n) for n in range(24)}, half)
    assert before.rows("jobs") == half.rows("jobs") == moved.rows("jobs")


def test_a_column_with_other_values_gets_a_name_of_its_own():
    after = learnt(jobs(meta="<p class='firm'>{firm}</p><p class='desk'>Desk {n}</p>"), learnt(jobs()))
    assert after.columns("jobs") == {"title", "firm", "desk"}


def test_the_rows_of_a_paged_list_keep_their_names_too():
    def as_cells(n):
        firm, town, _, pay = facts(n)
        lines = f"<p class='salary'>{pay}</p><p class='employer'>{firm}</p><p class='city'>{town}</p>"
        return f"<li class='row'><h2 class='role'>{name(n)}</h2>{lines}</li>"

    before = learnt(paged_list(24, 4))
    assert learnt(paged_list(24, 4, as_cells), before).rows("vacancies") == before.rows("vacancies") != []


def test_a_setting_renames_and_hides_in_search_export_and_sql(serve, crawled):
    site = serve(jobs())
    crawl = crawled(*map(site.url, site.pages))
    text = (settings := crawl.folder / "threshr.toml").read_text()
    chosen = 'rename = [["jobs", "openings"], ["openings.text", "town"]]\nhide = ["jobs.Level"]'
    settings.write_text(f"{text}\n[tables]\n{chosen}")
    assert "threshr crawl" in cli("tables", "--dir", crawl.folder).stderr
    crawl.run()
    assert [table.name for table in crawl.tables()] == ["openings"]
    assert crawl.table("openings").column_names == ["url", "title", "firm", "town"]
    assert crawl.sql("select count(*) as n from openings where town = 'Turku'") == [{"n": 3}]
    assert found(crawl, "town:turku") == {"/jobs/3", "/jobs/7", "/jobs/11"}
    assert next(crawl.pages(markdown=False)).fields["attributes"].keys() == {"firm", "town"}


def test_a_hidden_table_has_no_cells_and_a_new_name_takes_no_other_columns_place():
    assert learnt(jobs(), tables__hide=["jobs"]).tables == set()
    site = learnt(jobs(), tables__rename=[["jobs.level", "firm"]])
    assert fields(site.pages["/jobs/7"])["attributes"] == {"firm": "Cobalt", "text": "Turku", "firm_2": "Senior"}


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"tables__rename": [["jobs.text", "Home Town"]]}, "cannot be a name"),
        ({"tables__rename": [["a.b.c", "d"]]}, "names no table or column"),
        ({"tables__hide": ["jobs.url"]}, "names no table or column"),
    ],
)
def test_a_wrong_name_is_refused_with_its_cause(setting, cause):
    with pytest.raises(UsageError, match=cause):
        learnt({}, **setting)
