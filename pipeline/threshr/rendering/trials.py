"""Remember what rendering gave for each layout of a host, and say which pages are worth another trial."""

import re
import time
from collections import Counter
from itertools import pairwise

from threshr.records.fetching import HostState, origin_of
from threshr.rendering.gateway import web_address
from threshr.rendering.gist import Gist
from threshr.rendering.shells import NOTICE, Sign

MAX_LAYOUTS = 100  # of each kind, for one host
VERDICT_SECONDS = 7 * 24 * 3600
MIN_GAIN_CHARS, MIN_GAIN_BESIDE_PROSE = 20, 80  # fewer are a date, a counter or a label

_WORD = re.compile(r"\w+")


class Trials:
    """A layout that gained is rendered from then on. Of any other, pages 1, 2, 4, 8 and so on are tried."""

    def __init__(self, state: HostState, layout: str) -> None:
        self._state, self._layout = state, layout

    @property
    def has_paid(self) -> bool:
        return self._layout in self._state.rendered_layouts

    @property
    def is_due(self) -> bool:
        pages, _ = self._verdict()
        return self.has_paid or (pages + 1).bit_count() == 1

    def note_gain(self) -> None:
        self._state.static_layouts = self._others()
        if not self.has_paid:
            self._state.rendered_layouts = [*self._state.rendered_layouts, self._layout][-MAX_LAYOUTS:]

    def note_no_gain(self) -> None:
        """Call it for a page that was spared, too."""
        if not self.has_paid:
            pages, since = self._verdict()
            self._state.static_layouts = [*self._others(), f"{self._layout} {pages + 1} {since}"][-MAX_LAYOUTS:]

    def _verdict(self) -> tuple[int, int]:
        """How many of its pages have been taken as served, and since when."""
        now = int(time.time())
        for entry in self._state.static_layouts:
            match entry.split():  # earlier releases stored a layout's name alone
                case [self._layout, pages, since] if abs(now - int(since)) < VERDICT_SECONDS:
                    return int(pages), int(since)
        return 0, now

    def _others(self) -> list[str]:
        return [entry for entry in self._state.static_layouts if entry.partition(" ")[0] != self._layout]


def has_gained(url: str, sign: Sign, served: Gist, rendered: Gist) -> bool:
    """Whether the page has more words or links of its own."""
    before, after = _words(served), _words(rendered)
    added, lost = _chars(after - before), _chars(before - after)
    if not served.is_short and sign.kind != NOTICE and lost > max(added, _chars(before) / 2):
        return False  # as when a script puts up a paywall
    enough = MIN_GAIN_CHARS if served.is_short else MIN_GAIN_BESIDE_PROSE
    return added >= enough or bool(_targets(url, rendered) - _targets(url, served))


def _words(page: Gist) -> Counter[tuple[str, str]]:
    """Each with the word before it. Lines would not do, since scripts cut them anew, as to colour code."""
    return Counter(pairwise(["", *(word for line in page.lines() for word in _WORD.findall(line.text))]))


def _chars(words: Counter[tuple[str, str]]) -> int:
    return sum(len(word) * times for (_, word), times in words.items())


def _targets(url: str, page: Gist) -> set[str]:
    """The pages of its own site that it links to or frames."""
    base = web_address(url, page.base) or url
    targets = (re.sub(r"#(?![!/]).*", "", web_address(base, href) or "") for href in page.links())
    return {target for target in targets if target != url and origin_of(target) == origin_of(url)}
