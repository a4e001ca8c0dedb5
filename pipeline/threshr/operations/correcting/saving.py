"""Save a correction in the crawl's threshr.toml, with its comments and layout as they were."""

import tempfile
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array, InlineTable

from threshr.errors import UsageError
from threshr.execution.workspace import Workspace
from threshr.operations.correcting.correction import Correction, with_values
from threshr.rounds.checks import check_settings
from threshr.settings import Settings
from threshr.settings.keys import Key
from threshr.settings.loading import MAX_FILE_BYTES, load_settings
from threshr.settings.writing import as_toml
from threshr.store.folder import SETTINGS
from threshr.textfiles import read_text


def save_correction(workspace: Workspace, correction: Correction) -> None:
    """Nothing is written unless the new file loads as the old one with just this change."""
    folder, values = workspace.folder, correction.values
    by_hand = "put these lines into threshr.toml yourself: " + " ".join(correction.toml.splitlines())
    with folder.naming_originals():
        text, in_file = read_text(folder.settings_file, MAX_FILE_BYTES), _loaded(folder.settings_file)
    if any(_value(in_file, key) != _value(workspace.settings, key) for key in values):
        raise UsageError("this setting is given by --set or a variable, which would overrule the file.", by_hand)
    tree = tomlkit.parse(text)
    for key, value in values.items():
        _put(tree, key, value)
    edited = tomlkit.dumps(tree)
    with tempfile.TemporaryDirectory() as scratch:
        (trial := Path(scratch, SETTINGS)).write_text(edited, encoding="utf-8")
        try:
            is_right = _loaded(trial) == with_values(in_file, values)
        except UsageError as error:
            raise UsageError(f"the rule does not fit into the file as it is written: {error.cause}", by_hand) from None
    if not is_right:
        raise UsageError("the rule does not fit into the file as it is written.", by_hand)
    check_settings(folder, with_values(workspace.settings, values))
    if workspace.loaded.were_edited(folder):
        raise UsageError("threshr.toml was edited meanwhile, so nothing was saved.", "open the page again.")
    has_crlf = b"\r\n" in folder.storage.read(SETTINGS)
    folder.storage.write(SETTINGS, (edited.replace("\n", "\r\n") if has_crlf else edited).encode())


def _loaded(file: Path) -> Settings:
    return load_settings(file, {}, environment=False)


def _value(settings: Settings, key: Key) -> Any:
    section = settings.hosts.get(key[1]) if key[0] == "hosts" else getattr(settings, key[0])
    return getattr(section, key[-1], ())


def _put(table: Any, key: Key, value: Any) -> None:
    for at, part in enumerate(key[:-1]):
        name = next((name for name in table if name.lower() == part), part)  # a host may be written in capitals
        if name not in table:
            is_inline = isinstance(table, InlineTable)
            table[name] = tomlkit.inline_table() if is_inline else tomlkit.table(is_super_table=at < len(key) - 2)
        table = table[name]
    old = table.get(key[-1])
    if not isinstance(old, Array):
        table[key[-1]] = tomlkit.value(as_toml(value))
    elif "\n" in old.as_string():
        _edit_lines(old, value)
    else:
        spellings = {as_toml(item.unwrap()): item.as_string() for item in old}
        table[key[-1]] = tomlkit.value(f"[{', '.join(spellings.get(one, one) for one in map(as_toml, value))}]")


def _edit_lines(old: Array, items: list[Any]) -> None:
    """Item by item, so that the others keep their lines and their comments."""
    for at, item in reversed(list(enumerate(old.unwrap()))):
        if item not in items:
            del old[at]
    for at, item in enumerate(items):
        rest = old.unwrap()[at:]
        if rest[:1] != [item]:
            old.insert(at, tomlkit.value(as_toml(item)))
            if item in rest:  # it has moved to the front
                del old[at + 1 + rest.index(item)]
