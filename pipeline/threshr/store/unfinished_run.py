"""What a run was given, kept until it reaches its end, so that another process can go on as it would have."""

import logging
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec

from threshr.errors import DamagedCrawlError, UsageError
from threshr.settings import Settings
from threshr.settings.keys import Key, split_key
from threshr.settings.loading import load_settings
from threshr.settings.writing import as_toml
from threshr.store.folder import CrawlFolder
from threshr.store.pause import paused_since
from threshr.store.settings_file import LoadedSettings

_UNFINISHED_RUN = "state/unfinished-run.json"
log = logging.getLogger(__name__)


class UnfinishedRun(msgspec.Struct, frozen=True):
    as_of: datetime  # what was due by then is fetched
    overrides: tuple[str, ...] = ()  # as `key=value`
    last_round: int | None = None  # of the crawl, that its round limit allows
    withheld: tuple[str, ...] = ()  # the keys of the overrides that hold a password

    def rounds_left(self, folder: CrawlFolder) -> int | None:
        """At least one, since the round that was cut short has been counted."""
        return None if self.last_round is None else max(self.last_round - folder.head().rounds, 1)

    def flags(self, folder: CrawlFolder) -> list[str]:
        """With which `threshr crawl` goes on."""
        lines, left = (*self.overrides, *(f"{key}=..." for key in self.withheld)), self.rounds_left(folder)
        return [*(word for line in lines for word in ("--set", line)), *(("--rounds", str(left)) if left else ())]


def unfinished_run(folder: CrawlFolder) -> UnfinishedRun | None:
    """The run that is under way, or that was paused or interrupted."""
    try:
        return folder.read_record(_UNFINISHED_RUN, UnfinishedRun)
    except DamagedCrawlError as error:
        log.warning("%s is damaged, so the settings of the last run are forgotten.", error.where)
        return None


def begin_run(folder: CrawlFolder, loaded: LoadedSettings, as_of: datetime, rounds: int | None) -> None:
    """A run that begins during a pause fetches nothing, so it does not take the place of the one that was paused."""
    if rounds == 0 or (paused_since(folder) and unfinished_run(folder)):
        return
    proxy, overrides = loaded.settings.fetch.proxy, dict(_overrides_beyond_the_file(folder, loaded))
    withheld = tuple(key for key, text in overrides.items() if "@" in proxy and "@" in text and "proxy" in key + text)
    lines = tuple(f"{key}={text}" for key, text in overrides.items() if key not in withheld)
    last_round = None if rounds is None else folder.head().rounds + rounds
    folder.write_record(_UNFINISHED_RUN, UnfinishedRun(as_of, lines, last_round, withheld))


def end_run(folder: CrawlFolder) -> None:
    if not paused_since(folder):
        folder.storage.delete(_UNFINISHED_RUN)


def _overrides_beyond_the_file(folder: CrawlFolder, loaded: LoadedSettings) -> Iterator[tuple[str, str]]:
    """A crawl's first command repeats its threshr.toml, and would later overrule an edit of that."""
    if not loaded.overrides:
        return
    try:
        in_file = load_settings(folder.settings_file, {}, environment=False)
    except UsageError:  # it is whole only with the overrides
        in_file = None
    for dotted, value in loaded.overrides.items():
        key = split_key(dotted)
        if in_file is None or _value(in_file, key) != _value(loaded.settings, key):
            yield dotted, value if isinstance(value, str) else as_toml(msgspec.to_builtins(value, enc_hook=str))


def _value(settings: Settings, key: Key) -> Any:
    value: Any = settings
    for at, part in enumerate(key):
        name = part.lower() if key[:at] == ("hosts",) else part
        value = value.get(name) if isinstance(value, dict) else getattr(value, name, None)
    return value
