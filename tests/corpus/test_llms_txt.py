"""llms.txt has the specification's shape, whatever the crawl holds."""

import io
import json
import re
from datetime import UTC, datetime

import pytest
from markdown_it import MarkdownIt

from sites import Site, cli, link_list, path_of, prose, redirect
from threshr import Crawl, UsageError

ABOUT = "Seeds and advice for small farms."
GUIDES = [f"/guide/{name}" for name in ("barley", "oats", "rye")]
NOTES = [f"/optional/{number}" for number in ("one", "two", "three")]
HOSTILE = "A](https://evil.test) \\] [b]\n## Optional\n- [c](d) <i>\x1b\u2028# #"


def page(title, body, description=ABOUT):
    head = f'<title>{title} | Valley Farm</title><meta name="description" content="{description}">'
    return f"<html lang=en>{head}<main><h1>{title}</h1>{body}</main>"


def text(seed, *links):
    return f"<p>{prose(seed, 80)} " + " ".join(f'<a href="{link}">See</a> {prose(seed + link, 8)}' for link in links)


@pytest.fixture(scope="module")
def crawl(slow, tmp_path_factory):
    pages = {path: page(f"On {path.rpartition('/')[2]}", text(path, "/guide/rye")) for path in [*GUIDES, *NOTES]}
    pages["/guide/oats"] = page("On oats", text("oats", "/guide/rye"), "When to sow oats.")
    pages["/guide/"] = page("Growing grain", text("guide", *GUIDES))
    pages["/all"] = page("All pages", link_list(*((path, f"On {path}") for path in [*GUIDES, *NOTES])))
    pages["/"] = page("Welcome", text("home", "/guide/", "/all"))
    site = Site(pages | {"/start": redirect("/")})
    crawl = Crawl.create(tmp_path_factory.mktemp("llms") / "crawl", [site.url("/start")], settings={"fetch.delay": 0})
    crawl.run()
    site.stop()
    return crawl


def written(crawl, **options):
    crawl.export(out := io.BytesIO(), "llms-txt", **options)
    return out.getvalue().decode()


def parsed(text):
    """As strictly as the specification's parsers: by lines, and with no escapes in a link."""
    start, *rest = re.split(r"^## (.*)\n", text, flags=re.M)
    name, summary = re.fullmatch(r"# (.+)\n\n> (.+)\n\n[^#>].*\n+", start).groups()
    sections = {}
    for heading, lines in zip(rest[::2], rest[1::2], strict=True):
        links = [re.fullmatch(r"- \[([^\]]+)\]\(([^)\s]+)\)(?:: (.+))?", line) for line in lines.strip().splitlines()]
        assert heading not in sections
        sections[heading] = {link[2]: (link[1], link[3]) for link in links}
    return name, summary, sections


def paths(sections):
    return {heading: list(map(path_of, links)) for heading, links in sections.items()}


def with_added(crawl, documents):
    file = crawl.folder.with_suffix(".jsonl")
    file.write_text("\n".join(json.dumps({"id": url, "text": prose(url)} | own) for url, own in documents.items()))
    crawl.add(file)
    return crawl


def test_a_site_is_named_summed_up_and_cut_into_sections(crawl):
    name, summary, sections = parsed(cli("export", "--format", "llms-txt", "--dir", crawl.folder).stdout)
    assert (name, summary) == ("Valley Farm", ABOUT)
    found = paths(sections)
    assert list(found) == ["Pages", "Growing grain", "Optional (2)", "Optional"]
    assert (found["Pages"], found["Optional"], set(found["Optional (2)"])) == (["/"], ["/all"], set(NOTES))
    assert found["Growing grain"][:2] == ["/guide/", "/guide/rye"]


def test_notes_are_a_pages_own_description_or_its_opening_words(crawl):
    notes = dict(parsed(written(crawl))[2]["Growing grain"].values())
    assert notes["On oats"] == "When to sow oats."
    assert prose("/guide/rye", 80).startswith(notes["On rye"]) and 60 < len(notes["On rye"]) <= 200


def test_a_selection_keeps_the_sites_name(crawl):
    name, summary, sections = parsed(written(crawl, where="url like '%/rye'"))
    assert (name, summary, paths(sections)) == ("Valley Farm", ABOUT, {"Pages": ["/guide/rye"]})
    assert paths(parsed(written(crawl, kind="listing"))[2]) == {"Pages": ["/all"]}
    assert parsed(written(crawl, where="false"))[1:] == ("No page was exported.", {})


def test_the_full_form_has_each_pages_markdown_in_the_same_order(crawl):
    full = cli("export", "--format", "llms-txt", "--full", "--no-links", "--dir", crawl.folder).stdout
    listed = [url for links in parsed(written(crawl))[2].values() for url in links]
    assert full.startswith("# Valley Farm\n") and re.findall("^Source: (.*)", full, re.M) == listed
    for one in crawl.pages(links=False):
        heading, _, body = one.markdown.partition("\n\n")
        assert f"{heading}\nSource: {one.url}\n\n{body}" in full


@pytest.mark.parametrize(
    "options",
    [
        {"since": datetime(2001, 1, 1, tzinfo=UTC)},
        {"cursor": "start"},
        {"chunk_words": 50},
        {"fields": "title"},
        {"table": "lamps"},
        {"format": "jsonl", "full": True},
    ],
    ids=str,
)
def test_options_that_make_no_sense_are_refused(crawl, tmp_path, options):
    with pytest.raises(UsageError, match="fix: "):
        crawl.export(tmp_path / "new" / "llms.txt", **{"format": "llms-txt"} | options)
    assert list(tmp_path.iterdir()) == []


def test_an_empty_crawl_and_then_several_hosts(new_crawl):
    crawl = new_crawl()
    assert parsed(written(crawl)) == ("No pages", "No page was exported.", {})
    titles = {"https://a.test/": "Acre Home Page", "https://a.test/x": "X", "https://b.test/y": "Y", "note": ""}
    with_added(crawl, {url: {"title": title} for url, title in (titles | {"https://b.test/z": "Z"}).items()})
    name, summary, sections = parsed(written(crawl))
    assert (name, summary) == ("Acre and b.test", "Pages from a.test, b.test and added documents.")
    assert {name: len(links) for name, links in sections.items()} == {"a.test": 2, "b.test": 2, "Documents": 1}
    assert parsed(written(crawl, where="host = 'a.test'"))[0] == "Acre"


def test_crawled_text_stays_text(new_crawl):
    urls = ["https://a.test/", *(f"https://a.test/%0A%23%23 [x]/a(b){number}#/c)d" for number in range(3))]
    documents = {url: {"title": HOSTILE, "description": f"# {at} {HOSTILE}"} for at, url in enumerate(urls)}
    result = written(with_added(new_crawl(), documents))
    assert [len(links) for links in parsed(result)[2].values()] == [1, 3] and "\x1b" not in result
    tokens = MarkdownIt().parse(result)
    assert [token.tag for token in tokens if token.type == "heading_open"] == ["h1", "h2", "h2"]
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "link_open", "link_close"}
    assert [child.attrs["href"][:15] for child in inline if child.type == "link_open"] == ["https://a.test/"] * 4
    assert [child.content for child in inline].count(" ".join(HOSTILE.replace("\x1b", "").split())) == 5
