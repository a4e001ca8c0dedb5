"""A crawl's settings as loaded, and whether the user has edited them since."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from threshr.errors import DamagedCrawlError
from threshr.settings import Settings
from threshr.settings.loading import load_settings
from threshr.store.folder import SETTINGS, CrawlFolder
from threshr.store.storage import FileInfo


@dataclass(frozen=True)
class LoadedSettings:
    settings: Settings
    overrides: Mapping[str, Any]
    sources: Mapping[str, FileInfo | None]  # the files that they came from, as they were then

    @classmethod
    def load(cls, folder: CrawlFolder, overrides: Mapping[str, Any]) -> "LoadedSettings":
        sources = {SETTINGS: folder.storage.info(SETTINGS)}  # before the reading, so that no edit is missed
        if sources[SETTINGS] is None:
            raise DamagedCrawlError("is missing.", where=folder.where(SETTINGS))
        with folder.naming_originals():
            settings = load_settings(folder.settings_file, overrides)
        if rules_file := settings.scope.rules_file:
            sources[rules_file] = folder.storage.info(rules_file)
        return cls(settings, dict(overrides), sources)

    def were_edited(self, folder: CrawlFolder) -> bool:
        return any(folder.storage.info(name) != info for name, info in self.sources.items())

    def refreshed(self, folder: CrawlFolder) -> "LoadedSettings":
        return self.load(folder, self.overrides) if self.were_edited(folder) else self
