"""A PDF's structure, from files whose every line is placed by the test."""

import io
import re

import pytest
from fpdf import FPDF
from hypothesis import given
from hypothesis import strategies as st

from sites import Reply, prose
from threshr import noise
from threshr.documents import read_document
from threshr.documents.converters import pdf as converter
from threshr.documents.converters.child import convert_in_child
from threshr.documents.converters.pdf.bidi import Glyph, in_logical_order
from threshr.settings import Settings
from threshr.urls.normalise import Normaliser

FONTS = "".join(
    f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{font} >>"
    for name, font in {"R": "Times-Roman", "B": "Times-Bold", "M": "Courier"}.items()
)
JAPANESE = """/J << /Type /Font /Subtype /Type0 /BaseFont /HeiseiMin-W3 /Encoding /UniJIS-UCS2-H /DescendantFonts [<<
/Type /Font /Subtype /CIDFontType0 /BaseFont /HeiseiMin-W3
/CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) >> >>] >>"""


def drawn(*lines, fields=(), matrix="1 0 0 1 0 0", glyphs=(), title=""):
    """One page. PDFium rebuilds the table of objects that this leaves out.

    The font /G has `glyphs`, from code 65 on, each half an em wide.
    """
    pairs = " ".join(f"<{65 + at:x}> <{glyph.encode('utf-16-be').hex()}>" for at, glyph in enumerate(glyphs))
    cmap = f"begincmap 1 begincodespacerange <00> <ff> endcodespacerange {len(glyphs)} beginbfchar {pairs} endbfchar"
    own = f"/BaseFont /Helvetica /FirstChar 65 /LastChar 164 /Widths [{'500 ' * 100}] /ToUnicode {6 + len(fields)} 0 R"
    stream = f"{matrix} cm " + "\n".join(lines)
    widgets = " ".join(f"{6 + at} 0 R" for at in range(len(fields)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [{widgets}] >> >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 842 842] /Resources 5 0 R /Contents 4 0 R /Annots [{widgets}] >>",
        f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        f"<< /Font << {FONTS} {JAPANESE} /G << /Type /Font /Subtype /Type1 {own} >> >> >>",
        *(f"<< /Type /Annot /Subtype /Widget /T (f{at}) {field} >>" for at, field in enumerate(fields)),
        f"<< /Length {len(cmap)} >>\nstream\n{cmap}\nendstream",
        f"<< /Title <feff{title.encode('utf-16-be').hex()}> >>",
    ]
    body = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R /Info {len(objects)} 0 R >>\n%%EOF".encode("latin-1")


def at(x, y, text, font="R", size=11):
    shown = {"[": f"{text} TJ", "<": f"{text} Tj"}.get(text[0], f"({text}) Tj")
    return f"BT /{font} {size} Tf {x} {y} Td {shown} ET"


def read(body):
    settings = Settings()
    document = read_document("http://farm.test/a.pdf", body, "", settings, Normaliser().resolve, with_marks=True)
    assert not document.problem, document.error
    return noise.clean(document, None, settings.noise)


def book(bookmarks):
    class Book(FPDF):
        chapter = "Rye"

        def header(self):
            self.set_font("times", size=9)
            self.cell(text=f"Growing {self.chapter}", new_x="LMARGIN", new_y="NEXT")
            self.ln(12)

        def footer(self):
            self.set_y(-15)
            self.cell(text=str(self.page_no()))

    made, expected = Book(format=(148, 210)), []
    made.add_page()
    for number, name in enumerate(["Rye", "Oats", "Barley"], 1):
        made.chapter = name
        for level, title, label in ((0, name, f"{number}"), (1, f"Sowing {name.lower()}", f"{number}.1")):
            made.set_font("times", "B", 16 - 5 * level)
            made.cell(text=f"{label} {title}", h=10, new_x="LMARGIN", new_y="NEXT")
            if bookmarks:
                made.start_section(title, level)
            expected.append((f"{label} {title}", level + 1, made.page_no()))
            for turn in range(3):
                made.set_font("times", size=11)
                made.multi_cell(0, 5, text := prose(f"{title}{turn}", 136), new_x="LMARGIN", new_y="NEXT")
                made.ln(3)
                expected.append(text)
    return bytes(made.output()), expected


@pytest.mark.parametrize("bookmarks", [True, False])
def test_a_book_has_headings_and_whole_paragraphs_without_its_running_headers(bookmarks):
    body, expected = book(bookmarks)
    cleaned = read(body)
    assert [(b.text, b.level, b.page) for b in cleaned.blocks if b.level] == [e for e in expected if type(e) is tuple]
    assert " ".join(cleaned.text.split()) == " ".join(e if type(e) is str else e[0] for e in expected)
    assert all(block.text.endswith(".") for block in cleaned.blocks if not block.level)
    assert "Growing Oats" in cleaned.excluded_text


