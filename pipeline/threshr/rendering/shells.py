"""Find in a page's markup a sign that its scripts may hide content. A sign is only the reason for a trial."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from threshr.documents.signs import holds_any
from threshr.rendering.gist import BINDING, Gist, is_chrome
from threshr.rendering.markup import text_of
from threshr.rendering.notices import holds_such_words, is_notice, is_placeholder, offers_more, says_loading

NOTICE = "a notice"
MAX_CANDIDATES = 200  # elements of one kind that are looked at
_MAX_WRAPPERS = 3  # around a button, or around a list's items
_APP_IDS = "app root __next __nuxt ___gatsby q-app svelte react-root app-root application swagger-ui redoc".split()  # noqa: SIM905
_APPS = ", ".join([*(f"#{name}" for name in _APP_IDS), "redoc, [ng-view], [ui-view], div[data-page], [v-cloak]"])
_CONTENTS = "#content, #main, #main-content, #page-content, article"
_SECTIONS = ("body", "main", "article", "section")
_SLOTS = ("div", "section", "ul", "ol", "tbody")
_MEDIA = ("img", "iframe", "frame", "video", "audio", "embed", "object", "form", "input", "canvas")
_SPINNER = re.compile("spinner|loader|loading", re.I)
_BUTTONS = 'button, input[type=button], [role=button]:not(a), a:is(:not([href]), [href="#"], [href^="javascript:"])'
_MANY_BLOCKS = 8
_TEXT_BLOCK = re.compile(rb"<(?:p|td|pre|dd)[ >]")
_EMPTY_REGION = re.compile(
    rf"""id=["']?(?:{"|".join(_APP_IDS)}|main|content)\b[^<>]{{0,200}}>[^<]{{0,50}}</div""".encode()
)
_CUSTOM_TAG = re.compile(rb"</([a-z][a-z0-9]{0,30}+-[a-z0-9-]{1,60})>")
_EMPTY_TEMPLATE = re.compile("<[^<>]*></template>")
_FORWARDS = re.compile(r"\blocation(?:\.href)?\s*=[^=]|\blocation\.(?:replace|assign)\s*\(")
_BUILD_HASH = re.compile(r"\?.*|(?<=[.-])[\w-]{8,}(?=\.\w+$)|\d+")


@dataclass(frozen=True, slots=True)
class Sign:
    kind: str  # in words
    layout: str  # the same for pages that have the same scripts, and this sign in the same element
    is_shell: bool  # the page has nothing of its own to show


def is_plainly_static(body: bytes) -> bool:
    """A test on the bytes, which spares most pages a parse: it has no script, or much text and no trace of a sign."""
    if not holds_any(body, "<script", "<SCRIPT", "<Script"):
        return True
    start = body.find(b"<main")
    main = body[start : body.find(b"</main", start)] if start >= 0 else body
    if next(islice(_TEXT_BLOCK.finditer(main), _MANY_BLOCKS - 1, None), None) is None:
        return False
    has_gap = holds_any(main, ">{{", "></template>") or _EMPTY_REGION.search(main) or _CUSTOM_TAG.search(main)
    return not (has_gap or holds_such_words(main))


def read_page(tree: LexborHTMLParser) -> tuple[Gist, Sign | None]:
    scripts = [node for node in tree.css("script") if "json" not in (node.attributes.get("type") or "")]
    sources, code = [node.attributes.get("src") or "" for node in scripts], "".join(node.text() for node in scripts)
    is_left_at_once = tree.css_first('meta[http-equiv="refresh" i]:not(noscript *)') is not None
    gist = Gist(tree)
    if is_left_at_once or gist.main is None or not (any(sources) or code.strip()):
        return gist, None
    for kind, element, is_shell in _signs(gist, gist.main, code, tree.raw_html):
        names = sorted({_BUILD_HASH.sub("", source.rpartition("/")[2]) for source in sources})
        place = element.tag, _BUILD_HASH.sub("", element.id or "")
        return gist, Sign(kind, hashlib.sha256(repr((names, kind, place)).encode()).hexdigest()[:12], is_shell)
    return gist, None


