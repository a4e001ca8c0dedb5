"""Word's equations, boxes and numbers, a spreadsheet's formats, charts, and mail."""

import io
import mailbox
import re
import struct
import zipfile
from datetime import date
from email.message import EmailMessage

import docx
import openpyxl
import pptx
import pytest
import xlwt
from docx.oxml import parse_xml
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE

from threshr import noise
from threshr.documents import read_document
from threshr.documents.converters.number_formats import formatted
from threshr.documents.converters.numbering import Counter, Level
from threshr.settings import Settings
from threshr.urls.normalise import Normaliser

NAMES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:v="urn:schemas-microsoft-com:vml" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def read(body):
    settings = Settings()
    document = read_document("http://farm.test/file", body, "", settings, Normaliser().resolve, with_marks=True)
    assert not document.problem, document.error
    return document, noise.clean(document, None, settings.noise)


def saved(thing):
    out = io.BytesIO()
    thing.save(out)
    return out.getvalue()


def word(*inserted):
    made = docx.Document()
    made.sections[0].footer.paragraphs[0].text = "Parish papers"
    paragraph = made.add_paragraph("Take ")
    for xml in inserted:
        paragraph._p.append(parse_xml(xml.replace(">", f" {NAMES}>", 1)))
    paragraph.add_run(" sacks.")
    paragraph.add_run(" Unseen.").font.hidden = True
    return read(saved(made))[1]


def math(**parts):
    return "".join(
        f"<m:{name}>{v if v[:1] == '<' else f'<m:r><m:t>{v}</m:t></m:r>'}</m:{name}>" for name, v in parts.items()
    )


@pytest.mark.parametrize(
    ("equation", "tex"),
    [
        (math(f=math(num="a+1", den=math(sSup=math(e="b", sup="2")))), r"\frac{a+1}{b^{2}}"),
        (math(rad=math(deg="3", e="x")), r"\sqrt[3]{x}"),
        (math(nary='<m:naryPr><m:chr m:val="∑"/></m:naryPr>' + math(sub="i", sup="n", e="i")), "∑_{i}^{n} i"),
        (math(d=math(e="a&lt;/script&gt;")), "(a< /script>)"),
    ],
)
def test_an_equation_stays_in_its_sentence(equation, tex):
    cleaned = word(math(oMath=equation))
    assert (cleaned.text, cleaned.markdown) == (f"Take {tex} sacks.", f"Take ${tex}$ sacks.")
    assert f"$${tex}$$" in word(math(oMathPara=math(oMath=equation))).markdown


def test_a_text_box_is_read_once_and_a_footer_is_excluded():
    box = "<w:txbxContent><w:p><w:r><w:t>Mind the step.</w:t></w:r></w:p></w:txbxContent>"
    old = f"<w:pict><v:shape><v:textbox>{box}</v:textbox></v:shape></w:pict>"
    both = f"<mc:Choice><w:drawing>{box}</w:drawing></mc:Choice><mc:Fallback>{old}</mc:Fallback>"
    for xml in (old, f"<w:drawing>{box}</w:drawing>", f"<mc:AlternateContent>{both}</mc:AlternateContent>"):
        cleaned = word(f"<w:r>{xml}</w:r>")
        assert (cleaned.text, cleaned.excluded_text) == ("Take sacks.\n\nMind the step.", "Parish papers")


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("0.0%", 0.955, "95.5%"),
        ("0.00", 2.675, "2.68"),
        ("0.0#", 2, "2.0"),
        ("00000", 417, "00417"),
        ("000-0000", 5550134, "555-0134"),
        ("#,##0.00\\ [$€-407]", -1234.5, "-1,234.50 €"),
        ('_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"??_)', -1200, "$(1,200)"),
        ("0;[Red]0", -5, "-5"),
        ('0.0,," m"', 2_500_000, "2.5 m"),
        ("0.00E+00", 0.000123, "1.23E-04"),
        ("# ?/?", 1.5, 1.5),
    ],
)
def test_number_formats(code, value, shown):
    assert formatted(code, value) == shown


@given(st.text('0#?.,%;"[]\\_*$E+-/ a', max_size=14), st.floats())
def test_any_format_gives_something(code, value):
    assert isinstance(formatted(code, value), str | float)


