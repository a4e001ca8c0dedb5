"""How two readings of a page differ: in the lines of their text, and in their fields."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from rapidfuzz.distance import Indel

# Aligning takes a bit of memory for each pair of lines. Past this many pairs, all lines between the first and the last
# difference count as replaced.
MAX_LINE_PAIRS = 2**30
_RAW_DATA = "structured"  # what it says of the page is in the other fields


class Hunk(NamedTuple):
    """Neighbouring lines that differ, and how many lines of each text come before them."""

    old_start: int
    new_start: int
    removed: list[str]
    added: list[str]


def lines_of(text: str) -> list[str]:
    return text.split("\n") if text else []


def line_changes(old: str, new: str) -> list[Hunk]:
    """The fewest lines that turn one text into the other."""
    olds, news = lines_of(old), lines_of(new)
    # A line that only one text has is in no alignment, and leaving those out keeps most large texts within the limit.
    shared = {line: number for number, line in enumerate(set(olds) & set(news))}
    old_places, new_places = ([at for at, line in enumerate(lines) if line in shared] for lines in (olds, news))
    pairs = _aligned([shared[olds[at]] for at in old_places], [shared[news[at]] for at in new_places])
    hunks, old_at, new_at = [], 0, 0
    for old_end, new_end in [*((old_places[a], new_places[b]) for a, b in pairs), (len(olds), len(news))]:
        if old_at < old_end or new_at < new_end:
            hunks.append(Hunk(old_at, new_at, olds[old_at:old_end], news[new_at:new_end]))
        old_at, new_at = old_end + 1, new_end + 1
    return hunks


def _aligned(old: list[int], new: list[int]) -> list[tuple[int, int]]:
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    if (len(old) - head - tail) * (len(new) - head - tail) > MAX_LINE_PAIRS:
        runs = [(0, 0, head), (len(old) - tail, len(new) - tail, tail)]
    else:
        runs = [(run.a, run.b, run.size) for run in Indel.editops(old, new).as_matching_blocks()]
    return [(a + step, b + step) for a, b, size in runs for step in range(size)]


def _shared_start(old: list[int], new: list[int]) -> int:
    return next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))


def unified(hunks: Iterable[Hunk]) -> str:
    """As `diff -U0` writes them, without the files' names."""
    lines = []
    for old_start, new_start, removed, added in hunks:
        lines.append(f"@@ -{old_start + bool(removed)},{len(removed)} +{new_start + bool(added)},{len(added)} @@")
        lines += [*(f"-{line}" for line in removed), *(f"+{line}" for line in added)]
    return "".join(f"{line}\n" for line in lines)


def comparable_fields(title: str, fields_json: str) -> dict[str, Any]:
    """The title and the fields, with each attribute under the name that an export gives it."""
    fields = {"title": title} | json.loads(fields_json)
    fields.pop(_RAW_DATA, None)
    if isinstance(fields.get("attributes"), dict):
        fields |= {f"attributes.{name}": value for name, value in fields.pop("attributes").items()}
    return fields


def field_changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The old and the new value of each field that differs. One that a reading lacks is None."""
    return {name: [old.get(name), new.get(name)] for name in {**old, **new} if old.get(name) != new.get(name)}
