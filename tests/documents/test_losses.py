"""Text is not lost or garbled in silence, and one document cannot exhaust the process."""

import bz2
import io
import logging
import zipfile
from email.message import EmailMessage

import openpyxl
import pytest
from fpdf import FPDF

from sites import Reply
from threshr import noise
from threshr.documents import read_document, structured
from threshr.settings.loading import load_settings
from threshr.urls.normalise import Normaliser

SEVEN_ZIP = b"7z\xbc\xaf\x27\x1c" + bytes(50)


def read(body, name="file", content_type="", **parse):
    chosen = load_settings(None, {f"parse.{key}": value for key, value in parse.items()})
    body = body.encode() if isinstance(body, str) else body
    document = read_document(f"http://farm.test/{name}", body, content_type, chosen, Normaliser().resolve)
    return document, noise.clean(document, None, type(chosen.noise)(mode="page" if name == "a.pdf" else "off")).text


def archive(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return out.getvalue()


def test_a_pdfs_table_rows_are_no_running_footers():
    made, rows = FPDF(), [f"Plot {number} gave {number * 37 % 101} sacks" for number in range(100)]
    made.set_font("helvetica", size=8)
    for page in range(5):
        made.add_page()
        for line in [*rows[page * 20 : page * 20 + 20], f"Report of 2020, page {page + 7}"]:
            made.cell(text=line, new_x="LMARGIN", new_y="NEXT", h=6)
    text = read(bytes(made.output()), "a.pdf")[1]
    assert [row for row in rows if row not in text] == [] and "Report" not in text


@pytest.mark.parametrize(
    ("name", "content_type", "body", "text"),
    [
        ("a.csv", "", "rye;1,5;2,5;3,5\noats;4,5;5,5;6,5\n", "rye\t1,5\t2,5\t3,5\noats\t4,5\t5,5\t6,5"),
        ("a", "text/tab-separated-values", "rye, dark, tall\t3", "rye, dark, tall\t3"),
        ("a.tsv", "text/plain", "rye, dark, tall\t3", "rye, dark, tall\t3"),
        ("a.csv", "", "Yields\nrye;3;4\noats;5\n", "Yields\nrye\t3\t4\noats\t5"),
        ("a.csv", "", 'a,b\n"x;y;z",2\n', "a\tb\nx;y;z\t2"),
    ],
)
def test_a_csv_is_split_at_its_own_delimiter(name, content_type, body, text):
    assert read(body, name, content_type)[1] == text


@pytest.mark.parametrize(
    ("body", "title", "text"),
    [
        ("---\n\n# Rye\n\nNote: tall\n\n---\n\nOats.", "Rye", "Rye\n\nNote: tall\n\nOats."),
        ("---\nRye is tall.\n\n---\nOats.", "a.md", "Rye is tall.\n\nOats."),
        ("---\r\ntitle: Rye\r\nlayout: wide\r\n---\r\nOats.", "Rye", "Oats."),
        ("---\ntitle: >\n  Rye and\n  barley\n---\nOats.", "Rye and barley", "Oats."),
        ("---\ntitle: 007\nauthor: {a: b}\n---\nOats.", "007", "Oats."),
    ],
)
def test_front_matter(body, title, text):
    document, cleaned = read(body, "a.md")
    assert (document.title, cleaned) == (title, text)


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("W małej wsi nad rzeką mieszkał stary młynarz, który co rano szedł do lasu.", "cp1250"),
        ("Le père de Noël préfère la crème brûlée, même à côté d'un gâteau.", "cp1252"),
        ("El niño pequeño comió piña en la montaña.", "cp1252"),
        ("A população não tem informação sobre as eleições.", "cp1252"),
        ("Řeka teče přes náměstí a děti si u ní hrají celé léto.", "iso8859-2"),
        ("Řeka teče přes náměstí a děti si u ní hrají celé léto.", "cp1250"),
        ("Değirmenci sabah erkenden kalkıp buğday çuvallarını taşıdı.", "cp1254"),
        ("Старый мельник каждое утро ходил к реке.", "koi8-r"),
        ("It costs £95 a sack.", "cp1252"),
    ],
)
@pytest.mark.parametrize("script", ["", "<script>" + "var total = 1;\n" * 20_000 + "</script>"], ids=["bare", "late"])
def test_an_undeclared_charset(text, codec, script):
    assert read(f"{script}<p>{text}".encode(codec), content_type="text/html")[1] == text


def test_undeclared_utf_8_stays_so_beside_a_pasted_byte():
    body = "<p>Größe für übermäßige Bäume".encode() + b" \xa9 2031"
    assert read(body, content_type="text/html")[1] == "Größe für übermäßige Bäume \ufffd 2031"


