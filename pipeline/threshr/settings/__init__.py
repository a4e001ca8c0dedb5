"""The settings of a crawl: one frozen section for each table of threshr.toml."""

from threshr.settings.crawling import (
    DaskSettings,
    DuplicateSettings,
    ExtensionOptions,
    FetchSettings,
    GenerateSettings,
    HostSettings,
    RecrawlSettings,
    ScopeSettings,
    ScoringSettings,
)
from threshr.settings.focusing import FocusSettings
from threshr.settings.parsing import NoiseSettings, ParseSettings
from threshr.settings.searching import IndexSettings, SearchSettings
from threshr.settings.section import Section

_NO_OVERRIDES = HostSettings()


class Settings(Section, frozen=True):
    scope: ScopeSettings = ScopeSettings()
    generate: GenerateSettings = GenerateSettings()
    fetch: FetchSettings = FetchSettings()
    parse: ParseSettings = ParseSettings()
    noise: NoiseSettings = NoiseSettings()
    duplicates: DuplicateSettings = DuplicateSettings()
    scoring: ScoringSettings = ScoringSettings()
    focus: FocusSettings = FocusSettings()
    recrawl: RecrawlSettings = RecrawlSettings()
    index: IndexSettings = IndexSettings()
    search: SearchSettings = SearchSettings()
    dask: DaskSettings = DaskSettings()
    hosts: dict[str, HostSettings] = {}
    extensions: ExtensionOptions = {}  # free-form options, by the extension's name

    def for_host(self, host: str) -> HostSettings:
        """The table for `host:port`, or else for the bare name."""
        return self.hosts.get(host) or self.hosts.get(host.rpartition(":")[0]) or _NO_OVERRIDES

    def delay_for(self, host: str) -> float:
        own = self.for_host(host).delay
        return self.fetch.delay if own is None else own