def test_cells_are_shown_as_formatted_in_every_kind_of_workbook():
    new, old = openpyxl.Workbook(), xlwt.Workbook()
    sheet = old.add_sheet("Sheet")
    for column, (value, code) in enumerate([("Rye", "General"), (0.62, "0%"), (1200, '"£"#,##0.00'), (0.5, "General")]):
        new.active.cell(3, column + 2, value).number_format = code
        sheet.write(2, column + 1, value, xlwt.easyxf(num_format_str=code))
    numbers = [("percentage", 0.62, "62%"), ("currency", 1200, "£1,200.00"), ("float", 0.5, "0.5")]
    cells = [("string", "", "Rye"), *((kind, f'office:value="{value}"', shown) for kind, value, shown in numbers)]
    row = "".join(
        f'<table:table-cell office:value-type="{kind}" {value}><text:p>{shown}</text:p></table:table-cell>'
        for kind, value, shown in cells
    )
    with zipfile.ZipFile(ods := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            '<d xmlns:table="t" xmlns:office="o" xmlns:text="x"><table:table table:name="Sheet">'
            '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
            f"<table:table-row><table:table-cell/>{row}</table:table-row></table:table></d>",
        )
    for body in (saved(new), saved(old), ods.getvalue()):
        assert read(body)[1].text == "Sheet\n\nRye\t62%\t£1,200.00\t0.5"


def zipped(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def replaced(body, changes):
    """Each change is a function of a member's text, which is empty if it is new."""
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    return zipped(files | {name: change(files.get(name, b"").decode()) for name, change in changes.items()})


def numbered(levels, *paragraphs):
    """Each paragraph is its text, then its list and level if it has them, then its style. List 2 starts again."""
    made = docx.Document()
    for text, *rest in paragraphs:
        paragraph = made.add_paragraph(text, *rest[2:])
        if rest:
            numbering = paragraph._p.get_or_add_pPr().get_or_add_numPr()
            numbering.get_or_add_numId().val, numbering.get_or_add_ilvl().val = rest[:2]
    scheme = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for at, (kind, text) in enumerate(levels)
    )
    xml = f"""<w:numbering {NAMES}><w:abstractNum w:abstractNumId="0">{scheme}</w:abstractNum>
    <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="2"><w:abstractNumId w:val="0"/>
    <w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num></w:numbering>"""
    return read(replaced(saved(made), {"word/numbering.xml": lambda _: xml}))[1]


def test_a_list_keeps_its_numbers_and_letters():
    steps = [("Plough", 1, 0), ("Deep", 1, 1), ("Slow", 1, 1), ("Wait.",), ("Sow", 1, 0), ("Thin", 1, 1)]
    cleaned = numbered([("decimal", "%1."), ("lowerLetter", "(%2)")], *steps, ("Reap", 2, 0), ("Bind", 2, 0))
    assert [line.rstrip() for line in cleaned.markdown.splitlines() if line] == [
        *("1. Plough", "   - (a) Deep", "   - (b) Slow", "Wait.", "2. Sow", "   - (a) Thin", "7. Reap", "8. Bind")
    ]


def test_headings_have_their_numbers():
    headings = [("Rent", 1, 0, "Heading 1"), ("Repairs", 1, 0, "Heading 1"), ("Walls", 1, 1, "Heading 2")]
    cleaned = numbered([("upperRoman", "Part %1"), ("decimal", "%1.%2")], *headings)
    assert cleaned.headings == ["Part I Rent", "Part II Repairs", "II.1 Walls"]


@given(st.lists(st.integers(0, 2), max_size=30))
def test_each_number_is_the_next_at_its_level(depths):
    levels, counter, last = [Level("%1"), Level("%1.%2"), Level("%1.%2.%3")], Counter(), [0]
    for depth in [0, *depths]:
        expected = [*last[:depth], last[depth] + 1] if depth < len(last) else last + [1] * (depth + 1 - len(last))
        assert counter.label(levels, depth) == ".".join(map(str, expected))
        last = expected


