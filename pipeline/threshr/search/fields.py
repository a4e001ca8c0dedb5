"""The searchable fields of a page, as strings of terms."""

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

from threshr.records.search import IndexDocument
from threshr.search.analysis import camel_case_parts, part_stems, stems, tokens, words
from threshr.search.letters import fold
from threshr.search.priors import LISTING_FACTOR, listing_factor
from threshr.search.tags import simple_fields, values_of

ANALYSIS_VERSION = 7  # raise it when the terms or tags of a page change, so that every index is rebuilt
ORDERED_FIELDS = ("title", "headings", "anchors", "text", "url", "metadata", "excluded")  # phrases work here
COUNTED_FIELDS = ("words", "names", "line_starts")
MAX_CHARS = 5_000_000  # of one page's text
MAX_NAME_TERMS = 8  # in terms
# The field `line_starts` also holds the words of the title and headings as written, each behind a mark, for prefixes.
TITLE_WORD, HEADING_WORD, TITLE_START = "title>", "heading>", "start>"
_GAP = " | "  # keeps a phrase from running out of one heading or anchor into the next
_MAX_TITLE_CHARS = 200
_SECTION_NUMBER = re.compile(r"^\s*(?:\w+ )?(?:\d+|[A-Z])(?:\.\d+)*\.\s+|^\s*\d+(?:\.\d+)+\s+")
_TITLE_BREAK = re.compile(r" [-–—|·»:]+ ")
_LINE_START = re.compile(r"\n[ \t]*(\S+(?: \S+)?)")
_FILE_ENDING = re.compile(r"(?:\bindex)?\.(?:[sx]?html?|php|aspx?)$")


def searchable_fields(page: IndexDocument) -> dict[str, str]:
    language, text = page.language, page.text[:MAX_CHARS]
    # An anchor counts once more for each doubling of the pages that use it.
    anchors = [anchor for anchor, uses in page.anchors for _ in range(max(uses, 1).bit_length())]
    chunks = text.split()
    distinct = dict.fromkeys(chunks)
    fields = simple_fields(page.fields)
    metadata = [v for name in fields if name != "html_title" for v in values_of(fields[name]) if isinstance(v, str)]
    titles = _TITLE_BREAK.split(page.title)
    # A listing's first heading may be its first entry, whose name belongs to the page that it lists.
    own_headings = [heading for heading in page.headings[:1] if set(tokens(heading)) <= set(tokens(page.title))]
    own_names = _names([titles[0], *own_headings], language) if listing_factor(page) == LISTING_FACTOR else []
    listing_names = [as_listing_name(name) for name in dict.fromkeys(own_names)]
    return {
        "title": stems(page.title, language) + part_stems(page.title, language),
        "headings": _joined(page.headings, language),
        "anchors": _joined(anchors, language),
        "text": stems(chunks, language) + part_stems(distinct, language),
        "line_starts": " ".join(
            [words(" ".join(set(_LINE_START.findall("\n" + text)))), *_marked_words(page, titles[0])]
        ).strip(),
        "url": stems(_url_words(page.url), language),
        "metadata": _joined(metadata, language),
        "excluded": _stems_of_template(page.excluded_text[:MAX_CHARS], language),
        "words": words({*page.title.split(), *distinct}),
        "names": " ".join([*_names([*titles, *page.headings, *anchors], language), *listing_names]),
    }


def as_name(terms: Iterable[str]) -> str:
    """A whole title, heading or anchor as one term, which only the same whole query matches."""
    return "_".join(terms)


def whole_title(word_count: int) -> str:
    """The mark of a title that has just so many words."""
    return f"title{word_count}>"


def as_listing_name(name: str) -> str:
    """A term that only the listing of this name has, so that a query for the listing itself finds it."""
    return f"listing__{name}"


def _marked_words(page: IndexDocument, name: str) -> list[str]:
    parts = " ".join(part for chunk in page.title.split() for part in camel_case_parts(chunk))
    terms = [TITLE_WORD + word for word in dict.fromkeys(words(f"{page.title} {parts}").split())]
    terms += [HEADING_WORD + word for word in dict.fromkeys(words(" ".join(page.headings)).split())]
    if found := [fold(token) for token in tokens(_SECTION_NUMBER.sub("", name))]:
        terms += [mark + as_name(found)[:_MAX_TITLE_CHARS] for mark in (TITLE_START, whole_title(len(found)))]
    return terms


def _stems_of_template(text: str, language: str) -> str:
    """A template's lines are on most pages, so each is analysed once."""
    return " ".join(
        [_line_stems(line, language) if len(line) < 2000 else stems(line, language) for line in text.split("\n")]
    )


_line_stems = lru_cache(maxsize=4096)(stems)


def _joined(texts: Iterable[str], language: str) -> str:
    return _GAP.join([stems(text, language) for text in texts])


def _names(labels: Iterable[str], language: str) -> list[str]:
    split = (stems(_SECTION_NUMBER.sub("", label), language).split() for label in labels)
    return [as_name(terms) for terms in split if 0 < len(terms) <= MAX_NAME_TERMS]


def _url_words(url: str) -> str:
    """The path's words. An added document's id is a label, not words."""
    path = url.partition("://")[2].partition("/")[2]
    return _FILE_ENDING.sub("", unquote(path)).replace("/", " ")
