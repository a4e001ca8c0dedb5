"""`markdown` is a column of JSON lines and CSV."""

import csv
import io
import json
from datetime import UTC, datetime

from sites import Reply, article, path_of, prose


def page(name, link="one", head=""):
    far = f'<a href="http://far.invalid/{link}">More</a> of it <img src="/field.png" alt="A field">'
    return article(name, head=head, text=f"{prose(name)} {far}")


def exported(crawl, *words, **options):
    count = crawl.export(out := io.BytesIO(), *words, **{"fields": "title,markdown"} | options)
    return count, out.getvalue().decode()


def lines(crawl, **options):
    count, text = exported(crawl, **options)
    rows = list(map(json.loads, text.splitlines()))
    assert count == sum("url" in row for row in rows)
    return rows


def test_the_column_is_the_pages_markdown(serve, crawled, caplog):
    crawl = crawled(serve({"/": article("home", "/rye"), "/rye": page("rye")}))
    for style in ({}, {"links": False, "images": False}):
        expected = [{"url": one.url, "title": one.title, "markdown": one.markdown} for one in crawl.pages(**style)]
        assert (
            lines(crawl, **style) == expected == list(csv.DictReader(io.StringIO(exported(crawl, "csv", **style)[1])))
        )
        assert ("](" in str(expected)) == (not style)
    others = "text,language,type,kind,changed_at,html_title"
    beside = {row.pop("url"): row for row in lines(crawl, fields=f"{others},markdown") if row.pop("markdown")}
    assert beside == {row.pop("url"): row for row in lines(crawl, fields=others)}
    assert "No exported page" not in caplog.text and "markdown" not in lines(crawl, fields=())[0]


def test_a_store_of_markdown_follows_the_changes(serve, crawled):
    names = ["relinked", "restyled", "edited", "gone"]
    site = serve({"/": article("home", *names)} | {f"/{name}": page(name) for name in names})
    crawl = crawled(site)
    *first, cursor = lines(crawl, cursor="start")
    bare_cursor, began = lines(crawl, cursor="start", links=False)[-1], datetime.now(UTC)
    site.pages["/relinked"], site.pages["/restyled"] = page("relinked", "two"), page("restyled", head="<!-- new -->")
    site.pages["/edited"], site.pages["/gone"] = page("edited anew"), Reply(status=410)
    crawl.run(refetch=True)

    def told(rows):
        return {path_of(row["url"]): row["deleted"] for row in rows if "url" in row}

    changes = lines(crawl, **cursor)[:-1]
    assert told(changes) == {"/relinked": False, "/edited": False, "/gone": True}
    store = {row["url"]: row for row in [*first, *changes]}
    fresh = {row["url"]: row for row in lines(crawl, cursor="start")[:-1] if not row["deleted"]}
    assert {url: row for url, row in store.items() if not row["deleted"]} == fresh
    assert told(lines(crawl, links=False, **bare_cursor)) == {"/edited": False, "/gone": True}
    assert len(lines(crawl, **bare_cursor)[:-1]) == 5  # the store has no links yet, so it needs every page
    since = {path_of(row["url"]): row["markdown"] for row in lines(crawl, since=began)}
    assert since == {path: fresh[site.url(path)]["markdown"] for path in ("/edited", "/relinked")} | {"/gone": None}
