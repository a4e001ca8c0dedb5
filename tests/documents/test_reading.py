import gc
import gzip
from datetime import UTC, datetime
from urllib.parse import urljoin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from threshr.documents import check_selector, chunker, read_document, reading
from threshr.settings import HostSettings, ParseSettings, Settings

DEFAULTS = Settings()
RUSSIAN = "Крыжовник для варенья собирают слегка недозрелым, когда ягоды ещё твёрдые и кислые на вкус."
JAPANESE = "緑茶をおいしく入れるには、お湯を少し冷ましてから急須に注ぎます。茶葉が開くまで一分ほど待ちましょう。"


def resolve(base, href):
    url = urljoin(base, href.strip()).partition("#")[0]
    return url if url.startswith("http") else None


def read(body, content_type="text/html", using=DEFAULTS, path="/a/page"):
    body = body.encode() if isinstance(body, str) else body
    return read_document(f"http://farm.test:81{path}", body, content_type, using, resolve)


def texts(document):
    return [block.text for block in document.blocks]


def paths(document):
    return [link.url.removeprefix("http://farm.test:81") for link in document.links]


def test_words_part_at_blocks_and_breaks_but_not_at_inline_tags():
    page = read("<h1>Hall</h1><span>un<b>broken</b></span><div>one<br>two</div>tail<script>no</script>")
    assert texts(page) == ["Hall", "unbroken", "one\ntwo", "tail"]
    assert page.title == "Hall"
    assert page.has_scripts


def test_code_keeps_its_spaces_and_a_heading_loses_its_permalink_sign():
    assert read('<h4>Re: Sum <a href="/topic?post=7#7">¶</a></h4>').blocks[0].text == "Re: Sum"
    page = read('<h2>Sum<a href="#sum">¶</a></h2><pre><span>if</span><span> </span>x:\n    <b>go</b></pre>')
    assert [(block.kind, block.text) for block in page.blocks] == [("heading", "Sum"), ("code", "if x:\n    go")]


def test_links_of_every_kind_are_resolved_against_the_base():
    page = read("""<base href="/b/"><meta http-equiv=Refresh content="0; URL='next'">
        <link rel=alternate type="application/rss+xml" href=feed><link rel=canonical href=true>
        <a href=one rel="UGC">One</a> <a href="mailto:x">No</a> <a href=two><img alt=Two></a>
        <a href=card><h3>Card</h3><p>text</p></a><iframe src=inset></iframe>""")
    assert paths(page) == ["/b/next", "/b/feed", "/b/one", "/b/two", "/b/card", "/b/inset"]
    assert [link.kind for link in page.links] == ["refresh", "feed", "link", "link", "link", "frame"]
    assert [(link.anchor, link.nofollow) for link in page.links[2:5]] == [
        ("One", True),
        ("Two", False),
        ("Card text", False),
    ]
    assert page.canonical.endswith("/b/true")


def test_a_frameset_gives_its_frames():
    assert paths(read("<frameset><frame src=/menu><frame src=/main></frameset>")) == ["/menu", "/main"]


@pytest.mark.parametrize(
    ("meta", "expected"),
    [
        ('<META NAME="ROBOTS" CONTENT="NOINDEX, FOLLOW">', (True, False)),
        ("<meta name=threshr content=none>", (True, True)),
        ("<meta name=otherbot content=none>", (False, False)),
        ('<meta name=robots content="max-image-preview: none">', (False, False)),
        ("<!-- <meta name=robots content=noindex> -->", (False, False)),
    ],
)
def test_meta_robots(meta, expected):
    page = read(meta)
    assert (page.noindex, page.nofollow) == expected


def test_skipped_tags_and_selectors_come_from_the_settings():
    using = Settings(parse=ParseSettings(skip_tags=("select",)), hosts={"farm.test": HostSettings(exclude=(".ad",))})
    page = read("<p>Sow <span class=ad>Buy</span>thinly.</p><select><option>May</select>", using=using)
    assert {block.text: page.boxes[block.box].forced for block in page.blocks} == {"Buy": False, "Sow thinly.": None}
    assert check_selector("main > p.note") == ""
    assert check_selector("p >> [")


