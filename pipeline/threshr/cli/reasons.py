"""The reasons that URLs were skipped, as lines for a terminal."""

from collections.abc import Iterable

from threshr.records.reasons import in_words
from threshr.records.reports import Skipped


def skipped_lines(skipped: Iterable[Skipped]) -> list[str]:
    return [f"{one.count:>7,}  {in_words(one.reason)}, e.g. {one.example[:100]}" for one in skipped]
