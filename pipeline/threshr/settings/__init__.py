"""The settings of a crawl: one frozen section for each table of threshr.toml."""

from msgspec.structs import asdict, replace

from threshr.settings.browsing import LoginSettings as LoginSettings
from threshr.settings.browsing import RenderMode, RenderSettings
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
    StoreSettings,
)
from threshr.settings.focusing import FocusSettings
from threshr.settings.notifying import NotifySettings
from threshr.settings.parsing import NoiseSettings, ParseSettings
from threshr.settings.patterns import PatternSettings
from threshr.settings.searching import IndexSettings, SearchSettings
from threshr.settings.section import Section
from threshr.settings.tables import TableSettings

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
    store: StoreSettings = StoreSettings()
    patterns: PatternSettings = PatternSettings()
    render: RenderSettings = RenderSettings()
    tables: TableSettings = TableSettings()
    notify: NotifySettings = NotifySettings()

    def for_host(self, host: str) -> HostSettings:
        """Return the host's settings: the table for its bare name, overlaid with that for `host:port`."""
        own, shared = self.hosts.get(host), self.hosts.get(host.rpartition(":")[0])
        return _overlaid(shared, own) if shared and own else own or shared or _NO_OVERRIDES

    def has_credentials(self, host: str) -> bool:
        return bool(self.hosts) and self.for_host(host).has_credentials

    @property
    def private_hosts(self) -> list[str]:
        """The names of the tables that hold credentials."""
        return sorted(name for name, own in self.hosts.items() if own.has_credentials)

    def delay_for(self, host: str) -> float:
        own = self.for_host(host).delay
        return self.fetch.delay if own is None else own

    def obeys_robots(self, host: str) -> bool:
        return "robots.txt" not in self.for_host(host).ignore

    def render_mode_for(self, host: str) -> RenderMode:
        return self.for_host(host).render or self.render.mode


def _overlaid(shared: HostSettings, own: HostSettings) -> HostSettings:
    given = {name: value for name, value in asdict(own).items() if value != getattr(_NO_OVERRIDES, name)}
    given |= {name: getattr(shared, name) | value for name, value in given.items() if isinstance(value, dict)}
    if own.basic_env or own.bearer_env:  # both set the one Authorization header
        given |= {"basic_env": own.basic_env, "bearer_env": own.bearer_env}
    return replace(shared, **given)
