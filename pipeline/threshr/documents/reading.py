"""Parse a response by running it through the chain of processors in `parse.processors`."""

import zlib
from collections.abc import Callable
from functools import lru_cache
from typing import Protocol
from urllib.parse import unquote

import regex

from threshr.documents.converted import read_converted
from threshr.documents.directives import apply_headers
from threshr.documents.html import read_html
from threshr.documents.interstitials import interstitial_problem
from threshr.documents.listings import read_feed, read_sitemap
from threshr.documents.plain import read_text
from threshr.documents.sniffing import sniff_type
from threshr.documents.source import MAX_BYTES, MAX_VALUE, Refused, Resolve, Source, label, logged_error
from threshr.documents.xml import read_xml
from threshr.errors import ThreshrError
from threshr.extensions import load_extension
from threshr.records.documents import Document
from threshr.records.headers import Headers, header_url, header_values
from threshr.settings import Settings

# By the names that `sniff_type` gives. Any other format goes to a converter.
READERS: dict[str, Callable[[Source], Document]] = {
    "html": read_html,
    "text": read_text,
    "xml": read_xml,
    "sitemap": read_sitemap,
    "feed": read_feed,
}
_UNSUPPORTED = "unsupported_type"


class Processor(Protocol):
    """Entry-point group `threshr.processors`. It is built with no arguments, once for each process."""

    def process(self, source: Source, document: Document) -> Document:
        """Return the document, changed or replaced. Raise `Refused("a_reason")` to keep it out of the index."""


def read_document(
    url: str,
    body: bytes,
    content_type: str,
    settings: Settings,
    resolve: Resolve,
    headers: Headers = (),
    *,
    with_marks: bool = False,
    styles: str | None = None,
    with_elements: bool = False,
) -> Document:
    """Read one response. Bad input never raises: it gives a document with a `problem`."""
    source = Source(url, body, content_type, settings, resolve, _run_processors, file_name=_download_name(headers))
    source.with_marks, source.styles, source.with_elements = with_marks, styles, with_elements
    document = _run_processors(source)
    if not document.problem:
        apply_headers(document, headers, resolve, settings.fetch.robot_names)
        if document.type == "html" and source.tree is not None:
            document.problem = interstitial_problem(document, source.tree)
    return document


def _download_name(headers: Headers) -> str:
    for value in header_values(headers, "content-disposition")[:1]:
        from email.message import Message

        message = Message()
        message["content-disposition"] = (
            unquote(header_url(value[:MAX_VALUE])) if not value.isascii() else value[:MAX_VALUE]
        )
        return label((message.get_filename() or "").replace("\\", "/").rpartition("/")[2])
    return ""


def _run_processors(source: Source) -> Document:
    document, names = Document(source.url), source.settings.parse.processors
    for name, processor in zip(names, processors(names), strict=True):
        try:
            result = processor.process(source, document)
            if not isinstance(result, Document):
                raise TypeError(f"it returned {type(result).__name__} instead of a Document")
            document = result
        except Refused as refusal:
            type_name = refusal.type or document.type
            document = Document(source.url, type=type_name, problem=refusal.problem, error=refusal.error)
            if refusal.problem != _UNSUPPORTED:  # a later processor may know the format
                return document
        except ThreshrError:
            raise  # a mistake in the settings, which would fail every page
        except Exception as error:
            return Document(
                source.url, type=document.type, problem="unreadable", error=logged_error(name, source.url, error)
            )
        if document.problem == _UNSUPPORTED and document.blocks:
            document.problem = ""
    return document


@lru_cache(maxsize=16)
def processors(names: tuple[str, ...]) -> list[Processor]:
    return [load_extension("processors", name, "parse.processors")() for name in names]


class DetectType:
    """Sets the type: by `parse.types` if a pattern matches, or else from the bytes, the header and the name."""

    def process(self, source: Source, document: Document) -> Document:
        rules = source.settings.parse.types
        configured = next((name for pattern, name in rules if regex.search(pattern, source.url, timeout=1)), None)
        document.type = configured or sniff_type(source.url, source.body, source.content_type)
        if document.type == "gzip":
            source.body, source.content_type = _gunzip(source.body), ""
            document.type = sniff_type(source.url.removesuffix(".gz"), source.body, "")
        return document


class ReadFormat:
    def process(self, source: Source, document: Document) -> Document:
        if document.blocks:  # an earlier processor has read it
            return document
        reader = READERS.get(document.type)
        if reader and len(source.body) > MAX_BYTES:
            raise Refused("too_large")
        read = reader(source) if reader else read_converted(source, document.type)
        read.fields |= document.fields
        return read


def _gunzip(body: bytes) -> bytes:
    """Decompress, stopping one byte past the limit."""
    unpacker = zlib.decompressobj(wbits=31)
    unpacked = unpacker.decompress(body, MAX_BYTES + 1)
    if len(unpacked) > MAX_BYTES:
        raise Refused("too_large")
    if not unpacker.eof:
        raise Refused("unreadable")
    return unpacked
