"""Find what is marked as readers' comments, reviews or posts."""

import re
from collections import defaultdict
from functools import lru_cache

from threshr.outline.parts import holds
from threshr.outline.text import is_prose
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
_MAX_LEAD_BLOCKS = 6  # such as a name and a date, before what a reader says
_AROUND_LABEL = "0123456789()[]:.,（）件 "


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
    """The outermost boxes that are named as comments or reviews. If there are none, those that are headed so."""
    boxes, found = document.boxes, list[int]()
    for index, box in enumerate(boxes):
        is_named = (box.classes and _names_comments(box.classes)) or (box.id and _names_comments(box.id))
        if not is_named or not index or (found and index < boxes[found[-1]].stop) or holds(box, heading):
            continue
        if box.start < box.end and document.blocks[box.start].kind != "code":
            found.append(index)
    return found or _headed_comments(document, heading)


def _headed_comments(document: Document, heading: int | None) -> list[int]:
    """A heading such as "3 comments", with the like entries below it, each of a short line and then prose.

    An author's section of that name has plain paragraphs, code or headings of its own instead.
    """
    boxes, blocks, labels = document.boxes, document.blocks, words.listed("comments")
    below = range((heading or 0) + 1, len(blocks))
    at = next((at for at in below if blocks[at].level and blocks[at].text.strip(_AROUND_LABEL).lower() in labels), None)
    if at is None:
        return []
    end = next((later for later in range(at + 1, len(blocks)) if blocks[later].level), len(blocks))
    entries = defaultdict[tuple[int, str], list[int]](list)
    for index in range(blocks[at].box + 1, len(boxes)):
        box = boxes[index]
        if at < box.start < box.end - 1 < end and box.tag not in ("tr", "dl"):
            lead, *rest = blocks[box.start : min(box.end, box.start + _MAX_LEAD_BLOCKS)]
            if not (lead.shows_code or is_prose(lead.text)) and any(is_prose(block.text) for block in rest):
                entries[box.parent, box.tag].append(index)
    first = next(iter(sorted(alike for alike in entries.values() if len(alike) > 1)), [])
    return [blocks[at].box, *first] if first and boxes[first[0]].start <= at + _MAX_LEAD_BLOCKS else []


@lru_cache(maxsize=4096)
def _names_comments(names: str) -> bool:
    return any(_NAME.fullmatch(name) for name in names.split() if len(name) < _MAX_NAME)
