"""Tell a commit from another of the same number, and know when readers first saw it.

A crawl that is restored from a backup uses its commit numbers again. So an index or a cursor names a commit by its
number and its stamp. Commit records are soon deleted, but their stamps are kept for as long as the log of changes.
"""

import hashlib
import logging
from collections.abc import Iterator
from datetime import UTC, datetime

import msgspec

from threshr.errors import DamagedCrawlError
from threshr.store.folder import CrawlFolder
from threshr.store.manifest import Commit

COMMITS_PER_FILE = 128  # each commit writes the newest file again, so it must stay small
log = logging.getLogger(__name__)


class _Entry(msgspec.Struct, frozen=True, array_like=True):
    stamp: str
    made_at: datetime  # after all of its changes were made, and before any reader saw them
    visible_at: datetime  # from when every reader saw them


def stamp_of(commit: Commit) -> str:
    """A random name for the commit: the hash of its files' random names, and of the microsecond when it was made."""
    return hashlib.sha256(msgspec.json.encode([commit.at, sorted(commit.file_names())])).hexdigest()[:12]


def keep_stamp(folder: CrawlFolder, parent: Commit, commit: Commit) -> None:
    """Call it once the commit is visible. It enters the parent too, whose writer may have been killed before that."""
    now, file = datetime.now(UTC), _file_of(parent.number)
    entries = _read(folder, file)
    if parent.number not in entries or entries[parent.number].stamp != stamp_of(parent):
        entries[parent.number] = _Entry(stamp_of(parent), parent.at, now)
    # Later entries are of commits that a repair has dropped.
    entries = {number: entry for number, entry in entries.items() if number <= parent.number}
    entries[commit.number] = _Entry(stamp_of(commit), commit.at, now)
    folder.write_record(_name(file), entries, durable=False)
    if expired := range(_file_of(parent.changes_after), _file_of(commit.changes_after)):
        folder.storage.delete(*map(_name, expired))


def past_stamp(folder: CrawlFolder, head: Commit, number: int) -> str | None:
    """The stamp of `head` or of a commit before it, or None if the crawl has no record of such a commit."""
    if number >= head.number:
        return stamp_of(head) if number == head.number else None
    entry = _read(folder, _file_of(number)).get(number)
    return entry.stamp if entry else None


def changes_seen_through(folder: CrawlFolder, head: Commit, moment: datetime) -> datetime:
    """A time through which a reader at `moment` saw every change. A commit under way has dated its own already."""
    through = head.at
    for number, entry in _newest_first(folder, head):
        if number == head.number and entry.stamp != stamp_of(head):
            continue  # it is of a commit that a repair has dropped
        through = entry.made_at
        if entry.visible_at <= moment:
            return moment if number == head.number else through
    return min(through, moment)


def _newest_first(folder: CrawlFolder, head: Commit) -> Iterator[tuple[int, _Entry]]:
    for file in range(_file_of(head.number), _file_of(head.changes_after) - 1, -1):
        entries = _read(folder, file)
        yield from ((number, entries[number]) for number in sorted(entries, reverse=True) if number <= head.number)


def _file_of(number: int) -> int:
    """A file also ends with the first commit of the next, so that a commit and its parent are one write."""
    return number // COMMITS_PER_FILE


def _name(file: int) -> str:
    return f"state/stamps/{file:07d}.json"


def _read(folder: CrawlFolder, file: int) -> dict[int, _Entry]:
    try:
        return folder.read_record(_name(file), dict[int, _Entry]) or {}
    except DamagedCrawlError as error:
        log.warning("%s is damaged, so an index or a cursor from its commits is given every page.", error.where)
        return {}
