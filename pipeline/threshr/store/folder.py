"""Where things lie in a crawl's folder, and which commit is its state."""

from datetime import datetime
from pathlib import Path

import msgspec

from threshr.errors import ThreshrError, UsageError

FORMAT_VERSION = 1
NORMALISER_VERSION = 1


class Commit(msgspec.Struct, frozen=True, kw_only=True):
    format: int
    normaliser: int
    number: int
    parent: int | None
    kind: str
    at: datetime
    rounds: int = 0
    first_segment: int = 1
    last_segment: int = 0
    rules: str = ""  # fingerprint of the filters that judged the known URLs
    focus: str = ""  # fingerprint of the focus and the marks that ordered them
    is_settled: bool = True  # false after an edit that `documents` has yet to follow
    is_ranked: bool = False  # whether the scores are PageRank's


class CrawlFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self.settings_file = self.path / "threshr.toml"
        self.views_file = self.path / "crawl.duckdb"
        self.commits = self.path / "commits"
        self.state = self.path / "state"
        self.segments = self.path / "segments"
        self.ledgers = self.path / "ledgers"
        self.index = self.path / "index"
        self.profiles = self.path / "profiles"
        self.marks_file = self.path / "marks.json"
        self.marks_lock = self.path / "marks.lock"
        self.scratch = self.path / "tmp"
        self.lease_file = self.path / "lease.json"
        self.lock_file = self.path / "lease.lock"
        self.views_stamp = self.state / "views.txt"

    def exists(self) -> bool:
        return bool(self.commit_numbers())

    def size(self) -> int:
        """Bytes on disk. Generations share their unchanged tables as hard links."""
        return sum({(stat := file.stat()).st_ino: stat.st_size for file in self.path.rglob("*")}.values())

    def commit_numbers(self) -> list[int]:
        return sorted(int(file.stem) for file in self.commits.glob("*.json") if file.stem.isdigit())

    def commit_file(self, number: int) -> Path:
        return self.commits / f"{number:09d}.json"

    def generation(self, number: int) -> Path:
        return self.state / f"gen={number}"

    def state_file(self, number: int, table: str) -> Path:
        return self.generation(number) / f"{table}.parquet"

    def segment_folder(self, number: int) -> Path:
        return self.segments / f"segment={number}"

    def segment_files(self, number: int, table: str) -> list[Path]:
        return sorted((self.segment_folder(number) / table).glob("*.parquet"))

    def head(self) -> Commit:
        numbers = self.commit_numbers()
        if not numbers:
            cause = "is not a crawl." if self.path.exists() else "does not exist."
            fix = "name a crawl's folder with --dir, or start one: threshr crawl https://example.org"
            raise UsageError(cause, fix, str(self.path))
        file = self.commit_file(numbers[-1])
        try:
            stored = msgspec.json.decode(file.read_bytes())
            if stored["format"] > FORMAT_VERSION:
                cause = f"is in format {stored['format']}, and this threshr reads up to {FORMAT_VERSION}."
                raise UsageError(cause, "upgrade threshr.", str(self.path))
            return msgspec.convert(stored, Commit)
        except (msgspec.MsgspecError, KeyError, TypeError) as error:
            fix = "restore it from a backup, or delete it to go back to the commit before."
            raise ThreshrError(f"is damaged: {error}", fix, str(file)) from None
