"""Tables of rules, each of which names the traits that a thing must have or lack."""

from collections.abc import Container


def fits(traits: Container[str], wanted: str) -> bool:
    """`wanted` is as in `links -heading`."""
    return all(name[1:] not in traits if name[0] == "-" else name in traits for name in wanted.split())
