"""Read the text files that people write, however their editor or spreadsheet saved them."""

import math
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from threshr.errors import UsageError

MAX_BYTES = 512 * 2**20
_READ_BYTES = 65_536
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]  # that editors and Excel save, in order of trust
# Western text has neither: a UTF-8 sequence, or a whole word of high bytes.
_NOT_WESTERN = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\x80-\xff]{4}")
_NOT_TEXT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"%PDF")
_LINE = re.compile(r"(?!\Z)([^\n]*)\n?")
_LINE_END = re.compile(r"\r+\n|\r")


def read_bytes(path: Path, max_bytes: int) -> bytes:
    """Return the file's bytes. The path `-` is standard input."""
    raw = bytearray()
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            # In parts, since one read would reserve memory for the whole limit.
            while len(raw) <= max_bytes and (part := file.read(_READ_BYTES)):
                raw += part
    except OSError as error:
        raise UsageError(f"cannot be read: {error.strerror}.", "check the path.", str(path)) from error
    if len(raw) > max_bytes:
        raise UsageError(f"is larger than {max_bytes / 2**20:.3g} MiB.", "split it into smaller files.", str(path))
    return bytes(raw)


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """Return the file's text with `\\n` line ends."""
    from charset_normalizer import from_bytes

    raw = read_bytes(path, max_bytes)
    # With no threshold, every encoding that can decode the file is a match.
    matches = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    text = str(match or "").rstrip("\0\x1a")
    if "\0" in text or raw.startswith(_NOT_TEXT):
        cause = "is not a text file, or is UTF-16 without a byte order mark."
        raise UsageError(cause, "save it as plain text or CSV, in UTF-8.", str(path))
    if match is None or (match.encoding == "cp1252" and _NOT_WESTERN.search(raw)):
        line = raw.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        cause = "the line is not valid UTF-8, and the file's encoding cannot be told."
        raise UsageError(cause, "correct the line, or save the file as UTF-8.", f"{path}:{line}")
    return _LINE_END.sub("\n", text.replace("\ufeff", ""))


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line with its number, without holding them all."""
    return enumerate((line[1] for line in _LINE.finditer(text)), 1)


def read_lines(path: Path) -> list[tuple[int, str]]:
    """Return each line that is not blank, with its number."""
    return [(number, line) for number, line in numbered_lines(read_text(path)) if line.strip()]


def odd_character(character: str) -> str:
    """For a parser's message: the name of a character that looks like a plain one, as word processors put in."""
    return "" if character.isascii() else f", where it has a {unicodedata.name(character, 'character').lower()}"
