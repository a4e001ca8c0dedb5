"""A change of the settings that reverses a verdict."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import msgspec
from msgspec.structs import replace

from threshr.settings import HostSettings, Settings
from threshr.settings.keys import Key, split_key
from threshr.settings.writing import as_toml


@dataclass(frozen=True)
class Correction:
    does: str  # as in "cut this block"
    settings: dict[str, Any]  # the whole new values, by dotted key, as `Crawl(settings=...)` takes them
    toml: str  # the same, to take the place of those lines in threshr.toml
    also: int = 0  # how many other blocks of its page it changes

    @classmethod
    def of(cls, does: str, values: Mapping[Key, Any], also: int = 0) -> "Correction":
        lines = []
        for table, keys in groupby(values, lambda key: key[:-1]):
            lines += [f"[{_dotted(table)}]", *(f"{key[-1]} = {as_toml(values[key])}" for key in keys)]
        settings = {_dotted(key): msgspec.json.decode(msgspec.json.encode(value)) for key, value in values.items()}
        return cls(does, settings, "\n".join(lines), also)

    @property
    def values(self) -> dict[Key, Any]:
        return {split_key(dotted): value for dotted, value in self.settings.items()}


def host_key(settings: Settings, host: str, name: str) -> Key:
    """Where a host's setting is, or belongs. A value for `host:port` would hide the one for the bare name."""
    bare, nothing = host.rpartition(":")[0], HostSettings()
    is_shared = getattr(settings.hosts.get(bare, nothing), name) and not getattr(
        settings.hosts.get(host, nothing), name
    )
    return ("hosts", bare if is_shared else host, name)


def with_values(settings: Settings, values: Mapping[Key, Any]) -> Settings:
    for key, value in values.items():
        change = {key[-1]: _frozen(value)}
        if key[0] == "hosts":
            own = replace(settings.hosts.get(key[1], HostSettings()), **change)
            settings = replace(settings, hosts=settings.hosts | {key[1]: own})
        else:
            settings = replace(settings, **{key[0]: replace(getattr(settings, key[0]), **change)})
    return settings


def _dotted(key: Key) -> str:
    return ".".join(f'"{part}"' if key[:at] == ("hosts",) else part for at, part in enumerate(key))


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value
