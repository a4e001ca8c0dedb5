"""`threshr diff`."""

import json
import sys
from collections import Counter
from collections.abc import Iterator

import click
import msgspec

from threshr.cli.options import with_crawl
from threshr.cli.output import local_time, say
from threshr.crawl import Crawl
from threshr.operations.times import moment
from threshr.output.wording import value_in_words
from threshr.records.changes import PageChange, RunOutcome
from threshr.records.printable import printable
from threshr.records.reasons import in_words

_COLOURS = {"-": "red", "+": "green", "@": "cyan"}
_EXAMPLES = """\b
Examples:
  threshr diff                                       # what the last run found
  threshr diff https://example.org/plans --since 30d
  threshr diff --where "new.price::double < old.price::double" --format jsonl
  threshr crawl && threshr diff --exit-code          # for cron
"""


@click.command(epilog=_EXAMPLES)
@click.argument("url", required=False)
@click.option("--since", metavar="TIME", help="2031-05-17T08:00Z, or 12h, 7d. Default: the last run.")
@click.option("--cursor", metavar="CURSOR", help="Since the diff or the export that ended with it, or `start`.")
@click.option("--where", metavar="SQL", help="Only changes that meet this condition, as in notify.where.")
@click.option("--format", type=click.Choice(["text", "jsonl"]), default="text", help="Default: text.")
@click.option("--exit-code", is_flag=True, help="Exit with 1 if anything changed.")
@with_crawl
def diff(
    crawl: Crawl,
    url: str | None,
    since: str | None,
    cursor: str | None,
    where: str | None,
    format: str,
    exit_code: bool,
) -> None:
    """Show how pages changed on their sites: each field's old and new value, and the lines of text that differ."""
    changes = crawl.diff(url, since=None if since is None else moment(since), cursor=cursor, where=where)
    counts = Counter[str]()
    for change in changes:
        counts[change.change] += 1
        if format == "jsonl":
            click.echo(msgspec.json.encode(change))
        else:
            click.echo("\n".join(_lines(change, is_alone=url is not None)))
    if cursor is not None:
        click.echo(json.dumps({"cursor": changes.cursor}) if format == "jsonl" else f"cursor: {changes.cursor}")
    # Cron mails whatever is printed.
    if format == "text" and (counts or not exit_code):
        needs_hint = not counts and since is None and cursor is None
        hint = " That is since the last run began; --since 30d looks further back." * needs_hint
        say(RunOutcome(counts["added"], counts["edited"], counts["removed"]).changes_in_words() + hint)
    sys.exit(1 if exit_code and counts else 0)


def _lines(change: PageChange, *, is_alone: bool) -> Iterator[str]:
    """Among others, a page that came or went has only its heading."""
    why = f": {in_words(change.reason)}" if change.reason else ""
    yield click.style(printable(f"{change.change} {change.url}{why}"), bold=True)
    yield printable(f"  {change.title[:200]} ({local_time(change.changed_at)})")
    if change.change != "edited" and not is_alone:
        return
    if change.change == "edited" and not (change.fields or change.diff):
        yield "  Its earlier version was not kept."
    for name, (old, new) in change.fields.items():
        yield printable(f"  {name}: {value_in_words(old)} -> {value_in_words(new)}")
    for line in change.diff.split("\n")[:-1]:
        if line[1:]:
            yield click.style(printable(line), fg=_COLOURS[line[0]])
    yield ""
