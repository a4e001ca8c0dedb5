"""The MCP server, through the SDK's own client, and the routes for programs."""

import asyncio
import json
import re
from contextlib import asynccontextmanager
from types import SimpleNamespace

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from openapi_spec_validator import validate

from changing_shop import Shop
from sites import THRESHR, Site, cli, prose, redirect, titled
from threshr import Crawl, PageNotFoundError
from threshr.web.assistant.server import assistant_server
from threshr.web.shown import opened

TOKEN = "0123456789abcdef0123"
TITLE = "Guide [to](x) *ploughs*"
GUIDE = titled(
    TITLE,
    f'<p>{prose("opening")}</p><h2 id="use">Use</h2><p>{prose("use", 64)}</p>'
    f'<dl><dt id="farm.turn"><code>turn(depth)</code><dd><p>Cuts a coulter. {prose("turn")}</p>'
    '<pre>turn(20)\n  # done</pre></dl><h2 id="care">Care</h2>'
    + "".join(f"<p>{prose(number, 48)}</p>" for number in range(6)),
    head='<meta property="article:published_time" content="2031-05-17">',
)


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    """A shop and a guide, crawled twice. A price and a paragraph changed in between."""
    shop = Shop()
    site = Site(shop.pages() | {"/guide": GUIDE, "/old": redirect("/guide")})
    seeds = [site.url(), site.url("/old")]
    crawl = Crawl.create(tmp_path_factory.mktemp("assistant") / "farm", seeds, settings={"fetch.delay": 0})
    crawl.run()
    shop.products["/p2"].price, shop.products["/p2"].paragraphs[0] = 99, "Now in ```green```, and with a longer handle."
    site.pages |= shop.pages()
    crawl.run(refetch=True)
    site.stop()
    return SimpleNamespace(crawl=crawl, url=site.url)


def asked(server, *calls, **options):
    async def ask():
        async with Client(server, **options) as client:
            return [await client.call_tool(*call) for call in calls]

    return asyncio.run(ask())


@pytest.fixture
def call(farm):
    """In this process, which is quicker."""

    def answer(tool, fails=False, **arguments):
        [result] = asked(assistant_server(lambda: opened(farm.crawl.folder, {})), (tool, arguments))
        assert result.is_error == fails, result.content[0].text
        return result.content[0].text

    return answer


@asynccontextmanager
async def over_http(app, token, statuses):
    async def note(response):
        statuses.append(response.status_code)

    headers = {"Authorization": f"Bearer {token}"} if token else {}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, event_hooks={"response": [note]}) as http,
        streamable_http_client(f"{app.url}/mcp", http_client=http) as streams,
    ):
        yield streams


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_client_searches_and_reads_and_nothing_is_written(farm, start_app, transport, mode):
    def files():
        return {path: path.stat().st_mtime_ns for path in farm.crawl.folder.rglob("*") if path.is_file()}

    before = files()
    if transport == "stdio":
        server = StdioServerParameters(command=str(THRESHR), args=["mcp", "--dir", str(farm.crawl.folder)])
    else:
        server = over_http(start_app(farm.crawl.folder, THRESHR_TOKEN=TOKEN), TOKEN, [])
    link = farm.url("/guide#farm.turn")
    calls = [("search", {"query": "coulter"}), ("read", {"url": link}), ("sites", {}), ("changes", {})]
    results = asked(server, *calls, mode=mode)
    assert not any(result.is_error for result in results)
    found, read, *_ = (result.content[0].text for result in results)
    source = f"[Guide \\[to\\](x) \\*ploughs\\* › Use › turn]({link}) (published 2031-05-17"
    assert found.startswith(f"{source})\n\n```\nturn(depth)\n```\n\nCuts a coulter.") and read.startswith(source)
    assert found.endswith("```\nturn(20)\n  # done\n```") and read.endswith("```\nturn(20)\n  # done\n```")
    assert files() == before


def test_http_needs_the_token_even_where_search_is_public(farm, start_app):
    app = start_app(farm.crawl.folder, "--public-search", "--allow-origin", "*", THRESHR_TOKEN=TOKEN)
    for wrong in ("", TOKEN[::-1]):
        with pytest.raises(ExceptionGroup):
            asked(over_http(app, wrong, statuses := []), ("search", {"query": "coulter"}))
        assert set(statuses) == {401}
    app.ask("/api/page", 401, url=farm.url("/guide"))
    allowed = app.ask(
        "/api/page", 200, {"Authorization": f"Bearer {TOKEN}", "Origin": "https://a.test"}, url=farm.url()
    )
    assert "Access-Control-Allow-Origin" not in allowed.headers


def test_http_refuses_other_sites_pages_and_names_and_long_requests(farm, start_app):
    app = start_app(farm.crawl.folder, "--allow-origin", "https://example.org")

    def status(padding="", **headers):
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"cursor": padding or None}}
        headers |= {"Accept": "application/json, text/event-stream"}
        return app.post(f"{app.url}/mcp", json=request, headers=headers).status_code

    assert status() == status(Origin=app.url) == 200
    assert status(Origin="https://example.org") == status(Origin="null") == status(Host="example.org") == 403
    assert status("a" * 100_000) == 413


def test_every_tool_says_that_it_only_reads(farm):
    tools = asyncio.run(assistant_server(lambda: opened(farm.crawl.folder, {})).list_tools())
    assert [tool.name for tool in tools] == ["search", "read", "sites", "rows", "changes"]
    assert all(tool.annotations.read_only_hint and not tool.annotations.open_world_hint for tool in tools)


