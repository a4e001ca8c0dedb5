"""Know a clock in a page's text: in both versions it shows the time of the fetch, in one time zone."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import product
from typing import NamedTuple

from threshr.pages.differences import Hunk

MAX_DRIFT = 90  # seconds
MAX_LINE_CHARS, MAX_LINES = 300, 20  # a clock's line is short, and a page has few
_TIME = re.compile(r"(?<![\d:])(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)?(?![\d:])(?: ?[ap]\.?m\b)?", re.I)
_HALF_DAY, _ZONE_STEP = 12 * 3600, 1800


class _Timed(NamedTuple):
    line: str
    zone: int  # in which its time is that of the fetch
    other_words: list[str]  # than its time and its date
    is_round: bool


def clock_lines(hunks: list[Hunk], earlier: datetime, later: datetime) -> set[str]:
    """The lines that differ in nothing but such a time, and in the dates of the two fetches."""
    olds = _timed((line for hunk in hunks for line in hunk.removed), earlier)
    news = _timed((line for hunk in hunks for line in hunk.added), later)
    return {
        line
        for old, new in product(olds, news)
        # Opening hours that move from 9:00 to 10:00 must not pass for the clock of an hourly crawl.
        if (old.zone, old.other_words) == (new.zone, new.other_words) and not (old.is_round and new.is_round)
        for line in (old.line, new.line)
    }


def _timed(lines: Iterable[str], fetched_at: datetime) -> list[_Timed]:
    days = (fetched_at + timedelta(hours=hours) for hours in (-12, 0, 14))
    of_day = set(_words(" ".join(f"{day:%Y %y %m %d %a %A %b %B} {day.month} {day.day}" for day in days)))
    found = []
    for line in lines:
        if len(line) > MAX_LINE_CHARS or len(times := _TIME.findall(line)) != 1:
            continue
        hours, minutes, seconds = (int(part or 0) for part in times[0])
        ahead = 3600 * hours + 60 * minutes + seconds - fetched_at.timestamp()
        zone, drift = divmod((ahead + MAX_DRIFT) % _HALF_DAY, _ZONE_STEP)
        words = _words(_TIME.sub(" ", line))
        if drift <= 2 * MAX_DRIFT:
            others = [word for word in words if word not in of_day] if str(fetched_at.year) in words else words
            found.append(_Timed(line, int(zone), others, not (times[0][2] or minutes % 5)))
    return found[:MAX_LINES]


def _words(text: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d]+", text)
