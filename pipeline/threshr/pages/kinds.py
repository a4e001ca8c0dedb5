"""What kind a page seems to be by its own looks. In doubt, it is content. sql/update/verdicts/ then asks its host."""

from threshr import noise
from threshr.outline.text import ENDINGS, is_link, is_prose, prose_size, words_of
from threshr.outline.titles import written_title
from threshr.pages.entries import Entries
from threshr.pages.rules import UrlRules
from threshr.records import words
from threshr.records.documents import Document
from threshr.settings.patterns import PageKind
from threshr.urls.steps import steps_of

_LISTED_SHARE, _LISTED_SHARE_WITH_INTRODUCTION = 0.6, 0.8  # of a listing's text, in its entries
_MENU_SHARE = 0.4  # of link text
_MIN_ENTRIES_WITH_INTRODUCTION, _MAX_INTRODUCTION_CHARS = 4, 400
_MAX_TOOL_PROSE, _MAX_FORM_PROSE, _HELP_PER_FIELD = 40, 120, 40
_MAX_LOGIN_PROSE, _MAX_LABELS = 1000, 60


def kind_of(document: Document, cleaned: noise.Cleaned, entries: Entries, rules: UrlRules) -> PageKind:
    if rules.kind:
        return rules.kind
    kind = _seeming_kind(document, cleaned, entries)
    return "content" if rules.keep and kind == "utility" else kind


def _seeming_kind(document: Document, cleaned: noise.Cleaned, entries: Entries) -> PageKind:
    if document.type != "html" or document.kind != "page":
        return "content"
    if _is_listing(cleaned, entries):
        return "listing"
    return "utility" if _is_tool(document, cleaned) or _is_blank(cleaned) else "content"


def _is_listing(cleaned: noise.Cleaned, entries: Entries) -> bool:
    if not entries.count:
        return entries.is_empty_list
    if entries.count > 1 and cleaned.outline.is_catalogue:
        return True
    inside = entries.certain
    listed = [block for block in cleaned.blocks if block.box in inside]
    own = [block for block in cleaned.blocks if block.box not in inside and not block.level and not is_link(block)]
    size = sum(len(block.text) for block in listed)
    share = size / (size + sum(len(block.text) for block in own) or 1)
    introduction = sum(len(block.text) for block in own if is_prose(block.text))
    if not introduction:
        is_presented = bool(cleaned.outline.in_teasers) or any(block.level for block in listed)
        return share >= _LISTED_SHARE and (entries.count > 1 or is_presented)
    is_brief = introduction <= _MAX_INTRODUCTION_CHARS or share >= 0.95
    return entries.count >= _MIN_ENTRIES_WITH_INTRODUCTION and share >= _LISTED_SHARE_WITH_INTRODUCTION and is_brief


def _is_blank(cleaned: noise.Cleaned) -> bool:
    """Whether its template frames only a few labels, with no picture or figure, and no heading such as content has."""
    outline, document = cleaned.outline, cleaned.document
    if not outline.known.template or len(cleaned.excluded_text) < len(cleaned.text) + _MAX_LABELS:
        return False
    kept = {document.boxes[block.box].start for block in cleaned.blocks}
    lines = [document.blocks[at].text for at in kept - {outline.heading}]
    if sum(map(len, lines)) > _MAX_LABELS or any(line.endswith(ENDINGS) and words_of(line) for line in lines):
        return False
    own_words = set(words_of(" ".join(lines))).difference(words_of(document.url))
    has_media = any(clue.name == "media" and kept & {clue.start - 1, clue.start} for clue in document.clues)
    is_named = outline.heading is not None and document.blocks[outline.heading].box in outline.known.naming
    # A heading that the <title> does not have is that of a section, as a profile's name is above each of its tabs.
    is_named = is_named and outline.title.text in written_title(document)
    return all(map(str.isalpha, own_words)) and not (has_media or is_named)


def _is_tool(document: Document, cleaned: noise.Cleaned) -> bool:
    """Its address must say so, and its body must agree. Neither is enough alone."""
    folders, names = steps_of(document.url)
    is_tool = len(folders) <= 2 and not words.listed("tool_paths").isdisjoint([*names, *folders[:1]])
    is_form = document.form_fields > 0 and not words.listed("form_paths").isdisjoint(names)
    # One field may be the template's search box.
    is_password = not words.listed("password_paths").isdisjoint(names)
    if is_form and any(
        clue.name == "password" and not cleaned.outline.is_aside(clue.start - 1) for clue in document.clues
    ):
        max_prose = _MAX_LOGIN_PROSE  # with all of its messages for what may go wrong
    elif ((is_form or is_tool) and document.form_fields > 1) or is_password:
        max_prose = _MAX_FORM_PROSE + _HELP_PER_FIELD * document.form_fields
    elif is_form or (is_tool and ("?" in document.url or len(folders) == 1 or cleaned.link_share > _MENU_SHARE)):
        max_prose = _MAX_TOOL_PROSE
    else:
        return False
    return prose_size(cleaned.blocks) < max_prose
