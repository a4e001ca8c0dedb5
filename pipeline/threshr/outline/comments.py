"""Find what is marked as readers' comments, reviews or posts."""

import re
from functools import lru_cache

from threshr.outline.parts import holds
from threshr.records import words
from threshr.records.documents import Document

_NAME = re.compile(
    r"(?!(?:has|no|with|tag|category|type|single)[-_])(?:[a-z\d]+[-_]+)*?"
    r"(?:comments?|commentlist|reviews?|disqus|kommentare|commentaires|comentarios)"
    r"(?:[-_]*(?:area|body|container|content|item|list|section|thread|wrap|wrapper|\d+))?",
    re.I,
)
_PERMALINK = re.compile(r"\w/[^/]+/(?:[^/]+/)*?(?:reviews?|comments?)/\d+/?$")
_MAX_NAME = 60


def is_comment_address(url: str) -> bool:
    """Whether it is the address of one comment or review. A link to it makes that comment no teaser."""
    return ("/comment" in url or "/review" in url) and bool(_PERMALINK.search(url))


def is_forum(document: Document) -> bool:
    steps = document.url.lower().replace(".", "/").split("/")[:-1]
    return (
        not words.listed("forum_paths").isdisjoint(steps)
        or any("forum" in body.classes for body in document.boxes[:1])
        or not {"DiscussionForumPosting", "QAPage"}.isdisjoint(document.declared.types)
    )


def comment_boxes(document: Document, heading: int | None) -> list[int]:
    """The outermost boxes that are named as comments or reviews."""
    boxes, found = document.boxes, list[int]()
    for index, box in enumerate(boxes):
        is_named = (box.classes and _names_comments(box.classes)) or (box.id and _names_comments(box.id))
        if not is_named or not index or (found and index < boxes[found[-1]].stop) or holds(box, heading):
            continue
        if box.start < box.end and document.blocks[box.start].kind != "code":
            found.append(index)
    return found


@lru_cache(maxsize=4096)
def _names_comments(names: str) -> bool:
    return any(_NAME.fullmatch(name) for name in names.split() if len(name) < _MAX_NAME)