def test_open_document_has_its_numbers_listings_and_charts():
    level = 'level="{}" num-format="{}" num-suffix="{}" display-levels="{}"'.format
    styles = f"""<s><outline-style><l {level(1, 1, "", 1)}/><l {level(2, 1, "", 2)}/></outline-style>
    <list-style name="steps"><l {level(1, 1, ".", 1)}/></list-style></s>"""
    content = """<d><body><h outline-level="1">Rent</h><h outline-level="2">Dates</h>
    <list style-name="steps"><list-item><p>Plough</p></list-item></list><p>Wait.</p>
    <list style-name="steps" continue-numbering="true"><list-item><p>Sow</p></list-item></list>
    <p style-name="Preformatted_20_Text">if wet:</p><p style-name="Preformatted_20_Text"><s c="4"/>wait</p>
    <p><frame><object href="./Object 1"/></frame></p></body></d>"""
    files = {"mimetype": "application/vnd.oasis.opendocument.text", "styles.xml": styles, "content.xml": content}
    files["Object 1/content.xml"] = "<d><body><chart><title><p>Yields</p></title></chart></body></d>"
    assert read(zipped(files))[1].markdown.split("\n\n") == [
        *("# 1 Rent", "## 1.1 Dates", "1. Plough", "Wait.", "2. Sow", "```\nif wet:\n    wait\n```", "Yields")
    ]


def test_a_check_box_shows_its_state():
    for state, shown in ((1, "[x]"), (0, "[ ]")):
        box = f'<c:checkbox xmlns:c="http://schemas.microsoft.com/office/word/2010/wordml"><c:checked c:val="{state}"/>'
        new = (
            f"<w:sdt><w:sdtPr>{box}</c:checkbox></w:sdtPr><w:sdtContent><w:r><w:t>?</w:t></w:r></w:sdtContent></w:sdt>"
        )
        data = f'<w:ffData><w:checkBox><w:default w:val="{state}"/></w:checkBox></w:ffData>'
        old = f'<w:r><w:fldChar w:fldCharType="begin">{data}</w:fldChar><w:instrText>FORMCHECKBOX</w:instrText>'
        for xml in (new, f'{old}<w:fldChar w:fldCharType="end"/></w:r>'):
            assert word(xml).text == f"Take {shown} sacks."


def test_monospaced_lines_are_a_listing_unless_they_are_prose():
    made = docx.Document()
    for lines in (["if wet:", "    wait()", "", "sow()"], ["This was typed."]):
        made.add_paragraph("The rule is so.")
        for line in lines:
            paragraph = made.add_paragraph()
            paragraph.add_run(line).font.name = "Consolas"
    assert read(saved(made))[1].markdown == (
        "The rule is so.\n\n```\nif wet:\n    wait()\n\nsow()\n```\n\nThe rule is so.\n\nThis was typed."
    )


def test_raised_and_struck_text_in_every_kind_of_workbook():
    new, old = openpyxl.Workbook(), xlwt.Workbook()
    new.active.append([CellRichText("<10", TextBlock(InlineFont(vertAlign="superscript"), "6")), 140, "plain"])
    new.active["B1"].font = openpyxl.styles.Font(strike=True)
    sheet = old.add_sheet("Sheet")
    sheet.write_rich_text(0, 0, ["<10", ("6", xlwt.easyfont("escapement superscript"))])
    sheet.write(0, 1, 140, xlwt.easyxf("font: struck_out on"))
    sheet.write(0, 2, "plain")
    runs = '<r><t>&lt;10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r>'
    cells = '<row r="1"><c r="A1" t="s"><v>1</v></c><c r="B1" s="1"><v>140</v></c><c r="C1" t="s"><v>0</v></c></row>'
    shared = {
        "xl/sharedStrings.xml": lambda _: f"<sst><si><t>plain</t></si><si>{runs}</si></sst>",
        "xl/worksheets/sheet1.xml": lambda _: f"<worksheet><sheetData>{cells}</sheetData></worksheet>",
    }
    content = """<d xmlns:table="t" xmlns:office="o" xmlns:text="x">
    <style name="up"><text-properties text-position="super 58%"/></style>
    <style name="gone"><text-properties text-line-through-style="solid"/></style>
    <table:table table:name="Sheet"><table:table-row><table:table-cell office:value-type="string"><text:p
    >&lt;10<text:span text:style-name="up">6</text:span></text:p></table:table-cell><table:table-cell
    table:style-name="gone" office:value-type="float" office:value="140"><text:p>140</text:p></table:table-cell
    ><table:table-cell office:value-type="string"><text:p>plain</text:p></table:table-cell></table:table-row
    ></table:table></d>"""
    ods = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<manifest/>"}
    for body in (saved(new), replaced(saved(new), shared), saved(old), zipped(ods | {"content.xml": content})):
        assert read(body)[1].text == "Sheet\n\n<10^6\t~~140~~\tplain"


