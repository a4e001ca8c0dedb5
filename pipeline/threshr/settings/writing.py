"""Write settings as TOML: a new crawl's threshr.toml, and the list of all that it may hold."""

from collections.abc import Container, Iterator, Mapping
from typing import Any

import msgspec
import tomlkit

from threshr.errors import UsageError
from threshr.settings import HostSettings
from threshr.settings.keys import split_key, typed_value
from threshr.settings.loading import SECTIONS, load_settings
from threshr.settings.section import Section

ALL_TABLES: dict[str, type[Section]] = SECTIONS | {"hosts": HostSettings}
_HEAD = "# This crawl's settings. Remove a # to change a default. `threshr settings` lists all the others.\n"
_EVERYDAY = {"scope": ("within", "max_pages", "rules"), "fetch": ("delay", "contact")}
_HOST_EXAMPLE = '# Settings for one host:\n# [hosts."example.org"]\n# delay = 5\n# exclude = [".cookie-notice"]\n'


def described(kind: type[Section]) -> Iterator[tuple[str, Any, str]]:
    """Each setting of a section: its name, default and description."""
    properties = msgspec.json.schema(kind)["$defs"][kind.__name__]["properties"]
    for field in msgspec.structs.fields(kind):  # not those of an instance, since some tables cannot be empty
        default = field.default_factory() if callable(field.default_factory) else field.default
        yield field.name, msgspec.to_builtins(default), properties[field.name].get("description", "")


def settings_file_text(chosen: Mapping[str, Any], prepared: str | None) -> str:
    """`prepared` is a file that the user wrote beforehand."""
    if "@" in load_settings(None, chosen, environment=False).fetch.proxy:
        fix = "give it in the variable THRESHR_FETCH_PROXY instead."
        raise UsageError("fetch.proxy holds a password, which would be stored with the crawl.", fix)
    tree: Any = {} if prepared is None else tomlkit.parse(prepared)
    for dotted, value in chosen.items():
        key, table = split_key(dotted), tree
        for part in key[:-1]:
            table = table.setdefault(part, {})
        table[key[-1]] = typed_value(key, value)
    if prepared is not None:
        return tomlkit.dumps(tree)
    blocks = [
        commented_table(section, tree.pop(section, {}), _EVERYDAY.get(section, ()))
        for section in SECTIONS
        if section in _EVERYDAY or section in tree
    ]
    return "\n".join([_HEAD, *blocks, _HOST_EXAMPLE, tomlkit.dumps(tree)]).rstrip() + "\n"


def commented_table(section: str, given: Mapping[str, Any] | None = None, only: Container[str] | None = None) -> str:
    """A section with the values `given`, and its other settings, or `only` some, as comments."""
    lines = ['[hosts."example.org"]' if section == "hosts" else f"[{section}]"]
    for name, default, description in described(ALL_TABLES[section]):
        if given and name in given:
            lines += [f"# {description}", f"{name} = {as_toml(given[name])}"]
        elif only is None or name in only:
            lines += [f"# {description}", f"# {name} = {'...' if default is None else as_toml(default)}"]
    return "\n".join(lines) + "\n"


def as_toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{tomlkit.key(name).as_string()} = {as_toml(v)}" for name, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    if isinstance(value, str) and "\\" in value and "'" not in value and value.isprintable():
        return f"'{value}'"  # a regex or a selector is easiest to read in single quotes
    return '""' if value is None else tomlkit.item(value).as_string()