def test_search_takes_filters_and_says_what_to_try(farm, call):
    assert re.findall(r"/p\d", call("search", query="item", filters={"price": "<12"})) in (
        ["/p0", "/p1"],
        ["/p1", "/p0"],
    )
    assert "fewer filters" in call("search", query="coulter", filters={"lang": "de"})
    assert call("search", query="item", limit=2).endswith("For more, give offset=2, or `read` a link.")
    assert 'Searched for "coulter"' in call("search", query="coultr")


def test_a_page_comes_in_parts_that_hold_all_of_it(farm, call):
    first = call("read", url=farm.url("/old"), max_words=120)
    count = int(re.search(r"part 1 of (\d+), of up to 120 words", first)[1])
    assert re.search(r"\n  - Use \(#use, part \d\)\n    - turn \(#farm.turn, part \d\)\n  - Care \(#care, part ", first)
    answers = [call("read", url=farm.url("/guide"), max_words=120, part=part + 1) for part in range(count)]
    parts = [answer.split("\n\n---\n\n")[1] for answer in answers]
    assert "\n\n".join(parts) == farm.crawl.page(farm.url("/guide")).markdown
    assert count > 3 and all(len(re.findall(r"\w\S*", part)) <= 120 for part in parts)
    assert [answer.endswith(f"part={at}.") for at, answer in enumerate(answers, 2)] == [True] * (count - 1) + [False]


def test_a_section_is_read_with_those_within_it(farm, call):
    section = call("read", url=farm.url("/guide"), section="use")
    assert section == call("read", url=farm.url("/guide#use")) == call("read", url=farm.url("/guide"), section="## Use")
    assert "Cuts a coulter" in section and "Care" not in section and prose("opening").strip() not in section
    assert "so this is the whole page" in call("read", url=farm.url("/guide#nowhere"))


def test_tables_are_listed_and_give_their_rows(farm, call):
    [table] = [table.name for table in farm.crawl.tables() if any(one.name == "price" for one in table.columns)]
    listed = call("sites")
    assert "10 pages" in listed and re.search(rf"- {table}, 8 rows: .*price \(", listed)
    rows = call("rows", table=table, filters={"price": "12..99"}, columns=["title"], sort="-price", limit=2)
    assert re.findall(r"\| (Item \d) \| (\d+)", rows) == [("Item 2", "99"), ("Item 7", "17")]
    assert rows.endswith("Rows 1 to 2 of 6. For more, give offset=2.")
    assert "Rows 1 to 1 of 1." in call("rows", table=table, filters={"title": "ITEM 3", "price": 13})
    assert "0 rows of 8 match" in call("rows", table=table, filters={"title": "' or 1=1 --"})
    assert "is no value" in call("rows", fails=True, table=table, filters={"price": "<1 or true"})


def test_changes_are_told_by_field_and_by_line(farm, call):
    told = call("changes")
    assert told.startswith(f"[Item 2]({farm.url('/p2')}) was edited on ") and "- price: 12.0 → 99.0" in told
    assert "\n+Now in ```green```, and with a longer handle.\n````" in told
    assert "No page changed in the last run" in call("changes", url=farm.url("/p1"))
    assert call("changes", since="1d", limit=3).endswith("For more, give offset=3.")


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("find", {}, "Tools: changes, read, rows, search, sites"),
        ("search", {"query": " "}, "give some words"),
        ("search", {"query": "a", "site": "example.org"}, "Arguments: filters"),
        ("search", {"query": "a", "filters": {"prise": 1}}, 'did you mean "price"'),
        ("search", {"query": "a" * 20_000}, "at most 10000"),
        ("read", {"url": "/guide/"}, "did you mean"),
        ("read", {"url": "/nowhere"}, "search, and use a result's URL"),
        ("read", {"url": "/guide", "section": "Carre"}, 'did you mean "Care"'),
        ("read", {"url": "/guide", "part": 2}, "give a part from 1 to 1"),
        ("rows", {"table": "none"}, "Tables: "),
        ("changes", {"since": "lately"}, "such as 12h"),
    ],
)
def test_an_error_says_what_to_try(farm, call, tool, arguments, words):
    arguments = arguments | ({"url": farm.url(arguments["url"])} if "url" in arguments else {})
    assert words in call(tool, fails=True, **arguments)


def test_the_command_refuses_a_folder_that_is_no_crawl(tmp_path):
    assert "is not a crawl" in cli("mcp", "--dir", tmp_path, status=2).stderr


def test_the_api_and_the_library_give_a_stored_page(farm, start_app):
    app, page = start_app(farm.crawl.folder), farm.crawl.page(farm.url("/old#use"))
    assert page == next(one for one in farm.crawl.pages() if one.url == farm.url("/guide"))
    answer = app.ask("/api/page", url=farm.url("/old")).json()
    assert (answer["url"], answer["title"], answer["markdown"]) == (page.url, TITLE, page.markdown)
    assert "has no page" in app.ask("/api/page", 404, url=farm.url("/nowhere")).json()["error"]
    assert "no URL" in app.ask("/api/page", 400).json()["error"]
    with pytest.raises(PageNotFoundError):
        farm.crawl.page(farm.url("/nowhere"))


def test_the_api_is_as_its_description_says(farm, start_app):
    app = start_app(farm.crawl.folder)
    described = app.ask("/openapi.json").json()
    validate(described)
    schemas = {name: schema["properties"].keys() for name, schema in described["components"]["schemas"].items()}
    found = app.ask("/api/search", q="coulter", passages="true").json()
    assert described["paths"].keys() == {"/api/search", "/api/page"} and "ValidationError" not in json.dumps(described)
    assert found.keys() == schemas["SearchAnswer"] and found["hits"][0].keys() == schemas["Hit"]
    assert app.ask("/api/page", url=farm.url()).json().keys() == schemas["Page"]
    assert app.ask("/api/page", 400).json().keys() == schemas["Failure"]
