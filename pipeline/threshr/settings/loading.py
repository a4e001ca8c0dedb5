"""Build Settings from threshr.toml, THRESHR_* variables and overrides, in rising order of precedence."""

import json
import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect as types

from threshr.errors import UsageError, suggest
from threshr.settings import HostSettings, Settings
from threshr.settings.keys import Key, split_key, type_at, typed_value
from threshr.settings.section import BadSetting, Section
from threshr.textfiles import odd_character, read_text

MAX_FILE_BYTES = 16 * 2**20
# Kubernetes and Docker's links set these for every service, and one may be called threshr-dask-scheduler.
_SERVICE_VARIABLE = re.compile(r"(?:^|_)(?:service_host|service_port(?:_\w+)?|port(?:_\d+_(?:tcp|udp|sctp)\w*)?)$")
SECTIONS: dict[str, type[Section]] = {
    name: kind for name, kind in Settings.__annotations__.items() if name not in ("hosts", "extensions")
}


def load_settings(file: Path | None, overrides: Mapping[str, Any], *, environment: bool = True) -> Settings:
    """Load the settings. `overrides` maps dotted keys to values; a string is read as `--set` reads it."""
    text = read_text(file, MAX_FILE_BYTES) if file else ""
    tree = _parse_toml(text, file)
    origins: dict[Key, str] = {}
    given = [(split_key(key), value, f"--set {key}") for key, value in overrides.items()]
    for key, value, origin in [*(_variables() if environment else ()), *given]:
        _put(tree, key, typed_value(key, value))
        origins[key] = origin
    try:
        return _build(tree)
    except _InvalidSetting as invalid:
        named = [origin for key, origin in origins.items() if key[: len(invalid.key)] == invalid.key]
        where = named[-1] if named else _place(text, file, invalid)
        raise UsageError(f"{'.'.join(invalid.key)}: {invalid.cause}", invalid.fix, where) from None


def locate(file: Path, key: str, value: str = "") -> str:
    """Where a setting, or one value in it, is written: for errors that are found after loading."""
    text = read_text(file, MAX_FILE_BYTES) if file.exists() else ""
    line_number = _line_holding(text, value) if value else _line_of(text, split_key(key))
    return f"{file}:{line_number}" if line_number else f"--set {key}"


def parse_assignments(assignments: Iterable[str]) -> dict[str, str]:
    """Turn `key=value` words into overrides."""
    overrides = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise UsageError(f'"{assignment}" sets nothing.', "write key=value, as in fetch.delay=2.")
        overrides[key.strip()] = value.strip()
    return overrides


class _InvalidSetting(Exception):
    def __init__(self, key: Key, cause: str, fix: str, value: str = "") -> None:
        self.key, self.cause, self.fix, self.value = key, cause, fix, value


def _parse_toml(text: str, file: Path | None) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        fix = "write `key = value`, with plain spaces and straight quotes; a regex is easiest in 'single quotes'."
        if not (place := re.search(r"\(at line (\d+), column (\d+)\)", str(error))):
            raise UsageError(f"not valid TOML: {error}.", fix, str(file)) from None
        character = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        raise UsageError(f"not valid TOML: {error}{odd_character(character)}.", fix, f"{file}:{place[1]}") from None


def _variables() -> Iterator[tuple[Key, str, str]]:
    """THRESHR_FETCH_DELAY is fetch.delay. Variables that name no section are other things, such as secrets."""
    for name, value in sorted(os.environ.items()):
        match = re.fullmatch(r"threshr_([a-z]+)__?(\w+)", name.lower())
        if match and match[1] in SECTIONS:
            key = (match[1], match[2])
            if type_at(key) or not _SERVICE_VARIABLE.search(match[2]):
                yield key, value, name


def _put(tree: dict[str, Any], key: Key, value: Any) -> None:
    for part in key[:-1]:
        if not isinstance(tree.get(part), dict):
            tree[part] = {}
        tree = tree[part]
    tree[key[-1]] = value


