"""Test a page's markup for the words that some rare feature needs, before spending a pass over the tree on it."""

import stringzilla


def holds_any(markup: str | bytes, *words: str) -> bool:
    """Each page is searched for some fifty words, and StringZilla does that ten times as fast as `in`."""
    return any(stringzilla.contains(markup, word) for word in words)
