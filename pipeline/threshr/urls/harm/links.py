"""Judge a page's links: each for what it would do to anyone, and then for what it may do with credentials."""

from collections.abc import Callable
from functools import lru_cache

from threshr.records.documents import Document
from threshr.records.harm import Verdict
from threshr.urls.harm.addresses import (
    address_of,
)
from threshr.urls.harm.commands import Certainty, command_certainty
from threshr.urls.harm.private import PrivatePage
from threshr.urls.harm.shown import METHODS, MIN_PHRASE_WORDS, ORDERS, classes_of, whole_label
from threshr.urls.harm.words import (
    COMMANDS,
    DESTROYS,
    LOG_OUTS,
    NOUN_COMMANDS,
    meaning_of,
    without_fillers,
    words_of,
)


def judge_links(document: Document, has_credentials: Callable[[str], bool] | None) -> dict[str, Verdict]:
    """The verdict on each URL that the document links to. `has_credentials` is None if no URL has any."""
    if document.kind != "page":  # a sitemap or a feed lists pages
        private = (link.url for link in document.links if has_credentials and has_credentials(link.url))
        return dict.fromkeys(private, Verdict.VOUCHED_FOR)
    page = PrivatePage(document)
    verdicts: dict[str, Verdict] = {}
    unworded: dict[str, Verdict] = {}  # an icon beside a label says nothing against the label
    for link in document.links:
        if link.url != document.url:
            label = whole_label(link)
            verdict = _for_anyone(link.url, label, link.hints)
            if has_credentials and verdict < Verdict.VERB and has_credentials(link.url):
                verdict = page.judge(link, verdict)
            found = verdicts if label else unworded
            if found.setdefault(link.url, verdict) < verdict:
                found[link.url] = verdict
    return unworded | verdicts


@lru_cache(maxsize=8192)  # a template's links are on every page
def _for_anyone(url: str, anchor: str, hints: str) -> Verdict:
    words, certainty = without_fillers(words_of(anchor)), command_certainty(url)
    if certainty is Certainty.YES:
        return Verdict.VERB
    if certainty is Certainty.UNLESS_DESCRIBED:
        is_described = len(words) >= MIN_PHRASE_WORDS and meaning_of(anchor) not in ORDERS
        return Verdict.NO_SIGN if is_described else Verdict.MARKED
    if hints and (METHODS.search(hints) or "data-confirm=" in hints):
        return Verdict.MARKED
    said, classes = "".join(words), classes_of(hints) if hints else ()
    if (said in DESTROYS or said in NOUN_COMMANDS) and address_of(url).tokens:
        return Verdict.ORDER
    if said not in COMMANDS and COMMANDS.isdisjoint(classes):
        return Verdict.NO_SIGN
    address = address_of(url)
    # A file, or a path that spells out the same words, is a page about the command.
    if not address.pairs and (address.is_file or (said and address.path and said in address.path[-1].name)):
        return Verdict.NO_SIGN
    # "Add to cart" often leads only to the product, and then another link does too.
    return Verdict.LOG_OUT if said in LOG_OUTS and "onclick=" not in hints else Verdict.MARKED