def _signs(page: Gist, main: LexborNode, code: str, markup: bytes) -> Iterator[tuple[str, LexborNode, bool]]:
    """The surest come first."""
    said = [line for line in page.opening if line.role != "link"]
    has_no_prose = is_placeholder(" ".join(line.text for line in said if line.role == "prose"))
    if has_no_prose and len(said) == len(page.opening) and not any(map(_is_media, _own_elements(page))):
        # A heading alone is a short page, unless there is an element for a script to fill.
        has_title = not is_placeholder(" ".join(line.text for line in said)) or main.css_first("h1") is not None
        if not has_title or any(line.role == "prose" for line in said) or _slot_of(page):
            yield "an empty page", main, True
    for app in main.css(_APPS)[:MAX_CANDIDATES]:
        if _is_blank(app) and _is_own(app, main):
            yield "an empty application", app, has_no_prose
    regions = main.css(_CONTENTS)[:MAX_CANDIDATES] if page.is_short and main is page.body else []
    if regions and all(_is_blank(region) and not region.css_first(", ".join(_MEDIA)) for region in regions):
        yield "an empty main region", regions[0], has_no_prose
    for place, line in enumerate(said):
        # A page may well be about loading or JavaScript. A notice opens it, or stands beside an empty element.
        is_title = line.role == "heading" and says_loading(line.text) and not page.is_short
        if is_notice(line.text) and not is_title and (place < 2 or (page.is_short and _slot_of(page))):
            yield NOTICE, line.element, False
    on_load = page.body.attributes.get("onload") if page.body else ""
    if page.is_short and _FORWARDS.search(f"{code} {on_load}"):
        yield "a redirect", main, False
    yield from (("a placeholder", element, False) for element in _placeholders(page, markup))
    yield from (("an empty element", element, False) for element in _empty_components(page, main, markup))
    for button in main.css(_BUTTONS)[:MAX_CANDIDATES]:
        if offers_more(text_of(button) or button.attributes.get("value") or "") and _follows_list(button):
            yield "a list with more to load", button, False


def _placeholders(page: Gist, markup: bytes) -> Iterator[LexborNode]:
    """Amid much text, one counts only if a script could find it."""
    for line in page.lines() if page.is_short or holds_such_words(markup) else ():
        if line.role == "prose" and says_loading(line.text) and text_of(line.element) == line.text:
            around = list(islice(_ancestors(line.element), 2))
            is_named = any(node.attributes and text_of(node) == line.text for node in around)
            is_code = any(node.tag in ("pre", "code", "h4", "h5", "h6") for node in _ancestors(line.element))
            if (page.is_short or is_named) and not is_code:
                yield line.element


def _empty_components(page: Gist, main: LexborNode, markup: bytes) -> Iterator[LexborNode]:
    """Custom elements, and the empty `<template>`s that mark the place of a part that the server has not sent."""
    tags = sorted({"template", *(tag.decode() for tag in _CUSTOM_TAG.findall(markup))})[:MAX_CANDIDATES]
    for element in main.css(", ".join(tags))[:MAX_CANDIDATES]:
        if not _is_blank(element) or element.css_first(", ".join(_MEDIA)) or not _is_own(element, main):
            continue
        if element.tag == "template":
            if _EMPTY_TEMPLATE.fullmatch(element.html or ""):
                yield element
        elif (parent := element.parent) and (parent.tag in _SECTIONS or (page.is_short and parent.tag == "div")):
            yield element  # elsewhere it is an icon or a badge


def _follows_list(button: LexborNode) -> bool:
    for node in islice(_ancestors(button), _MAX_WRAPPERS + 1):
        # Two, since a line such as "20 of 300" may stand between.
        if before := list(islice(filter(text_of, _elements_before(node)), 2)):
            return _has_like_items(before) or any(_is_list(one, _MAX_WRAPPERS) for one in before)
    return False


def _is_list(node: LexborNode, wrappers: int) -> bool:
    items = [child for child in islice(node.iter(), MAX_CANDIDATES) if child.is_element_node and text_of(child)]
    if not items:
        return False
    is_list = node.tag in ("ul", "ol", "tbody") or _has_like_items(items)
    return is_list or (wrappers > 0 and _is_list(items[-1], wrappers - 1))


def _has_like_items(items: list[LexborNode]) -> bool:
    return len({(item.tag, *(item.attributes.get("class") or "").split()[:1]) for item in items}) < len(items)


def _slot_of(page: Gist) -> LexborNode | None:
    """An empty element that a script could find and fill. Under a title, a class says too little."""
    names = {"id"} if page.main and page.main.css_first("h1") else {"id", "class"}
    slots = (
        element
        for element in _own_elements(page)
        if "-" in (element.tag or "") or (element.tag in _SLOTS and names & element.attributes.keys())
    )
    return next(filter(_is_blank, islice(slots, MAX_CANDIDATES)), None)


def _own_elements(page: Gist) -> Iterator[LexborNode]:
    return (node for node, _ in page.walk() if node.is_element_node)


def _is_own(element: LexborNode, main: LexborNode) -> bool:
    for node in _ancestors(element):
        if node.mem_id == main.mem_id:
            return True
        if is_chrome(node):
            return False
    return False


def _is_blank(element: LexborNode) -> bool:
    return is_placeholder(BINDING.sub("", text_of(element)))


def _is_media(element: LexborNode) -> bool:
    names = f"{element.attributes.get('class')} {element.attributes.get('src')}"
    return element.tag in _MEDIA and not _SPINNER.search(names)


def _ancestors(element: LexborNode) -> Iterator[LexborNode]:
    """Beginning with itself."""
    node: LexborNode | None = element
    while node is not None and node.is_element_node:
        yield node
        node = node.parent


def _elements_before(element: LexborNode) -> Iterator[LexborNode]:
    node = element.prev
    while node is not None:
        if node.is_element_node:
            yield node
        node = node.prev
