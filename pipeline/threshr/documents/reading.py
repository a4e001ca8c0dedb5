"""Find a response's type, and hand it to that format's reader."""

import logging
import zlib
from collections.abc import Callable
from dataclasses import replace

from threshr.documents.html import read_html
from threshr.documents.listings import read_feed, read_sitemap
from threshr.documents.plain import read_text
from threshr.documents.sniffing import sniff_type
from threshr.documents.source import MAX_BYTES, Refused, Resolve, Source
from threshr.errors import ThreshrError
from threshr.records.documents import Document
from threshr.settings import Settings

log = logging.getLogger(__name__)

# By the names that `sniff_type` gives.
READERS: dict[str, Callable[[Source], Document]] = {
    "html": read_html,
    "text": read_text,
    "sitemap": read_sitemap,
    "feed": read_feed,
}


def read_document(url: str, body: bytes, content_type: str, settings: Settings, resolve: Resolve) -> Document:
    """Read one response. Bad input never raises: it gives a document with a `problem`."""
    source = Source(url, body, content_type, settings, resolve)
    type_name = sniff_type(url, body, content_type)
    try:
        if type_name == "gzip":
            source = replace(source, body=_gunzip(body), content_type="")
            type_name = sniff_type(url.removesuffix(".gz"), source.body, "")
        if len(source.body) > MAX_BYTES:
            raise Refused("too_large")
        if type_name not in READERS:
            raise Refused("unsupported_type")
        return READERS[type_name](source)
    except Refused as refusal:
        return Document(url, type=type_name, problem=refusal.problem)
    except ThreshrError:
        raise  # a mistake in the settings, which no other page would escape
    except Exception:
        log.debug("cannot read %s", url, exc_info=True)
        return Document(url, type=type_name, problem="unreadable")


def _gunzip(body: bytes) -> bytes:
    """Unpack one byte past the limit at most."""
    unpacker = zlib.decompressobj(wbits=31)
    unpacked = unpacker.decompress(body, MAX_BYTES + 1)
    if not unpacker.eof and len(unpacked) <= MAX_BYTES:
        raise Refused("unreadable")
    return unpacked
