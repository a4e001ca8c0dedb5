"""`threshr status`."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click
import msgspec

from threshr.cli.options import folder_option, json_option, set_option
from threshr.cli.output import fact_lines, local_time
from threshr.cli.reporting import skipped_lines
from threshr.cli.reviews import brief_reviews, full_review
from threshr.errors import UsageError
from threshr.output.wording import counted
from threshr.records.printable import printable
from threshr.records.reasons import down_in_words, in_words
from threshr.records.reports import Harvest, Status
from threshr.store.folder import CrawlFolder

_ROUNDS_SHOWN, _HOSTS_SHOWN = 8, 50


@click.command()
@click.option("--check", is_flag=True, help="Print only problems, and exit with 1 if there are any.")
@click.option("--host", metavar="HOST", help="Show this host's review in full, and nothing else.")
@click.option("--accept", is_flag=True, help="Take what has fallen since the last run as right, which ends its alarm.")
@json_option
@folder_option
@set_option
def status(folder: Path, settings: dict[str, str], check: bool, host: str | None, accept: bool, as_json: bool) -> None:
    """Show the crawl at a glance with a review of each host, or check its health."""
    from threshr.execution.workspace import Workspace
    from threshr.operations import review
    from threshr.operations.status import status as status_of
    from threshr.rounds.writing import writing

    if host is not None and (check or accept):
        raise UsageError("--check and --accept are for the whole crawl.", "leave out --host.")
    workspace = Workspace.open(CrawlFolder(folder), settings)
    if accept:
        with writing(workspace, between_rounds=True):
            review.accept(workspace)
    now = status_of(workspace, with_reviews=as_json or not check, host=host)
    problems = [f"problem: {problem}" for problem in now.problems]
    if as_json:
        click.echo(msgspec.json.encode(now))
    elif shown := problems if check else list(full_review(now.reviews[0])) if host else [*_lines(now), *problems]:
        click.echo(printable("\n".join(shown)))
    sys.exit(1 if check and problems else 0)


def _lines(now: Status) -> list[str]:
    facts = {
        "Searchable pages": f"{now.pages:,}, on {counted(now.hosts, 'host')}",
        "Known URLs": f"{now.known_urls:,}: {now.due:,} due, {now.failing:,} failing",
        "Rounds": f"{now.rounds:,}, the last at {local_time(now.last_round_at)}" if now.rounds else "none yet",
        "Paused": now.paused_at and f"since {local_time(now.paused_at)}; `threshr resume` ends it",
        "Next fetch": not now.paused_at and ("now" if now.due else local_time(now.next_fetch_at)),
        "Harvest rate": _harvest(now.harvest),
        "Being written by": now.writer,
        "Pending": "; ".join(now.pending),
        "Stopped, since": "; ".join(now.limits),
        "Paused hosts": len(now.paused_hosts),
    }
    lines = [*fact_lines(facts), *_host_lines(now)]
    lines += ["Not in the index:", *skipped_lines(now.skipped)] if now.skipped else []
    lines += brief_reviews(now.reviews)
    lines += [f"warning: {warning}" for warning in now.warnings]
    return lines + [f"note: {error.in_words()}" for error in now.errors if not error.is_ours]


def _host_lines(now: Status) -> Iterator[str]:
    if now.host_health:
        yield "Hosts, worst first:\n  pages  waiting  failing"
    for one in now.host_health[:_HOSTS_SHOWN]:
        trouble = f": {in_words(one.reason)}" if one.reason and (one.is_down or one.failing) else ""
        down = f" {down_in_words(one.reason)}" if one.is_down else ""
        beyond = f" ({one.beyond_budget:,} beyond the budget)" if one.beyond_budget else ""
        yield f"{one.pages:>7,}{one.waiting:>9,}{one.failing:>9,}  {one.host}{down}{trouble}{beyond}"
    if now.host_health[_HOSTS_SHOWN:]:
        yield "For the others: threshr sql 'from hosts'"


def _harvest(rounds: tuple[Harvest, ...]) -> str:
    if not rounds:
        return ""
    pages, relevant = sum(one.pages for one in rounds), sum(one.relevant for one in rounds)
    recent = ", ".join(f"{one.round}: {one.relevant / one.pages:.0%}" for one in rounds[-_ROUNDS_SHOWN:])
    return f"{relevant / pages:.0%} of {counted(pages, 'page')}; by round, {recent}"
