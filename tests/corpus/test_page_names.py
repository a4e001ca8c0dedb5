"""A page's file is named by its URL: readably, safely, and as no other page's is."""

import random
import re
import unicodedata
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from threshr.store.page_names import file_name, site_folders
from threshr.urls.normalise import Normaliser, host_of

ORIGINS = ["https://a.test", "http://a.test", "https://a.test:81", "https://a.test_81", "https://a.test_http"]
ORIGINS += ["https://a.test.", "https://[::1]", "http://[::1]:81", "https://doc", "https://con", "https://a.md"]
ORIGINS += ["https://..", "https://.git", f"https://{'h' * 63}.{'h' * 63}.test"]
PIECES = [*'//////aaA.-_~?#=&*:|\\<" ', "..", "%2e%2e", "%2F", "%5C", "%00", "%0A", "%FF", "%61", ".md", ".MD", "_md"]
PIECES += [
    ".html",
    "index",
    "page",
    ".git",
    "con",
    "NUL",
    "com¹",
    "agents",
    "#/",
    "#!",
    "x" * 99,
    "語" * 90,
    "/d" * 150,
]
PIECES += ["é", "e\u0301", "É", "ß", "ss", "ı", "i", "K", "k", "／", "．", "\u200d", "\u202e", "\ufe0f", "\u3164", "🌾"]


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://example.org/", "example.org/index.md"),
        ("https://example.org/guide", "example.org/guide.md"),
        ("https://example.org/guide/", "example.org/guide/index.md"),
        ("https://example.org/guide.html", "example.org/guide.html.md"),
        ("http://example.org:8080/guide", "example.org_8080_http/guide.md"),
        ("https://example.org/caf%C3%A9/%E8%AA%9E", "example.org/café/語.md"),
        ("https://example.org/Guide?page=2", "example.org/guide-page=2~.md"),
        ("https://example.org/#/guide/start", "example.org/index-guide-start~.md"),
        ("https://example.org/guide.md/b", "example.org/guide_md/b~.md"),
        ("https://example.org/..%2F..%2F.git/aux.html", "example.org/git/aux_.html~.md"),
        ("https://example.org/agents/claude", "example.org/agents/claude~.md"),
        ("doc:note-7", "doc/note-7.md"),
    ],
)
def test_a_name_reads_as_its_url(url, name):
    assert re.sub("~[a-z2-7]{12}", "~", file_name(url)) == name


def test_any_urls_get_safe_names_that_no_file_system_confuses():
    chance, normalise, urls = random.Random(1), Normaliser(), set()
    for _ in range(4000):
        path = "".join(chance.choices(PIECES, k=chance.randint(0, 5)))
        url = f"{chance.choice(ORIGINS[: chance.choice([1, 99])])}/{path}"
        urls |= {url, normalise(url) or url, f"doc:{path}"}
    files, folders = set(), set()
    for url in urls:
        parts = (name := file_name(url)).split("/")
        assert len(name.encode()) < 240 and name.endswith(".md"), url
        assert parts[0] in site_folders("" if url.startswith("doc:") else host_of(url)), url
        for part in parts:
            assert part.isprintable() and not re.search(r'^$|^[-.]|[. ]$|[\\<>:"|?*]', part), url
            assert not PureWindowsPath(part).is_reserved(), url
        compared = PurePosixPath(unicodedata.normalize("NFD", name).upper().casefold())
        files.add(compared)
        folders.update(compared.parents)
    assert len(files) == len(urls) > 5000 and files.isdisjoint(folders)
