"""Find an extension by the name that the settings give it. The built-in ones are entry points like any other."""

from functools import cache
from importlib.metadata import distribution, entry_points
from typing import Any

from threshr.errors import UsageError, suggest


@cache
def load_extension(group: str, name: str, setting: str) -> Any:
    """Return the class registered as `name` in the entry-point group `threshr.<group>`."""
    full_group = f"threshr.{group}"
    # Our own list first: scanning every installed package costs a tenth of a second.
    found = distribution("threshr").entry_points.select(group=full_group, name=name)
    found = found or entry_points(group=full_group, name=name)
    if not found:
        installed = entry_points(group=full_group).names
        raise UsageError(f'{setting}: nothing installed is called "{name}".', suggest(name, installed, "Installed"))
    entry = found[name]
    try:
        return entry.load()
    except (ImportError, AttributeError) as error:
        cause = f'{setting}: "{name}" ({entry.value}) cannot be loaded: {error}'
        raise UsageError(cause, "reinstall the package that provides it.") from error
