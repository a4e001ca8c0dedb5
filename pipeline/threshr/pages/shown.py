"""Where a cleaned page shows facts about its own subject, and how its site writes them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from threshr import noise
from threshr.noise.model import Habits
from threshr.outline import Outline
from threshr.outline.outline import NEAR
from threshr.outline.text import is_prose
from threshr.records.documents import Clue, Document
from threshr.tabular.labels import Labelled, labelled_values

OPENING = 24  # blocks below the heading, in which share buttons and portraits may still precede a byline


@dataclass(frozen=True)
class Shown:
    """Its numbers are the places of blocks. None is in a comment, a teaser or a control, but some are template."""

    cleaned: noise.Cleaned
    language: str
    habits: Habits

    @property
    def document(self) -> Document:
        return self.cleaned.document

    @property
    def outline(self) -> Outline:
        return self.cleaned.outline

    @cached_property
    def labelled(self) -> dict[str, Labelled]:
        return labelled_values(self.document, self.cleaned.records)

    @cached_property
    def kept(self) -> list[int]:
        return self._own([self.document.boxes[block.box].start for block in self.cleaned.blocks])

    @cached_property
    def near(self) -> list[int]:
        """Around its heading, or if it has none, where its text begins."""
        if self.outline.heading is None and self.kept:
            return self._own([*self.kept[: NEAR // 2], *range(self.kept[0] - 1, max(self.kept[0] - NEAR, -1), -1)])
        return self._own(self.outline.near)

    @cached_property
    def opening(self) -> list[int]:
        """The further lines between its heading and its text."""
        blocks, start = self.document.blocks, (self.outline.heading or 0) + 1
        # A summary may stand first.
        lines = takewhile(
            lambda at: at < start + 2 or not (blocks[at].level or is_prose(blocks[at].text)),
            range(start, min(start + OPENING, len(blocks))),
        )
        return self._own([at for at in lines if at >= start + NEAR and blocks[at].kind == "paragraph"])

    @cached_property
    def end(self) -> list[int]:
        """Where its text ends, and just after that."""
        last = (self.kept or [0])[-1]
        return self._own([*range(max(last - 1, 0), min(last + NEAR + 1, len(self.document.blocks)))])

    @cached_property
    def foot(self) -> list[int]:
        return self._own([*range(len(self.document.blocks))[-NEAR:]])

    def clues(self, *names: str) -> list[Clue]:
        """Those that are not in a side column or a menu either."""
        last = len(self.document.blocks) - 1
        named = (clue for clue in self.document.clues if clue.name in names and last >= 0)
        places = (
            (clue, min(clue.start, last))
            for clue in named
            if not clue.start <= (self.outline.heading or -1) < clue.end - 1
        )
        return [clue for clue, at in places if self._own([at]) and not self.outline.is_aside(at)]

    def _own(self, places: list[int]) -> list[int]:
        outline = self.outline
        # A byline may be a small heading that links to its author.
        beside = (outline.heading or 0) + 1
        return [
            at
            for at in places
            if at not in outline.comments
            and at not in outline.controls
            and (at not in outline.in_teasers or at == beside)
        ]
