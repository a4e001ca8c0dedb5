"""Become a crawl's one writer."""

from collections.abc import Iterator
from contextlib import contextmanager

from threshr.execution.workspace import Workspace
from threshr.rounds.checks import check_settings
from threshr.rounds.opening import close_open_rounds
from threshr.store.faults import explained_faults
from threshr.store.lease import hold_lease
from threshr.store.local_storage import LocalStorage
from threshr.store.manifest import FORMAT_VERSION
from threshr.store.migrations import migrate
from threshr.store.shell_views import write_shell_views


@contextmanager
def writing(workspace: Workspace, *, owner: str = "", between_rounds: bool = False) -> Iterator[Workspace]:
    """Hold the lease, and upgrade the crawl if need be. A named `owner` keeps the lease afterwards.

    With `between_rounds`, open rounds are first committed with what they have fetched.
    """
    folder = workspace.folder
    reload_settings(workspace, check_anyway=True)
    with explained_faults(folder), hold_lease(folder, owner):
        try:
            # What a killed writer spilled. The folders stay, since a database that is still open needs its own.
            scratch = LocalStorage(folder.scratch)
            scratch.delete(*scratch.names(""))
            if folder.head().format < FORMAT_VERSION:
                with workspace.tables() as tables:
                    migrate(tables)
            write_shell_views(folder)
            if between_rounds:
                close_open_rounds(workspace)
            yield workspace
        finally:
            workspace.close()


def reload_settings(workspace: Workspace, *, check_anyway: bool = False) -> None:
    """Take up any edit of threshr.toml or of its rules file."""
    loaded = workspace.loaded.refreshed(workspace.folder)
    if check_anyway or loaded is not workspace.loaded:
        check_settings(workspace.folder, loaded.settings)
    workspace.loaded = loaded
