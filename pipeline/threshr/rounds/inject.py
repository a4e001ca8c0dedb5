"""Inject: make URLs seeds, each with its score and as much cash."""

import logging
from collections.abc import Sequence
from itertools import islice

from threshr.execution.workspace import Workspace
from threshr.frontier.seeds import add_seeds
from threshr.frontier.url_filters import seeds_of, url_filter
from threshr.records.reports import InjectReport
from threshr.rounds.changes import apply_changes
from threshr.urls.seeds import Seed

_MAX_REPORTED = 10
log = logging.getLogger(__name__)


def inject(workspace: Workspace, seeds: Sequence[Seed]) -> InjectReport:
    apply_changes(workspace)
    with workspace.tables() as tables:
        known = set(tables.column("user_urls", "url", "is_seed and filtered is null"))
        if all(seed.url in known for seed in seeds):  # as when cron repeats the first command
            return InjectReport(already_seeds=len(seeds))
        urls = sorted(seed.url for seed in seeds)
        wanted = url_filter(workspace, [*seeds_of(tables), *urls])
        added = add_seeds(workspace, tables, seeds)
    refused = ((url, reason) for url in urls if (reason := wanted.reason_against(url)))
    log.info("Added %d seeds; %d were seeds already.", added, len(seeds) - added)
    return InjectReport(added, len(seeds) - added, dict(islice(refused, _MAX_REPORTED)))
