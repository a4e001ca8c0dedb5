"""Fetch named URLs and nothing else, in ordinary rounds: scope, robots.txt, delays and the page budget all hold."""

from collections.abc import Sequence

from threshr.execution.workspace import Workspace
from threshr.frontier.seeds import add_known_urls
from threshr.rounds.opening import open_round
from threshr.rounds.order import open_round_context, run_stage
from threshr.store.pause import refuse_if_paused
from threshr.store.segments import STAGE_NAMES


def fetch_only(workspace: Workspace, urls: Sequence[str]) -> None:
    add_known_urls(workspace, urls)
    as_of = workspace.clock()
    while urls and not workspace.loaded.were_edited(workspace.folder):
        refuse_if_paused(workspace.folder)
        segment = open_round(workspace, as_of, only_urls=tuple(urls))
        with open_round_context(workspace, segment) as round_:
            run_stage(round_, "generate")
            if not round_.listed.urls:
                segment.discard()
                return
            for name in STAGE_NAMES:
                run_stage(round_, name)
