"""Who runs a crawl when a button asks for it. The app itself never fetches."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from threshr.errors import ThreshrError, UsageError
from threshr.store.folder import CrawlFolder
from threshr.store.unfinished_run import unfinished_run


@dataclass(frozen=True)
class Work:
    purpose: Literal["resume", "refresh", "removal", "correction"]
    address: str = ""  # the prefix to refresh, or the seed to remove


@dataclass(frozen=True)
class Runs:
    """What a runner knows of one crawl's runs."""

    is_active: bool = False
    is_waiting: bool = False  # one has yet to look at the crawl, and so will see what changes now
    failed_at: datetime | None = None  # of the last, if it failed
    failure: str = ""  # its cause, or else
    failure_url: str = ""  # where to read that


class Runner(ABC):
    has_schedule = False  # one without is asked only to resume

    def obstacle(self) -> ThreshrError | None:
        """Why no run can start just now."""
        return None

    def check(self, folder: CrawlFolder, work: Work) -> None:
        """Raise an error that says why the work could not start."""
        if obstacle := self.obstacle():
            raise obstacle
        if work.purpose == "resume" and (stopped := unfinished_run(folder)) and stopped.withheld:
            cause = f"the last run was given {stopped.withheld[0]} with a password, which is not stored."
            raise UsageError(cause, "run `threshr resume`, which prints the command that goes on.")

    @abstractmethod
    def runs(self) -> Mapping[str, Runs]:
        """By the crawl's name. One that is left out has none to speak of."""

    @abstractmethod
    def start(self, folder: CrawlFolder, work: Work) -> bool:
        """Start a run with the settings of the unfinished one. Returns False if another is there for this work."""
