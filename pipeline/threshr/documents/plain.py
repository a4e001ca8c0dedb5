"""Read plain text: paragraphs, or a sitemap if every line is an address."""

import re
from collections.abc import Iterable

from threshr.documents.charsets import decode
from threshr.documents.source import MAX_LINKS, Source, label, mark_truncated
from threshr.records.documents import Block, Box, Document, Link

MAX_PARAGRAPHS = 100_000  # the rest is one paragraph
MAX_TITLE = 120

_ADDRESSES = re.compile(r"\s*+(?:https?://\S++[ \t]*+(?:\n\s*+|\Z))++", re.I)
_BLANK_LINE = re.compile(r"\n[ \t\f]*+\n")
_FOLD, _ESCAPE = re.compile(r"\n[ \t]"), re.compile(r"\\([nN,;\\])")
_PROPERTY_NAME = re.compile(r"^([A-Z-]++)[^:\n]*+:", re.M)


def read_text(source: Source) -> Document:
    text, charset = decode(source.body, source.content_type, markup=False)
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    if _ADDRESSES.fullmatch(text):
        lines = text.split(maxsplit=MAX_LINKS)
        urls = (source.resolve(source.url, line) for line in lines[:MAX_LINKS])
        links = [Link(url, kind="entry") for url in urls if url]
        sitemap = Document(source.url, "sitemap", "text", charset=charset, links=links)
        if len(lines) > MAX_LINKS:
            mark_truncated(sitemap, f"only the first {MAX_LINKS:,} entries were read")
        return sitemap
    if text.startswith(("BEGIN:VCALENDAR", "BEGIN:VCARD")):
        text = _unfolded(text)
    document = Document(source.url, type="text", charset=charset)
    paragraphs = (part.rstrip().lstrip("\n") for part in _BLANK_LINE.split(text, MAX_PARAGRAPHS))
    set_blocks(document, (Block(paragraph) for paragraph in paragraphs if paragraph))
    first_line = re.search(r"\w.*", text)
    document.title = label(first_line[0])[:MAX_TITLE] if first_line else ""
    return document


def _unfolded(text: str) -> str:
    """A paragraph for each property of a calendar or a vCard, whose lines may be folded anywhere (RFC 5545, 3.1)."""
    text = _PROPERTY_NAME.sub(r"\n\1:\t", _FOLD.sub("", text))
    return _ESCAPE.sub(lambda found: "\n" if found[1] in "nN" else found[1], text)


def set_blocks(document: Document, blocks: Iterable[Block]) -> None:
    """Give a flat run of blocks to a document of a format that has no tree."""
    document.blocks = list(blocks)
    count = len(document.blocks)
    document.boxes = [Box("body", end=count, stop=count + 1)]
    for at, block in enumerate(document.blocks):
        block.box = at + 1
        document.boxes.append(Box("p", parent=0, start=at, end=at + 1, stop=at + 2))
