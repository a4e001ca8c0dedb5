"""Convert a PowerPoint file to HTML, with python-pptx."""

import io
import re
from collections.abc import Iterator
from html import escape
from typing import Any
from zipfile import ZipFile

from threshr.documents.converters import Converted, Html, link, marked, table
from threshr.documents.converters.graphics import Graphics, graphics_in
from threshr.documents.converters.numbering import written

_ONES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_TEMPLATES = {"ParenBoth": "({}) ", "ParenR": "{}) ", "Plain": "{} "}


def read_pptx(body: bytes, archive: ZipFile) -> Converted:
    import pptx

    html: list[str] = []
    presentation = pptx.Presentation(io.BytesIO(body))
    # Its slides are renamed when they are first listed.
    paths = {part: part.partname.lstrip("/") for part in presentation.part.package.iter_parts()}
    for slide in presentation.slides:
        html += _shapes(slide.shapes, slide.shapes.title, "h2" if html else "h1")
        if found := graphics_in(slide.element):
            html += map(Graphics(archive, paths[slide.part]).html, (relationship for _, relationship in found))
        if slide.has_notes_slide and slide.notes_slide.notes_text_frame is not None:
            html += (f"<p>{line}</p>" for line in _lines(slide.notes_slide.notes_text_frame))
    return Converted("pptx", "".join(html))


def _shapes(shapes: Any, title: Any, title_tag: str) -> Iterator[str]:
    for shape in shapes:
        if hasattr(shape, "shapes"):
            yield from _shapes(shape.shapes, title, title_tag)
        elif getattr(shape, "has_table", False):
            yield table([Html(" ".join(_lines(cell.text_frame))) for cell in row.cells] for row in shape.table.rows)
        elif shape.has_text_frame:
            tag = title_tag if shape == title else "p"
            yield from (f"<{tag}>{line}</{tag}>" for line in _lines(shape.text_frame))


def _lines(frame: Any) -> Iterator[str]:
    """Each paragraph as HTML, after its number if it has one."""
    counts: dict[int, tuple[tuple[str, str], int]] = {}  # by level: the kind of numbering, and how many have had it
    for paragraph in frame.paragraphs:
        html, level = _marked(paragraph), paragraph.level
        if html.strip():
            kind, count = counts.get(level, (None, 0))
            counts = {outer: own for outer, own in counts.items() if outer < level}
            if (rule := paragraph._p.find("{*}pPr/{*}buAutoNum")) is not None:
                scheme, start = own = rule.get("type", ""), rule.get("startAt", "1")
                counts[level] = own, (count := count + 1 if own == kind else 1)
                template = _TEMPLATES.get(re.sub("^[a-z]+(?:[LU]c)?", "", scheme), "{}. ")
                html = template.format(written(int(start) + count - 1, _ONES.get(scheme[:7], "1"))) + html
        yield html + "".join(link(run.hyperlink.address) for run in paragraph.runs if run.hyperlink.address)


def _marked(paragraph: Any) -> str:
    """Its text as HTML, with the marks that change what it says: a power must not run into its number."""
    html = []
    for part in paragraph._p.content_children:  # `runs` leaves out line breaks and fields
        text, style = escape(part.text).replace("\v", "<br>"), part.find("{*}rPr")
        if style is not None:
            text = marked(text, style.get("baseline", ""), is_struck=style.get("strike", "noStrike") != "noStrike")
        html.append(text)
    return "".join(html)
