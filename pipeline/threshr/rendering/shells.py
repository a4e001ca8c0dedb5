"""Tell from its markup whether a page waits for scripts to fill it, and name its layout."""

import hashlib
import re
from itertools import islice

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from threshr.documents.charsets import decode
from threshr.documents.nesting import check_nesting
from threshr.documents.sniffing import sniff_type
from threshr.documents.source import Refused
from threshr.records.fetching import Response

MAX_NOTICE_CHARS = 200
MAX_CHARS_BESIDE_REGION = 400  # of prose; with more, an empty region is a widget's
_MANY_BLOCKS = 8
_APP_IDS = "app root __next __nuxt ___gatsby q-app svelte react-root app-root application swagger-ui redoc".split()  # noqa: SIM905
_APPS = ", ".join(
    [*(f"#{name}" for name in _APP_IDS), "app-root, redoc, router-view, [ng-view], [ui-view], [data-page], [v-cloak]"]
)
_MAINS = "main, [role=main]"
_CONTENTS = "#content, #main, #main-content, #page-content, article"
_CHROME = "nav, header, footer, aside, [role=navigation], [role=banner], [role=contentinfo]"
_MEDIA = "img, iframe, frame, video, audio, embed, object, form, canvas"
_SPINNERS = "[class*=spinner], [class*=loader], [src*=spinner], [src*=loader], [src*=loading]"
_HEADINGS = "h1, h2, h3"
_SCRIPT = re.compile(rb"<script", re.I)
_TEXT_BLOCK = re.compile(rb"<(?:p|td|pre|dd)[ >]")
_EMPTY_REGION = re.compile(
    rf"""=["']?(?:{"|".join(_APP_IDS)}|main|content)\b[^<>]{{0,200}}>[^<]{{0,50}}</div""".encode()
)
_WAITING = (
    "loading|please wait|one moment|lädt|laden|chargement|cargando|carregando|caricamento|ładowanie|загрузка"
    "|読み込み中|加载中|載入中|로딩"
)
_PLACEHOLDER = re.compile(rf"\W*(?:(?:\w+\W+){{0,2}}(?:{_WAITING})(?:\W*\w+){{0,1}}(?:\W+\w+){{0,2}}\W*)?", re.I)
_ASKS_FOR_SCRIPTS = re.compile(r"enabl|requir|need|turn on|without|activ|aktiv|abilit|включ|有効|启用", re.I)
_BINDING = re.compile(r"\{\{[^{}]{0,200}\}\}")
_BUILD_HASH = re.compile(r"\?.*|(?<=[.-])[\w-]{8,}(?=\.\w+$)|\d+")


def is_placeholder(text: str) -> bool:
    """Whether the text is blank, or only says that the page is loading or needs JavaScript."""
    if len(text) > MAX_NOTICE_CHARS:
        return False
    if "javascript" in text.lower() and _ASKS_FOR_SCRIPTS.search(text):
        return True
    return len(text) <= 50 and _PLACEHOLDER.fullmatch(text) is not None


def is_html(response: Response) -> bool:
    content_type = response.header("content-type") or ""
    return bool(response.body) and sniff_type(response.url, response.body or b"", content_type) == "html"


def tree_of(body: bytes, content_type: str = "text/html; charset=utf-8") -> LexborHTMLParser:
    """Parse the markup. What is too large or too deep gives an empty tree, and the parse stage says why."""
    markup, _ = decode(body, content_type, markup=True)
    try:
        check_nesting(markup)
    except Refused:
        markup = ""
    return LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)


def lines_of(tree: LexborHTMLParser) -> dict[str, None]:
    """The distinct pieces of text between the page's tags, in order. Its scripts and styles are taken out."""
    tree.strip_tags(["script", "style", "noscript", "svg"], recursive=True)
    _open_shadow_roots(tree)
    pieces = tree.body.text(separator="\x1e").split("\x1e") if tree.body else []
    return dict.fromkeys(filter(None, (" ".join(piece.split()) for piece in pieces)))


