"""Find an image's address, and tell whether it stands for words."""

import re
from collections.abc import Mapping

from selectolax.lexbor import LexborNode

from threshr.documents.unseen import beside
from threshr.records import software

MAX_ICON_PIXELS = 48
MAX_WORDS_CHARS = 40

Attributes = Mapping[str, str | None]

# A lazy image keeps its address aside, and has a placeholder or nothing as its `src`.
_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "src")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_CANDIDATE = re.compile(r"([^\s,]\S*?)(?:,\s|,?$|\s+([\d.]+)[wx]\s*,?)")
_FORMULA_CLASS = re.compile(r"\b(?:math|latex|tex|formula|equation)\b")
_FORMULA_IMAGE = software.role("formula-image")
_NO_WORDS = re.compile(r"\.(?:png|gif|jpe?g|svg|webp)$|^(?:image|img|icon|spacer|picture|photo|logo|bullet)$", re.I)


def address_of(image: LexborNode, attributes: Attributes) -> str:
    """As written, by the image or by its twin for readers without scripts. A tracking pixel or a spacer has none."""
    address = _own_address(image, attributes)
    if address and address != (attributes.get("src") or "").strip():
        return address
    twin = _noscript_twin(image)
    if twin is None:
        return address
    # What seems an address may be a placeholder's. But the image in a `noscript` may as well be a counter.
    alt, is_lazy = attributes.get("alt"), "lazy" in (attributes.get("class") or "")
    is_same = not address or is_lazy or (alt and alt == twin.attributes.get("alt"))
    return (_own_address(twin, twin.attributes) if is_same else "") or address


def _noscript_twin(image: LexborNode) -> LexborNode | None:
    node = image.parent if image.parent is not None and image.parent.tag == "picture" else image
    before, after = (
        one if one and one.tag == "noscript" else None for one in (beside(node, "prev"), beside(node, "next"))
    )
    if before and after and node.parent is not None:  # in a row of pairs, the first tells which way round they are
        first = node.parent.css_first("img, noscript")
        after = None if first is not None and first.tag == "noscript" else after
    return holder.css_first("img") if (holder := after or before) else None


def _own_address(image: LexborNode, attributes: Attributes) -> str:
    if not any(name in attributes for name in _SOURCES[:-1]) and 0 <= _pixels(attributes) <= 1:
        return ""
    for name in _SOURCES:
        if (address := (attributes.get(name) or "").strip()) and not address.startswith("data:"):
            return address
    parent = image.parent
    source = parent.css_first("source") if parent is not None and parent.tag == "picture" else None
    for offered in (attributes, source.attributes if source is not None else {}):
        for name in _SOURCE_SETS:
            found = _CANDIDATE.findall((offered.get(name) or "")[:4000])
            if found and not found[0][0].startswith("data:"):
                return str(max(found, key=lambda one: _number(one[1]))[0])
    return ""


def is_formula(attributes: Attributes) -> bool:
    classes = attributes.get("class") or ""
    return bool(_FORMULA_CLASS.search(classes)) or _FORMULA_IMAGE.is_in(classes)


def stands_for_words(image: LexborNode, attributes: Attributes, alt: str, before: str, *, is_linked: bool) -> bool:
    """Whether it is an emoji, a small picture in a sentence, or all that a cell says. `before` precedes it."""
    pixels = _pixels(attributes)
    if len(alt) > MAX_WORDS_CHARS or _NO_WORDS.search(alt):
        return False
    if "emoji" in (attributes.get("class") or ""):
        return True
    if pixels > MAX_ICON_PIXELS or 0 <= pixels <= 1:
        return False
    if before.strip():
        after = (image.next.text_content or "").strip() if image.next is not None else ""
        is_echo = len(alt) > 2 and (alt in before or alt in after)
        return not is_echo and (bool(after) or (pixels > 0 and not is_linked))
    cell = image.parent
    for _ in range(2):
        cell = cell.parent if cell is not None and cell.tag not in ("td", "th") else cell
    if is_linked or cell is None or cell.tag not in ("td", "th"):
        return False
    return (pixels > 0 or alt.count(" ") < 2) and not cell.text(strip=True)


def _pixels(attributes: Attributes) -> float:
    """Its height, or else its width, or -1."""
    return next((size for name in ("height", "width") if (size := _number(attributes.get(name))) >= 0), -1)


def _number(text: str | None) -> float:
    found = re.fullmatch(r"(\d{1,6}(?:\.\d+)?)(?:px)?", text or "", re.A)
    return float(found[1]) if found else -1
