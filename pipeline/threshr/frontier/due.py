"""Which URLs are due, and in which shards."""

from datetime import datetime

from threshr.execution.workspace import DueShard, Workspace
from threshr.frontier.budgets import budgets_of
from threshr.store.manifest import Shard
from threshr.store.shards import first_host, opened
from threshr.store.tables import Tables

_CANDIDATES_PER_PLACE = 10


def as_of_run(tables: Tables, as_of: datetime) -> Tables:
    """A scope in which `due_urls` are those that a run which began at `as_of` has yet to fetch."""
    return tables.given(as_of=as_of, budgets=budgets_of)


def due_shards(workspace: Workspace, tables: Tables, *, afresh: bool = False) -> dict[Shard, DueShard]:
    """What each shard has due, best first.

    A shard that has not been written since the process last looked is not read again, unless nothing else is due. So
    the answer may be out of date where a pause, a budget or a pattern has changed, but none means none.
    """
    by_number = {shard.number: shard for shard in tables.commit.shards}
    shards = {(tables.value("as_of"), f.name): by_number[f.shard] for f in tables.commit.files.get("shard_urls", ())}
    known = {key: workspace.due_shards[key] for key in shards if key in workspace.due_shards and not afresh}
    if unread := [shard for key, shard in shards.items() if key not in known]:
        found = {row[0]: DueShard(*row[1:]) for row in opened(tables, unread).run("generate/due_shards").fetchall()}
        known = {key: found.get(shard.number, DueShard()) for key, shard in shards.items()} | known
    workspace.due_shards = known
    best_first = sorted(shards, key=lambda key: (-known[key].priority, shards[key].first_key))
    due = {shards[key]: known[key] for key in best_first if known[key].urls}
    return due if due or len(unread) == len(shards) else due_shards(workspace, tables, afresh=True)


def best_shards(due: dict[Shard, DueShard], top_n: int) -> list[Shard]:
    """Enough of them to fill a round, with many more URLs to choose from."""
    chosen, busy_hosts, places, urls = [], set(), 0.0, 0
    for shard, has in due.items():
        if places >= top_n and urls >= _CANDIDATES_PER_PLACE * top_n:
            break
        if (host := first_host(shard)) != shard.first_key:  # it begins among the unfetched URLs of a large host
            if host in busy_hosts:
                continue
            if has.places < has.urls:
                busy_hosts.add(host)
        chosen.append(shard)
        places, urls = places + has.places, urls + has.urls
    return chosen
