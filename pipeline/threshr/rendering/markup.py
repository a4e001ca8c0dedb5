"""Parse a response as HTML, and read its text."""

import re

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from threshr.documents.charsets import decode
from threshr.documents.nesting import check_nesting
from threshr.documents.sniffing import sniff_type
from threshr.documents.source import Refused
from threshr.documents.streaming import place_streamed_parts
from threshr.records.fetching import Response


def is_html(response: Response) -> bool:
    content_type = response.header("content-type") or ""
    return bool(response.body) and sniff_type(response.url, response.body or b"", content_type) == "html"


def tree_of(body: bytes, content_type: str = "text/html; charset=utf-8") -> LexborHTMLParser:
    return parsed(decode(body, content_type, markup=True)[0])


def parsed(markup: str) -> LexborHTMLParser:
    """What is too large or too deep gives an empty tree, and the parse stage says why."""
    try:
        check_nesting(markup)
    except Refused:
        markup = ""
    tree = LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)
    place_streamed_parts(tree)
    return tree


def lines_of(tree: LexborHTMLParser) -> dict[str, None]:
    """The distinct pieces of text between the page's tags, in order. Its scripts and styles are taken out."""
    strip_code(tree)
    pieces = tree.body.text(separator="\x1e").split("\x1e") if tree.body else []
    return dict.fromkeys(filter(None, (" ".join(piece.split()) for piece in pieces)))


def text_of(node: LexborNode) -> str:
    return " ".join(node.text(separator=" ").split())


def strip_code(tree: LexborHTMLParser) -> None:
    """Leave only what a reader with JavaScript could see. A shadow root becomes plain text."""
    for template in tree.css("template[shadowrootmode]"):
        template.replace_with(re.sub(r"<[^<>]*>", " ", template.html or ""))
    tree.strip_tags(["script", "style", "noscript", "svg"], recursive=True)
