"""Read the text files that people write, however their editor or spreadsheet saved them."""

import codecs
import re
import sys
from pathlib import Path

from threshr.errors import UsageError

MAX_BYTES = 512 * 2**20
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TEXT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"%PDF")
_LINE_END = re.compile(r"\r+\n|\r")


def read_bytes(path: Path, max_bytes: int) -> bytes:
    """The path `-` is standard input."""
    try:
        if str(path) == "-":
            raw = sys.stdin.buffer.read(max_bytes + 1)
        else:
            with path.open("rb") as file:
                raw = file.read(max_bytes + 1)
    except OSError as error:
        raise UsageError(f"cannot be read: {error.strerror}.", "check the path.", str(path)) from error
    if len(raw) > max_bytes:
        raise UsageError(f"is larger than {max_bytes / 2**20:.3g} MiB.", "split it into smaller files.", str(path))
    return raw


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """Return the file's text with `\\n` line ends."""
    raw = read_bytes(path, max_bytes)
    text = _decode(raw).rstrip("\0\x1a")
    if "\0" in text or raw.startswith(_NOT_TEXT):
        raise UsageError("is not a text file.", "save it as plain text or CSV, in UTF-8.", str(path))
    return _LINE_END.sub("\n", text.replace("\ufeff", ""))


def read_lines(path: Path) -> list[tuple[int, str]]:
    """Return each line that is not blank, with its number."""
    return [(number, line) for number, line in enumerate(read_text(path).split("\n"), 1) if line.strip()]


def _decode(raw: bytes) -> str:
    for mark, encoding in _MARKS:
        if raw.startswith(mark):
            return raw.decode(encoding, errors="replace")
    head = raw[:200]
    for nulls, encoding in ((head[1::2], "utf-16-le"), (head[0::2], "utf-16-be")):
        if nulls.count(0) > len(nulls) / 2:
            return raw.decode(encoding, errors="replace")
    try:
        return raw.decode("utf-8")
    except UnicodeDecodeError:
        return raw.decode("cp1252", errors="replace")
