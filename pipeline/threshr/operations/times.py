"""Read a time as a user types it."""

import re
from datetime import UTC, datetime, timedelta

from threshr.errors import UsageError
from threshr.output.wording import shortened

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def moment(text: str, option: str = "--since") -> datetime:
    if span := re.fullmatch(r"(\d{1,4})([smhdw])", text):
        return datetime.now(UTC) - timedelta(**{_UNITS[span[2]]: int(span[1])})
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        fix = "write it as 2031-05-17, as 2031-05-17T08:00+02:00, or as an age such as 12h. Without a zone it is UTC."
        raise UsageError(f'{option}: "{shortened(text, 100)}" is not a time.', fix) from None
