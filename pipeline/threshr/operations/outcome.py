"""End a run by telling what is new since the last one: to its caller, and to the webhook."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from threshr.execution.workspace import Workspace
from threshr.operations.diff import page_changes
from threshr.operations.webhook import webhook_of
from threshr.operations.webhook_message import message_about
from threshr.records.changes import PageChange, RunOutcome
from threshr.records.reports import IndexReport, Status
from threshr.store.last_run import LastRun, last_run, record_run
from threshr.store.sql_files import Relation, filtered

_FIGURE = re.compile(r"(?<![\w.:/-])\d[\d,]*%?(?![\w:/-]|\.\w)")  # but not a part of an address


def conclude(workspace: Workspace, now: Status, indexed: IndexReport) -> RunOutcome:
    """The caller holds the lease. What a killed run found is told by the next."""
    folder, last = workspace.folder, last_run(workspace.folder)
    problems = (*now.problems, *(["the index could not be reached"] if indexed.unavailable else []))
    known = set(map(_gist, last.problems))
    new_problems = tuple(problem for problem in problems if _gist(problem) not in known)
    webhook, message = webhook_of(workspace.settings), None
    with workspace.reading() as tables:
        after = min(last.through, tables.commit.number)  # a repair may have dropped commits
        changed = tables.make("pages_changed_since", after=after, url=None, wants_all=False)
        edited: set[str] = set()

        def compared(pages: Relation) -> Iterator[PageChange]:
            """Only comparing shows whether an edit is one. That is slow, so they are noted in passing."""
            for change in page_changes(workspace, tables, pages):
                if change.change == "edited":
                    edited.add(change.url)
                yield change

        if webhook:
            message = message_about(workspace, lambda: compared(changed), new_problems)
        else:
            deque(compared(filtered(changed, "change = 'edited'")), maxlen=0)
        outcome = RunOutcome(
            added=tables.count(changed, "change = 'added'"),
            edited=len(edited),
            removed=tables.count(changed, "change = 'removed'"),
            problems=new_problems,
            old_problems=len(problems) - len(new_problems),
            reasons=tuple(one.reason for one in now.skipped if one.count > last.skipped.get(one.reason, 0)),
        )
        skipped = {one.reason: one.count for one in now.skipped}
        record_run(folder, LastRun(last.number + 1, after, tables.commit.number, problems, skipped), message)
    return replace(outcome, webhook_failure=webhook.deliver(folder)) if webhook else outcome


def _gist(problem: str) -> str:
    """What stays the same for as long as a problem lasts."""
    return _FIGURE.sub("#", problem.partition(", e.g. ")[0])
