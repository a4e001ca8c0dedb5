"""What the last finished run told its user, and the messages that the webhook has yet to take.

Both lie beside the commits, so that a run which changes nothing still commits nothing.
"""

import logging

import msgspec

from threshr.errors import DamagedCrawlError
from threshr.store.folder import CrawlFolder

OUTBOX = "state/outbox"
_LAST_RUN = "state/last-run.json"
log = logging.getLogger(__name__)


class LastRun(msgspec.Struct, frozen=True):
    number: int = 0
    after: int = 0  # it told of the commits after this one
    through: int = 0
    problems: tuple[str, ...] = ()
    skipped: dict[str, int] = {}  # how many URLs were not in the index, by reason


def last_run(folder: CrawlFolder) -> LastRun:
    try:
        return folder.read_record(_LAST_RUN, LastRun) or LastRun()
    except DamagedCrawlError as error:
        log.warning("%s is damaged, so every change that the crawl remembers counts as new.", error.where)
        return LastRun(max(map(_number_of, waiting_messages(folder)), default=0))


def record_run(folder: CrawlFolder, run: LastRun, message: bytes | None = None) -> None:
    """The message comes first. After a kill between the two, the next run writes it anew, with its own changes too."""
    name = f"{OUTBOX}/{run.number:09d}.json"
    if message:
        folder.storage.write(name, message)
    elif folder.storage.info(name):
        folder.storage.delete(name)
    folder.write_record(_LAST_RUN, run)


def waiting_messages(folder: CrawlFolder) -> list[str]:
    """Their files' names, the oldest first."""
    return [name for name in folder.storage.names(OUTBOX) if name.endswith(".json") and _number_of(name)]


def _number_of(name: str) -> int:
    stem = name.removeprefix(f"{OUTBOX}/").removesuffix(".json")
    return int(stem) if stem.isdecimal() else 0
