"""Turn what a full or unwritable disk raises, through whichever library, into one clear error."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from threshr.errors import ThreshrError
from threshr.store.folder import CrawlFolder

_FULL = ("No space left on device", "Disk quota exceeded", "File too large")


@contextmanager
def explained_faults(folder: CrawlFolder) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if full := next((message for message in _FULL if message in str(error)), None):
            fix = "free some space and run the command again. It goes on from where it stopped."
            raise ThreshrError(f"the disk is full ({full.lower()}).", fix, str(folder.path)) from error
        if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EROFS, errno.ENOTDIR, errno.ENAMETOOLONG):
            where = str(error.filename or folder.path)
            raise ThreshrError(f"{error.strerror}.", "name a folder that you may write to.", where) from error
        raise