def is_plainly_static(body: bytes) -> bool:
    """A test on the bytes, which spares most pages a parse."""
    if not _SCRIPT.search(body):
        return True
    start = body.find(b"<main")
    blocks = (
        _TEXT_BLOCK.finditer(body, start, body.find(b"</main", start)) if start >= 0 else _TEXT_BLOCK.finditer(body)
    )
    has_many = next(islice(blocks, _MANY_BLOCKS - 1, None), None) is not None
    return has_many and b">{{" not in body and (start >= 0 or not _EMPTY_REGION.search(body))


class Outline:
    """What a page shows, as far as its markup tells."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        scripts = [node.attributes for node in tree.css("script")]
        self._has_scripts = any("json" not in (script.get("type") or "") for script in scripts)
        sources = sorted({_BUILD_HASH.sub("", (script.get("src") or "").rpartition("/")[2]) for script in scripts})
        self._forwards = tree.css_first('meta[http-equiv="refresh" i]:not(noscript *)') is not None
        _open_shadow_roots(tree)
        tree.strip_tags(["script", "style", "noscript", "svg", "template"], recursive=True)
        self._body = tree.body
        self.text = _text(tree.body) if tree.body else ""
        self.links = len(tree.css("a[href]"))
        self.empty_region = self._empty_region(tree.body) if tree.body else ""
        self.layout = hashlib.sha256(repr((sources, self.empty_region)).encode()).hexdigest()[:12]

    @property
    def is_shell(self) -> bool:
        return self._has_scripts and bool(self.empty_region) and not self._forwards

    @property
    def is_thin(self) -> bool:
        """Whether it says no more than an error message would."""
        return self._body is None or _prose_chars(_main_of(self._body)) < MAX_NOTICE_CHARS

    def _empty_region(self, body: LexborNode) -> str:
        main = _main_of(body)
        if main is not body:
            if _is_unfilled(main):
                return "main"
        elif is_placeholder(self.text) and not body.css_first(_MEDIA):
            return "body"
        if _prose_chars(main) > MAX_CHARS_BESIDE_REGION:
            return ""
        if any(is_placeholder(_BINDING.sub("", _text(node))) for node in main.css(_APPS)[:10]):
            return "app"
        regions = [] if main is not body else body.css(_CONTENTS)[:10]
        if regions:
            return "content" if all(map(_is_unfilled, regions)) else ""
        return "between" if main is body and _has_slot(body) and _is_unfilled(body) else ""


def _open_shadow_roots(tree: LexborHTMLParser) -> None:
    for template in tree.css("template[shadowrootmode]"):
        template.replace_with(re.sub(r"<[^<>]*>", " ", template.html or ""))


def _main_of(body: LexborNode) -> LexborNode:
    return max(body.css(_MAINS)[:10], key=lambda node: len(node.text()), default=body)


def _text(node: LexborNode) -> str:
    return " ".join(node.text(separator=" ").split())


def _own_text(region: LexborNode, without: str) -> str:
    """Return the region's text, less that of some of its elements, as far as is needed to judge it."""
    skipped = {node.mem_id for node in region.css(without)}
    parts, size, pending = [], 0, [region]
    while pending and size <= 2 * MAX_CHARS_BESIDE_REGION:
        node = pending.pop()
        if node.tag == "-text":
            parts.append(" ".join((node.text_content or "").split()))
            size += len(parts[-1])
        elif node is region or node.mem_id not in skipped:
            pending += reversed(list(node.iter(include_text=True)))
    return _BINDING.sub("", " ".join(filter(None, parts))).strip()


def _prose_chars(region: LexborNode) -> int:
    return len(_own_text(region, f"{_CHROME}, a"))


def _has_slot(region: LexborNode) -> bool:
    """Whether it holds an element that a script might fill."""
    slots = region.css(f":is(div, section, ul, ol, tbody):is([id], [class]):not(:is({_CHROME}) *)")
    return any(is_placeholder(_BINDING.sub("", _text(node))) for node in slots[:50])


def _is_unfilled(region: LexborNode) -> bool:
    """A heading alone is a short page, unless there is an element for a script to fill."""
    if not is_placeholder(_own_text(region, f"{_CHROME}, {_HEADINGS}")):
        return False
    if region.css_first(f":is({_MEDIA}):not(:is({_CHROME}) *, {_SPINNERS})"):
        return False
    return is_placeholder(_own_text(region, _CHROME)) or _has_slot(region)
