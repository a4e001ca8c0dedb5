"""Files made by each format's own library, read through the chain."""

import gzip
import io
import lzma
import os
import signal
import subprocess
import tarfile
import threading
import zipfile
from datetime import UTC, datetime
from email.message import EmailMessage

import docx
import openpyxl
import pptx
import pytest
import xlwt
from fpdf import FPDF
from hypothesis import given, settings
from hypothesis import strategies as st

from sites import Reply, article, by_path, found
from threshr import noise
from threshr.documents import read_document
from threshr.documents.converters import child
from threshr.settings.loading import load_settings
from threshr.urls.normalise import Normaliser

LINK = "http://far.invalid/next"
MADE = datetime(2020, 5, 17, 8, 30, tzinfo=UTC)


def read(body, url="http://example.org/file", content_type="application/octet-stream", **parse):
    chosen = load_settings(None, {f"parse.{key}": value for key, value in parse.items()})
    document = read_document(url, body, content_type, chosen, Normaliser().resolve)
    return document, noise.clean(document, None, chosen.noise)


def saved(thing):
    out = io.BytesIO()
    thing.save(out)
    return out.getvalue()


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def pdf(*pages, password=None):
    made = FPDF()
    made.set_font("helvetica")
    made.set_title("Harvest report")
    made.set_author("The clerk")
    made.set_creation_date(MADE)
    if password:
        made.set_encryption(owner_password=password, user_password=password)
    for lines in pages:
        made.add_page()
        for line in lines:
            made.cell(text=line, link=LINK if "zebra" in line else "", new_x="LMARGIN", new_y="NEXT", h=10)
    return bytes(made.output())


def described(core):
    core.title, core.author, core.created = "Harvest report", "The clerk", MADE


def word():
    made = docx.Document()
    described(made.core_properties)
    made.add_heading("Yields", 2)
    made.add_paragraph("A zebra <b>ate</b> the barley.")
    return saved(made)


def slides():
    made = pptx.Presentation()
    described(made.core_properties)
    slide = made.slides.add_slide(made.slide_layouts[1])
    run = slide.placeholders[1].text_frame.paragraphs[0].add_run()
    run.text, run.hyperlink.address = "A zebra <b>ate</b> the barley.", LINK
    return saved(made)


def workbook():
    made = openpyxl.Workbook()
    made.properties.title, made.properties.creator, made.properties.created = "Harvest report", "The clerk", MADE
    made.active.append(["A zebra <b>ate</b> the barley.", 1200])
    return saved(made)


def mail(*attachments):
    made = EmailMessage()
    made["Subject"], made["From"], made["Date"] = "Harvest report", "The clerk <c@example.org>", MADE
    made.set_content("The plain twin.")
    made.add_alternative(f'<p>A <a href="{LINK}">zebra</a> &lt;b&gt;ate&lt;/b&gt; the barley.</p>', subtype="html")
    for name, body in attachments:
        made.add_attachment(body, "application", "octet-stream", filename=name)
    return made.as_bytes()


DUBLIN = '<m xmlns:dc="d"><dc:title>Harvest report</dc:title><dc:creator>The clerk</dc:creator>{}</m>'
SENTENCE = "A zebra &lt;b&gt;ate&lt;/b&gt; the barley."
MODERN = {
    "pdf": pdf(["A zebra <b>ate</b> the barley."]),
    "docx": word(),
    "pptx": slides(),
    "xlsx": workbook(),
    "eml": mail(),
    "odt": zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "meta.xml": DUBLIN.format("<creation-date>2020-05-17T08:30:00</creation-date>"),
            "content.xml": f'<d xmlns:t="t"><body><t:p><t:a t:href="{LINK}">{SENTENCE}</t:a></t:p></body></d>',
        }
    ),
    "epub": zipped(
        {
            "META-INF/container.xml": '<c><rootfile full-path="b/p.opf"/></c>',
            "b/p.opf": DUBLIN.format(
                '<dc:date>2020-05-17</dc:date><item id="a" href="a%20b.xhtml"/><itemref idref="a"/>'
            ),
            "b/a b.xhtml": f"<html><head><title/></head><body><p>{SENTENCE}</p></body></html>",
        }
    ),
    "rtf": rb"{\rtf1{\info{\title Harvest report}{\author The clerk}"
    rb"{\creatim\yr2020\mo5\dy17}}A zebra <b>ate</b> the barley.\par}",
}


def test_every_format_is_crawled_with_no_name_or_type_to_go_by(serve, crawled):
    typeless = {"Content-Type": "application/octet-stream"}
    files = {f"/{number}": Reply(body, headers=typeless) for number, body in enumerate(MODERN.values())}
    crawl = crawled(serve({"/": article("home", *files)} | files))
    pages = by_path(crawl, "{type: type, title: title, text: text, made: fields ->> 'published'}", "pages")
    for path, type_name in zip(files, MODERN, strict=True):
        page = pages[path]
        assert (page["type"], page["title"], page["made"][:10]) == (type_name, "Harvest report", "2020-05-17")
        assert "A zebra <b>ate</b> the barley." in page["text"] and "twin" not in page["text"]
    assert all(by_path(crawl, "fields ->> 'author' like 'The clerk%'", "pages where type != 'html'").values())
    assert len(crawl.sql("from links where to_url = $link", link=LINK)) == 4
    assert found(crawl, "zebra type:xlsx") == {"/3"}


