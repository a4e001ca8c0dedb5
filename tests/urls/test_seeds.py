import pytest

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
        ("https://example.org/\tnutch.score=2,5", 'nutch.score is "2,5"'),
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
