"""Tell what a site changed in a page's content from all else that makes two stored versions of it differ.

An earlier body has two readings: as it was last parsed, and under today's template and settings. The first misleads
once the template has improved, and the second once the site has another design. What differs in both is a change.
"""

from collections.abc import Callable, Set
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from threshr.pages.banners import banner_lines, lines_around_text
from threshr.pages.clocks import clock_lines
from threshr.pages.differences import Hunk, comparable_fields, field_changes, line_changes, lines_of
from threshr.pages.process import Page

_MOVES_BY_ITSELF = {"modified"}  # many sites give the time of the request


class Reading(NamedTuple):
    text: str
    fields: dict[str, Any]

    @classmethod
    def of(cls, title: str, text: str, fields_json: str) -> "Reading":
        return cls(text, comparable_fields(title, fields_json))


NOTHING = Reading("", {})


@dataclass
class Body:
    fetched_at: datetime
    stands_alone: bool  # its host's other pages show that it has no banner which is new to them all
    _read: Callable[[], Page]
    host_lines: Set[str] = frozenset()  # those that came or went on all pages of a host with no template

    @cached_property
    def page(self) -> Page:
        """Under today's template and settings."""
        return self._read()


def changes_between(earlier: Reading, later: Reading) -> tuple[dict[str, list[Any]], list[Hunk]]:
    fields, hunks = field_changes(earlier.fields, later.fields), line_changes(earlier.text, later.text)
    is_change = _lines_in(hunks) or fields.keys() - _MOVES_BY_ITSELF
    return (fields, hunks) if is_change else ({}, [])


def as_compared(earlier: Reading, later: Reading, earlier_body: Body | None, later_body: Body | None) -> Reading:
    """The earlier reading, made like the later one wherever the content did not change."""
    if earlier_body is None or not any(changes_between(earlier, later)):
        return earlier
    (text, fields), parsed = earlier, earlier_body.page.parsed
    hunks, passing = line_changes(text, later.text), set[str]()
    if later_body:
        passing = clock_lines(hunks, earlier_body.fetched_at, later_body.fetched_at)
        for body, other in ((earlier_body, later_body), (later_body, earlier_body)):
            if later_body.host_lines:
                passing |= lines_around_text(body.page.cleaned) & later_body.host_lines
            if not body.stands_alone and _touch_an_end(hunks, later.text):
                passing |= banner_lines(body.page.cleaned, other.page.cleaned)
    if parsed.text:
        passing |= _lines_in(hunks) - _lines_in(line_changes(parsed.text, later.text))
        reread = comparable_fields(parsed.title, parsed.fields)
        fields = {
            name: later.fields.get(name) if later.fields.get(name) in (fields.get(name), reread.get(name)) else value
            for name, value in (dict.fromkeys(later.fields) | reread | fields).items()
        }
    return Reading(_without(passing, hunks, text), fields)


def _touch_an_end(hunks: list[Hunk], later: str) -> bool:
    """Only then is the later body worth reading for a banner."""
    return any(
        hunk.new_start == 0 or hunk.new_start + len(hunk.added) > later.count("\n") for hunk in hunks[:1] + hunks[-1:]
    )


def _lines_in(hunks: list[Hunk]) -> set[str]:
    return {line for hunk in hunks for line in hunk.removed + hunk.added if line}


def _without(passing: Set[str], hunks: list[Hunk], earlier: str) -> str:
    """The earlier text, with the hunks applied as far as they are of `passing` lines."""
    if not passing:
        return earlier
    lines, olds, at = list[str](), lines_of(earlier), 0
    for hunk in hunks:
        lines += olds[at : hunk.old_start]
        at = hunk.old_start + len(hunk.removed)
        if passing.isdisjoint(both := hunk.removed + hunk.added) and any(both):
            lines += hunk.removed
            continue
        # Those that are really gone take the places of those that have really come.
        lost = [line for line in reversed(hunk.removed) if line and line not in passing]
        for line in hunk.added:
            if not line or line in passing:
                lines.append(line)
            elif lost:
                lines.append(lost.pop())
        lines += reversed(lost)
    return "\n".join([*lines, *olds[at:]])
