"""What every format's reader is given, and how it refuses."""

from collections.abc import Callable
from dataclasses import dataclass

from threshr.settings import Settings

Resolve = Callable[[str, str], str | None]

MAX_BYTES = 52_428_800  # of a body, and of what a gzip file unpacks to: the sitemap protocol's limit
MAX_SECONDS = 20.0  # of CPU, to cut one page into blocks
MAX_LINKS = 50_000  # of one document; the rest are ignored
MAX_LABEL = 500  # characters of a title or an anchor


@dataclass(frozen=True, slots=True)
class Source:
    url: str
    body: bytes
    content_type: str
    settings: Settings
    resolve: Resolve


class Refused(Exception):
    """The document is past a limit or cannot be read. `problem` becomes `Document.problem`."""

    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.problem = problem


def label(text: str | None) -> str:
    """Put a title or an anchor on one line of bounded length."""
    return " ".join(text.split())[:MAX_LABEL] if text else ""
