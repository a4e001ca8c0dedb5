"""For each host, what a reviewer would look at to tell whether it was read rightly."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from threshr.execution.workspace import Workspace
from threshr.frontier.budgets import with_budgets
from threshr.frontier.due import as_of_run
from threshr.operations.alarms import MAX_TITLE_CHARS, Alarm, alarms, is_users_wish
from threshr.operations.health import Health
from threshr.output.wording import counted, shortened
from threshr.records.reasons import in_words
from threshr.records.reviews import ColumnShare, Finding, HostReview
from threshr.rounds.figures import examining, store_figures
from threshr.store.sql_files import no_rows
from threshr.store.tables import Tables

MAX_FINDINGS, MAX_TABLES = 10, 20  # of each topic, and of a host
_LEFT_OUT_AS = {"copy": "a copy", "view": "a view", "utility": "utility", "soft_404": '"not found"'}


def reviews(tables: Tables, hosts: Sequence[str], found: Iterable[Alarm]) -> tuple[HostReview, ...]:
    """`tables` has the budgets."""
    if not hosts:
        return ()
    tables = examining(tables, tables.put({"host": "text"}, [(host,) for host in hosts]))
    problems, findings, columns = defaultdict(list), defaultdict(list), defaultdict(list)
    sizes = {row["host"]: row for row in tables.rows("review/review_hosts")}
    for alarm in found:
        problems[alarm.host].append(alarm.words)
    for row in tables.rows("review/review_findings", max_rows=MAX_FINDINGS):
        findings[row["host"]].append(_finding(row))
    for row in tables.rows("review/close_verdicts", max_rows=MAX_FINDINGS):
        findings[row["host"]].append(_close_verdict(row))
    # The layouts cost a reading of every cell, so they are asked for only if a run has not stored them.
    has_changed = tables.has_rows("host_changes", "has_changed")
    shown = tables["shown_columns"] if has_changed else no_rows({"host": "text", "key": "text", "position": "bigint"})
    for row in tables.rows("review/review_columns", newly_shown_columns=shown, max_rows=MAX_TABLES):
        is_wished = is_users_wish(tables.value("settings"), row["table_name"], row["column_name"], row["user_names"])
        if row["filled"] or not is_wished:
            columns[row["host"]].append(_column(row, sizes[row["host"]]["last_run_at"] is not None, is_wished))
    return tuple(
        HostReview(
            **sizes[host],
            problems=tuple(problems[host]),
            findings=tuple(findings[host]),
            columns=tuple(columns[host]),
        )
        for host in hosts
    )


def review_of(workspace: Workspace, host: str) -> HostReview:
    with workspace.reading() as tables:
        tables = with_budgets(tables)
        [review] = reviews(tables, [host], alarms(tables, Health(tables, workspace.clock()).down_hosts()))
        return review


def accept(workspace: Workspace) -> None:
    """Make the crawl as it is the last run, so that nothing has fallen since. The caller holds the lease."""
    with workspace.tables() as tables:
        store_figures(as_of_run(tables, workspace.clock()), accepts=True)


def _finding(row: dict[str, Any]) -> Finding:
    subject = row["subject"]
    match row["topic"]:
        case "nearly_empty":
            kind = ("content page" if subject == "content" else "listing") + "s" * (row["count"] > 1)
            words = f"{kind} with under 50 characters besides the title"
        case "shared_title":
            words = f'titled "{shortened(subject, MAX_TITLE_CHARS)}"' if subject else "with no title"
        case _:
            words = in_words(subject)
    return Finding(row["topic"], subject, row["count"], words, tuple(row["examples"]))


def _close_verdict(row: dict[str, Any]) -> Finding:
    """The amount is that of the group's closest page, which is its first example."""
    amount, is_one = counted(row["amount"], "character"), row["count"] == 1
    at_most = amount if is_one else f"up to {amount}"
    match row["verdict"]:
        case "retired":
            evidence = f"{row['amount']:,} of {row['tried']:,} tries gave content"
            words = f"left unfetched with the pattern {row['pattern']}, where {evidence}"
        case "listing":
            words = f"taken for a listing, in spite of {at_most} of own prose"
        case "content":
            words = f"not taken for a listing, in spite of {at_most} quoted from other pages"
        case "variant":
            words = f"not taken for a copy, with {amount if is_one else f'as few as {amount}'} of own text"
        case verdict:
            words = f"left out as {_LEFT_OUT_AS[verdict]}, in spite of {at_most} of own text"
    return Finding("close_verdict", row["verdict"], row["count"], words, tuple(row["examples"]))


def _column(row: dict[str, Any], has_last_run: bool, is_wished: bool) -> ColumnShare:
    return ColumnShare(
        row["table_name"],
        row["column_name"],
        row["row_count"],
        row["filled"] / max(row["row_count"], 1),
        row["last_filled"] / row["last_rows"] if has_last_run and row["last_rows"] else None,
        row["has_fallen"] and not is_wished,
        row["example"],
    )
