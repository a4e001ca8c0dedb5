"""Check a crawl's files and its index against each other. It writes nothing."""

from collections.abc import Iterator

from threshr.errors import DamagedCrawlError, IndexUnavailableError, UsageError
from threshr.execution.workspace import Workspace
from threshr.focus.marks import read_marks
from threshr.search.indexing.owner import check_index_place
from threshr.search.indexing.state import IndexState
from threshr.store.folder import LATEST_COMMIT, VIEWS, CrawlFolder
from threshr.store.lease import current_holder
from threshr.store.manifest import FORMAT_VERSION, Commit, Files
from threshr.store.partitions import last_checkpoint, partition_count
from threshr.store.segments import STAGE_NAMES, Segment, StageResult, open_segments
from threshr.store.shell_views import damage_to_shell_views
from threshr.store.tables import Tables

MAX_NAMED = 20


def problems_of(folder: CrawlFolder, overrides: dict[str, object]) -> list[str]:
    """Each problem as a sentence. Later checks are left out while an earlier problem would make them fail."""
    try:
        workspace = Workspace.open(folder, overrides)
    except DamagedCrawlError as error:
        return [described(error)]
    head = folder.head()
    problems = [f"{folder.where(name)} {damage}" for name, damage in damaged_files(folder, head.files).items()]
    is_readable = not problems
    problems += filter(None, (damage_to_round(segment) for segment in open_segments(folder, head)))
    problems += _problems_of_small_files(folder, head)
    if is_readable:
        with workspace.reading() as tables:
            problems += _lost_rows(tables)
            if not current_holder(folder):  # a writer changes the index as we look
                problems += index_problems(workspace, tables)
    return problems


def described(error: DamagedCrawlError) -> str:
    return f"{error.where} {error.cause.rstrip('.')}"


def damaged_files(folder: CrawlFolder, files: Files) -> dict[str, str]:
    """What is wrong with each damaged file, by its name. It reads every byte."""
    found = ((file.name, folder.damage_to(file, read_content=True)) for of_table in files.values() for file in of_table)
    return {name: damage for name, damage in found if damage}


def damage_to_round(segment: Segment) -> str | None:
    folder = segment.folder
    try:
        segment.host_states()
        saved = (last_checkpoint(segment, number) for number in range(partition_count(segment)))
        fetched = tuple(file for checkpoint in saved if checkpoint for file in checkpoint.files)
        done = [segment.read_record(stage, StageResult) is not None for stage in STAGE_NAMES]
        damaged = damaged_files(folder, segment.files() | {"saved": fetched})
    except DamagedCrawlError as error:
        return described(error)
    for name, damage in damaged.items():
        return f"{folder.where(name)} {damage}"
    is_fetch_done = done[STAGE_NAMES.index("fetch")]
    if is_fetch_done and not (done[0] and segment.has_record("hosts")):
        return f"{folder.where(segment.records)} lacks a record of the open round"
    return None


def index_problems(workspace: Workspace, tables: Tables) -> Iterator[str]:
    state = IndexState(workspace, tables)
    try:
        check_index_place(workspace.folder, workspace.settings)
        state.check_owner()
        if mismatch := state.mismatch():
            yield f"the index cannot be trusted: {mismatch}"
        elif not state.outdated():
            indexed, (confirmed, unconfirmed) = set(state.backend.page_urls()), state.acknowledged_urls()
            if lacking := confirmed - indexed:
                yield f"the index lacks {len(lacking):,} pages that it had acknowledged, e.g. {min(lacking)}"
            if strays := indexed - confirmed - unconfirmed:
                yield f"the index holds {len(strays):,} pages that it was not sent, e.g. {min(strays)}"
    except (IndexUnavailableError, UsageError) as error:
        yield f"the index cannot be checked: {error.cause.rstrip('.')}"


def _problems_of_small_files(folder: CrawlFolder, head: Commit) -> Iterator[str]:
    try:
        read_marks(folder)
    except DamagedCrawlError as error:
        yield described(error)
    if head.format == FORMAT_VERSION:  # an older crawl gets these two when it is upgraded
        if folder.latest_commit_copy() is None:
            yield f"{folder.where(LATEST_COMMIT)} is missing or damaged"
        if damage := damage_to_shell_views(folder):
            yield f"{folder.where(VIEWS)} {damage}"


def _lost_rows(tables: Tables) -> Iterator[str]:
    for what, lost in (("parses", "lost_parses"), ("stored responses", "lost_bodies")):
        [(count, example)] = tables.select(lost, "count(*), min(url)")
        if count:
            yield f"the {what} of {count:,} pages are lost, e.g. {example}"
