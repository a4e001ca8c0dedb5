"""Say so when an export is of less than the whole crawl."""

import logging

from threshr.execution.workspace import Workspace
from threshr.frontier.budgets import spent_budgets, with_budgets
from threshr.output.wording import counted
from threshr.store.segments import open_segments

log = logging.getLogger(__name__)


def warn_if_unfinished(workspace: Workspace) -> None:
    with workspace.reading() as tables:
        tables = with_budgets(tables)
        lacking = tables.row("report/unfinished")
        left = {
            f"{counted(lacking['unfetched'], 'URL')} to fetch": lacking["unfetched"],
            f"{counted(lacking['to_refetch'], 'URL')} to fetch again": lacking["to_refetch"],
            "a round to end": open_segments(workspace.folder, tables.commit),
            "pages to clean and judge": not tables.commit.is_caught_up,
        }
        if work := next((words for words, is_left in left.items() if is_left), None):
            log.warning("The crawl is unfinished, with %s, and so is this export. `threshr crawl` goes on.", work)
        for limit in spent_budgets(tables):
            log.warning("This export is not of the whole site: %s.", limit)
