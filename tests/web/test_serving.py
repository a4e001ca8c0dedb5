"""The search API, bad input, and who may ask."""

import shutil

import pytest

from sites import cli

TOKEN = "correct-horse-battery"


def test_the_api_gives_what_the_library_gives(parish):
    answer = parish.app.ask("/api/search", q="heron", limit=3, offset=2, facet="type", refinements=2).json()
    results = parish.crawl.search("heron", limit=3, offset=2, refinements=2)
    assert list(answer) == ["query", "hits", "total", "facets", "suggestion", "refinements", "corrections", "notices"]
    assert list(answer["hits"][0]) == [
        *["rank", "url", "title", "score", "snippet", "highlights", "language", "fields"],
        *["link", "section", "headings", "markdown", "title_highlights"],
    ]
    assert [(hit["rank"], hit["url"]) for hit in answer["hits"]] == [(hit.rank, hit.url) for hit in results]
    assert answer["facets"] == {"type": {"html": results.total}}
    assert answer["refinements"] == [{"word": one.word, "query": one.query} for one in results.refinements]
    assert parish.app.ask("/api/search", q="heron", filter="type=pdf").json()["total"] == 0
    assert parish.app.ask("/api/search", q="quokkka").json()["corrections"] == {"quokkka": "quokka"}
    assert parish.app.ask("/api/search", q="quokkka", correct="false").json()["total"] == 0
    [passage] = parish.app.ask("/api/search", q="quokka", passages="true").json()["hits"]
    assert passage["snippet"] == parish.crawl.search("quokka", passages=True)[0].snippet


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({}, "no query"),
        ({"q": "a", "limit": "101"}, "from 0 to 100"),
        ({"q": "a", "offset": "-1"}, "whole number"),
        ({"q": "a", "offset": "²"}, "whole number"),
        ({"q": "a", "offset": "9999"}, "first 10,000"),
        ({"q": "a", "filter": "lang"}, "has no value"),
        ({"q": "a", "facet": "colour"}, "no indexed page has a field"),
        ({"q": "a", "relevant": list(range(101))}, "at most 100"),
        ({"q": "a", "sort": "colour"}, "no indexed page has a field"),
        ({"q": "a", "passages": "maybe"}, "true or false"),
        ({"like": "nowhere"}, "not in the index"),
    ],
)
def test_the_api_names_a_mistake(parish, parameters, words):
    assert words in " ".join(parish.app.ask("/api/search", 400, **parameters).json().values())


def test_an_empty_or_repeated_parameter_counts_as_a_form_means_it(parish):
    plain = parish.app.ask("/api/search", q="heron", filter="type=html").json()
    assert parish.app.ask("/api/search", q="heron", limit="", like="", filter=["", *["type=html"] * 40]).json() == plain


def test_odd_addresses_get_an_answer_in_words(parish):
    ask, url = parish.app.ask, parish.site.url
    for query in ["\x00", '"', "' or 1=1 --", "a" * 5000, b"\xff\xed\xa0\x80"]:
        ask("/", q=query)
        ask("/host", 404, name=query)
    assert "Shorten the query" in ask("/", 414, q="a" * 60_001).text
    assert "Forbidden by robots.txt" in ask("/page", url=url("/private")).text
    assert "Answered 404 Not Found" in ask("/page", url=url("/missing")).text
    assert "No seed, link or sitemap" in ask("/page", 404, url=url("/unheard-of")).text
    assert 'href="javascript' not in ask("/page", 400, url="javascript:alert(1)").text
    assert "past the last result" in ask("/", q="otter", page=9).text
    assert 'href="../../static/frame.css"' in ask("/no/such/screen", 404).text
    ask("/page", 400)
    ask("/docs", 404)


def test_only_this_machines_names_and_the_allowed_origins_are_served(parish):
    def allowed(path, origin):
        return parish.app.ask(path, headers={"Origin": origin}, q="a").headers.get("Access-Control-Allow-Origin")

    for path in ("/", "/api/search", "/overview"):
        parish.app.ask(path, 403, {"Host": "127.0.0.1.example.org"}, q="otter")
        answer = parish.app.ask(path, 200, {"Host": "localhost:8000"}, q="otter")
        assert "default-src 'none'" in answer.headers["Content-Security-Policy"]
    assert allowed("/api/search", "https://example.org") == "https://example.org"
    assert allowed("/api/search", "https://example.com") is allowed("/overview", "https://example.org") is None


@pytest.mark.parametrize(("flags", "search_status"), [([], 401), (["--public-search"], 200)])
def test_a_token_guards_every_screen(parish, start_app, flags, search_status):
    app = start_app(parish.crawl.folder, *flags, THRESHR_TOKEN=TOKEN)
    for path in ("/", "/overview", "/page", "/host", "/review"):
        assert "parish" not in app.ask(path, 401).text
    assert app.post(f"{app.url}/mark", headers={"Origin": app.url}).status_code == 401
    for wrong in ("Bearer " + TOKEN[:-1], "Basic !", "Basic é", "Bearer é"):
        app.ask("/overview", 401, {"Authorization": wrong})
    app.ask("/api/search", search_status, q="otter")
    app.ask("/api/search", 200, {"Authorization": f"Bearer {TOKEN}", "Host": "search.example.org"}, q="otter")
    assert app.get(f"{app.url}/overview", auth=("anyone", TOKEN)).ok


def test_serve_refuses_to_start_in_words(parish, tmp_path):
    def refusal(*flags, token=""):
        return cli("serve", "--dir", parish.crawl.folder, *flags, status=2, env={"THRESHR_TOKEN": token}).stderr

    assert "needs a token" in refusal("--host", "0.0.0.0")
    assert "16 to 256" in refusal(token="short")
    assert "another --port" in refusal("--port", parish.app.url.rpartition(":")[2])
    assert "not an origin" in refusal("--allow-origin", "https://example.org/")
    assert "is not a crawl" in refusal("--dir", tmp_path)


def test_edited_settings_are_taken_up_and_the_api_names_no_folder(parish, start_app, tmp_path):
    folder = shutil.copytree(parish.crawl.folder, tmp_path / "copy")
    app = start_app(folder)
    app.ask("/overview")
    (folder / "threshr.toml").write_text("[broken")
    assert "not valid TOML" in app.ask("/overview", 503).text
    assert str(folder) not in app.ask("/api/search", 503, q="otter").text
