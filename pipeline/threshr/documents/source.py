"""The input of every format's reader, its limits, and the exception that rejects a document."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from threshr.records.documents import Document, Link
from threshr.settings import Settings

log = logging.getLogger(__name__)

Resolve = Callable[[str, str], str | None]

MAX_BYTES = 52_428_800  # of a body, and of what a gzip file unpacks to: the sitemap protocol's limit
MAX_SECONDS = 20.0  # of CPU, to cut one page into blocks
MAX_LINKS = 50_000  # of one document
MAX_LABEL = 500  # characters of a title or an anchor
# Of structured data, for each syntax.
MAX_ITEMS = 200
MAX_DEPTH = 30
MAX_CHARS = 500_000
MAX_VALUE = 2000


@dataclass(slots=True)
class Source:
    """One response, or one part of a mail or an archive, on its way through the processors."""

    url: str
    body: bytes
    content_type: str
    settings: Settings
    resolve: Resolve
    read_part: Callable[["Source"], Document]  # the whole chain
    tree: LexborHTMLParser | None = None  # of an HTML page, once it is read
    base: str = ""  # what that page's links are relative to
    xml: Any = None  # lxml's root of an XML file, once it is read
    # What a document shares with its parts, so that the limits apply to all of them together.
    depth: int = 0
    deadline: float = 0
    unpacked: list[int] = field(default_factory=lambda: [0])
    with_marks: bool = False  # whether Markdown is wanted
    file_name: str = ""  # what the server calls a download
    styles: str | None = None  # the rules of the sheets that it links to, as styles/linked.py stores them
    with_elements: bool = False  # whether `Document.elements` is wanted


class Refused(Exception):
    """The document is past a limit or cannot be read. `problem` becomes `Document.problem`."""

    def __init__(self, problem: str, type: str = "", error: str = "") -> None:
        super().__init__(problem)
        self.problem, self.type, self.error = problem, type, error


def logged_error(step: str, url: str, error: BaseException) -> str:
    """Log the exception with its traceback, and return one line for `Document.error`."""
    log.debug("%s failed on %s", step, url, exc_info=error)
    return label(f"{step}: {type(error).__name__}: {error}").encode(errors="replace").decode()


def mark_truncated(document: Document, loss: str) -> None:
    """Note in the field `truncated` that part of the document was left out."""
    document.fields["truncated"] = label("; ".join(filter(None, [document.fields.get("truncated"), loss])))


def set_links(document: Document, links: list[Link], base: str, resolve: Resolve) -> None:
    """Resolve the links as written, and give the document those that are http or https addresses."""
    if len(links) > MAX_LINKS:
        mark_truncated(document, f"only the first {MAX_LINKS:,} links were read")
    document.links = []
    for link in links[:MAX_LINKS]:
        if url := resolve(base, link.url):
            link.url = url
            document.links.append(link)


def label(text: str | None) -> str:
    """Put a title or an anchor on one line of bounded length."""
    return " ".join(text.split())[:MAX_LABEL] if text else ""
