"""A page's links as they are stored: one for each target, with whether it passes on score."""

from collections.abc import Sequence

from threshr.records.documents import Document
from threshr.records.pages import Outlink
from threshr.settings import Settings
from threshr.urls.harm.links import judge_links
from threshr.urls.normalise import host_of

MAX_ANCHOR_CHARS = 200
MAX_ANCHORS_PER_TARGET = 50


def outlinks_of(document: Document, is_content: Sequence[bool], settings: Settings) -> list[Outlink]:
    """One link in the content is enough for a target to score."""
    outlinks: dict[str, Outlink] = {}
    follow = not document.nofollow
    may_score = follow and document.kind == "page"
    for link, in_content in zip(document.links, is_content, strict=True):
        scores = may_score and (link.kind == "refresh" or (in_content and not link.nofollow and link.kind != "feed"))
        anchor = link.anchor[:MAX_ANCHOR_CHARS]
        first = outlinks.get(link.url)
        if first is None or (scores and not first.use_for_scoring) or first.kind == "feed":
            lastmod = link.lastmod if document.kind == "sitemap" else None  # a feed's dates do not follow edits
            outlinks[link.url] = Outlink(document.url, link.url, anchor, None, scores, follow, link.kind, lastmod)
        elif anchor and not first.anchor:
            first.anchor = anchor if scores or not first.use_for_scoring else ""
        elif scores and anchor and anchor != first.anchor:
            others = first.other_anchors = first.other_anchors or []
            if len(others) < MAX_ANCHORS_PER_TARGET and anchor not in others:
                others.append(anchor)
    has_credentials = (lambda url: settings.has_credentials(host_of(url))) if settings.hosts else None
    for url, verdict in judge_links(document, has_credentials).items():
        outlinks[url].verdict = verdict
        if verdict.refuses:
            outlinks[url].kind, outlinks[url].use_for_scoring = "harmful", False
    return list(outlinks.values())