def test_self_closed_tags_in_xhtml_do_not_swallow_the_page():
    page = read('<html><head><script src="a.js"/></head><body><p>Rye</p></body></html>', "application/xhtml+xml")
    assert texts(page) == ["Rye"]


@pytest.mark.parametrize(
    ("text", "codec", "header", "head"),
    [
        ("Äpfel", "utf-8-sig", "; charset=iso-8859-1", ""),
        (RUSSIAN, "utf-16", "; charset=utf-8", ""),
        ("€4 œuvre", "cp1252", "; charset=ISO-8859-1", "<meta charset=utf-8>"),
        ("荷叶粿", "gbk", "", '<meta http-equiv=Content-Type content="text/html; charset=gb2312">'),
        ("Łódź", "iso8859-2", "; charset=bogus", "<!-- <meta charset=koi8-r> --><meta charset=iso8859-2>"),
        ("Äpfel", "utf-8", "", "<meta charset=utf-16>"),
        ("Äpfel", "utf-8", "", ""),
        ("pâté à la crème", "cp1252", "", ""),
        (RUSSIAN, "cp1251", "", ""),
        (JAPANESE, "shift_jis", "", ""),
    ],
)
def test_charsets(text, codec, header, head):
    assert texts(read(f"{head}<p>{text}</p>".encode(codec), f"text/html{header}")) == [text]


@pytest.mark.parametrize(
    ("body", "content_type", "expected"),
    [
        (b"<!DOCTYPE html><p>Rye", "", ("html", "")),
        (b"<html><p>Rye", "application/octet-stream", ("html", "")),
        (b"Rye <b>is</b> a grass", "text/plain", ("text", "")),
        (b"\x89PNG\r\n\x1a\n" + bytes(200), "text/html", ("binary", "unsupported_type")),
        (b"p { color: red }", "text/css", ("css", "unsupported_type")),
        (b"\x1f\x8b\x08 cut short", "application/gzip", ("gzip", "unreadable")),
    ],
)
def test_types(body, content_type, expected):
    document = read(body, content_type)
    assert (document.type, document.problem) == expected


def test_a_gzipped_sitemap_with_common_faults_is_read():
    xml = """\n <?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
        <url><loc>/s?a=1&b=2&amp;c=3</loc><lastmod>2024-05-01T02:00+02:00</lastmod></url>
        <url><loc>/t</loc><lastmod>soon</lastmod></url></urlset>"""
    sitemap = read(gzip.compress(xml.encode()), "application/octet-stream")
    assert (sitemap.kind, paths(sitemap)) == ("sitemap", ["/s?a=1&b=2&c=3", "/t"])
    assert [link.lastmod for link in sitemap.links] == [datetime(2024, 5, 1, tzinfo=UTC), None]
    assert read("<sitemapindex><sitemap><loc>/1.xml</loc></sitemap></sitemapindex>").links[0].kind == "sitemap"


def test_a_sitemap_says_how_many_entries_have_no_address():
    entries = "<sitemap>http://farm.test/1.xml</sitemap><sitemap><loc/></sitemap><sitemap><loc>/3.xml</loc></sitemap>"
    index = read(f"<sitemapindex>{entries}</sitemapindex>")
    assert paths(index) == ["/3.xml"]
    assert index.fields["truncated"] == "entries with no web address in a <loc> were left out: 2"
    assert not read("<urlset><url><loc>/a</loc><shop><url>/b</url></shop></url></urlset>").fields


def test_text_is_a_sitemap_only_if_every_line_is_an_address():
    listed = "http://farm.test:81/a\r\n\r\nhttp://farm.test:81/b\n"
    assert paths(read(listed, "text/plain")) == ["/a", "/b"]
    assert read(listed + "and more", "text/plain").kind == "page"


