"""Whether a page is content, a listing that mainly leads to others, or a utility page. In doubt, it is content."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote

from threshr import noise
from threshr.noise.comments import is_comment_address
from threshr.records.documents import Block, Document
from threshr.records.prices import is_price_line, price_lines
from threshr.settings.patterns import PageKind, PatternSettings
from threshr.urls.patterns import compile_pattern, matches


@dataclass(frozen=True)
class _Thresholds:
    link_block: float = 0.7  # a block with this share of link text is a link, not a sentence with one
    link_entry: float = 0.25  # an entry with no heading needs this share of link text, which no forum post has
    listing: float = 0.6  # of the text is in entries, on a page with no sentence of its own
    listing_with_introduction: float = 0.8
    min_entries_with_introduction: int = 4
    max_introduction_chars: int = 400
    sentence_words: int = 8
    paragraph_chars: int = 160  # a page with a block this long has something to say


_LIMITS = _Thresholds()
_ENTRY_TAGS = ("li", "article", "tr", "dt")
_FORM_WORDS = re.compile(
    r"log-?in|sign-?(?:in|up)|register|registration|(?:forgot|reset|change|lost)?-?password(?:-?(?:reset|change))?"
    r"|checkout|add|new|create|edit|reply|anmelden|registrieren|connexion|inscription|registro|accedi|entrar"
)
_TOOL_WORDS = re.compile(
    r"(?:shopping-?|view-?)?(?:cart|basket)|wishlists?|warenkorb|panier|carrito|carrello|carrinho|winkelwagen|koszyk"
    r"|search|suche|recherche|buscar|busca|ricerca|zoeken"
)
_REVISION_WORDS = re.compile(r"history|revisions?|diff|blame|annotate|backlinks?|whatlinkshere|recentchanges|info")
_NO_ENTRIES = re.compile(
    r"^(?:0|no|keine|aucun|sin) (?:results?|products?|items?|posts?|matches|ergebnisse|produkte|résultat|resultados)"
    r"(?: (?:were )?found| gefunden)?\.?$",
    re.I | re.M,
)
_RESULT_COUNT = re.compile(
    r"(?:(?:showing|found) (?:all |\d+ ?[-–] ?\d+ of )?)?\d[\d,.]* "
    r"(?:results?|products?|match(?:es)?|ergebniss?e?|treffer|produkte?|résultats?|resultados?|risultat[oi])"
    r"(?: found| gefunden)?\.?|showing the single result",
    re.I,
)
_ACCOUNT_FOLDERS = re.compile(r"(?:my-?)?accounts?|(?:my-?)?profile|dashboard|preferences|konto|compte|cuenta")
_ACTION_PARAMETERS = ("action", "do", "op", "mode", "view", "act", "route")


def kind_of(document: Document, cleaned: noise.Cleaned, settings: PatternSettings) -> PageKind:
    for pattern, kind in settings.kinds:
        if matches(compile_pattern(pattern, "patterns.kinds"), document.url):
            return kind
    if document.type != "html" or document.kind != "page":
        return "content"
    if _is_listing(document, cleaned):
        return "utility" if _shows_revisions(document.url) else "listing"
    return "utility" if _is_utility(document, cleaned) else "content"


def _is_listing(document: Document, cleaned: noise.Cleaned) -> bool:
    if _counts_its_results(document, cleaned):
        return True
    entries = _entries(document, cleaned)
    if not entries:
        return len(cleaned.text) < _LIMITS.paragraph_chars and bool(_NO_ENTRIES.search(cleaned.text))
    if {"price", "sku"} & document.fields.keys():
        return False
    boxes = document.boxes
    inside = {box for entry in entries for box in range(entry, boxes[entry].stop)}
    listed = sum(len(block.text) for block in cleaned.blocks if block.box in inside)
    own = [block for block in cleaned.blocks if block.box not in inside and not block.level and not _is_link(block)]
    own = [block for block in own if boxes[block.box].tag != "option"]  # ways to sort the entries
    first = min(entries)
    if sum(is_price_line(block.text) for block in own) == 1 and any(
        is_price_line(b.text) for b in own if b.box < first
    ):
        return False  # a product, above others like it
    share = listed / (listed + sum(len(block.text) for block in own) or 1)
    introduction = sum(len(block.text) for block in own if len(block.text.split()) >= _LIMITS.sentence_words)
    if not introduction:
        has_title = len(entries) > 1 or any(block.level and block.box in inside for block in cleaned.blocks)
        return share >= _LIMITS.listing and has_title
    is_catalogue = len(price_lines([block for block in cleaned.blocks if block.box in inside])) >= len(entries)
    return (
        (is_catalogue or share >= _LIMITS.listing_with_introduction)
        and len(entries) >= _LIMITS.min_entries_with_introduction
        and (introduction <= _LIMITS.max_introduction_chars or share >= 0.95)
    )


def _counts_its_results(document: Document, cleaned: noise.Cleaned) -> bool:
    """A filter may leave so few entries that its controls outweigh them. It still says how many, and nothing else."""
    if "?" not in document.url or {"price", "sku"} & document.fields.keys():
        return False
    plain = [block.text for block in cleaned.blocks if not _is_link(block)]
    has_sentence = any(len(text.split()) >= _LIMITS.sentence_words for text in plain)
    return not has_sentence and any(map(_RESULT_COUNT.fullmatch, plain))


def _entries(document: Document, cleaned: noise.Cleaned) -> set[int]:
    """The boxes that each stand for another page of the site: a link that names it, with whatever is said of it."""
    boxes, blocks, host = document.boxes, document.blocks, document.url.split("/", 3)[2:3]
    own_name = next(iter(cleaned.headings), "").casefold()
    linking = [block for block in cleaned.blocks if block.link_size and _is_link(block)]
    near = {box for block in linking for box in (block.box, boxes[block.box].parent)}
    onward = (link for link in document.links if link.box in near and link.url != document.url)
    targets = {link.box for link in onward if link.url.split("/", 3)[2:3] == host and not is_comment_address(link.url)}
    titles = [
        block
        for block in linking
        if (block.box in targets or boxes[block.box].parent in targets)
        # The posts of a thread link to themselves, each under the thread's own name.
        and not (
            own_name and block.level and block.text.casefold().endswith(own_name) and block.text.casefold() != own_name
        )
    ]
    if len(cleaned.headings) > 0 and titles and titles[0].level == 1 and sum(t.level == 1 for t in titles) == 1:
        del titles[0]  # the page's own heading, with its breadcrumbs
    first_heading = next((block.box for block in cleaned.blocks if block.level and block not in titles[:1]), -1)
    titled: dict[tuple[int, str], set[int]] = {}  # the like children of a box that hold a title
    for title in titles:
        box = title.box
        while box > 0 and box not in titled.setdefault((boxes[box].parent, boxes[box].tag), set()):
            titled[boxes[box].parent, boxes[box].tag].add(box)
            box = boxes[box].parent
    entries, judged = set(), {}
    for title in titles:
        entry = box = title.box
        while box > 0 and not box <= first_heading < boxes[box].stop:
            if boxes[box].tag in _ENTRY_TAGS or len(titled[boxes[box].parent, boxes[box].tag]) > 1:
                if box not in judged:
                    held = blocks[boxes[box].start : boxes[box].end]
                    judged[box] = sum(b.link_size for b in held) >= _LIMITS.link_entry * sum(len(b.text) for b in held)
                if title.level or judged[box]:
                    entry = box
                    if title.level and boxes[box].tag in _ENTRY_TAGS:
                        break
            box = boxes[box].parent
        entries.add(entry)
    return entries


def _is_link(block: Block) -> bool:
    return block.link_size >= _LIMITS.link_block * len(block.text)


def _is_utility(document: Document, cleaned: noise.Cleaned) -> bool:
    """Its address must say so, and its body must agree. Neither is enough alone."""
    folders, names = _words_of(document.url)
    if _shows_revisions(document.url):
        return True
    if any(len(block.text) >= _LIMITS.paragraph_chars or block.kind == "code" for block in cleaned.blocks):
        return False
    if document.form_fields and any(_FORM_WORDS.fullmatch(name) for name in names):
        return document.form_fields > 1 or any(map(_ACCOUNT_FOLDERS.fullmatch, folders)) or "password" in names[0]
    is_tool = len(folders) <= 2 and any(_TOOL_WORDS.fullmatch(name) for name in [*names, *folders[:1]])
    is_tool = is_tool and ("?" in document.url or len(folders) == 1 or len(cleaned.text) < 2 * _LIMITS.paragraph_chars)
    is_personal = any(map(_ACCOUNT_FOLDERS.fullmatch, folders[:2]))
    return (is_tool or is_personal) and (document.form_fields > 0 or "?" in document.url or len(folders) == 1)


def _shows_revisions(url: str) -> bool:
    pairs = parse_qsl(url.partition("?")[2].lower())
    names = {name for name, _ in pairs}
    asks = any(name in _ACTION_PARAMETERS and _REVISION_WORDS.fullmatch(value) for name, value in pairs)
    return (asks and len(names) + url.partition("?")[0].count("/") > 4) or {"diff", "oldid"} <= names


def _words_of(url: str) -> tuple[list[str], list[str]]:
    """The path's segments, and the words that name the page: its last segment, and any action in its query."""
    path, _, query = unquote(url.lower()).split("/", 3)[-1].partition("?")
    segments = [re.sub(r"\.(?:php|aspx?|jsp)$", "", part).replace("_", "-") for part in path.split("/") if part]
    actions = [value.rpartition("/")[2] for name, value in parse_qsl(query) if name in _ACTION_PARAMETERS]
    return segments, [*segments[-1:], *actions] or [""]