def test_links_in_every_kind_of_workbook():
    rye, oats = "http://mill.test/rye?a=1", "http://mill.test/oats"
    new, old = openpyxl.Workbook(), xlwt.Workbook()
    new.active.append([None, "Rye", 0.62, "Top"])
    new.active["B1"].hyperlink, new.active["C1"].hyperlink, new.active["D1"].hyperlink = rye, oats, "#Sheet!A1"
    new.active["C1"].number_format = "0%"
    formula = {
        "xl/worksheets/sheet1.xml": lambda xml: re.sub(
            '<c r="B1".*?</c>|<hyperlink [^>]*"B1"[^>]*>',
            lambda found: f'<c r="B1" t="str"><f>HYPERLINK("{rye}","Rye")</f><v>Rye</v></c>' * (found[0][1] == "c"),
            xml,
        )
    }

    def xls_link(column, url):
        guid, address = bytes.fromhex("c9ea79f9bace118c8200aa004ba90b"), f"{url}\0".encode("utf-16-le")
        data = struct.pack("<4H16s2I16sI", 0, 0, column, column, b"\xd0" + guid, 2, 3, b"\xe0" + guid, len(address))
        return struct.pack("<2H", 0x1B8, len(data + address)) + data + address

    sheet = old.add_sheet("Sheet")
    for column, (value, code) in enumerate([("Rye", "General"), (0.62, "0%"), ("Top", "General")], 1):
        sheet.write(0, column, value, xlwt.easyxf(num_format_str=code))
    records = sheet.get_biff_data()  # xlwt writes no links, so they go in before the last record
    sheet.get_biff_data = lambda: records[:-4] + xls_link(1, rye) + xls_link(2, oats) + records[-4:]
    content = f"""<d xmlns:table="t" xmlns:office="o" xmlns:text="x" xmlns:xlink="l"><table:table table:name="Sheet"
    ><table:table-row><table:table-cell office:value-type="string"><text:p><text:a xlink:href="{rye}">Rye</text:a
    ></text:p></table:table-cell><table:table-cell table:formula='of:=HYPERLINK("{oats}";0.62)' office:value="0.62"
    office:value-type="percentage"><text:p>62%</text:p></table:table-cell><table:table-cell office:value-type="string"
    ><text:p><text:a xlink:href="#Sheet.A1">Top</text:a></text:p></table:table-cell></table:table-row
    ></table:table></d>"""
    ods = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<manifest/>"}
    for body in (saved(new), replaced(saved(new), formula), saved(old), zipped(ods | {"content.xml": content})):
        document, cleaned = read(body)
        assert cleaned.text == "Sheet\n\nRye\t62%\tTop"
        assert [(link.url, link.anchor) for link in document.links] == [(rye, "Rye"), (oats, "62%")]


def test_a_workbook_of_nothing_but_links_keeps_its_text():
    book = openpyxl.Workbook()
    for row in range(1, 41):
        book.active.cell(row, 1, f"Mill {row}").hyperlink = f"http://farm.test/{row}"
    assert read(saved(book))[1].text.count("Mill") == 40


def charted(data, kind=XL_CHART_TYPE.LINE):
    deck = pptx.Presentation()
    chart = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_chart(kind, 0, 0, 9, 9, data).chart
    chart.chart_title.text_frame.text = "Yields"
    return saved(deck), chart.part.blob.decode()


