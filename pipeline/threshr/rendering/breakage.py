"""Tell a rendered page that has broken from one that was edited."""

import re
from collections.abc import Callable

from threshr.documents.interstitial_phrases import APPLICATION_ERRORS
from threshr.records.fetching import StoredPage
from threshr.rendering.gist import Gist
from threshr.rendering.markup import lines_of, tree_of
from threshr.rendering.notices import MAX_NOTICE_CHARS

_MAX_MESSAGE_CHARS = 1000  # an error with its advice, or a trace
_ERROR = re.compile("|".join(APPLICATION_ERRORS), re.IGNORECASE | re.MULTILINE)


def is_broken(html: bytes, gist: Gist, faults: list[str], stored: Callable[[], StoredPage | None]) -> bool:
    """`faults` are its failed requests and its scripts' errors, as `detail` words them."""
    lines = lines_of(tree_of(html))
    shows_error = _says_error("\n".join(lines))
    if not (faults or shows_error):
        return False
    if (page := stored()) is None:
        return bool(faults) and shows_error and gist.is_thin
    change = Change(page, lines)
    # Many pages always lack a tracker, or complain in the console. What the stored page lacked too explains nothing.
    has_new_fault = any(fault not in page.detail for fault in faults)
    if len(change.added) < _MAX_MESSAGE_CHARS and _says_error(change.added):
        return has_new_fault or change.has_turned_thin
    return has_new_fault and change.has_turned_thin


class Change:
    """From a stored page to these lines."""

    def __init__(self, page: StoredPage, lines: dict[str, None]) -> None:
        served = lines_of(tree_of(page.body, page.content_type))
        before = lines_of(tree_of(page.rendered)) if page.rendered else served
        self.added = "\n".join(line for line in lines if line not in before)
        self._lost = sum(len(line) for line in before if line not in lines)
        # A small site's template is not known, but the part of it that was served stays when the scripts fail.
        scripted = sum(len(line) for line in before if line not in served)
        self._size = min(page.text_length, scripted or page.text_length)

    @property
    def has_turned_thin(self) -> bool:
        """Whether most of its own text is gone, with little in its place."""
        return self._lost * 2 > self._size and len(self.added) < max(self._lost / 2, MAX_NOTICE_CHARS)


def _says_error(text: str) -> bool:
    return _ERROR.search(text.replace("’", "'")) is not None