def test_a_book_that_outlasts_the_time_names_the_pages_that_were_not_read(monkeypatch):
    body, seconds = book(True)[0], iter([60, 50, 40, 20])
    monkeypatch.setattr(converter, "seconds_left", lambda: next(seconds))
    converted = converter.read_pdf(body, "")
    assert re.findall(r'id="(\d+)"', converted.html) == ["1", "2", "3"]
    assert converted.truncated == "on pages 4-8, there was no time to read: raise parse.convert_seconds"


def test_a_chunk_knows_its_page(serve, crawled):
    body, expected = book(True)
    site = serve({"/": Reply(body, headers={"Content-Type": "application/pdf"})})
    chunks = {chunk.headings[-1]: chunk for chunk in crawled(site).chunks(chunk_words=1000)}
    for title, _, page in (one for one in expected if type(one) is tuple):
        assert (chunks[title].page, chunks[title].link) == (page, site.url(f"/#page={page}"))


@pytest.mark.parametrize("matrix", ["1 0 0 1 0 0", "0 1 -1 0 842 0"])
def test_columns_that_are_drawn_across_the_page_are_read_in_turn(matrix):
    texts = [" ".join(prose(seed, 48).lower().replace(".", "").split()) + "." for seed in range(3)]
    columns = [re.findall(r"(.{1,40})(?: |$)", text) for text in texts]
    lines = sorted((row, column, text) for column, own in enumerate(columns) for row, text in enumerate(own))
    body = drawn(
        at(60, 790, "News", size=18), *(at(60 + 230 * x, 750 - 14 * y, text) for y, x, text in lines), matrix=matrix
    )
    assert read(body).text.split("\n\n") == ["News", *texts]


def test_tables_lists_listings_and_powers():
    rows = [("Crop", "Acres", "Tons"), ("Winter rye", "", "31"), ("Oats", "12", "18")]
    body = drawn(
        at(60, 790, "A well may hold 10"), at(146, 794, "6", size=7), at(153, 790, "germs in each and every spoonful."),
        *(at(60 + 120 * x, 750 - 14 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell),
        at(60, 680, r"\267"), at(78, 680, "Plough"), at(60, 666, r"\267"), at(78, 666, "Harrow"),
        at(60, 630, "if wet:", "M", 10), at(84, 618, "wait", "M", 10),
    )  # fmt: skip
    assert read(body).markdown == (
        "A well may hold 10<sup>6</sup> germs in each and every spoonful.\n\n"
        "| Crop | Acres | Tons |\n| --- | --- | --- |\n| Winter rye |  | 31 |\n| Oats | 12 | 18 |\n\n"
        "- Plough\n- Harrow\n\n```\nif wet:\n    wait\n```"
    )


def test_broken_words_and_accents_are_made_whole():
    lines = [
        "The well-known miller had finished with the har-",
        "vest before the rains, as is by now quite well-",
        "known.",
    ]
    accents = r"[(Un caf) -55 (\302) 388 (e, 2 ^ 3.)]"
    assert read(drawn(*(at(60, 750 - 14 * y, line) for y, line in enumerate(lines)), at(60, 600, accents))).text == (
        "The well-known miller had finished with the harvest before the rains, as is by now quite well-known.\n\n"
        "Un café, 2 ^ 3."
    )


def test_japanese_lines_join_with_no_space():
    lines = ["山の畑では春になると家族みんなで小麦の種ま", "きを始めます。"]
    body = drawn(*(at(60, 750 - 16 * y, f"<{line.encode('utf-16-be').hex()}>", "J") for y, line in enumerate(lines)))
    assert read(body).text == "".join(lines)


def test_a_filled_form_has_each_value_beside_its_label():
    fields = [
        "/FT /Tx /V (Old orchard) /Rect [160 716 420 732]",
        "/FT /Tx /V (Ann Lee) /Rect [160 746 420 762]",
        "/FT /Btn /V /Yes /AS /Yes /AP << /N << /Yes 4 0 R >> >> /Rect [160 686 172 702]",
        "/FT /Tx /V (unseen) /F 2 /Rect [160 600 420 616]",
        "/FT /Tx /V (secret) /Ff 8192 /Rect [160 500 420 516]",
    ]
    body = drawn(at(60, 750, "Name:"), at(60, 720, "Field:"), at(60, 690, "Drained:"), fields=fields)
    assert read(body).text == "Name:\tAnn Lee\nField:\tOld orchard\nDrained:\t[x]"


def test_a_title_stays_though_the_running_header_repeats_it():
    made = FPDF()
    for number in range(4):
        made.add_page()
        made.set_font("times", size=9 if number else 20)
        made.cell(text="Parish minutes", h=20, new_x="LMARGIN", new_y="NEXT")
        made.set_font("times", size=11)
        made.multi_cell(0, 5, prose(number))
    cleaned = read(bytes(made.output()))
    assert cleaned.document.title == "Parish minutes" and cleaned.text.count("Parish") == 1


def test_glyph_numbers_are_not_taken_for_text(monkeypatch):
    body = drawn(*(at(60, 750 - 14 * y, "#&! $'! #& '!# *$&' " * 3) for y in range(20)))
    monkeypatch.setenv("PATH", "")
    converted = convert_in_child("pdf", body, "", 60, 1997)  # another limit starts another child
    assert (converted.problem, converted.html) == ("needs_ocr", "")


def test_a_link_covers_its_words():
    made, out = FPDF(), io.BytesIO()
    made.add_page()
    made.set_font("times")
    made.write(text="See the ")
    made.write(text="seed list", link="http://far.invalid/seeds")
    made.output(out)
    assert read(out.getvalue()).markdown == "See the [seed list](http://far.invalid/seeds)"


def as_seen(*parts):
    """One line. Each part is a list of glyphs, from left to right, and the parts are drawn from right to left."""
    glyphs, shown, x = sorted({glyph for part in parts for glyph in part}), [], 60
    for part in parts:
        shown.insert(0, at(x, 700, f"<{bytes(65 + glyphs.index(glyph) for glyph in part).hex()}>", "G", 12))
        x += 6 * len(part)
    return drawn(*shown, glyphs=glyphs)


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        ([[*"لصف ", "ل", "لا", "خ"]], "خلال فصل"),
        ([[*"لصف ", "ل", "\ufefc", "خ"]], "خلال فصل"),
        ([["في", " ", *"ضر", "لأ", "ا"]], "الأرض في"),
        (["ةليمج ", "Visual Basic 6", " ةغل نإ"], "إن لغة Visual Basic 6 جميلة"),
        (["ةليمج", "Python", " ةغل نإ"], "إن لغة Python جميلة"),
        (["םויה ", "12.5%", " הלע ריחמה"], "המחיר עלה 12.5% היום"),
        (["םויה ", "(Rye)", " ןופיש ונרצק"], "קצרנו שיפון (Rye) היום"),
        (["The sign said ", "בוט רקוב", " to all of us."], "The sign said בוקר טוב to all of us."),
    ],
)
def test_text_from_right_to_left_is_in_reading_order(parts, text):
    assert read(as_seen(*parts)).text == text


