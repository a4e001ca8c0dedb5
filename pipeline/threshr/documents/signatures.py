"""Tell the signature of a function, a class or an option from the other terms of a description list."""

import re

from selectolax.lexbor import LexborNode

_CALL = re.compile(r"[\w.:*&<>\[\], -]{0,120}\w\(")


def is_signature(term: LexborNode, text: str, *, is_entry: bool) -> bool:
    """It is marked as one, or it opens an entry and begins as a call does or is mostly code. A question is none."""
    if "sig" in (term.attributes.get("class") or "").split():
        return True
    if not is_entry or text.endswith("?"):
        return False
    if _CALL.match(text) and not text.endswith("(s)"):
        return True
    return 2 * sum(len(node.text()) for node in term.css("code, tt, kbd, samp, var")) >= len(text)
