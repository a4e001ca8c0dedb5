import csv
import io
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from threshr import UsageError
from threshr.urls.normalise import Normaliser
from threshr.urls.seeds import Seed, read_seeds

EXPECTED = [Seed("https://example.org/a,b", score=2.5, metadata={"team": "café"}), Seed("https://example.net/")]
PLAIN = "# seeds\nhttps://example.org/a,b\tnutch.score=2.5\tteam=café\tignored\n\nexample.net\n"


def read(tmp_path, content, name="seeds.txt"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_seeds([tmp_path / name], Normaliser())


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace("\n", "\r").encode("cp1252"),
        PLAIN.encode("utf-16"),
        PLAIN.replace("\tignored", "  # why").replace("\t", "  "),
        '"# seeds",,\n"https://example.org/a,b",nutch.score=2.5,team=café\n,,\nexample.net,,\n',
        "sep=;\nhttps://example.org/a,b;nutch.score=2.5;team=café\nexample.net;;\n",
        "team=café\thttps://example.org/a,b\tnutch.score=2.5\n\texample.net\n",
        'Our seeds\n,,\nteam,URL,nutch.score\ncafé,"https://example.org/a,b",2.5\n,example.net,\n',
    ],
)
def test_a_seed_file_reads_the_same_however_it_was_saved(tmp_path, content):
    assert read(tmp_path, content) == EXPECTED


def test_commas_and_semicolons_in_plain_urls_are_kept(tmp_path):
    urls = ["https://example.org/a,b;c", "https://example.org/d,e;f"]
    assert [seed.url for seed in read(tmp_path, "\n".join(urls))] == urls


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ftp://example.org/news", "not an http or https address"),
        ("just words", "not an http or https address"),
        ("https://example.org/\tnutch.score=2,500", 'nutch.score is "2,500"'),
        ("https://example.org/\tnutch.score=nan", "nutch.score"),
        ("https://example.org/ https://example.net/", "more than one URL"),
        ("https://ann:pw@example.org/", "holds credentials"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    with pytest.raises(UsageError, match=f"seeds.txt:2: .*{cause}.*\n  fix: "):
        read(tmp_path, f"example.org\n{line}\n")


def test_a_missing_file_is_not_taken_for_a_host():
    with pytest.raises(UsageError, match="cannot be read"):
        read_seeds(["seeds.txt"], Normaliser())
    assert read_seeds(["example.org/list.txt"], Normaliser()) == [Seed("https://example.org/list.txt")]


def test_a_folder_of_seed_files(tmp_path):
    (tmp_path / "a").write_text("example.org")
    (tmp_path / "b").write_text("example.net\nexample.org")
    assert [seed.url for seed in read_seeds([tmp_path], Normaliser())] == [
        "https://example.org/",
        "https://example.net/",
    ]


@pytest.mark.parametrize(
    ("content", "metadata"),
    [
        ('url,note\na.example,"Hand\nb.example"\n', {"note": "Hand\nb.example"}),
        ("url,note\na.example,by\thand\n", {"note": "by\thand"}),
        ("Rank,Domain\n1,a.example\n", {"Rank": "1"}),
        ("Link text;Page URL\nRye;a.example\n", {"Link text": "Rye"}),
        ("Domain,URL\nb.example,a.example\n", {"Domain": "b.example"}),
        ("#,URL\n1,a.example\n", {}),
        ("URL,meta.team,NUTCH.SCORE\na.example,mill,1\n", {"meta.team": "mill"}),
        ("1,a.example\n", {}),
    ],
)
def test_a_spreadsheets_rows_and_headers(tmp_path, content, metadata):
    assert read(tmp_path, content, "seeds.csv") == [Seed("https://a.example/", metadata=metadata)]


@pytest.mark.parametrize("line", ["https://a.example/a,https://b.example/b", "https://a.example/?a=1;http://b.example"])
def test_two_urls_on_a_line_are_not_taken_for_one(tmp_path, line):
    with pytest.raises(UsageError, match="more than one URL"):
        read(tmp_path, line)


def test_a_url_may_hold_others(tmp_path):
    urls = ["https://a.example/2020/https://b.example/", "https://a.example/?u=http://b.example,http://c.example"]
    assert [seed.url for seed in read(tmp_path, "\n".join(urls))] == urls


@given(st.lists(st.text('a ,;|"\t\n#', max_size=8), min_size=1, max_size=5), st.sampled_from("\t;,"))
def test_seeds_that_a_csv_writer_saved_are_read_back(tmp_path_factory, notes, delimiter):
    rows = [(f"https://a.example/{number},a;b", f"a{note}a") for number, note in enumerate(notes)]
    csv.writer(out := io.StringIO(), delimiter=delimiter).writerows([("url", "note"), *rows])
    seeds = read(tmp_path_factory.mktemp("seeds"), out.getvalue(), "seeds.csv")
    assert seeds == [Seed(url, metadata={"note": note}) for url, note in rows]


def test_reading_needs_little_more_memory_than_the_seeds(tmp_path):
    content = "".join(f"https://a.example/page/{number}\n" for number in range(5000))
    read(tmp_path, "a.example")  # imports are not counted
    tracemalloc.start()
    seeds = read(tmp_path, content)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(seeds) == 5000 and peak < 1.6 * kept


def test_a_german_spreadsheets_decimal_commas_are_read(tmp_path):
    (path := tmp_path / "seeds.csv").write_text("Saat;\nURL;nutch.score\nhttps://example.org/;2,5\n")
    assert [(seed.url, seed.score) for seed in read_seeds([path], Normaliser())] == [("https://example.org/", 2.5)]
