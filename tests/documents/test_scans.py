"""Scans of known texts, read by the real Tesseract with only its English data."""

import io
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pypdfium2 as pdfium
import pytest
from fpdf import FPDF
from PIL import Image

from sites import Reply, found
from threshr import noise
from threshr.documents import read_document
from threshr.documents.converters import child
from threshr.settings.loading import load_settings
from threshr.urls.normalise import Normaliser

ENGLISH = (
    "The parish council met on 14 March to settle who should mend the wall along the lower meadow. After a long "
    "argument the miller agreed to supply the stone, provided that the tenants carried it up from the quarry before "
    "the harvest. The clerk was asked to write to the bishop about the bridge, which has been unsafe since the flood."
)
GERMAN = (
    "Der Gemeinderat traf sich im Frühjahr, um zu klären, wer die Mauer an der unteren Wiese ausbessern soll. Nach "
    "langem Streit erklärte sich der Müller bereit, die Steine zu liefern, wenn die Pächter sie vor der Ernte holen."
)
RUSSIAN = (
    "Старый мельник каждое утро ходил к реке и смотрел, как вода вращает большое деревянное колесо. Осенью "
    "крестьяне привозили ему зерно, и работа не останавливалась до поздней ночи."
)
INSTALL = "OCR is not installed: run `apt install tesseract-ocr` or `brew install tesseract`"


def end_child():
    """A child has the environment in which it was started."""
    if own := getattr(child._this_thread, "child", None):
        own.end()


@pytest.fixture(autouse=True)
def english_only(slow, tmp_path, monkeypatch):
    listed = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True, check=True).stdout
    (tmp_path / "data").mkdir()
    for name in ("eng.traineddata", "osd.traineddata"):
        (tmp_path / "data" / name).symlink_to(Path(listed.split('"')[1], name))
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path / "data"))
    end_child()
    yield
    end_child()


def picture(text, degrees=0):
    """A little askew, at 200 dots to the inch."""
    made = FPDF(format=(150, 60))
    made.set_auto_page_break(False)
    made.add_page()
    if text is RUSSIAN:
        made.add_font("own", fname=subprocess.check_output(["fc-match", "-f", "%{file}", "serif:lang=ru"], text=True))
    made.set_font("own" if text is RUSSIAN else "times", size=12)
    made.multi_cell(0, 6, text, align="L")
    drawn = pdfium.PdfDocument(bytes(made.output()))[0].render(scale=200 / 72, grayscale=True).to_pil()
    return drawn.rotate(degrees + 0.5, Image.Resampling.BICUBIC, expand=True, fillcolor=255)


def pdf(*pages, stamp=""):
    """Each page is a text, or a picture that fills it."""
    made = FPDF(unit="pt")
    made.set_font("times", size=11)
    for page in pages:
        if isinstance(page, str):
            made.add_page()
            made.text(60, 200, page)
            continue
        width, height = (side * 72 / 200 for side in page.size)
        made.add_page(format=(width, height))
        page.save(jpeg := io.BytesIO(), "JPEG", quality=60)
        made.image(jpeg, 0, 0, width, height)
        made.text(30, height - 5, stamp)
    return bytes(made.output())


def read(body, **parse):
    settings = load_settings(None, {f"parse.{key}": value for key, value in parse.items()})
    document = read_document("http://farm.test/a.pdf", body, "", settings, Normaliser().resolve)
    return document, noise.clean(document, None, settings.noise)


def share_read(text, truth):
    words = Counter(re.findall(r"\w+", truth))
    return (words & Counter(re.findall(r"\w+", text))).total() / words.total()


def stand_in(folder, monkeypatch, script):
    """A `tesseract` that runs `script` before the real one."""
    (folder / "tesseract").write_text(f'#!/bin/sh\n{script}\nexec {shutil.which("tesseract")} "$@"\n')
    (folder / "tesseract").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=":")


