"""Tell readers' comments and reviews from a page's own text."""

import re
from collections.abc import Sequence
from functools import lru_cache

from threshr.records.documents import Document

MIN_OWN_TEXT = 40  # characters: with less outside them, the comments are the page
MIN_SENTENCE = 30  # characters: "3 comments" and "Leave a reply" are shorter

_NAME = re.compile(
    r"(?!(?:has|no|with|tag|category|type|single)[-_])(?:[a-z\d]+[-_]+)*?"
    r"(?:comments?|commentlist|reviews?|disqus|kommentare|commentaires|comentarios)"
    r"(?:[-_]*(?:area|body|container|content|item|list|section|thread|wrap|wrapper|\d+))?",
    re.I,
)
_PERMALINK = re.compile(r"\w/[^/]+/(?:[^/]+/)*?(?:reviews?|comments?)/\d+/?$")
_FORUM_URL = re.compile(r"[/.](?:forums?|threads?|topics?|questions|discussions?|t)[/.]|viewtopic|showthread", re.I)
_FORUM_TYPES = re.compile("DiscussionForumPosting|QAPage")


def is_comment_address(url: str) -> bool:
    """Whether it is the address of one comment or review. A link to it makes that comment no teaser."""
    return ("/comment" in url or "/review" in url) and bool(_PERMALINK.search(url))


@lru_cache(maxsize=4096)
def is_named_comments(names: str) -> bool:
    return any(_NAME.fullmatch(name) for name in names.split() if len(name) < 60)


def is_forum(document: Document) -> bool:
    structured = document.fields.get("structured")
    items = [*structured.get("json_ld", ()), *structured.get("microdata", ())] if isinstance(structured, dict) else []
    return bool(
        _FORUM_URL.search(document.url)
        or "forum" in document.boxes[0].classes
        or any(_FORUM_TYPES.search(str(item.get("@type"))) for item in items)
    )


def comment_boxes(document: Document) -> list[int]:
    """The outermost boxes that are named as comments or reviews."""
    boxes, blocks = document.boxes, document.blocks
    found: list[int] = []
    for index, box in enumerate(boxes):
        is_named = (box.classes and is_named_comments(box.classes)) or (box.id and is_named_comments(box.id))
        if is_named and index and not (found and index < boxes[found[-1]].stop):
            held = blocks[box.start : box.end]
            if held and held[0].kind != "code" and all(block.level != 1 for block in held[:3]):
                found.append(index)
    return found


def comment_sentences(document: Document) -> set[int]:
    """The blocks in which readers say something. A linked heading above one names its author, and makes no teaser."""
    boxes, blocks = document.boxes, document.blocks
    held = (at for index in comment_boxes(document) for at in range(boxes[index].start, boxes[index].end))
    plain = (at for at in held if not blocks[at].level and blocks[at].link_size * 2 < len(blocks[at].text))
    return {at for at in plain if len(blocks[at].text) >= MIN_SENTENCE}


def find_comments(document: Document, dropped: Sequence[str]) -> list[int]:
    """The outermost boxes of comments that follow a text of the page's own. A forum's posts are not such."""
    boxes, blocks, found = document.boxes, document.blocks, comment_boxes(document)
    if not found or is_forum(document):
        return []
    inside = {at for index in found for at in range(boxes[index].start, boxes[index].end)}
    own = (block for at, block in enumerate(blocks[: boxes[found[-1]].start]) if at not in inside)
    size = sum(len(block.text) - block.link_size for block in own if not block.level and not dropped[block.box])
    return found if size >= MIN_OWN_TEXT else []
