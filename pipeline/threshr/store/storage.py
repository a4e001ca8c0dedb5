"""The one interface to a crawl's files, which a folder and an S3 bucket both meet."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class FileInfo:
    """Two are equal if they are of the same version of a file."""

    size: int
    version: str
    modified_at: float = field(compare=False)  # seconds since the epoch, by this machine's clock


class Storage(ABC):
    """Files are named by relative paths with `/`. Each is written whole, and every reader then sees it at once."""

    def __init__(self, root: Path) -> None:
        self.root = root  # the local folder that holds the files, or copies of them
        self._checks: list[Callable[[str], None]] = []

    @abstractmethod
    def read(self, name: str) -> bytes:
        """Raises FileNotFoundError if there is no such file."""

    @abstractmethod
    def write(self, name: str, content: bytes, *, only_if_absent: bool = False, durable: bool = True) -> None:
        """With `only_if_absent`, raises FileExistsError if the name is taken. A `durable` file survives a crash."""

    @abstractmethod
    def writing(self, name: str) -> AbstractContextManager[Path]:
        """Yield a local path for a library to fill, and store that file under `name` when the block ends."""

    @abstractmethod
    def local_path(self, name: str, user: object = None) -> Path:
        """A path at which a library can open the file, if there is one: now, and for as long as `user` exists."""

    @abstractmethod
    def drop_copy(self, name: str) -> None:
        """Have the next `local_path` go back to the stored file, if it gives copies."""

    @abstractmethod
    def info(self, name: str) -> FileInfo | None:
        """The file's size and age, or None if there is no such file."""

    @abstractmethod
    def files(self, folder: str) -> dict[str, FileInfo]:
        """All files under `folder`, at any depth, by name. "" is the whole crawl."""

    def names(self, folder: str) -> list[str]:
        return sorted(self.files(folder))

    @abstractmethod
    def folders(self) -> list[str]:
        """The sorted names of the folders at the top."""

    @abstractmethod
    def delete(self, *names: str) -> None:
        """Delete files, or folders with all in them. A folder's name has no dot. What is not there is no error."""

    @abstractmethod
    def identities(self) -> tuple[str, ...]:
        """Names for this place. After a move or a restore one of them still holds; a copy shares none."""

    @contextmanager
    def as_only_writer(self, check: Callable[[str], None]) -> Iterator[None]:
        """For the holder of the crawl's lease. `check` is given each name that is about to change, and may raise."""
        self._checks.append(check)
        try:
            yield
        finally:
            self._checks.remove(check)

    def _check_change(self, *names: str) -> None:
        for check in list(self._checks):
            for name in names:
                check(name)
