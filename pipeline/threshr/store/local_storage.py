"""Storage in a folder of a local or shared file system."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from threshr.store.files import written_aside
from threshr.store.storage import FileInfo, Storage


class LocalStorage(Storage):
    def read(self, name: str) -> bytes:
        return (self.root / name).read_bytes()

    def write(self, name: str, content: bytes, *, only_if_absent: bool = False, durable: bool = True) -> None:
        self._check_change(name)
        with written_aside(self.root / name, only_if_absent=only_if_absent, durable=durable) as scratch:
            scratch.write_bytes(content)

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        with written_aside(self.root / name) as scratch:
            yield scratch
            self._check_change(name)

    def local_path(self, name: str, user: object = None) -> Path:
        return self.root / name

    def drop_copy(self, name: str) -> None:
        """There are no copies."""

    def info(self, name: str) -> FileInfo | None:
        try:
            stat = (self.root / name).stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return FileInfo(stat.st_size, str(stat.st_mtime_ns), stat.st_mtime)

    def files(self, folder: str) -> dict[str, FileInfo]:
        names = []
        for parent, _, files in os.walk(self.root / folder):
            prefix = "".join(f"{part}/" for part in Path(parent).relative_to(self.root).parts)
            names += [prefix + file for file in files]
        return {name: info for name in names if (info := self.info(name))}

    def folders(self) -> list[str]:
        return sorted(next(os.walk(self.root), ("", [], []))[1])

    def delete(self, *names: str) -> None:
        self._check_change(*names)
        for path in (self.root / name for name in names):
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)

    def identities(self) -> tuple[str, ...]:
        # A restore keeps the path. A move, or a mount at another path, keeps the inode.
        return str(self.root.resolve()), str(self.root.stat().st_ino)
