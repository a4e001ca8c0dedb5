"""Tell what a site changed in a page from what threshr now reads differently.

An earlier body has two readings: as it was last parsed, and under today's template and settings. The first misleads
once the template has improved, and the second once the site has another design. What differs in both is a change.
"""

from typing import Any, NamedTuple

from threshr.pages.differences import Hunk, comparable_fields, field_changes, line_changes, lines_of

_MOVES_BY_ITSELF = {"modified"}  # many sites give the time of the request


class Reading(NamedTuple):
    text: str
    fields: dict[str, Any]

    @classmethod
    def of(cls, title: str, text: str, fields_json: str) -> "Reading":
        return cls(text, comparable_fields(title, fields_json))


NOTHING = Reading("", {})


def changes_between(earlier: Reading, later: Reading) -> tuple[dict[str, list[Any]], list[Hunk]]:
    fields, hunks = field_changes(earlier.fields, later.fields), line_changes(earlier.text, later.text)
    return (fields, hunks) if hunks or fields.keys() - _MOVES_BY_ITSELF else ({}, [])


def reconciled(stored: Reading, reread: Reading, later: Reading) -> Reading:
    """The earlier body's reading that differs from `later` only where both of its own do."""
    return Reading(_text(stored.text, reread.text, later.text), _fields(stored.fields, reread.fields, later.fields))


def _text(stored: str, reread: str, later: str) -> str:
    if stored in (reread, later):
        return stored
    hunks = line_changes(stored, later)
    removed, added = ({line for hunk in hunks for line in getattr(hunk, side)} for side in ("removed", "added"))
    lines, olds, at = list[str](), lines_of(reread), 0
    for hunk in line_changes(reread, later):
        lines += olds[at : hunk.old_start]
        at = hunk.old_start + len(hunk.removed)
        gone, come = removed.intersection(hunk.removed) - {""}, added.intersection(hunk.added) - {""}
        if len(gone) + len(come) == len({*hunk.removed, *hunk.added} - {""}):
            lines += hunk.removed
        else:
            lines += _amended(hunk, gone, come)
    return "\n".join([*lines, *olds[at:]])


def _amended(hunk: Hunk, gone: set[str], come: set[str]) -> list[str]:
    """The hunk's new lines, with those that are `gone` in the place of those that have `come`."""
    lost = [line for line in hunk.removed if line in gone]
    lines = []
    for line in hunk.added:
        if line not in come:
            lines.append(line)
        elif lost:
            lines.append(lost.pop(0))
    return [*lost, *lines]


def _fields(stored: dict[str, Any], reread: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
    values = {
        name: later.get(name) if later.get(name) in (stored.get(name), reread.get(name)) else value
        for name, value in (dict.fromkeys(later) | reread | stored).items()
    }
    return {name: value for name, value in values.items() if value is not None}