def test_a_chart_is_a_table_in_slides_in_word_and_in_a_workbook_that_lacks_its_figures():
    data = CategoryChartData(number_format="0%")
    data.categories = ["North", "South"]
    data.add_series("Rye", [0.62, None])
    data.add_series("Oats", [0.3, 0.45])
    (slides, xml), text = charted(data), "Yields\n\n\tRye\tOats\nNorth\t62%\t30%\nSouth\t\t45%"
    assert read(slides)[1].text == text
    made = docx.Document()
    drawing = f'<w:drawing {NAMES} xmlns:r="r"><v:graphicData><v:chart r:id="own"/></v:graphicData></w:drawing>'
    made.add_paragraph().add_run("See:")._r.append(parse_xml(drawing))
    related = '<Relationship Id="own" Type="chart" Target="charts/one.xml"/></Relationships>'
    changes = {"word/_rels/document.xml.rels": lambda old: old.replace("</Relationships>", related)}
    assert read(replaced(saved(made), changes | {"word/charts/one.xml": lambda _: xml}))[1].text == f"See:\n\n{text}"
    book, name = saved(openpyxl.Workbook()), "xl/charts/chart1.xml"
    assert read(replaced(book, {name: lambda _: xml}))[1].text == "Yields"
    assert read(replaced(book, {name: lambda _: xml.replace("Sheet1!", "[1]Sheet1!")}))[1].text == text


def test_a_charts_dates_and_points():
    days, points = CategoryChartData(), XyChartData()
    days.categories = [date(2020, 5, 17)]
    days.add_series("Rye", [4.5])
    points.add_series("Rye").add_data_point(1.5, 30)
    assert read(charted(days)[0])[1].text.endswith("\n2020-05-17\t4.5")
    assert read(charted(points, XL_CHART_TYPE.XY_SCATTER)[0])[1].text.endswith("\n1.5\t30")


def test_a_slide_has_its_numbers_and_the_powers_in_its_tables():
    deck = pptx.Presentation()
    deck.core_properties.title = "PowerPoint Presentation"
    shapes = deck.slides.add_slide(deck.slide_layouts[5]).shapes
    shapes.title.text, frame = "Steps", shapes.add_textbox(0, 0, 9, 9).text_frame
    frame.text = "Plough\nSow"
    for paragraph in frame.paragraphs:
        looks = paragraph._p.get_or_add_pPr()
        looks.append(looks.makeelement(looks.tag.replace("pPr", "buAutoNum"), type="alphaLcParenR", startAt="2"))
    cell = shapes.add_table(1, 1, 0, 0, 9, 9).table.cell(0, 0)
    cell.text = "10"
    power = cell.text_frame.paragraphs[0].add_run()
    power.text, power.font._element.attrib["baseline"] = "6", "30000"
    document, cleaned = read(saved(deck))
    assert (document.title, cleaned.text) == ("Steps", "Steps\n\nb) Plough\n\nc) Sow\n\n10^6")


def mail(subject, text):
    made = EmailMessage()
    made["Subject"], made["From"] = subject, "Ann Lee <Ann@example.org>"
    made["To"], made["Cc"] = '"Ruiz, José" <jose@example.org>, mill@example.org', "clerk@example.org"
    made.set_content(text, cte="base64" if "é" in text else "7bit")
    return made


def test_a_mail_has_its_recipients():
    document, cleaned = read(mail("Rye", "It is in.").as_bytes())
    assert document.fields == {
        "author": "Ann Lee",
        "from": ["ann@example.org"],
        "to": ["jose@example.org", "mill@example.org"],
        "cc": ["clerk@example.org"],
    }
    assert 'To: "Ruiz, José" <jose@example.org>' in cleaned.text


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_each_mail_of_a_mailbox_is_a_section(tmp_path, line_end):
    box, texts = mailbox.mbox(tmp_path / "box"), {"Rye": "From the top field.", "Oats": "At the café.", "Hay": "Dry."}
    for subject, text in texts.items():
        box.add(mail(subject, text))
    box.close()
    document, cleaned = read((tmp_path / "box").read_bytes().replace(b"\n", line_end))
    assert (document.type, cleaned.headings) == ("mbox", list(texts))
    assert [block.text for block in cleaned.blocks[2::3]] == list(texts.values())
