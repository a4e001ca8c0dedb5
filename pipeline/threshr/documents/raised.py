"""Write raised and lowered text on one line, without changing what it says: 10^6, H₂O, x_i and 1987[2]."""

import re

_LOWERED = str.maketrans("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋")
_LOWERABLE = re.compile(r"[0-9+−-]+")
_SIMPLE = re.compile(r"[+−-]?\w+|\(.*\)")
_ORDINAL = re.compile(r"st|nd|rd|th|er|re|e|ème|eme|nde|º|ª", re.I)
_NOTE = re.compile(r"\d{1,4}[a-z]?|[a-z]|[ivx]{1,5}|[*†‡§]{1,3}")


def is_note_mark(text: str) -> bool:
    return bool(_NOTE.fullmatch(text.strip("[]() ")))


def lowered_figures(text: str) -> str:
    """Return nothing unless all of it has lowered characters."""
    return text.translate(_LOWERED) if _LOWERABLE.fullmatch(text) else ""


def signs_around(tag: str, text: str, before: str, after: str) -> tuple[str, str]:
    """What to write before and after the text of a `sup` or a `sub`."""
    if not any(map(str.isalnum, text)) or text[0] in "[.,":
        return "", ""
    if tag == "sup" and before[-1:].isdigit() and _ORDINAL.fullmatch(text):
        return "", ""
    sign = "^" if tag == "sup" else "_"
    return (sign, "") if _SIMPLE.fullmatch(text) and not after[:1].isalnum() else (f"{sign}(", ")")
