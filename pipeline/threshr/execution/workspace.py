"""What every stage and operation works in: a crawl's folder, its settings, its workers and a clock."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from threshr.execution.parameters import parameters
from threshr.execution.workers import Workers
from threshr.pages.fingerprints import fingerprint as fingerprint
from threshr.pages.fingerprints import parse_fingerprint
from threshr.settings import Settings
from threshr.store.faults import explained_faults
from threshr.store.folder import CrawlFolder
from threshr.store.manifest import Commit
from threshr.store.scratch_cache import ScratchCache
from threshr.store.settings_file import LoadedSettings
from threshr.store.tables import Tables


def utc_now() -> datetime:
    return datetime.now(UTC)


class DueShard(NamedTuple):
    urls: int = 0
    places: float = 0  # how many of them one round could fetch
    priority: float = 0  # of the best


@dataclass
class Workspace:
    folder: CrawlFolder
    loaded: LoadedSettings
    clock: Callable[[], datetime] = utc_now
    workers: Workers = field(init=False)
    # What was read from files that seldom change, by those files.
    scope_seeds: dict[Hashable, list[str]] = field(default_factory=dict)
    due_shards: dict[tuple[datetime, str], DueShard] = field(default_factory=dict)
    # Of the last sampled pages, by the settings and each page's address. Most are in the next sample too.
    sample_evidence: dict[Hashable, bytes] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.workers = Workers(self.settings.dask)

    def close(self) -> None:
        """At the end of a writer's turn. It can be used again."""
        self.workers.close()
        self.sample_evidence.clear()
        ScratchCache(self.folder).clear()

    @classmethod
    def open(cls, folder: CrawlFolder, overrides: Mapping[str, Any] | None = None) -> "Workspace":
        folder.head()
        return cls(folder, LoadedSettings.load(folder, overrides or {}))

    @property
    def settings(self) -> Settings:
        return self.loaded.settings

    @property
    def parse_fingerprint(self) -> str:
        """Of the settings that a parse and a template depend on."""
        return parse_fingerprint(self.settings)

    def tables(self, commit: Commit | None = None) -> Tables:
        """The newest commit, for the holder of the lease."""
        return self._with_parameters(Tables(self.folder, self.settings.store, writer=True, commit=commit))

    @contextmanager
    def reading(self, commit: Commit | None = None) -> Iterator[Tables]:
        """The newest commit, for a reader. It needs no lease, and writes nothing."""
        with explained_faults(self.folder), Tables(self.folder, self.settings.store, commit=commit) as tables:
            yield self._with_parameters(tables)

    def _with_parameters(self, tables: Tables) -> Tables:
        return tables.given(**parameters(self.settings, self.clock()), parser=lambda _: self.parse_fingerprint)