@given(st.lists(st.text("אבגד", min_size=1) | st.sampled_from(["rye", "wheat flour", "3.5", "2020"]), max_size=8))
def test_any_mixed_line_is_read_as_it_was_written(middle):
    words = [word for one in middle for word in ("של", one)] + ["סוף"]
    seen = " ".join(word if word.isascii() else word[::-1] for word in reversed(words))
    glyphs = [Glyph(char, 5 * at, 5 * at + 5, 10, at) for at, char in enumerate(seen)]
    assert "".join(glyph.text for glyph in in_logical_order(glyphs[::-1], is_right_to_left=True)) == " ".join(words)


def test_a_mark_that_its_matrix_makes_small_raises_only_itself():
    pieces = [(60, 700, 12, "The law"), (100, 704, 7, "8"), (103.5, 700, 12, "ful heir has it.")]
    body = drawn(*(f"BT /R 1 Tf {size} 0 0 {size} {x} {y} Tm ({text}) Tj ET" for x, y, size, text in pieces))
    assert read(body).markdown == "The law<sup>8</sup>ful heir has it."


def test_a_full_cell_stays_in_its_column():
    rows = [("Field", "Crop", "Sown in"), ("North", "Winter barleycorn", "late May"), ("South", "Oats", "June")]
    cells = (at((60, 140, 228)[x], 750 - 14 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row))
    assert read(drawn(*cells)).text == "\n".join(map("\t".join, rows))
    rows = [("Sheep", "12", "7", "3"), ("Tally", "1,200,000", "7,000,000", "3,000,000")]
    cells = (at((60, 110, 162, 214)[x], 750 - 14 * y, one) for y, row in enumerate(rows) for x, one in enumerate(row))
    assert read(drawn(*cells)).text == "\n".join(map("\t".join, rows))


def test_a_line_through_words_strikes_them_and_one_under_or_past_them_does_not():
    words = [at(60, 700, "Now"), at(85, 700, "140"), at(106, 700, "95"), at(60, 600, "Grid")]
    lines = ["85 703 16.5 0.5 re f", "106 698 11 0.5 re f", "20 603 400 0.5 re f"]
    assert read(drawn(*words, *lines)).text == "Now ~~140~~ 95\n\nGrid"


@pytest.mark.parametrize(
    ("stated", "is_kept"),
    [
        *((title, False) for title in ("PowerPoint Presentation", "Présentation PowerPoint", "PowerPoint 演示文稿")),
        *((title, False) for title in ("Presentación de PowerPoint", "Slide 1", "Document1", "talk.pptx")),
        *((title, True) for title in ("PowerPoint for farmers", "Book 1", "Presentation")),
    ],
)
def test_a_title_that_a_program_made_up_gives_way_to_the_one_shown(stated, is_kept):
    body = drawn(at(60, 750, "Harvest", size=20), at(60, 700, "It went well."), title=stated)
    assert read(body).document.title == (stated if is_kept else "Harvest")
