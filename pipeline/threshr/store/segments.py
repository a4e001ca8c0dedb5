"""A segment: the folder of what one round listed, fetched and parsed. It is open until a commit counts it."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from filelock import BaseFileLock, FileLock

from threshr.records.fetching import HostState
from threshr.store.files import remove, write_bytes
from threshr.store.folder import CrawlFolder

T = TypeVar("T")


class RoundPlan(msgspec.Struct, frozen=True):
    round: int
    as_of: datetime  # what was due by then is fetched
    started_at: datetime
    fetches: bool = True  # false when it only catches up on parsing
    is_hurried: bool = False  # the time budget is spent, so templates that are only a little behind can wait


@dataclass(frozen=True)
class Segment:
    folder: CrawlFolder
    number: int

    @property
    def path(self) -> Path:
        return self.folder.segment_folder(self.number)

    def files(self, table: str) -> list[Path]:
        return self.folder.segment_files(self.number, table)

    def file(self, table: str, part: str = "0") -> Path:
        return self.path / table / f"{part}.parquet"

    def clear(self, *tables: str) -> None:
        for table in tables:
            remove(self.path / table)

    def discard(self) -> None:
        """Only for a segment that no commit counts."""
        remove(self._note_file("plan"))
        remove(self.path)

    def note(self, name: str, kind: type[T]) -> T | None:
        """A small record kept with the segment: its plan, or the report that marks a stage as done."""
        try:
            return msgspec.json.decode(self._note_file(name).read_bytes(), type=kind)
        except FileNotFoundError:
            return None

    def write_note(self, name: str, record: Any) -> None:
        write_bytes(self._note_file(name), msgspec.json.encode(record))

    def host_states(self) -> list[HostState]:
        """The hosts as this segment's fetch tasks last left them."""
        names = sorted(file.stem for file in (self.path / "notes").glob("hosts-*.json"))
        return [state for name in names for state in self.note(name, list[HostState]) or ()]

    def lock(self, name: str) -> BaseFileLock:
        return FileLock(self.path / "notes" / f"{name}.lock")

    # Signals between a fetch task and whoever watches it. They need not survive a crash.

    def set_progress(self, partition: int, answered: int) -> None:
        (self.path / "notes" / f"progress-{partition}").write_text(str(answered))

    def progress(self) -> int:
        return sum(int(file.read_text() or 0) for file in (self.path / "notes").glob("progress-*"))

    @property
    def stop_signal(self) -> Path:
        return self.path / "notes" / "stop"

    @property
    def awaited_signal(self) -> Path:
        """There once a round that was fetched ahead is what the run is waiting for."""
        return self.path / "notes" / "awaited"

    def _note_file(self, name: str) -> Path:
        return self.path / "notes" / f"{name}.json"
