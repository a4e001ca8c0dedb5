"""Find the line of threshr.toml that an error is about."""

import json
import re

from threshr.settings.keys import Key, split_key


def line_holding(text: str, value: str) -> int:
    spellings = (json.dumps(value, ensure_ascii=False)[1:-1] + '"', f"{value}'") if value else ()
    lines = ((n, line) for n, line in enumerate(text.split("\n"), 1) if not line.lstrip().startswith("#"))
    return next((number for number, line in lines if any(spelling in line for spelling in spellings)), 0)


def line_of(text: str, key: Key) -> int:
    """The line that writes most of `key`, or 0. tomllib keeps no positions."""
    table: Key = ()
    for number, line in enumerate(text.split("\n"), 1):
        if header := re.match(r"\s*\[+([^\]=]+)\]+\s*(#|$)", line):
            written = table = split_key(header[1].strip())
        elif assignment := re.match(r"\s*([\w.\"' :-]+?)\s*=", line):
            written = table + split_key(assignment[1])
            if key[: len(written)] == written:
                return number
        else:
            continue
        if written[: len(key)] == key:
            return number
    return 0
