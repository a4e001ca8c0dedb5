"""Keep a user's folder in step with an export, and touch only the files that an export wrote.

A record in the folder holds each such file's digest, and a file is the export's only while it still has that digest.
Each line is added before the step that it tells of, so the next run knows all that a killed one may have left.
The line and the file's bytes are on the disk before the file gets its name, so the same holds after a power cut.
"""

import hashlib
import os
import re
import stat
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Literal, NamedTuple

from filelock import FileLock, Timeout

from threshr.errors import UsageError
from threshr.store.files import remove_scratch, written_aside
from threshr.store.page_names import SUFFIX, file_name, site_folders

STATE = ".threshr-export"
_WRITERS = 8  # files that wait for the disk at once, and so share its syncs
_SMALL_BYTES = 2**16  # a larger file is not held while the next page is read
_FOLDER = "folder"  # in the record, in place of a digest
# No part of a name begins with a dot, so none leads out of the folder, or into `.git`.
_PART = r"[^./\\\x00-\x20][^/\\\x00-\x20]{0,200}"
_LINE = re.compile(rf"(?:{_FOLDER}|[0-9a-f]{{64}}(?= .*{re.escape(SUFFIX)}$)) {_PART}(?:/{_PART})*")

Outcome = Literal["written", "unchanged", "removed", "kept"]


class Handled(NamedTuple):
    name: str
    outcome: Outcome
    why_kept: str = ""


@contextmanager
def opened_folder(target: str | Path) -> Iterator["ExportFolder"]:
    root = Path(target)
    state, record = root / STATE, root / STATE / "record"
    with _explained(root):
        state.mkdir(parents=True, exist_ok=True)
        for path, is_usual in ((state, stat.S_ISDIR), (record, stat.S_ISREG), (state / "lock", stat.S_ISREG)):
            if (mode := _mode(path)) and not is_usual(mode):
                raise UsageError("is a link, or otherwise not what an export made.", "remove it.", str(path))
        try:
            lock = FileLock(state / "lock").acquire(timeout=0)
        except Timeout:
            raise UsageError("another export is writing to it.", "wait until that has ended.", str(root)) from None
    with lock:
        with _explained(root):
            remove_scratch(state)
            digests = _read_record(record)
            _write_record(record, digests)  # without a line that was cut short
            journal = record.open("ab")
        with journal, ThreadPoolExecutor(_WRITERS) as writers:
            yield (folder := ExportFolder(root, digests, journal, writers))
            folder.wait()
        with _explained(root):
            _write_record(record, digests)


