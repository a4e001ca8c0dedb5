"""Bring in responses that threshr did not fetch, as a round that has no fetch."""

import logging
import mimetypes
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from threshr.errors import UsageError
from threshr.execution.workspace import Workspace
from threshr.frontier.seeds import commit_urls, with_seeds
from threshr.frontier.url_filters import url_filter
from threshr.operations.status import skipped_urls
from threshr.pages.added import stored_response
from threshr.records.fetching import Response
from threshr.records.reports import Skipped
from threshr.rounds.changes import apply_changes
from threshr.rounds.opening import close_open_rounds, empty_segment, open_round
from threshr.store.batches import response_row, write_responses
from threshr.store.segments import RoundKind
from threshr.textfiles import read_bytes
from threshr.urls.filters import TEXTLESS_SUFFIXES
from threshr.urls.normalise import Normaliser
from threshr.urls.seeds import Seed, typed_url

FOLDER_HOST = "files.invalid"  # a folder's pages need some address, for their links to resolve against
_NOT_PAGES = TEXTLESS_SUFFIXES | {"js", "map"}
log = logging.getLogger(__name__)


def import_responses(workspace: Workspace, responses: Iterable[Response]) -> int:
    """Store and parse them all, or none if one is refused. They are never fetched, and their links are not followed."""
    apply_changes(workspace)
    segment, urls, changed = empty_segment(workspace), set(), set()
    with workspace.tables() as tables:
        stored = dict(tables.select("documents", "url, body_hash", "body_segment is not null"))

        def rows() -> Iterator[dict[str, Any]]:
            for response in responses:
                urls.add(response.url)
                # One that is stored already is left alone, so that a repeated import moves no score.
                if response.url in changed or stored.get(response.url) != response.body_hash:
                    changed.add(response.url)
                    yield response_row(response, tables.commit.rounds)

        files = write_responses(segment, rows())
        if changed:
            added = with_seeds(tables, [Seed(url) for url in sorted(changed)], url_filter(workspace, []))
            commit_urls(added, "add", added["with_added_documents"])
    if changed:
        open_round(workspace, workspace.clock(), RoundKind.IMPORT, imported=(segment, {"responses": files}))
        close_open_rounds(workspace)
    return len(urls)


def clean_saved(workspace: Workspace, source: Path, base_url: str | None) -> tuple[Skipped, ...]:
    """Returns the reasons why some of the pages are not searchable."""
    base = typed_url(base_url, Normaliser()) if base_url else f"https://{FOLDER_HOST}/"
    responses = _saved_responses(source, base, workspace.settings.fetch.max_bytes, workspace.clock())
    if not import_responses(workspace, responses):
        raise UsageError("holds no page.", "name a folder of pages, or a WARC file with responses.", str(source))
    with workspace.tables() as tables:
        return skipped_urls(tables)


def _saved_responses(source: Path, base_url: str, max_bytes: int, now: datetime) -> Iterator[Response]:
    """The pages in a WARC file, or in a folder, whose files count as lying under `base_url`."""
    normalise = Normaliser()
    if source.is_file():
        from threshr.store.warc_reading import read_warc

        for address, headers, body in read_warc(source, max_bytes):
            if url := normalise(address):
                yield stored_response(url, body, headers, now)
        return
    if not source.is_dir():
        raise UsageError("does not exist.", "name a folder of pages, or a WARC file.", str(source))
    for file in sorted(source.rglob("*")):
        name = file.relative_to(source)
        is_hidden = any(part.startswith(".") for part in name.parts)
        is_hidden |= name.as_posix() == "robots.txt"
        if file.is_file() and not is_hidden and file.suffix[1:].lower() not in _NOT_PAGES:
            url = normalise(f"{base_url.rstrip('/')}/{quote(name.as_posix(), errors='surrogateescape')}")
            if not url or file.stat().st_size > max_bytes:
                log.warning("%s is left out: %s.", file, "larger than fetch.max_bytes" if url else "its path is no URL")
            else:
                headers = [("Content-Type", mimetypes.guess_type(file)[0] or "")]
                yield stored_response(url, read_bytes(file, max_bytes), headers, now)
