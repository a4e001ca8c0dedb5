"""Put a page's title over its Markdown, where the content does not show it."""

import re

from threshr.output.inline import escape

_OPENING_LINES = 20


def with_title(title: str, text: str, markdown: str) -> str:
    """The content shows it if it opens with a first-level heading, or if one of its first lines says the same."""
    title, opening = " ".join(title.split()), text.split("\n", _OPENING_LINES)[:_OPENING_LINES]
    if not title or markdown.startswith("# ") or _letters(title) in map(_letters, opening):
        return markdown
    return f"# {escape(title)}\n\n{markdown}"


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()