def _build(tree: dict[str, Any]) -> Settings:
    parts: dict[str, Any] = {}
    for name, table in tree.items():
        if name not in Settings.__struct_fields__:
            raise _InvalidSetting(
                (name,), "no such section.", _elsewhere(name) or suggest(name, Settings.__struct_fields__)
            )
        if name in SECTIONS:
            parts[name] = _section(SECTIONS[name], (name,), table)
        elif name == "hosts":
            hosts = _table((name,), table).items()
            parts[name] = {host.lower(): _section(HostSettings, (name, host), own) for host, own in hosts}
        else:
            parts[name] = {
                extension: _table((name, extension), own) for extension, own in _table((name,), table).items()
            }
    return Settings(**parts)


def _table(key: Key, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _InvalidSetting(key, "is a table of settings, not a value.", f"set a key inside [{'.'.join(key)}].")
    return value


def _section(kind: type[Section], key: Key, table: object) -> Section:
    for name, value in _table(key, table).items():
        if isinstance(inner := type_at((*key, name)), types.StructType) and issubclass(inner.cls, Section):
            _section(inner.cls, (*key, name), value)  # so that an error names the inner key
        if name not in kind.__struct_fields__:
            quote = 'a host name needs quotes, as in [hosts."example.org"]. ' if kind is HostSettings else ""
            fix = _elsewhere(name) or quote + suggest(name, kind.__struct_fields__, "Settings here")
            raise _InvalidSetting((*key, name), "no such setting.", fix)
    try:
        return msgspec.convert(table, kind, strict=False)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at `$.")
        name = re.split(r"\W", path)[0]
        if isinstance(bad := error.__cause__, BadSetting):
            # A rule within a setting does not know which setting holds it.
            raise _InvalidSetting((*key, name or bad.key), bad.cause, bad.fix, bad.value) from None
        raise _InvalidSetting((*key, name), f"{cause[0].lower()}{cause[1:]}.", _expected(kind, name)) from None


def _expected(kind: type[Section], name: str) -> str:
    schema = msgspec.json.schema(kind)["$defs"][kind.__name__]["properties"].get(name, {})
    if "enum" in schema:
        return f"use one of: {', '.join(schema['enum'])}."
    default = msgspec.json.encode(schema.get("default")).decode()
    return f"correct the value; the default is {default}. {schema.get('description', '')}".strip()


def _elsewhere(name: str) -> str:
    homes = [f"{section}.{name}" for section, kind in SECTIONS.items() if name in kind.__struct_fields__]
    return f"did you mean {' or '.join(homes)}?" if homes else ""


def _place(text: str, file: Path | None, invalid: _InvalidSetting) -> str:
    number = _line_holding(text, invalid.value) or _line_of(text, invalid.key)
    return f"{file}:{number}" if number else str(file or "")


def _line_holding(text: str, value: str) -> int:
    spellings = (json.dumps(value, ensure_ascii=False)[1:-1] + '"', f"{value}'") if value else ()
    lines = ((n, line) for n, line in enumerate(text.split("\n"), 1) if not line.lstrip().startswith("#"))
    return next((number for number, line in lines if any(spelling in line for spelling in spellings)), 0)


def _line_of(text: str, key: Key) -> int:
    """The line that writes most of `key`, or 0. tomllib keeps no positions."""
    table: Key = ()
    for number, line in enumerate(text.split("\n"), 1):
        if header := re.match(r"\s*\[+([^\]=]+)\]+\s*(#|$)", line):
            written = table = split_key(header[1].strip())
        elif assignment := re.match(r"\s*([\w.\"' :-]+?)\s*=", line):
            written = table + split_key(assignment[1])
            if key[: len(written)] == written:
                return number
        else:
            continue
        if written[: len(key)] == key:
            return number
    return 0