@pytest.mark.parametrize(("degrees", "stamp"), [(0, ""), (90, "Scanned at the library")])
def test_a_scan_gives_its_words_as_one_paragraph(degrees, stamp):
    document, cleaned = read(pdf("Minutes", picture(ENGLISH, degrees), stamp=stamp))
    [paragraph] = [block for block in cleaned.blocks if len(block.text) > 40]
    assert share_read(paragraph.text, ENGLISH) >= 0.95 and paragraph.page == 2
    assert cleaned.text.startswith("Minutes") and "truncated" not in document.fields
    assert cleaned.text.count("Scanned at the library") == bool(stamp)


def test_a_page_that_is_unlike_the_one_before_is_looked_at_anew():
    document, cleaned = read(pdf(picture("The quagga grazed by the mill."), picture(ENGLISH, 180), picture(RUSSIAN)))
    assert share_read(cleaned.text, ENGLISH) >= 0.95 and cleaned.text.endswith("flood.")
    assert document.fields["truncated"].startswith("on page 3, OCR lacks the language")


def test_a_script_whose_data_is_missing_gives_no_garbage():
    document, cleaned = read(pdf(picture(RUSSIAN)))
    assert (document.problem, cleaned.text) == ("needs_ocr", "") and "apt install tesseract-ocr-rus" in document.error


def test_a_language_whose_data_is_missing_is_named_and_then_used(tmp_path, monkeypatch):
    document, cleaned = read(body := pdf(picture(GERMAN)))
    assert "Der Gemeinderat traf sich" in cleaned.text
    assert "on page 1, OCR lacks the language: run `apt install tesseract-ocr-deu`" in document.fields["truncated"]
    (tmp_path / "data" / "deu.traineddata").symlink_to(tmp_path / "data" / "eng.traineddata")
    stand_in(tmp_path, monkeypatch, f'echo "$@" >> {tmp_path}/calls')
    end_child()
    assert "truncated" not in read(body)[0].fields and "-l deu" in (tmp_path / "calls").read_text()


def test_a_picture_with_no_words_is_no_loss():
    blank = Image.new("L", (200, 200), 128)
    assert read(pdf(blank))[0].problem == "scanned" and "truncated" not in read(pdf("Minutes", blank))[0].fields


@pytest.mark.parametrize(
    ("script", "loss"),
    [
        ("exec sleep 600", "on pages 2-3, 5, OCR ran out of time: raise parse.convert_seconds"),
        ("echo broken >&2; exit 1", "on pages 2-3, 5, Tesseract failed, or needed more than parse.convert_megabytes"),
    ],
)
def test_pages_that_ocr_does_not_finish_are_named_and_the_rest_is_kept(tmp_path, monkeypatch, script, loss):
    stand_in(tmp_path, monkeypatch, script)
    scan = Image.new("L", (20, 20))
    assert not read(pdf("Minutes"))[0].problem  # so that the child's start does not count
    document, cleaned = read(pdf("Minutes", scan, scan, "Signed", scan), convert_seconds=3)
    assert cleaned.text == "Minutes\n\nSigned" and document.fields["truncated"].startswith(loss)


def test_a_crawl_names_the_engine_and_reads_its_scans_once_that_is_installed(serve, crawled, monkeypatch, caplog):
    kind = {"Content-Type": "application/pdf"}
    scans = {"/a": pdf(picture(ENGLISH)), "/b": pdf("Minutes", picture("The quagga grazed by the old mill."))}
    site = serve({path: Reply(body, headers=kind) for path, body in scans.items()})
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert read(scans["/b"])[0].fields["truncated"] == f"on page 2, {INSTALL}"
        crawl = crawled(site.url("/a"), site.url("/b"))
        assert f"on page 1, {INSTALL}" in str(crawl.explain(site.url("/a")))
    end_child()
    crawl.reparse()
    assert (found(crawl, "bishop"), found(crawl, "quagga")) == ({"/a"}, {"/b"})
    monkeypatch.setenv("PATH", "")
    end_child()
    assert "quagga" in crawl.page(site.url("/b")).markdown and "cannot be read again" in caplog.text