def test_excels_first_line_names_a_csvs_delimiter_and_is_no_text():
    assert read(b"sep=|\r\na,b|c\r\n1,2|3", content_type="text/csv")[1] == "a,b\tc\n1,2\t3"


@pytest.mark.parametrize("level", [1, 5, 9])
def test_bzip2_of_any_level(level):
    assert "A quagga." in read(bz2.compress(b"A quagga.", level))[1]


def test_a_far_cell_costs_no_rows():
    made = openpyxl.Workbook()
    for number in range(100):
        made.active.append([f"row{number}", number])
    made.active["XFD1"] = "far"
    made.save(out := io.BytesIO())
    document, text = read(out.getvalue())
    assert "row99\t99" in text and "far" in text and "truncated" not in document.fields


@pytest.mark.parametrize(
    ("make", "name", "loss"),
    [
        (lambda: "a,1\n" * 100_001, "a.csv", "only the first 200,000 cells"),
        (lambda: archive({"in.zip": archive({f"{n}.txt": "a" for n in range(1001)})}), "a", "in.zip: only the first"),
        (lambda: "<urlset>" + "<url><loc>/a</loc></url>" * 50_001, "a.xml", "only the first 50,000 entries"),
        (lambda: "http://farm.test/a\n" * 50_001, "a.txt", "only the first 50,000 entries"),
        (lambda: "<p>" + "<a href=b>b</a>" * 50_001, "a.html", "only the first 50,000 links"),
    ],
    ids=["cells", "parts", "sitemap", "text sitemap", "links"],
)
def test_what_is_past_a_limit_leaves_a_mark(make, name, loss):
    assert read(make(), name)[0].fields["truncated"].startswith(loss)


def test_a_mail_that_is_nested_too_deep_names_what_was_lost():
    inner = None
    for depth in range(7, -1, -1):
        mail = EmailMessage()
        mail["Subject"], mail["From"], mail["Date"] = "Fwd", "a@farm.test", "Sun, 17 May 2020 08:30:00 +0000"
        mail.set_content(f"Level {depth}.")
        if inner:
            mail.add_attachment(inner, filename="m")
        inner = mail
    document, text = read(inner.as_bytes())
    assert "Level 5." in text and document.fields["unread_parts"] == {"m/m/m/m/m/m": "too_deep"}


@pytest.mark.parametrize("pack", [str, lambda text: archive({"a.md": text})], ids=["alone", "zipped"])
def test_markdown_is_under_the_conversion_limits(pack):
    assert read(pack("- *a* b\n" * 100_000), "a.md", convert_seconds=0.5)[0].problem == "too_slow"


def test_xml_has_a_limit_on_its_elements():
    assert read("<r>" + "<a/>" * 4_000_000, "a.xml")[0].problem == "too_large"


def test_a_library_that_cannot_be_imported_is_not_the_files_fault(tmp_path, monkeypatch):
    (tmp_path / "pypdfium2.py").write_text("raise OSError('no such shared object')")
    (tmp_path / "olefile.py").write_text("import no_such_module")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    for body, cause in ((b"%PDF-1.4", "no such shared object"), (b"\xd0\xcf\x11\xe0", "no_such_module")):
        document, _ = read(body, convert_megabytes=1998)  # another limit starts another child
        assert document.problem == "converter_unavailable" and cause in document.error


def test_a_processors_exception_is_logged_and_left_on_the_document(monkeypatch, caplog):
    monkeypatch.setattr(structured, "_metas", lambda tree: 1 / 0)
    with caplog.at_level(logging.DEBUG, "threshr"):
        document, _ = read("<p>Rye", "a.html")
    assert (document.problem, document.error) == ("unreadable", "structured-data: ZeroDivisionError: division by zero")
    assert "Traceback" in caplog.text


def test_tika_4_is_asked_for_html_and_waited_for_while_busy(serve):
    def after_reading(*replies):
        waiting = list(replies)
        return lambda handler: handler.rfile.read(len(SEVEN_ZIP)) and waiting.pop(0)

    html = after_reading(Reply(status=429), "<html><title>Notes</title><p>Rye did <b>well</b>.")
    tika = serve({"/tika": after_reading("# Notes\n\nRye did **well**."), "/tika/html": html})
    document, text = read(SEVEN_ZIP, tika_url=tika.origin)
    assert (document.title, text) == ("Notes", "Rye did well.")
    tika.pages["/tika/html"] = after_reading(Reply(status=406))
    assert read(SEVEN_ZIP, tika_url=tika.origin)[0].error == "tika: the server's answer is not HTML"
