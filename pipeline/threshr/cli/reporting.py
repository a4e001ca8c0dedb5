"""The summary that ends a run."""

import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from threshr.cli.options import dir_flag
from threshr.cli.output import say
from threshr.output.wording import counted
from threshr.records.reasons import in_words
from threshr.records.reports import CrawlReport, IndexReport, Refusal, Skipped

_MAX_REASONS = 8
_MAX_REFUSALS = 20
_USUAL = ("out_of_scope", "not_text", "redirected", "sitemap", "feed")  # of any crawl, and no loss to it


def print_report(report: CrawlReport, folder: str | Path) -> None:
    totals, outcome, where = report.totals, report.outcome, dir_flag(folder)
    if report.rounds:
        names = ("fetched", "unchanged", "redirected", "gone", "skipped", "failed")
        counts = ", ".join(f"{getattr(totals, name):,} {name}" for name in names if getattr(totals, name))
        say(f"{counted(report.rounds, 'round')} in {report.seconds:.1f} s: {counts or 'no answer'}.")
    else:
        say(
            "Nothing was fetched."
            if report.due or report.paused_hosts or report.limits
            else "Nothing is due. --refetch fetches every known URL again."
        )
    say(f"The crawl holds {counted(report.pages, 'searchable page')}.")
    if outcome.edited or outcome.removed or outcome.added != report.pages:
        shows = f" To see how: threshr diff{where}" * bool(outcome.added or outcome.edited or outcome.removed)
        say(outcome.changes_in_words() + shows)
    if report.relevant_pages is not None:
        say(f"On the subject: {report.relevant_pages:,}. To export them: threshr export --where is_relevant{where}")
    # The rest was said by an earlier run.
    news = report.outcome.reasons if report.pages else [one.reason for one in report.skipped]
    if skipped := sorted((one for one in report.skipped if one.reason in news), key=lambda one: one.reason in _USUAL):
        say("\n".join(["Not in the index:", *skipped_lines(skipped[:_MAX_REASONS])]))
    if report.refusals and "harmful_link" in news:
        say("\n".join(refusal_lines(report.refusals[:_MAX_REFUSALS])))
        if others := sum(one.count for one in report.refusals[_MAX_REFUSALS:]):
            query = "from urls where reason = 'harmful_link'"
            say(f'{others:>7,}  more; for all of them: threshr sql "{query}"{where}')
    patterns = () if {"retired_pattern", "alias"}.isdisjoint(news) else report.patterns
    if patterns:
        say(f"URL patterns that were learnt; for all of them: threshr sql 'from url_patterns'{where}")
    for one in patterns:
        learnt = "changes nothing" if one.verdict == "alias" else f"gave too little in {one.tried:,} tries"
        say(f"{one.unfetched:>7,}  unfetched: {one.host}{one.pattern} {learnt}")
    if totals.held:
        say(f"warning: {counted(totals.held, 'page')} vanished or changed all at once, so their deletion is held.")
        say(f"  If that was meant: threshr remove --held{where}")
    for host in report.paused_hosts[:_MAX_REASONS]:
        if any(warning.startswith(f"{host.host} is down") for warning in report.warnings):
            continue
        say(f"warning: {host.host} is paused, with {counted(host.waiting, 'URL')} waiting: {in_words(host.reason)}")
    for warning in (*report.warnings, *(error.in_words() for error in report.errors), outcome.webhook_failure):
        if warning and warning not in outcome.problems:
            say(f"warning: {warning}")
    print_index_trouble(report.index)
    for problem in outcome.problems:
        say(f"new problem: {problem}")
    if outcome.old_problems:
        say(f"Still there: {counted(outcome.old_problems, 'earlier problem')}. To see: threshr status --check{where}")
    for limit in report.limits:
        say(f"Stopped: {limit}.")
    if report.due:
        say(f"Next: threshr crawl{where}")
    elif report.pages:
        say(f'Next: threshr search "some words"{where}')
    elif report.skipped:
        say(f"Next: threshr explain {shlex.quote(report.skipped[0].example)}{where}")
    else:
        say(f"Next: threshr crawl https://example.org{where}")


def print_index_trouble(report: IndexReport) -> None:
    if report.unavailable:
        say(f"warning: the pages are saved, and the next run will index them: {report.unavailable}")
    if report.failed:
        say(f"warning: the index refused {counted(report.failed, 'page')}, which the next run sends again:")
        say("\n".join(f"  {url}: {why}" for url, why in report.failures.items()))


def refusal_lines(refusals: Iterable[Refusal], heading: str = "Not requested, since it") -> Iterator[str]:
    yield f"{heading} may change something. If it only reads, add its rule to scope.rules:"
    for one in refusals:
        yield f"{one.count:>7,}  {one.example[:200]}: {one.sign}"
        yield f"         '{one.rule}'"


def skipped_lines(skipped: Iterable[Skipped]) -> list[str]:
    return [f"{one.count:>7,}  {in_words(one.reason)}, e.g. {one.example[:100]}" for one in skipped]
