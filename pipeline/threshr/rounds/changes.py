"""Notice that the filters, the focus or the marks have changed, and apply them to the known URLs."""

import logging

from threshr.execution.workspace import Workspace
from threshr.focus.ordering import FocusInputs, apply_focus_changes
from threshr.frontier.overruling import flipped_urls, standing_evidence
from threshr.frontier.seeds import commit_urls
from threshr.frontier.url_filters import rules_fingerprint, with_filters_applied
from threshr.store.manifest import NORMALISER_VERSION, Commit

log = logging.getLogger(__name__)


def filters_changed(workspace: Workspace, commit: Commit) -> bool:
    return commit.rules != rules_fingerprint(workspace)


def focus_changed(workspace: Workspace, commit: Commit) -> bool:
    return workspace.settings.focus.is_set and commit.focus != FocusInputs.read(workspace).fingerprint


def apply_changes(workspace: Workspace) -> None:
    if filters_changed(workspace, workspace.folder.head()):
        with workspace.tables() as tables:
            filtered = with_filters_applied(workspace, tables)
            commit_urls(
                tables,
                "filter",
                filtered.make("rechecked_urls", flipped_urls=flipped_urls(workspace, tables)),
                {"pattern_evidence": standing_evidence(workspace, tables)},
                rules=rules_fingerprint(workspace),
                normaliser=NORMALISER_VERSION,
                focus="",
                is_caught_up=tables.commit.is_caught_up and not tables.has_rows("documents"),
            )
        log.info("Applied the scope and the filters to the known URLs.")
    if focus_changed(workspace, workspace.folder.head()):
        apply_focus_changes(workspace)
        log.info("Applied the focus and the marks to the known URLs.")
