"""What every stage and operation works in: a crawl's folder, its settings, its workers and a clock."""

import hashlib
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

import msgspec

from threshr.execution.parameters import parameters
from threshr.execution.workers import Workers
from threshr.settings import Settings
from threshr.store.faults import explained_faults
from threshr.store.folder import CrawlFolder
from threshr.store.manifest import Commit
from threshr.store.settings_file import LoadedSettings
from threshr.store.tables import Tables


def utc_now() -> datetime:
    return datetime.now(UTC)


def fingerprint(*parts: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()[:16]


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

    def __post_init__(self) -> None:
        self.workers = Workers(self.settings.dask)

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
        own = self.settings
        selectors = {host: (its.include, its.exclude) for host, its in own.hosts.items() if its.include or its.exclude}
        # Only what differs from the defaults, so that a new setting does not make every page stale.
        chosen = (
            _chosen(own.parse),
            _chosen(own.noise),
            _chosen(own.tables),
            own.scope.rewrite,
            selectors,
            own.extensions,
        )
        ignored = [(host, sorted(set(its.ignore) - {"robots.txt"})) for host, its in sorted(own.hosts.items())]
        named = (*own.patterns.kinds, *own.scope.inherit, *own.fetch.robots_tokens, *own.private_hosts)
        return fingerprint(*chosen, *named, *(pair for pair in ignored if pair[1]))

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


def _chosen(section: msgspec.Struct) -> dict[str, Any]:
    usual = type(section)()
    return {name: value for name, value in msgspec.structs.asdict(section).items() if value != getattr(usual, name)}
