"""Page: one URL's blocks with the evidence for each, its links, its inlinks and its fetches."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from threshr.errors import UsageError
from threshr.noise import BlockVerdict
from threshr.operations.correcting.correction import Correction
from threshr.operations.diff import page_history
from threshr.operations.explain import Explanation
from threshr.web.corrections import has_button
from threshr.web.inputs import Parameters
from threshr.web.rendering import render
from threshr.web.shown import Shown

MAX_BLOCKS, MAX_LINKS, MAX_BLOCK_CHARS, MAX_VERSIONS = 3000, 500, 5000, 10
router = APIRouter()


@dataclass(frozen=True)
class Run:
    """Neighbouring blocks that share a verdict and its evidence."""

    kept: bool
    reason: str
    region: str  # the innermost with a class or an id that holds them all
    blocks: Sequence[BlockVerdict]  # those that are shown
    start: int  # in characters of the page
    size: int
    places: range  # of all its blocks, among the page's
    first_shown: int
    correction: Correction | None


class Asked(Parameters):
    url: str = ""
    block: int = Field(-1, ge=-1, le=10**9)  # the one to highlight
    saved: str = ""  # what follows from a correction that was just saved


@router.get("/page")
def page(request: Request, shown: Shown, asked: Annotated[Asked, Query()]) -> Response:
    url = asked.url.strip()
    if not url:
        raise UsageError("no page is named.", "follow a link from a search, or type a URL into the overview.")
    found = shown.read(lambda: shown.crawl.explain(url))
    marked = next((at for at, one in enumerate(found.blocks) if one.block == asked.block), None)
    first = marked - MAX_BLOCKS // 2 if marked and marked >= MAX_BLOCKS else 0
    runs = _runs(found, first)
    response = render(
        request,
        "page",
        found=found,
        indexed=shown.index.among([found.url]),
        versions=shown.read(lambda: page_history(shown.workspace, found.url, MAX_VERSIONS)),
        runs=runs,
        saved=asked.saved,
        can_keep=has_button(found.correction),
        can_choose=bool(found.runs_left_out) or any(run.correction for run in runs),
        size=sum(run.size for run in runs),
        kept_size=sum(run.size for run in runs if run.kept),
        marked=None if marked is None else found.blocks[marked],
        blocks_before=first,
        blocks_left_out=max(0, len(found.blocks) - first - MAX_BLOCKS),
        values=_stored_fields(found),
        scoring=[link for link in found.links if link.use_for_scoring],
        not_scoring=[link for link in found.links if not link.use_for_scoring],
        inlinks=[(one["from_url"], one["anchor"], one["use_for_scoring"]) for one in found.facts.get("inlinks") or ()],
        most_links=MAX_LINKS,
        longest_block=MAX_BLOCK_CHARS,
    )
    response.status_code = 200 if found.facts else 404
    return response


def _stored_fields(found: Explanation) -> dict[str, Any]:
    """As values, where an explanation has lists and the attributes as JSON."""
    fields: dict[str, Any] = json.loads((found.facts.get("page") or {}).get("fields") or "{}")
    return fields


def _runs(found: Explanation, first: int) -> list[Run]:
    """Every run, with the blocks that are shown: `MAX_BLOCKS` of them, from `first` on."""
    runs, start = [], 0
    for run in found.runs:
        members, first_shown = found.blocks[run.start : run.stop], max(run.start, first)
        size = sum(len(block.text) for block in members)
        shown = found.blocks[first_shown : min(run.stop, first + MAX_BLOCKS)]
        about = members[0].kept, members[0].reason, _shared_region(members)
        runs.append(Run(*about, shown, start, size, range(run.start, run.stop), first_shown, run.correction))
        start += size
    return runs


def _shared_region(blocks: Sequence[BlockVerdict]) -> str:
    shared = ""
    for steps in zip(*(region.split(" > ") for region in {block.region for block in blocks}), strict=False):
        if len(set(steps)) > 1:
            break
        if not steps[0].isalnum():  # a bare `td` tells nobody where it is
            shared = steps[0]
    return shared
