import ada_url
import pytest
from hypothesis import given
from hypothesis import strategies as st

from threshr.urls.normalise import Normaliser

BASE = "http://example.org/a/b?page=2"


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("HTTP://EXAMPLE.org:80/./x/../Y#top", "http://example.org/Y"),
        (" \n c d.html\t", "http://example.org/a/c%20d.html"),
        ("", BASE),
        ("?", "http://example.org/a/b?"),
        ("//bücher.example/é", "http://xn--bcher-kva.example/%C3%A9"),
        ("/%7e%2F?b=1&a=2&&a=", "http://example.org/%7e%2F?b=1&a=2&&a="),
        ("/x;jsessionid=AB12?utm_source=a&id=3&PHPSESSID=1", "http://example.org/x?id=3"),
        ("/x?fbclid=1", "http://example.org/x"),
        ("/x?sid=42&session_id=keynote", "http://example.org/x?sid=42&session_id=keynote"),
        (f"/x?sid={'ab' * 16}", "http://example.org/x"),
        ("http://ann:pw@example.org/@home", "http://example.org/@home"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("mailto:a@example.org", None),
        ("http://[server name/", None),
        ("/" + "x" * 9000, None),
    ],
)
def test_resolving(href, expected):
    assert Normaliser().resolve(BASE, href) == expected


parts = st.sampled_from(
    ["/", "//", "\\", "..", ".", "?", "#", "a", "b=1", "&", " ", "\t", "é", "%41", "http:", ":", "@"]
)
references = st.lists(parts, max_size=6).map("".join)


@given(st.lists(st.tuples(references, references), min_size=1, max_size=8))
def test_the_cache_never_changes_an_answer_and_normalising_twice_changes_nothing(pairs):
    shared = Normaliser()
    for path, _ in pairs:
        base = ada_url.normalize_url(f"http://example.org/{path}")
        for _, href in pairs:
            url = shared.resolve(base, href)
            assert url == Normaliser().resolve(base, href)
            assert url is None or shared(url) == url


def test_rewrite_rules_may_use_javas_dialect():
    normalise = Normaliser([(r"/(?<year>\d{4})\Q.x\E(?i)HTML$", r"/\g<year>/")])
    assert normalise("http://example.org/2020.xhtml") == "http://example.org/2020/"
