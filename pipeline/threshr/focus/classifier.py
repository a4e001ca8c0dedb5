"""What every classifier of pages is given, and what it answers."""

from dataclasses import dataclass
from typing import Protocol

from threshr.focus.vectors import Array, Matrix


@dataclass(frozen=True, slots=True)
class Verdicts:
    """One entry a page."""

    relevance: Array  # from 0 to 1
    on_topic: Array
    topics: list[str | None]


class Classifier(Protocol):
    def judge(self, vectors: Matrix, positive: Array, negative: Array) -> Verdicts:
        """Learn from the rows in the two masks and from the unlabelled rest, and judge every row."""
