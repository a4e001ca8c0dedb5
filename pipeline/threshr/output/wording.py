"""Wording that the command line and the web app share."""

from collections.abc import Iterable, Iterator


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def highlighted_runs(snippet: str, highlights: Iterable[tuple[int, int]]) -> Iterator[tuple[str, bool]]:
    """The whole snippet in runs, each highlighted or not."""
    at = 0
    for start, end in highlights:
        yield from ((snippet[at:start], False), (snippet[start:end], True))
        at = end
    yield snippet[at:], False