def test_feeds():
    rss = read("""<rss><channel><link>/</link><item><title>Rye</title><link><![CDATA[/r?a&b]]></link>
        <pubDate>Wed, 01 May 2024 00:00:00 GMT</pubDate></item></channel></rss>""")
    assert (rss.kind, paths(rss), rss.links[0].lastmod) == ("feed", ["/r?a&b"], datetime(2024, 5, 1, tzinfo=UTC))
    atom = read("""<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/blog/">
        <entry><link rel="edit" href="no"/><link href="oats"/></entry></feed>""")
    assert paths(atom) == ["/blog/oats"]


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "private").write_text("leaked")
    sitemap = read(f"""<!DOCTYPE urlset [<!ENTITY a SYSTEM "file://{tmp_path}/private"><!ENTITY b "leaked">]>
        <urlset><url><loc>/&a;&b;</loc></url></urlset>""")
    assert paths(sitemap) == ["/&a;&b;"]


def test_a_gzip_bomb_is_refused(monkeypatch):
    monkeypatch.setattr(reading, "MAX_BYTES", 10_000)
    assert read(gzip.compress(b"<urlset>" + b" " * 1_000_000), "application/gzip").problem == "too_large"


@pytest.mark.parametrize(
    ("markup", "problem"),
    [
        ("<div>" * 100_000, "too_deep"),
        ("<span><div></span>" * 30_000, "too_deep"),
        ("<p>" + "".join(f"<b id={n}>" for n in range(2_000)) + "<p>x" * 5_000, "too_deep"),
        ("<p " + " ".join(f"a{n}" for n in range(100_000)) + ">", "too_large"),
        ("<table>" + "<tr><td><font color=red>x" * 10_000, ""),
        ("<ul>" + "<li><a href=x>x</a>" * 10_000, ""),
    ],
    ids=["nested", "misnested", "reopened", "attributes", "unclosed cells", "long list"],
)
def test_only_markup_that_would_stall_the_parser_is_refused(markup, problem):
    assert read(markup).problem == problem


def test_deep_text_and_links_survive_and_a_slow_page_is_given_up(monkeypatch):
    page = read("<div>" * 1_500 + "Deep <a href=/down>down</a>")
    assert (texts(page), paths(page)) == (["Deep down"], ["/down"])
    monkeypatch.setattr(chunker, "MAX_SECONDS", -1)
    assert read("<p>Rye").problem == "too_slow"


TAGS = "div p a span table tr td ul li h2 pre br b x-y".split()  # noqa: SIM905
SOUP = st.lists(st.sampled_from([*(f"<{t}>" for t in TAGS), *(f"</{t}>" for t in TAGS), "<a href=x>", *[" w "] * 9]))


@given(SOUP)
@settings(derandomize=True, deadline=None, max_examples=300)
def test_tag_soup_loses_no_word_and_makes_a_sound_tree(parts):
    page = read("".join(parts))
    assert " ".join(texts(page)).split() == ["w"] * parts.count(" w ")
    for at, block in enumerate(page.blocks):
        assert (page.boxes[block.box].start, page.boxes[block.box].end) == (at, at + 1)
        assert 0 <= block.link_size <= len(block.text)
    for index, box in enumerate(page.boxes[1:], 1):
        parent = page.boxes[box.parent]
        assert box.parent < index < box.stop <= parent.stop
        assert parent.start <= box.start <= box.end <= parent.end
    assert all(0 <= link.box < len(page.boxes) for link in page.links)


@given(st.sampled_from([b"", b"<rss>", b"<urlset><url>", b"<meta charset=", b"\xff\xfe"]), st.binary(), st.text())
@settings(derandomize=True, deadline=None)
def test_no_bytes_break_a_reader(start, body, charset):
    assert read(start + body, f"text/html; charset={charset}").problem in ("", "unsupported_type", "damaged")


def test_a_pages_tree_is_freed_without_waiting_for_the_collector():
    def trees():
        return sum(isinstance(one, LexborHTMLParser) for one in gc.get_objects())

    gc.collect()
    gc.disable()
    try:
        before = trees()
        document = read('<div itemscope><p itemprop="author" itemscope><b itemprop="name">Ann</b></div>')
        assert document.fields["structured"]["microdata"] == [{"author": {"name": "Ann"}}]
        assert trees() == before
    finally:
        gc.enable()
