"""Changes that commit between rounds: refetch, remove pages or seeds, reparse and compact."""

import time
from collections.abc import Sequence

from threshr.errors import UsageError
from threshr.execution.workspace import Workspace
from threshr.frontier.seeds import commit_urls
from threshr.frontier.url_filters import known_spelling, seeds_of
from threshr.records.reports import CompactReport
from threshr.rounds.changes import apply_changes
from threshr.store import compaction
from threshr.store.commits import commit_tables, sweep
from threshr.store.sql_files import replaced
from threshr.store.tables import Tables

READER_GRACE_SECONDS = 2


def mark_due(workspace: Workspace, urls: Sequence[str] | None, *, prefix: bool = False) -> None:
    """Make these URLs due, or all of them if `urls` is None."""
    apply_changes(workspace)
    with workspace.tables() as tables:
        chosen = choose_urls(workspace, tables, urls, prefix=prefix)
        due = chosen["refetched_urls"]
        if urls is None and workspace.settings.patterns.learn:  # each closed pattern is then due for a sample
            rested = replaced(tables["pattern_evidence"], "null as last_tried_at")
            due = tables.make("sampled_urls", aliased_urls=due, next_patterns=rested, as_of=tables.value("now"))
        commit_tables(tables, "refetch", {"crawldb": due, "host_states": chosen["hosts_after_refetch"]})


def remove(workspace: Workspace, urls: Sequence[str], *, prefix: bool = False, held: bool = False) -> int:
    """Delete these pages for good, or with `held`, carry out the deferred deletions. Returns how many URLs."""
    if held and urls:
        raise UsageError("--held takes no URLs.", "remove the URLs and the held pages in two commands.")
    with workspace.tables() as tables:
        chosen = choose_urls(workspace, tables, urls, prefix=prefix, held=held).given(for_good=not held)
        documents = {"documents": chosen["documents_after_removal"]}
        commit_urls(tables, "remove", chosen["urls_after_removal"], documents, is_caught_up=False)
        return chosen.count("chosen_urls")


def remove_seeds(workspace: Workspace, urls: Sequence[str]) -> int:
    """The filters are then applied again, since the scope has narrowed. Returns how many seeds were removed."""
    with workspace.tables() as tables:
        chosen = choose_seeds(workspace, tables, urls)
        commit_urls(tables, "remove_seeds", chosen["urls_after_seed_removal"], rules="")
        count = chosen.count("chosen_urls")
    apply_changes(workspace)
    return count


def mark_stale(workspace: Workspace) -> int:
    """Have every stored page parsed again, and return how many there are."""
    with workspace.tables() as tables:
        documents = replaced(tables["documents"], "body_segment is not null as stale")
        commit_tables(tables, "stale", {"documents": documents})
        return tables.count(documents, "stale")


def compact(workspace: Workspace) -> CompactReport:
    """Compact, and delete the superseded files at once. A query that is reading them may have to be run again."""
    before = workspace.folder.size()
    with workspace.tables() as tables:
        compaction.compact(tables)
    time.sleep(READER_GRACE_SECONDS)
    sweep(workspace.folder, grace_seconds=0)
    return CompactReport(before, workspace.folder.size())


def choose_urls(
    workspace: Workspace, tables: Tables, urls: Sequence[str] | None, *, prefix: bool, held: bool = False
) -> Tables:
    """A scope whose `chosen_urls` are these."""
    named = [known_spelling(workspace, tables, url, prefix=prefix) for url in urls or ()]
    exact, prefixes = ([], named) if prefix else (named, [])
    chosen = tables.given(everything=urls is None, urls=exact, prefixes=prefixes, held=held)
    if named and not chosen.has_rows("chosen_urls"):
        cause = f"the crawl knows no URL that {'starts with' if prefix else 'is'} {' or '.join(named)}."
        fix = "add --prefix for everything under an address, or add a new URL with `threshr inject`."
        raise UsageError(cause, "check the address, or add it as a seed." if prefix else fix)
    return chosen


def choose_seeds(workspace: Workspace, tables: Tables, urls: Sequence[str], adding: Sequence[str] = ()) -> Tables:
    """The same, for seeds that may be removed once those in `adding` are there."""
    seeds, named = set(seeds_of(tables)), sorted({known_spelling(workspace, tables, url) for url in urls})
    if strangers := [url for url in named if url not in seeds]:
        raise UsageError(f"{strangers[0]} is not a seed.", "give it as the list of seeds spells it.")
    if named and not {*seeds, *adding}.difference(named):
        raise UsageError("that would leave no seed, and so empty the index.", "add another first, or pause the crawl.")
    return choose_urls(workspace, tables, named, prefix=False)