class ExportFolder:
    def __init__(self, root: Path, digests: dict[str, tuple[str, ...]], journal: IO[bytes], writers: Executor) -> None:
        self._root, self._digests, self._journal = root, digests, journal
        self._current: set[str] = set()
        self._writers, self._writes = writers, deque[Future[None]]()

    def write(self, url: str, content: bytes) -> Handled:
        name, digest = file_name(url), hashlib.sha256(content).hexdigest()
        if name in self._current:  # only URLs that were made for their hashes to collide
            return Handled(name, "kept", "is another page's")
        self._current.add(name)
        with _explained(self._root):
            if blocking := self._blocking(name):
                return Handled(name, "kept", f"would lie under {blocking}, which is a link or a file")
            present = self._digest(name)
            if present == digest:
                if digest not in self._digests.get(name, ()):  # the record was lost
                    self._note(name, digest)
            elif present is None or present in self._digests.get(name, ()):
                self._place(name, content, digest, is_new=present is None)
            else:
                return Handled(name, "kept", "was edited" if name in self._digests else "is not an export's file")
        self._digests[name] = (digest,)
        return Handled(name, "unchanged" if present == digest else "written")

    def remove_others(self, hosts: Iterable[str]) -> Iterator[Handled]:
        """Remove what earlier exports wrote for these hosts and this one has not. Other hosts are another crawl's."""
        self.wait()
        sites = {folder for host in hosts for folder in site_folders(host)}
        # Backwards, a folder comes after all that is in it.
        for name in sorted(self._digests.keys() - self._current, reverse=True):
            if name.partition("/")[0] in sites:
                with _explained(self._root):
                    handled = self._remove(name)
                if handled:
                    yield handled

    def wait(self, *, until_left: int = 0) -> None:
        """For the files that are being written."""
        with _explained(self._root):
            while len(self._writes) > until_left:
                self._writes.popleft().result()

    def _remove(self, name: str) -> Handled | None:
        path, digests = self._root / name, self._digests.pop(name)
        if self._blocking(name) or not (mode := _mode(path)):
            return None
        if _FOLDER in digests:
            if stat.S_ISDIR(mode) and any(path.iterdir()):
                self._digests[name] = digests
            elif stat.S_ISDIR(mode):
                path.rmdir()
            return None
        if self._digest(name) not in digests:
            return Handled(name, "kept", "was edited, and its page is no longer exported")
        path.unlink()
        return Handled(name, "removed")

    def _place(self, name: str, content: bytes, digest: str, *, is_new: bool) -> None:
        for folder in _folders_of(name):
            if not _mode(self._root / folder):
                self._note(folder, _FOLDER)
                (self._root / folder).mkdir()
        self._note(name, digest)

        def write() -> None:
            with written_aside(self._root / name, only_if_absent=is_new, scratch_folder=self._root / STATE) as scratch:
                scratch.write_bytes(content)
                os.fsync(self._journal.fileno())

        self._writes.append(self._writers.submit(write))
        self.wait(until_left=0 if len(content) > _SMALL_BYTES else _WRITERS)

    def _note(self, name: str, digest: str) -> None:
        self._journal.write(f"{digest} {name}\n".encode())
        self._journal.flush()
        self._digests[name] = (*self._digests.get(name, ()), digest)

    def _blocking(self, name: str) -> str | None:
        """The first of a name's folders that is something else, such as a link to some other place."""
        for folder in _folders_of(name):
            if (mode := _mode(self._root / folder)) and not stat.S_ISDIR(mode):
                return folder
        return None

    def _digest(self, name: str) -> str | None:
        """None if nothing is there, and empty for what is no ordinary file."""
        if not stat.S_ISREG(mode := _mode(self._root / name)):
            return "" if mode else None
        with (self._root / name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def _folders_of(name: str) -> list[str]:
    return [str(folder) for folder in reversed(PurePosixPath(name).parents[:-1])]


def _mode(path: Path) -> int:
    """Of a link itself, and 0 if nothing is there."""
    try:
        return path.lstat().st_mode
    except FileNotFoundError:
        return 0


def _read_record(record: Path) -> dict[str, tuple[str, ...]]:
    """A name has two digests if a run was killed while it replaced the file."""
    digests: dict[str, tuple[str, ...]] = {}
    if not record.exists():
        return digests
    with record.open(encoding="utf-8", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            if not line.endswith("\n"):  # the step that it tells of was never taken
                break
            if not _LINE.fullmatch(line[:-1]):
                fix = "delete this file. The next export then takes over the files that are up to date, and no others."
                raise UsageError("is not a line that an export wrote.", fix, f"{record}:{number}")
            digest, name = line[:-1].split(" ")
            digests[name] = (*digests.get(name, ()), digest)
    return digests


def _write_record(record: Path, digests: dict[str, tuple[str, ...]]) -> None:
    with written_aside(record) as scratch, scratch.open("w", encoding="utf-8") as out:
        out.writelines(f"{digest} {name}\n" for name in sorted(digests) for digest in dict.fromkeys(digests[name]))


@contextmanager
def _explained(root: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        fix, where = "put that right and export again, or name another folder.", error.filename2 or error.filename
        raise UsageError(f"cannot be written: {error.strerror}.", fix, str(where or root)) from error
