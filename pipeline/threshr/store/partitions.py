"""What the tries of one fetch task save, and which of them may fetch. A later try goes on where the last one was."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import msgspec

from threshr.errors import DamagedCrawlError
from threshr.records.fetching import HostState
from threshr.store.lease import Lease
from threshr.store.manifest import StoredFile
from threshr.store.segments import Segment

WORKER_SILENCE_SECONDS = 30  # less than for the crawl's lease, since the whole round waits for a frozen worker


class Checkpoint(msgspec.Struct, frozen=True):
    files: tuple[StoredFile, ...] = ()
    hosts: tuple[HostState, ...] = ()
    answered: int = 0
    bytes: int = 0
    worker: str = ""
    is_done: bool = False
    outcomes: dict[str, int] = {}  # of the answered
    answered_of_list: int = 0  # which leaves out the targets of redirects and the guesses at a sitemap


@dataclass(frozen=True)
class Attempt:
    """One try of one partition. Each saves under its own number, so a frozen one that wakes overwrites nothing."""

    segment: Segment
    partition: int
    lease: Lease

    def save(self, checkpoint: Checkpoint) -> None:
        self.segment.write_record(_checkpoint_name(self.partition, self.lease.number), checkpoint)

    def report_progress(self, answered: int) -> None:
        self.segment.write_record(f"partition-{self.partition}.answered", answered, durable=False)


@contextmanager
def new_attempt(segment: Segment, partition: int) -> Iterator[Attempt]:
    """Wait until the earlier try has ended, died or frozen, and then take its place. Two never fetch at once."""
    folder = f"{segment.records}/partition-{partition}-lease"
    lease = Lease(segment.folder.storage, folder, silence_seconds=WORKER_SILENCE_SECONDS)
    with lease.held(first_number=_last_saved_try(segment, partition) + 1):
        yield Attempt(segment, partition, lease)


def last_checkpoint(segment: Segment, partition: int) -> Checkpoint | None:
    number = _last_saved_try(segment, partition)
    return segment.read_record(_checkpoint_name(partition, number), Checkpoint) if number >= 0 else None


def last_checkpoints(segment: Segment) -> list[Checkpoint]:
    return list(filter(None, (last_checkpoint(segment, number) for number in range(partition_count(segment)))))


def saved_files(segment: Segment) -> list[StoredFile]:
    return [file for checkpoint in last_checkpoints(segment) for file in checkpoint.files]


def partition_count(segment: Segment) -> int:
    """Into how many tasks the round's fetch was split, or 0 if it has not begun."""
    return segment.read_record("partitions", int) or 0


def answered_so_far(segment: Segment) -> int:
    """How many URLs of the round's list."""
    return sum(_answered(segment, partition) for partition in range(partition_count(segment)))


def _answered(segment: Segment, partition: int) -> int:
    try:
        return segment.read_record(f"partition-{partition}.answered", int) or 0
    except DamagedCrawlError:
        return 0  # it is not synced, so a crash may cut it


def _checkpoint_name(partition: int, number: int) -> str:
    return f"partition-{partition}.try-{number}.checkpoint"


def _last_saved_try(segment: Segment, partition: int) -> int:
    pattern = re.compile(rf"/partition-{partition}\.try-(\d+)\.checkpoint\.json$")
    found = map(pattern.search, segment.folder.storage.names(segment.records))
    return max((int(match[1]) for match in found if match), default=-1)
