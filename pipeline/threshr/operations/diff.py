"""How pages changed on their sites: all of them since some commit, or one from version to version."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

from threshr.errors import UsageError
from threshr.execution.workspace import Workspace
from threshr.frontier.url_filters import known_spelling
from threshr.operations.change_conditions import check_change_condition, meeting
from threshr.operations.export.selection import START, Selection, Snapshot
from threshr.pages.differences import Hunk, unified
from threshr.pages.process import PageProcessor
from threshr.pages.site_changes import NOTHING, Body, Reading, as_compared, changes_between
from threshr.pages.stored import address_of, stored_model
from threshr.records.changes import Diff, PageChange
from threshr.store.last_run import last_run
from threshr.store.sql_files import Relation, filtered
from threshr.store.stamps import changes_seen_through
from threshr.store.tables import Tables

Stored = dict[str, Any] | None  # a reading, as sql/changes/ gives it
BATCH_BYTES = 24 * 2**20  # of text. DuckDB cannot sort or join much more of it than fits in its memory
_PAGE_BYTES = 2000  # for each page's fields
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Version:
    number: int
    seen_at: datetime
    replaced_at: datetime | None
    fields: dict[str, list[Any]]  # how it differs from the one before, if that is kept
    hunks: list[Hunk]


def diff(workspace: Workspace, url: str | None, since: datetime | None, cursor: str | None, where: str | None) -> Diff:
    """With neither a time nor a cursor, it starts where the last finished run did."""
    check_change_condition(where)
    last = last_run(workspace.folder)  # before the commit, so that a run which ends meanwhile is not missed
    snapshot = Snapshot.take(workspace, Selection(since=since), cursor)
    with workspace.reading(snapshot.commit) as tables:
        key = None if url is None else _known(workspace, tables, url)
        after = snapshot.after.commit if snapshot.after else _commit_at(tables, since) if since else last.after
    if after < snapshot.commit.changes_after and cursor != START:
        log.warning("The oldest of these changes are no longer kept (recrawl.history_seconds), and are left out.")

    def read() -> Iterator[PageChange]:
        with workspace.reading(snapshot.commit) as tables:
            changed = tables.make("pages_changed_since", after=after, url=key, wants_all=cursor == START)
            yield from meeting(page_changes(workspace, tables, changed), where)

    return Diff(str(snapshot.next_cursor), read)


def page_changes(workspace: Workspace, tables: Tables, changed: Relation) -> Iterator[PageChange]:
    """Of these rows of `pages_changed_since`, without the edits that turn out to be none."""
    bodies = _Bodies(workspace, tables)
    for *told, host, before, after in _with_readings(tables, changed):
        change = PageChange(*told)
        if before or change.change == "added":  # of others, what they said before was not kept
            later = _reading(after)
            earlier = as_compared(_reading(before), later, bodies.of(before, host), bodies.of(after, host))
            fields, hunks = changes_between(earlier, later)
            if change.change == "edited" and not (fields or hunks):
                continue
            change = replace(change, fields=fields, diff=unified(hunks))
        yield change


def page_history(workspace: Workspace, url: str, limit: int) -> list[Version]:
    """Its latest versions, the newest first. A page that its site never changed has none."""
    with workspace.reading() as tables:
        commits = tables.column("replaced_pages", "commit", "url = $url", url=url)
        if not commits:
            return []
        edited = tables.put({"url": "text", "earlier_commit": "integer"}, ((url, commit) for commit in commits))
        rows = tables.rows("changes/page_history", url=url, edited=edited, max_rows=limit + 1)
        bodies, host, versions = _Bodies(workspace, tables), rows[0]["host"], []
        later, later_body = _reading(rows[0]["reading"]), bodies.of(rows[0]["reading"], host)
        for row, before in pairwise(rows):
            body = bodies.of(before["reading"], host)
            earlier = as_compared(_reading(before["reading"]), later, body, later_body)
            versions.append(
                Version(row["version"], row["seen_at"], row["replaced_at"], *changes_between(earlier, later))
            )
            later, later_body = earlier, body
    oldest = Version(rows[-1]["version"], rows[-1]["seen_at"], rows[-1]["replaced_at"], {}, [])
    return [*versions, oldest][:limit]


def _with_readings(tables: Tables, changed: Relation) -> Iterator[tuple[Any, ...]]:
    """Each batch reads only the files that hold it."""
    if not tables.has_rows(changed):
        return
    located = tables.make("reading_bodies", edited=filtered(changed, "change = 'edited'"))
    batches = tables.make("changed_batches", changed=changed, batch_bytes=BATCH_BYTES, page_bytes=_PAGE_BYTES)
    spans = "batch, list(distinct parse_file), coalesce(min(earlier_commit), 0), coalesce(max(earlier_commit), 0)"
    for batch, names, first, last in tables.select(batches, spans, "true group by batch order by batch"):
        yield from tables.run(
            "changes/changed_readings",
            batch_pages=filtered(batches, f"batch = {batch}"),
            reading_bodies=located,
            parses=tables.scan(
                "parses", [file for file in tables.commit.files.get("parses", ()) if file.name in names]
            ),
            replaced_pages=filtered(tables["replaced_pages"], f"commit between {first} and {last}"),
        ).fetchall()


def _reading(stored: Stored) -> Reading:
    return Reading.of(stored["title"], stored["text"], stored["fields"]) if stored else NOTHING


class _Bodies:
    def __init__(self, workspace: Workspace, tables: Tables) -> None:
        self._processor = PageProcessor(workspace.folder, workspace.settings)
        self._model = lru_cache(maxsize=1)(partial(stored_model, tables))

    def of(self, stored: Stored, host: str) -> Body | None:
        if not (stored and (body := stored["body"])):
            return None
        return Body(
            body["fetched_at"],
            bool(body["stands_alone"]),
            lambda: self._processor.stored_page(address_of(body), self._model(host)),
            frozenset(stored.get("host_lines") or ()),
        )


def _known(workspace: Workspace, tables: Tables, typed: str) -> str:
    if not tables.has_rows("crawldb", "url = $url", url=(url := known_spelling(workspace, tables, typed))):
        raise UsageError(f"the crawl does not know {url}.", "check the address; `threshr explain URL` may say why.")
    return url


def _commit_at(tables: Tables, moment: datetime) -> int:
    """The last commit whose changes a reader saw at that moment, or 0 if the log may not reach back so far."""
    since = changes_seen_through(tables.folder, tables.commit, moment)
    kept_since = tables.value("now") - timedelta(seconds=tables.value("settings").recrawl.history_seconds)
    if since < kept_since and not tables.has_rows("change_log", "changed_at <= $since", since=since):
        return 0
    [first] = tables.column("change_log", "min(commit)", "changed_at > $since and change != 'reparsed'", since=since)
    return tables.commit.number if first is None else int(first) - 1