@pytest.mark.parametrize(("new", "old"), [("docx", "doc"), ("pptx", "ppt")])
def test_old_office_files_go_through_libreoffice_or_say_that_they_need_it(slow, tmp_path, monkeypatch, new, old):
    (tmp_path / f"file.{new}").write_bytes(MODERN[new])
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", old, f"file.{new}"], cwd=tmp_path, check=True)
    body = (tmp_path / f"file.{old}").read_bytes()
    document, cleaned = read(body)
    assert (document.type, document.title) == (old, "Harvest report") and "A zebra" in cleaned.text
    monkeypatch.setenv("PATH", "")
    assert read(body, convert_megabytes=1999)[0].problem == "needs_libreoffice"  # another limit starts another child


def test_an_old_workbook_needs_no_libreoffice():
    made = xlwt.Workbook()
    sheet = made.add_sheet("Yields")
    sheet.write(0, 0, "barley")
    sheet.write(0, 1, 1200)
    document, cleaned = read(saved(made))
    assert document.type == "xls" and "barley\t1200" in cleaned.text


def test_markdown_xml_and_csv():
    document, cleaned = read(
        b"---\nauthor: Ann\n---\n# Rye\n\nSee [oats](oats.md).", "http://example.org/rye.md", "text/plain"
    )
    assert (document.title, document.fields, cleaned.text) == ("Rye", {"author": "Ann"}, "Rye\n\nSee oats.")
    assert [link.url for link in document.links] == ["http://example.org/oats.md"]
    assert read(b"<r><title>Rye</title><p>It is <em>tall</em>.</p></r>")[1].text == "Rye\n\nIt is tall."
    assert read(b'crop;tons\n"rye; dark";3\n', content_type="text/csv")[1].text == "crop\ttons\nrye; dark\t3"


def test_a_rule_sets_the_type_outright():
    assert read(b"a,b", content_type="text/html", types=[["/file$", "csv"]])[0].type == "csv"


def test_xml_loads_no_entity(serve, tmp_path):
    site, secret = serve({}), tmp_path / "secret.txt"
    secret.write_text("s3cret")
    entities = f'<!ENTITY a SYSTEM "{secret.as_uri()}"><!ENTITY b SYSTEM "{site.url("/b")}">'
    body = f'<?xml version="1.0"?><!DOCTYPE r SYSTEM "{site.url("/dtd")}" [{entities}]><r>open &a; &b;</r>'
    assert read(body.encode(), content_type="application/xml")[1].text == "open"
    assert site.log == []


def test_a_pdfs_running_headers_and_footers_are_excluded():
    crops = ["rye", "oats", "barley", "wheat"]
    _, cleaned = read(
        pdf(*(["Parish minutes", f"The {crop} did well.", f"Page {n} of 4"] for n, crop in enumerate(crops)))
    )
    assert cleaned.text == "\n\n".join(f"The {crop} did well." for crop in crops)
    assert "Parish minutes" in cleaned.excluded_text and "Page 2 of 4" in cleaned.excluded_text


def test_a_mail_keeps_its_own_metadata_and_gains_its_attachments_text():
    note = docx.Document()
    note.core_properties.author, note.core_properties.created = "The miller", datetime(1999, 1, 1)
    note.add_paragraph("A quagga came too.")
    body = mail(("note", saved(note)), ("locked.pdf", pdf(["x"], password="pw")))
    document, cleaned = read(body)
    assert "zebra" in cleaned.text and "quagga" in cleaned.markdown and document.title == "Harvest report"
    assert document.fields["published"].startswith("2020-05-17") and document.fields["author"].startswith("The clerk")
    assert document.fields["unread_parts"] == {"locked.pdf": "encrypted"}
    document, cleaned = read(body, part_fields=["author"])
    assert document.fields["author"][1] == "The miller" and "quagga" not in cleaned.text


def test_a_seeds_metadata_overrides_the_documents(serve, crawled):
    site = serve({"/": Reply(mail(), headers={"Content-Type": "message/rfc822"})})
    [page] = crawled(site.url() + "\tauthor=The vicar\ttitle=Minutes").sql("select title, fields from pages")
    assert (page["title"], page["fields"]["author"]) == ("Minutes", "The vicar")


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress])
def test_an_archive_is_one_document(pack):
    out, inner = io.BytesIO(), zipped({"deep/a.txt": "A quagga.", "b.pdf": MODERN["pdf"]})
    with tarfile.open(fileobj=out, mode="w") as archive:
        member = tarfile.TarInfo("../inner.zip")
        member.size = len(inner)
        archive.addfile(member, io.BytesIO(inner))
    text = read(pack(out.getvalue()))[1].text
    assert "A quagga." in text and "A zebra" in text


