"""The answer of the tool `changes`."""

from itertools import islice

from threshr.operations.times import moment
from threshr.output.markdown import fenced
from threshr.output.wording import counted, shortened, value_in_words
from threshr.records.changes import PageChange
from threshr.records.reasons import in_words
from threshr.web.assistant.writing import MAX_LINE, link, quoted
from threshr.web.shown import ShownCrawl

MAX_PAGES = 50
MAX_LINES, MAX_LINES_ALONE = 6, 100  # of a page's differences, among other pages and on its own


def changes(shown: ShownCrawl, since: str, url: str, limit: int, offset: int) -> str:
    diff = shown.crawl.diff(url or None, since=moment(since, "since") if since else None)
    found = list(islice(diff, offset, offset + limit + 1))
    if not found:
        hint = "Give a lower offset." if offset else 'Give an earlier `since`, such as "30d", to look further back.'
        return f"No {'further ' * bool(offset)}page changed {'since then' if since else 'in the last run'}. {hint}"
    told = [_change(one, is_alone=bool(url)) for one in found[:limit]]
    return "\n\n".join([*told, *[f"For more, give offset={offset + limit}."] * (len(found) > limit)])


def _change(change: PageChange, *, is_alone: bool) -> str:
    why = f": {in_words(change.reason)}" if change.reason else ""
    parts = [f"{link(change.title, change.url)} was {change.change} on {change.changed_at:%Y-%m-%d}{why}"]
    if change.change != "edited":
        return parts[0]
    most = MAX_LINES_ALONE if is_alone else MAX_LINES
    fields = [
        f"- {quoted(name)}: {quoted(value_in_words(old))} → {quoted(value_in_words(new))}"
        for name, (old, new) in change.fields.items()
    ]
    lines = [line for line in change.diff.split("\n") if line[1:] and line[0] != "@"]
    parts += ["\n".join(fields[:most]), fenced("\n".join(shortened(one, 2 * MAX_LINE) for one in lines[:most]), "diff")]
    if left_out := len(fields[most:]) + len(lines[most:]):
        parts.append(f"And {counted(left_out, 'more line')}{'.' if is_alone else ': give this `url` for them.'}")
    return "\n\n".join(filter(None, parts))
