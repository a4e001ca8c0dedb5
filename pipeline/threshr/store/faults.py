"""Turn what a full disk or a damaged file raises, through whichever library, into one clear error."""

import errno
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from threshr.errors import DamagedCrawlError, ThreshrError
from threshr.store.folder import CrawlFolder
from threshr.store.segments import open_segments

T = TypeVar("T")
_FULL = ("No space left on device", "Disk quota exceeded", "File too large")
_UNWRITABLE = (errno.EACCES, errno.EROFS, errno.ENOTDIR, errno.ENAMETOOLONG)
_READS_PARQUET = ("duckdb", "_duckdb", "pyarrow")


@contextmanager
def explained_faults(folder: CrawlFolder) -> Iterator[None]:
    try:
        yield
    except ThreshrError:
        raise
    except Exception as error:
        if full := next((message for message in _FULL if message in str(error)), None):
            fix = "free some space and run the command again. It goes on from where it stopped."
            raise ThreshrError(f"the disk is full ({full.lower()}).", fix, str(folder.location)) from error
        if isinstance(error, OSError) and error.errno in _UNWRITABLE:
            where = str(error.filename or folder.location)
            raise ThreshrError(f"{error.strerror}.", "name a folder that you may write to.", where) from error
        if type(error).__name__ == "OutOfMemoryException":
            fix = "raise store.memory_megabytes, and run the command again."
            raise ThreshrError("DuckDB ran out of memory.", fix, str(folder.location)) from error
        if damage := damage_in(folder, error):
            raise damage from error
        raise


def damage_in(folder: CrawlFolder, error: Exception) -> DamagedCrawlError | None:
    """The damaged file that explains a failure to read Parquet, if there is one."""
    is_from_a_reader = type(error).__module__.partition(".")[0] in _READS_PARQUET or type(error) is OSError
    is_mistyped = type(error).__name__ in ("ParserException", "BinderException", "CatalogException")
    if not is_from_a_reader or is_mistyped or not folder.exists():
        return None
    head = folder.head()
    for files in (head.files, *(segment.files() for segment in open_segments(folder, head))):
        for file in (file for of_table in files.values() for file in of_table):
            damage = folder.damage_to(file, read_content=True)
            if damage or (file.crc32 is None and folder.where(file.name) in str(error)):
                return DamagedCrawlError(f"{damage or 'cannot be read'}.", where=folder.where(file.name))
    return None


def read_steadily(folder: CrawlFolder, read: Callable[[], T]) -> T:
    """Read again if that failed while a writer deleted the files of the commit that was being read."""
    before = folder.commit_numbers()[-1:]
    try:
        return read()
    except Exception:
        if folder.commit_numbers()[-1:] == before:
            raise
    return read()
