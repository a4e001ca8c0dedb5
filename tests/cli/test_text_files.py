"""Text and query files as people and spreadsheets save them."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from threshr import UsageError
from threshr.search.judgments import read_queries
from threshr.settings.loading import load_settings
from threshr.textfiles import read_text


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "file"

    def save(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


PRINTABLE = st.characters(categories=["L", "N", "P", "S", "Zs"])


@given(st.text(PRINTABLE), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
def test_any_unicode_text_is_read_back(saved, text, codec):
    assert read_text(saved(f"a{text}".encode(codec))) == f"a{text}"


@pytest.mark.parametrize("text", ["Köln", "piñata", "£5", "# don’t", "crème brûlée", "Größe", "+AGE-"])
def test_what_western_windows_saves_is_read(saved, text):
    assert read_text(saved(text.encode("cp1252"))) == text


@pytest.mark.parametrize("content", ["crème\n".encode() + b"don\x92t", "rye\nрожь".encode("cp1251"), b"a\n\x81"])
def test_a_file_of_unclear_encoding_is_refused_at_its_line(saved, content):
    with pytest.raises(UsageError, match="file:2: the line is not valid UTF-8"):
        read_text(saved(content))


@pytest.mark.parametrize(
    "text",
    [
        "1\trye, dark\n2\toats",
        "Values\t\nid\tquery\n1\trye, dark\n2\toats",
        'id,query\n1,"rye, dark"\n2,oats',
        'sep=;\n1;"rye,\ndark";\n;;\n2;oats;',
        "1\trye, dark\tby Ann\n2\toats\t",
        "\tnotes\tQuery\tqid\n0\tby Ann\trye, dark\t1\n1\t\toats\t2",
        "\t1\trye, dark\n\t2\toats",
    ],
)
def test_a_query_file_reads_the_same_however_it_was_saved(saved, text):
    assert read_queries(saved(text)) == {"1": "rye, dark", "2": "oats"}


def test_quotes_that_were_typed_stay(saved):
    assert read_queries(saved('1\t"dark rye" bread\n2\t5" nails')) == {"1": '"dark rye" bread', "2": '5" nails'}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id\tquery\nValues\t\n1\trye", "file:2: the id 'Values' has no query"),
        ("1,oats\n2,rye, dark", "file:2: the line has 3 columns"),
        ("0\tq1\trye\n1\tq2\toats", "does not look like queries"),
        ('1\t"rye\n2\toats', "file:1: a quote opens"),
    ],
)
def test_an_unclear_query_file_is_refused(saved, text, message):
    with pytest.raises(UsageError, match=message):
        read_queries(saved(text))


@given(st.lists(st.text('ab ,;|"\t\n#', max_size=8), min_size=1, max_size=5), st.sampled_from("\t;,"))
def test_queries_that_a_csv_writer_saved_are_read_back(saved, texts, delimiter):
    rows = [(f"q{number}", f"a{text}") for number, text in enumerate(texts)]
    csv.writer(out := io.StringIO(), delimiter=delimiter).writerows([("id", "query"), *rows])
    assert read_queries(saved(out.getvalue())) == {name: " ".join(text.split()) for name, text in rows}


@pytest.mark.parametrize(
    ("line", "name"), [("delay\u00a0= 2", "no-break space"), ("user_agent = “a”", "quotation mark")]
)
def test_a_character_that_a_word_processor_put_into_the_settings_is_named(tmp_path, line, name):
    (path := tmp_path / "threshr.toml").write_text(f"[fetch]\n{line}\n")
    with pytest.raises(UsageError, match=f"toml:2: .*{name}"):
        load_settings(path, {})
