"""The user's marks. They lie beside the state, so that they can be given while a round holds the lease."""

from collections.abc import Mapping

from threshr.errors import UsageError
from threshr.store.folder import MARKS, CrawlFolder
from threshr.store.lease import Lease

MAX_MARKS = 5000


def read_marks(folder: CrawlFolder) -> dict[str, bool]:
    return folder.read_record(MARKS, dict[str, bool]) or {}


def add_marks(folder: CrawlFolder, marks: Mapping[str, bool | None]) -> None:
    """Save the marks. None takes one back. They are kept in the order in which they were last given."""
    with Lease(folder.storage, "leases/marks").held():
        kept = {url: mark for url, mark in read_marks(folder).items() if url not in marks}
        kept |= {url: mark for url, mark in marks.items() if mark is not None}
        if len(kept) > MAX_MARKS:
            raise UsageError(f"a crawl keeps at most {MAX_MARKS:,} marks.", "forget some: threshr focus mark --forget.")
        folder.write_record(MARKS, kept)
