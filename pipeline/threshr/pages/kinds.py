"""What kind a page seems to be by its own looks. In doubt, it is content. sql/update/verdicts/ then asks its host."""

import re
from urllib.parse import parse_qsl, unquote

from threshr import noise
from threshr.noise.cards import is_link
from threshr.pages.entries import Entries, boxes_in
from threshr.pages.sentences import is_prose
from threshr.records.documents import Document
from threshr.records.prices import price_lines
from threshr.settings.patterns import PageKind, PatternSettings
from threshr.urls.patterns import compile_pattern, matches

_LISTED_SHARE, _LISTED_SHARE_WITH_INTRODUCTION = 0.6, 0.8  # of a listing's text, in its entries
_MENU_SHARE = 0.4  # of link text
_MIN_ENTRIES_WITH_INTRODUCTION, _MAX_INTRODUCTION_CHARS = 4, 400
_MAX_TOOL_PROSE, _MAX_FORM_PROSE, _HELP_PER_FIELD = 40, 120, 40
_FORM_WORDS = re.compile(
    r"log-?in|sign-?(?:in|up)|register|registration|checkout|add|new|create|edit|reply|anmelden|registrieren"
    r"|connexion|inscription|registro|accedi|entrar"
)
_TOOL_WORDS = re.compile(
    r"(?:shopping-?|view-?)?(?:cart|basket)|wishlists?|warenkorb|panier|carrito|carrello|carrinho|winkelwagen|koszyk"
    r"|search|suche|recherche|buscar|busca|ricerca|zoeken"
    r"|(?:my-?)?accounts?|(?:my-?)?profile|dashboard|preferences|konto|compte|cuenta"
)
_PASSWORD_WORDS = re.compile(r"forgot(?:ten)?|(?:forgot|reset|change|lost)-?password|password(?:-?(?:reset|change))?")
_NO_ENTRIES = re.compile(
    r"^(?:there (?:is|are) )?(?:0|no|keine|aucun|sin) (?:\w+ ){0,2}\w+ (?:yet|found|gefunden|trouvés?)\.?$"
    r"|^(?:0|no|keine|aucun|sin) (?:results?|products?|items?|posts?|matches|ergebnisse|produkte|résultat|resultados)"
    r"\.?$",
    re.I | re.M,
)


def ruled_kind(url: str, settings: PatternSettings) -> PageKind | None:
    """The kind that the user has set."""
    rules = ((compile_pattern(pattern, "patterns.kinds"), kind) for pattern, kind in settings.kinds)
    return next((kind for pattern, kind in rules if matches(pattern, url)), None)


def seeming_kind(document: Document, cleaned: noise.Cleaned, entries: Entries) -> PageKind:
    if document.type != "html" or document.kind != "page":
        return "content"
    if _is_catalogue(document, cleaned, entries) or _is_listing(document, cleaned, entries.certain):
        return "listing"
    return "utility" if _is_tool(document, cleaned) else "content"


def _is_catalogue(document: Document, cleaned: noise.Cleaned, entries: Entries) -> bool:
    """Whether its entries have prices and it has none, however long its sales talk."""
    if len(entries.certain) < 2:
        return False
    inside = boxes_in(document, entries.possible)
    listed = [cleaned.blocks[at].box in inside for at in price_lines(cleaned.blocks)]
    return all(listed) and max(len(entries.certain) / 2, 2) <= len(listed) <= 3 * len(entries.certain)


def _is_listing(document: Document, cleaned: noise.Cleaned, entries: set[int]) -> bool:
    if not entries:
        return len(cleaned.text) < _MAX_FORM_PROSE and bool(_NO_ENTRIES.search(cleaned.text))
    inside = boxes_in(document, entries)
    listed = [block for block in cleaned.blocks if block.box in inside]
    own = [block for block in cleaned.blocks if block.box not in inside and not block.level and not is_link(block)]
    own = [block for block in own if document.boxes[block.box].tag != "option"]  # ways to sort the entries
    size = sum(len(block.text) for block in listed)
    share = size / (size + sum(len(block.text) for block in own) or 1)
    introduction = sum(len(block.text) for block in own if is_prose(block.text))
    if not introduction:
        return share >= _LISTED_SHARE and (len(entries) > 1 or any(block.level for block in listed))
    is_brief = introduction <= _MAX_INTRODUCTION_CHARS or share >= 0.95
    return len(entries) >= _MIN_ENTRIES_WITH_INTRODUCTION and share >= _LISTED_SHARE_WITH_INTRODUCTION and is_brief


def _is_tool(document: Document, cleaned: noise.Cleaned) -> bool:
    """Its address must say so, and its body must agree. Neither is enough alone."""
    folders, names = _words_of(document.url)
    is_tool = len(folders) <= 2 and any(map(_TOOL_WORDS.fullmatch, [*names, *folders[:1]]))
    is_form = document.form_fields > 0 and any(map(_FORM_WORDS.fullmatch, names))
    # One field may be the template's search box.
    is_password = any(map(_PASSWORD_WORDS.fullmatch, names))
    if ((is_form or is_tool) and document.form_fields > 1) or is_password:
        max_prose = _MAX_FORM_PROSE + _HELP_PER_FIELD * document.form_fields
    elif is_form or (is_tool and ("?" in document.url or len(folders) == 1 or cleaned.link_share > _MENU_SHARE)):
        max_prose = _MAX_TOOL_PROSE
    else:
        return False
    return sum(len(block.text) for block in cleaned.blocks if block.kind == "code" or is_prose(block.text)) < max_prose


def _words_of(url: str) -> tuple[list[str], list[str]]:
    """The path's segments, and the words that name the page: its last segment, and the values in its query."""
    path, _, query = unquote(url.lower()).split("/", 3)[-1].partition("?")
    segments = [re.sub(r"\.(?:php|aspx?|jsp)$", "", part).replace("_", "-") for part in path.split("/") if part]
    actions = [value.rpartition("/")[2] for _, value in parse_qsl(query)]
    return segments, [*segments[-1:], *actions]
