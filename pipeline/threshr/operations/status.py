"""The crawl at a glance, and whether it is healthy."""

from collections import Counter
from collections.abc import Iterator

from threshr.execution.workspace import Workspace
from threshr.frontier.budgets import spent_budgets, with_budgets
from threshr.frontier.host_tables import unused_host_tables
from threshr.operations.alarms import alarms
from threshr.operations.health import MAX_FAILING_SHARE, Health, at_most
from threshr.operations.review import reviews
from threshr.operations.rules import unmatched_rules
from threshr.output.wording import counted
from threshr.records.reasons import in_words
from threshr.records.reports import ErrorCount, Harvest, PausedHost, Skipped, Status
from threshr.rounds.pending_work import PendingWork
from threshr.store.lease import current_holder
from threshr.store.pause import paused_since
from threshr.store.segments import open_segments
from threshr.store.tables import Tables

OVERDUE_SECONDS = 2 * 24 * 3600
_NEED_THE_USER = ("needs_browser", "session_lost", "session_unchecked")
_MAY_PASS = ("not_rendered", "partly_rendered", "render_incomplete")
_MAX_LOSSES = 10
MAX_REVIEWS = 50


def status(workspace: Workspace, *, with_reviews: bool = False, host: str | None = None) -> Status:
    """The reviews take longer than the rest, and fail no check. A `host` is the only one that is reviewed."""
    folder, now, holder = workspace.folder, workspace.clock(), current_holder(workspace.folder)
    with workspace.reading() as tables:
        tables = with_budgets(tables)
        for files in (tables.commit.files, *(segment.files() for segment in open_segments(folder, tables.commit))):
            folder.check(file for of_table in files.values() for file in of_table)
        counts = tables.row("report/status", now=now, overdue_seconds=OVERDUE_SECONDS)
        overdue, tried = counts.pop("overdue"), counts.pop("tried")
        pending = PendingWork(workspace, tables, now)
        errors = tuple(ErrorCount(**row) for row in tables.rows("report/errors"))
        health, limits = Health(tables, now), tuple(spent_budgets(tables))
        paused_at, idle_for = paused_since(folder), now - (counts["last_round_at"] or now)
        is_idle = not holder and not paused_at and idle_for.total_seconds() > OVERDUE_SECONDS
        found, reviewed = list(alarms(tables, health.down_hosts())), []
        if host is not None:
            reviewed = [host.strip().lower()]
            health.check_host(reviewed[0])
        elif with_reviews:
            reviewed = [*dict.fromkeys([*(one.host for one in found), *health.largest_hosts(MAX_REVIEWS)])]
        problems = {
            "the crawl holds no searchable page": not counts["pages"],
            f"{counts['failing']:,} of {tried:,} URLs are failing": counts["failing"] > MAX_FAILING_SHARE * tried,
            f"the deletion of {counts['held']:,} pages is held": counts["held"],
            f"{overdue:,} URLs have been due for over two days, with no round since": overdue and is_idle,
        }
        return Status(
            **counts,
            due=pending.due_urls,
            rounds=tables.commit.rounds,
            skipped=skipped_urls(tables),
            harvest=harvest_by_round(tables) if workspace.settings.focus.is_set else (),
            writer=str(holder or ""),
            problems=(
                *(problem for problem, holds in problems.items() if holds),
                # While a writer is at work, the index and the webhook are behind as a matter of course.
                *(() if holder else _backlogs(pending)),
                *fetch_warnings(tables, _NEED_THE_USER),
                *health.dead_sites(),
                *health.paused_sites(),
                *at_most([one.words for one in found], "such problems: `threshr status --host HOST` has a host's own"),
                *unmatched_rules(tables),
                *(error.in_words() for error in errors if error.is_ours),
            ),
            pending=pending.in_words(with_index=not holder),
            errors=errors,
            paused_hosts=tuple(PausedHost(**row) for row in tables.rows("report/paused_hosts", now=now)),
            host_health=health.worst_hosts(Counter(one.host for one in found)),
            limits=limits,
            warnings=(*unused_host_tables(workspace.settings, tables), *truncation_warnings(tables)),
            paused_at=paused_at,
            reviews=reviews(tables, reviewed[:MAX_REVIEWS], found),
        )


def skipped_urls(tables: Tables) -> tuple[Skipped, ...]:
    return tuple(Skipped(**row) for row in with_budgets(tables).rows("report/skipped"))


def fetch_warnings(tables: Tables, reasons: tuple[str, ...] = (*_NEED_THE_USER, *_MAY_PASS)) -> tuple[str, ...]:
    """What went wrong with pages that may be in the index all the same."""
    rows = tables.rows("fetch/warnings", reasons=list(reasons))
    return tuple(f"{row['count']:,} of the URLs: {in_words(row['reason'])}, e.g. {row['example']}" for row in rows)


def truncation_warnings(tables: Tables) -> tuple[str, ...]:
    rows = tables.rows("report/truncated", max_rows=_MAX_LOSSES)
    return tuple(f"{_and_more(row['example'], row['count'])}: {row['loss']}" for row in rows)


def _and_more(example: str, count: int) -> str:
    return f"{example} and {count - 1:,} more" if count > 1 else example


def harvest_by_round(tables: Tables) -> tuple[Harvest, ...]:
    return tuple(Harvest(**row) for row in tables.rows("focus/harvest"))


def _backlogs(pending: PendingWork) -> Iterator[str]:
    if pending.index_problem:
        yield f"the index cannot be trusted: {pending.index_problem}"
    elif pending.index_changes:
        yield f"the index is {pending.index_changes:,} changes behind"
    if count := pending.unsent_messages:
        yield f"{counted(count, 'message')} {'has' if count == 1 else 'have'} not reached the webhook"
