"""Turn other formats into HTML, through their libraries. These run in a child process, which may crash or hang."""

import re
import time
from collections.abc import Iterable
from contextvars import ContextVar
from datetime import date
from html import escape
from itertools import islice
from typing import Any
from zipfile import ZipFile

from msgspec import Struct

from threshr.documents.charsets import decode
from threshr.documents.xml import parse_xml

RUNNING_TEXT_CLASS = "threshr-running-text"  # running headers and footers, which become excluded text
PAGE_CLASS = "threshr-page"  # of the element around a page's text, whose id is the page's number
TSV_TYPE = "text/tab-separated-values"
MAX_PARTS = 1000
MAX_UNPACKED_BYTES = 200 * 2**20

MONOSPACED = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|typewriter|[cs][mf]tt|nimbusmon|(?<!uni)code|txtt", re.I
)

time_limit = ContextVar[float]("time_limit")  # when the child is ended, by `time.monotonic`

# What programs call a file that its author has not named, in the languages that they speak.
_PRESENTATION = r"a?pr[eéä][sz]enta\w+|презентац\w+|演示文稿|簡報|プレゼンテーション|프레젠테이션|sunusu|bemutató"
_PLACEHOLDER_TITLE = re.compile(
    rf"untitled.*|microsoft \w+ - .*|no slide title|word document|(?:(?:{_PRESENTATION}) (?:\w{{1,11}} )?)?powerpoint"
    rf"|powerpoint[ -](?:{_PRESENTATION})|(?:{_PRESENTATION}|do[ck]ument[oe]?|book|mappe)\d{{1,2}}"
    r"|(?:slide|folie|dia|diapositiv[ae]|слайд) 1"
    r"|.*\.(?:docx?|pptx?|xlsx?|od[tps]|rtf|dvi|indd|qxd|pdf|png|jpe?g|tiff?)",
    re.I,
)

# Each type's module and function. `zip` and `ole` hold many formats, and their functions say which.
TYPES = {
    "pdf": ("pdf", "read_pdf"),
    "rtf": ("office", "read_rtf"),
    "csv": ("sheets", "read_csv"),
    "markdown": ("markdown", "read_markdown"),
    "eml": ("mail", "read_eml"),
    **dict.fromkeys(["zip", "docx", "xlsx", "pptx", "odt", "ods", "odp", "epub"], ("containers", "read_zip")),
    **dict.fromkeys(["ole", "doc", "xls", "ppt", "msg"], ("containers", "read_ole")),
    **dict.fromkeys(["tar", "bzip2", "xz"], ("containers", "read_tar")),
}


class Html(str):
    """A cell's content that is markup already."""


class Part(Struct):
    name: str
    content_type: str
    body: bytes


class Converted(Struct):
    type: str
    html: str = ""
    title: str = ""
    author: str = ""
    published: str = ""
    modified: str = ""
    language: str = ""
    parts: list[Part] = []
    problem: str = ""
    charset: str = ""
    truncated: str = ""  # what was left out, in words
    error: str = ""
    traceback: str = ""
    fields: dict[str, str | list[str]] = {}  # those that only this format has

    def add_parts(self, parts: Iterable[Part]) -> "Converted":
        self.parts = list(islice(parts, MAX_PARTS + 1))
        if len(self.parts) > MAX_PARTS:
            self.parts.pop()
            self.truncated = f"only the first {MAX_PARTS:,} parts were read"
        return self


def seconds_left() -> float:
    """A converter that stops before they are up keeps what it has read."""
    return time_limit.get() - time.monotonic()


def stated_title(title: str) -> str:
    """The title in a file's properties, or nothing if a program made it up."""
    return "" if _PLACEHOLDER_TITLE.fullmatch(title := title.strip()) else title


def xml_member(archive: ZipFile, name: str) -> Any:
    return parse_xml(decode(archive.read(name), "", markup=True)[0])


def paragraphs(text: str) -> str:
    blocks = text.replace("\r\n", "\n").split("\n\n")
    return "".join(f"<p>{escape(block).replace(chr(10), '<br>')}</p>" for block in blocks if block.strip())


def table(rows: Iterable[Iterable[object]]) -> str:
    lines = ([cell_html(value) for value in row] for row in rows)
    return "<table>" + "".join(f"<tr><td>{'<td>'.join(cells)}" for cells in lines if any(cells)) + "</table>"


def link(url: str, text: str = "") -> str:
    return f'<a href="{escape(url)}">{escape(text)}</a>'


def marked(html: str, rise: str, *, is_struck: bool) -> str:
    """`rise` is the text's height above its line, as a signed number in any unit."""
    tags = ["sub" if rise.startswith("-") else "sup"] if rise.strip("+-0.%") else []
    for tag in tags + ["s"] * is_struck:
        html = f"<{tag}>{html}</{tag}>"
    return html


def cell_html(value: object) -> str:
    if isinstance(value, Html):
        return value
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return value.isoformat() if isinstance(value, date) else escape(str(value))
