"""Convert PDF to HTML. PDFium gives the characters and where they stand; the structure is inferred here."""

import re

import pypdfium2 as pdfium

from threshr.documents.converters import Converted, seconds_left, stated_title
from threshr.documents.converters.pdf.annotations import add_fields, links_of
from threshr.documents.converters.pdf.columns import in_reading_order
from threshr.documents.converters.pdf.headings import bookmarks_of, mark_bookmarked, mark_by_style
from threshr.documents.converters.pdf.lines import Page, body_style, lines_of
from threshr.documents.converters.pdf.paragraphs import Paragraph, paragraphs_of
from threshr.documents.converters.pdf.running import take_running_lines
from threshr.documents.converters.pdf.scans import in_words, is_scan, read_scans
from threshr.documents.converters.pdf.strikes import mark_struck
from threshr.documents.converters.pdf.words import words_of
from threshr.documents.converters.pdf.writing import Writer

MAX_TITLE = 200
TIME_SHARE = 0.6  # of the time limit, for reading pages; the rest is for laying them out
_NO_TIME = ("too_slow", "there was no time to read: raise parse.convert_seconds")
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d)(?:(Z)|([+-]\d\d)'?(\d\d))?)?")


def read_pdf(body: bytes, content_type: str) -> Converted:
    try:
        pdf = pdfium.PdfDocument(body)
    except pdfium.PdfiumError as error:
        return Converted("pdf", problem="encrypted" if "password" in str(error).lower() else "damaged")
    with pdf:
        pages, scans = _read_pages(pdf)
        is_garbled = _is_garbled(pages)
        if is_garbled:  # its pages look right, so they can be read as scans
            pages, scans = [Page([], page.links) for page in pages], list(range(len(pages)))
        losses = read_scans(pdf, pages, scans) if scans else {}
        if len(pages) < len(pdf):
            losses[_NO_TIME] = list(range(len(pages) + 1, len(pdf) + 1))
        about, bookmarks = pdf.get_metadata_dict(), bookmarks_of(pdf)
    if not any(page.lines for page in pages) or (is_garbled and _is_garbled(pages)):
        usual = "garbled" if is_garbled else "scanned" if scans else "empty"
        problem = next((reason for reason, _ in losses if reason != "scanned"), usual)
        return Converted("pdf", problem=problem, error=in_words(losses))
    style = body_style(pages)
    take_running_lines(pages, style)
    for page in pages:
        page.lines = in_reading_order(page.lines)
    levels = mark_bookmarked(pages, bookmarks, style)
    paragraphs = paragraphs_of(pages, style)
    mark_by_style(paragraphs, levels, style)
    writer = Writer(pages, style)
    title = stated_title(about["Title"]) or _shown_title(next(filter(None, paragraphs), []), writer)
    html = "".join(
        writer.page(number, page, own) for number, (page, own) in enumerate(zip(pages, paragraphs, strict=True), 1)
    )
    converted = Converted("pdf", html, title, about["Author"], _iso(about["CreationDate"]), _iso(about["ModDate"]))
    converted.truncated = in_words(losses)
    return converted


def _read_pages(pdf: pdfium.PdfDocument) -> tuple[list[Page], list[int]]:
    """Also returns the indexes of the scans."""
    if pdf.get_formtype() == pdfium.raw.FORMTYPE_ACRO_FORM:
        pdf.init_forms()
    pages, scans = list[Page](), []
    reserve = (1 - TIME_SHARE) * seconds_left()
    for page in pdf:
        if pages and seconds_left() < reserve:
            break
        words = words_of(page.get_textpage())
        mark_struck(page, words)
        unplaced_links = links_of(pdf, page, words)
        if is_scan(page, words):
            scans.append(len(pages))
        pages.append(Page(add_fields(pdf, page, lines_of(words)), unplaced_links))
        page.close()
    return pages, scans


def _is_garbled(pages: list[Page]) -> bool:
    """A font with no map to Unicode gives its glyphs' numbers, which read as punctuation and control characters."""
    text = re.sub(r"[\s._…·=-]", "", "".join(line.text for page in pages for line in page.lines))
    return len(text) >= 500 and len(re.findall(r"\w", text)) < 0.15 * len(text)


def _shown_title(first_page: list[Paragraph], writer: Writer) -> str:
    """The largest of the opening paragraphs, whole unless it is long."""
    worded = [one for one in first_page[:10] if any(map(str.isalpha, one.lines[0].text))] or first_page
    if not worded:
        return ""
    largest = max(worded, key=lambda one: round(one.lines[0].size))
    text = writer.text(largest)
    return text if len(text) <= MAX_TITLE else largest.lines[0].text


def _iso(timestamp: str) -> str:
    found = _DATE.match(timestamp)
    if not found:
        return ""
    year, month, day, hour, minute, second, utc, zone_hours, zone_minutes = found.groups()
    zone = "+00:00" if utc else f"{zone_hours}:{zone_minutes}" if zone_hours else ""
    return f"{year}-{month}-{day}" + (f"T{hour}:{minute}:{second}{zone}" if hour else "")
