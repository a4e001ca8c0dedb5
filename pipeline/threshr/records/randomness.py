"""Tell a key that a machine drew from a name that a person chose."""

import re

MIN_RANDOM_CHARS = 16
_RUN = re.compile(r"[0-9A-Za-z]+")
_KINDS = re.compile(r"\d+|[A-Z]?[a-z]+|[A-Z]+")
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_UNSPEAKABLE = re.compile(r"[b-df-hj-np-tv-xz]{6}|[jqxz][b-df-hj-np-tv-z]{3}", re.IGNORECASE)
_MAX_PIECE_CHARS = 3.5  # in the mean; words are longer
_MAX_WORD_CHARS = 23


def looks_random(text: str) -> bool:
    """Whether it holds a long stretch that is no words and numbers, as `acme-roadmap-2031` and `QuarterlyPlan2` are."""
    if len(text) < MIN_RANDOM_CHARS or " " in text.strip():
        return False
    return UUID.search(text) is not None or sum(len(run) for run in _RUN.findall(text) if _is_noise(run)) >= 12


def _is_noise(run: str) -> bool:
    pieces = _KINDS.findall(run)
    if len(run) >= MIN_RANDOM_CHARS and re.fullmatch(r"[0-9a-fA-F]+", run):
        return not run.isdecimal() or len(run) > _MAX_WORD_CHARS
    is_jumbled = len(pieces) >= 3 and len(run) / len(pieces) <= _MAX_PIECE_CHARS
    return is_jumbled or any(len(piece) > _MAX_WORD_CHARS or _UNSPEAKABLE.search(piece) for piece in pieces)
