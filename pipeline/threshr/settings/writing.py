"""Write a new crawl's threshr.toml: the values given, and every other setting as a comment."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
import tomlkit

from threshr.errors import UsageError
from threshr.settings.keys import split_key, typed_value
from threshr.settings.loading import SECTIONS, load_settings
from threshr.settings.section import Section

_HEAD = "# This crawl's settings. A commented line shows the default; remove the # to change it.\n"
_HOST_EXAMPLE = '# Settings for one host:\n# [hosts."example.org"]\n# delay = 5\n# exclude = [".cookie-notice"]\n'


def described(kind: type[Section]) -> Iterator[tuple[str, Any, str]]:
    """Each setting of a section: its name, default and description."""
    properties = msgspec.json.schema(kind)["$defs"][kind.__name__]["properties"]
    for field in msgspec.structs.fields(kind):  # not those of an instance, since some tables cannot be empty
        default = field.default_factory() if callable(field.default_factory) else field.default
        yield field.name, msgspec.to_builtins(default), properties[field.name].get("description", "")


def settings_file_text(chosen: Mapping[str, Any], prepared: str | None = None) -> str:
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
    blocks = [_HEAD]
    for section, kind in SECTIONS.items():
        given, lines = tree.pop(section, {}), [f"[{section}]"]
        for name, default, description in described(kind):
            lines.append(f"# {description}")
            lines.append(f"{name} = {as_toml(given[name])}" if name in given else f"# {name} = {as_toml(default)}")
        blocks.append("\n".join(lines) + "\n")
    return "\n".join([*blocks, _HOST_EXAMPLE, tomlkit.dumps(tree)]).rstrip() + "\n"


def as_toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{tomlkit.key(name).as_string()} = {as_toml(v)}" for name, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    return '""' if value is None else tomlkit.item(value).as_string()
