"""Word a run's message for the webhook: as data, and as the `text` that Slack and its like show."""

import html
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import msgspec

from threshr.errors import UsageError
from threshr.execution.workspace import Workspace
from threshr.operations.change_conditions import meeting
from threshr.output.wording import printable_line, shortened
from threshr.records.changes import PageChange, RunOutcome

MAX_CHANGES, MAX_FIELDS = 100, 20
MAX_DIFF_CHARS, MAX_VALUE_CHARS = 2000, 200
MAX_TEXT_CHARS, MAX_LINE_CHARS = 3000, 500  # Slack cuts a longer text into several messages
_MAX_PROBLEMS_IN_TEXT, _MAX_FIELDS_IN_TEXT = 5, 3


def message_about(
    workspace: Workspace, changes: Callable[[], Iterable[PageChange]], problems: tuple[str, ...]
) -> bytes | None:
    """None if there is nothing to tell."""
    try:
        counts, listed, left_out = _counted(meeting(changes(), workspace.settings.notify.where))
    except UsageError as error:  # as when a value cannot be cast. To tell nothing would lose the changes
        counts, listed, left_out = _counted(changes())
        problems = (f"notify.where was not applied, since {error.cause}", *problems)
    if not (counts or problems):
        return None
    outcome, name = RunOutcome(counts["added"], counts["edited"], counts["removed"], problems), workspace.folder.name
    data = {"crawl": name, "added": outcome.added, "edited": outcome.edited, "removed": outcome.removed}
    return msgspec.json.encode(
        {
            "text": _text(name, outcome, listed, is_whole=not left_out["changes"]),
            "mrkdwn": False,
            "unfurl_links": False,
            "unfurl_media": False,
            "type": "crawl.finished",
            "timestamp": workspace.clock(),
            "data": data | {"problems": problems, "changes": listed, "left_out": left_out},
        }
    )


def _counted(changes: Iterable[PageChange]) -> tuple[Counter[str], list[PageChange], dict[str, int]]:
    counts, listed, fields_left_out = Counter[str](), list[PageChange](), 0
    for one in changes:
        counts[one.change] += 1
        if len(listed) < MAX_CHANGES:
            fields = {name: list(map(_short, values)) for name, values in islice(one.fields.items(), MAX_FIELDS)}
            fields_left_out += len(one.fields) - len(fields)
            listed.append(
                replace(one, title=_short(one.title), fields=fields, diff=shortened(one.diff, MAX_DIFF_CHARS))
            )
    return counts, listed, {"changes": counts.total() - len(listed), "fields": fields_left_out}


def _short(value: Any) -> Any:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return value if len(text) <= MAX_VALUE_CHARS else shortened(text, MAX_VALUE_CHARS)


def _text(crawl: str, outcome: RunOutcome, listed: list[PageChange], *, is_whole: bool) -> str:
    """Slack reads `<` as the start of a link or a mention."""
    lines: list[str] = []
    for line in _lines(crawl, outcome, listed):
        escaped = html.escape(shortened(printable_line(line), MAX_LINE_CHARS), quote=False)
        if sum(map(len, lines)) + len(lines) + len(escaped) > MAX_TEXT_CHARS:
            is_whole = False
            break
        lines.append(escaped)
    return "\n".join(lines if is_whole else [*lines, "… and more: see threshr diff."])


def _lines(crawl: str, outcome: RunOutcome, listed: list[PageChange]) -> Iterator[str]:
    yield f"{crawl}: {outcome.changes_in_words()}" if listed else f"{crawl}:"
    yield from (f"New problem: {problem}" for problem in outcome.problems[:_MAX_PROBLEMS_IN_TEXT])
    if others := len(outcome.problems[_MAX_PROBLEMS_IN_TEXT:]):
        yield f"And {others:,} more new problems: see threshr status."
    for one in listed:
        fields = islice(one.fields.items(), _MAX_FIELDS_IN_TEXT) if one.change == "edited" else ()
        moves = "; ".join(f"{name}: {_shown(old)} → {_shown(new)}" for name, (old, new) in fields)
        moves += "; …" * (bool(moves) and len(one.fields) > _MAX_FIELDS_IN_TEXT)
        yield f"{one.change.capitalize()}: {one.title} {one.url} {moves}"


def _shown(value: Any) -> str:
    return "(none)" if value is None else shortened(value if isinstance(value, str) else json.dumps(value), 60)
