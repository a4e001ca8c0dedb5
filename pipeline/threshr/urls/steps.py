"""The words by which an address names its page, to be looked up in the lists of `records/words`."""

import re
from urllib.parse import parse_qsl, unquote


def steps_of(url: str) -> tuple[list[str], list[str]]:
    """The path's segments, and the words that name the page: its last segment, and the values in its query."""
    path, _, query = unquote(url.lower()).split("/", 3)[-1].partition("?")
    segments = [re.sub(r"\.(?:php|aspx?|jsp)$", "", part).replace("_", "-") for part in path.split("/") if part]
    actions = [value.rpartition("/")[2] for _, value in parse_qsl(query)]
    return segments, [*segments[-1:], *actions]