def nested(depth):
    return zipped({"inner": nested(depth - 1)}) if depth else b"core"


@pytest.mark.parametrize(
    ("make", "problem"),
    [
        (lambda: MODERN["pdf"][:200], "damaged"),
        (lambda: MODERN["docx"][:-300], "damaged"),
        (lambda: pdf(["x"], password="pw"), "encrypted"),
        (lambda: nested(30), "too_deep"),
        (lambda: zipped({"zeros": bytes(210 * 2**20)}), "too_large"),
        (lambda: b"7z\xbc\xaf\x27\x1c" + bytes(50), "unsupported_type"),
    ],
)
def test_a_file_that_cannot_be_read_gets_a_reason(make, problem):
    assert read(make())[0].problem == problem


def test_open_document_keeps_powers_struck_text_and_the_columns_of_merged_cells():
    looks = {"up": 'text-position="super 58%"', "down": 'text-position="-33% 58%"', "level": 'text-position="2% 100%"'}
    looks["gone"] = 'text-line-through-style="solid"'
    styles = "".join(f'<style name="{name}"><text-properties {look}/></style>' for name, look in looks.items())
    cells = [f"<table-cell><p>{text}</p></table-cell>" for text in ("Field", "Crop", "Tons", "North", "Rye", "4")]
    content = f"""<d><automatic-styles>{styles}</automatic-styles><body>
    <p>10<span style-name="up">6</span> l of H<span style-name="down">2</span>O
    <span style-name="level">for</span> <span style-name="gone">£140</span> £95</p>
    <table><table-row>{"".join(cells[:3])}</table-row><table-row>{"".join(cells[3:])}</table-row>
    <table-row><table-cell number-columns-spanned="2"><p>Total</p></table-cell><covered-table-cell/>{cells[5]}
    </table-row></table></body></d>"""
    body = zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})
    text = read(body)[1].text
    assert "10^6 l of H₂O for ~~£140~~ £95" in text and text.endswith("North\tRye\t4\nTotal\t\t4")


def test_a_slide_keeps_powers_and_struck_text():
    deck = pptx.Presentation()
    line = deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text_frame.paragraphs[0]
    runs = [("10", {}), ("6", {"baseline": "30000"}), (" for ", {"baseline": "0"}), ("£140", {"strike": "sngStrike"})]
    for text, look in runs:
        run = line.add_run()
        run.text = text
        run.font._element.attrib.update(look)
    assert read(saved(deck))[1].text == "10^6 for ~~£140~~"


def test_rtf_keeps_powers_and_struck_text():
    body = rb"{\rtf1 10{\super\b 6} l of H\sub 2\nosupersub O for \strike \'a3140\strike0  \'a395\par C:\\sub \{\}}"
    assert read(body)[1].text == "10^6 l of H₂O for ~~£140~~ £95\n\nC:\\sub {}"


def test_a_converter_that_hangs_or_crashes_costs_one_document():
    assert read(MODERN["pdf"])[0].problem == ""
    os.kill(child._this_thread.child.process.pid, signal.SIGSTOP)
    assert read(MODERN["pdf"], convert_seconds=0.5)[0].problem == "too_slow"
    assert read(MODERN["pdf"])[0].problem == ""
    stopped = child._this_thread.child.process
    os.kill(stopped.pid, signal.SIGSTOP)
    threading.Timer(0.5, stopped.kill).start()
    assert read(MODERN["pdf"])[0].problem == "converter_crashed"
    assert read(MODERN["pdf"])[0].problem == ""


@settings(max_examples=60)
@given(st.sampled_from(sorted(MODERN)), st.floats(0, 1), st.binary(max_size=30))
def test_a_corrupted_file_gives_text_or_a_reason(name, where, noise_bytes):
    body = MODERN[name]
    at = int(where * len(body))
    document, cleaned = read(body[:at] + noise_bytes + body[at + len(noise_bytes) :])
    assert not (document.problem and cleaned.text)
    assert document.problem != "unreadable"  # which would be a fault of ours, not the file's


def test_other_formats_go_to_a_tika_server(serve):
    def answer(handler):
        size = len(handler.rfile.read(int(handler.headers["Content-Length"])))
        return f'<html><head><title>Old notes</title><meta name="dc:creator" content="Ann"/></head><p>{size} bytes'

    tika = serve({"/tika": answer})
    body = b"7z\xbc\xaf\x27\x1c" + bytes(50)
    document, cleaned = read(body, tika_url=tika.origin)
    assert (document.title, document.fields["author"], cleaned.text) == ("Old notes", "Ann", "56 bytes")
    tika.pages["/tika"] = Reply(status=503)
    assert read(body, tika_url=tika.origin)[0].problem == "tika_unavailable"
