"""Merge one range with its deltas, and queue its due URLs. It runs on a worker."""

from dataclasses import dataclass
from datetime import datetime

from threshr.execution.workers import worker_name
from threshr.execution.workspace import Workspace
from threshr.frontier.budgets import run_limits
from threshr.frontier.due import due_urls, ranked_due_urls
from threshr.frontier.patterns import with_aliases
from threshr.frontier.ranges.refill import BLOCK_ROWS
from threshr.frontier.ranges.sizes import Sizes
from threshr.frontier.ranges.totals import count_in
from threshr.frontier.schedule import with_next_fetches
from threshr.frontier.url_filters import new_urls, scope_filter
from threshr.records.ranges import Range
from threshr.scoring.filters import ScoringChain
from threshr.store.database import merging_database, quoted
from threshr.store.folder import CrawlFolder, generation_name
from threshr.store.manifest import Commit, StoredFile
from threshr.store.ranges import Ranges
from threshr.store.schemas import DELTAS, RANGE_TABLES
from threshr.store.settings_file import LoadedSettings
from threshr.store.sql_files import Expression, Relation, filtered
from threshr.store.tables import Tables

MAX_FORWARDS = 5


@dataclass(frozen=True)
class MergeTask:
    folder: CrawlFolder
    loaded: LoadedSettings
    commit: Commit
    first_url: str
    end_url: str | None  # these two may bound only a part of a range, which then becomes a range of its own
    as_of: datetime
    now: datetime


@dataclass(frozen=True)
class Merged:
    range: Range
    files: dict[str, StoredFile]  # by table: the range's own, its hot rows, and the links that it passes on
    returned_cash: float
    discovered: int
    worker: str


def merge_range(task: MergeTask) -> Merged:
    """Safe to run twice, or late: it writes new files, which count only if a commit adopts them."""
    database = merging_database(task.folder.scratch, task.loaded.settings.store.memory_megabytes)
    with Tables(task.folder, commit=task.commit, database=database) as tables:
        return _Merge(task, tables).run()


def bounded(tables: Tables, ranges: Ranges, first_url: str, end_url: str | None) -> dict[str, Relation]:
    """The stored tables, cut down to these URLs of one range."""
    own = [ranges.of(first_url)]
    sources = {table: tables.scan(table, ranges.files(table, own)) for table in ("range_urls", "range_documents")}
    sources |= {table: tables[table] for table in (*DELTAS, "hot_urls", "hot_documents")}
    bounds = f"url >= {quoted(first_url)}" + (f" and url < {quoted(end_url)}" if end_url else "")
    return {table: filtered(rows, bounds) for table, rows in sources.items()}


class _Merge:
    def __init__(self, task: MergeTask, tables: Tables) -> None:
        self._task, self._tables, self._ranges = task, tables, Ranges(tables)
        self._workspace = Workspace(task.folder, task.loaded, lambda: task.now)
        self._scoring = ScoringChain(task.loaded.settings)
        self._stamp = task.commit.number + 1
        self._files: dict[str, StoredFile] = {}

    def run(self) -> Merged:
        task, tables = self._task, self._tables
        limits = run_limits(self._workspace, tables, task.as_of)
        for table, rows in bounded(tables, self._ranges, task.first_url, task.end_url).items():
            tables.bind(table, rows)
        for name in ("hot_urls", "crawldb", "unmerged_links"):
            tables.bind(name, tables.keep(tables[name]))
        urls, documents = self._urls(), self._documents()
        self._store("range_urls", urls, "url")
        self._store("range_documents", documents, "url")
        self._store("link_deltas", tables.view("ranges/merge/forwarded_links", stamp=Expression(self._stamp)))
        for table, rows in (("hot_urls", urls), ("hot_documents", documents)):
            self._store(table, tables.view("ranges/matching_rows", all_rows=rows, wanted=tables["hot_urls"]))
        merged = self._range_with_queue(urls, documents, limits)
        [returned] = tables.column("passed_cash", "coalesce(sum(cash), 0)", "to_url is null")
        return Merged(merged, self._files, returned, tables.count("new_urls", "filtered is null"), worker_name())

    def _urls(self) -> Relation:
        """The same steps as a round takes for the hot URLs that its links reach."""
        tables, workspace = self._tables, self._workspace
        tables.bind("discovered_urls", filtered(tables["unmerged_links"], "depth is not null"))
        tables.bind("affected_urls", tables.make("ranges/merge/linked_urls"))
        unknown = tables.make("update/discovery/unknown_urls", affected_urls=tables["crawldb"])
        new_urls(workspace, tables, scope_filter(workspace, tables), unknown, self._task.commit.rounds)
        tables.view("update/discovery/reached_urls")
        tables.bind("url_statuses", tables.view("ranges/merge/unanswered_urls"))
        no_intervals = tables.put({"url": "text", "seconds": "double"}, [])
        with_next_fetches(workspace, tables, tables["host_states"], no_intervals, self._task.as_of)
        rows = tables.view("ranges/merge/credited_urls")
        if workspace.settings.patterns.learn:
            rows = with_aliases(tables, rows, tables["pattern_evidence"]) or rows
        forwards = self._scoring.method.forwards_redirects
        tables.make("ranges/merge/passed_cash", range_rows=rows, forwards_redirects=forwards, max_forwards=MAX_FORWARDS)
        return tables.make("ranges/merge/next_range_urls", range_rows=rows, stamp=Expression(self._stamp))

    def _documents(self) -> Relation:
        expressions = self._scoring.expressions()
        return self._tables.make(
            "ranges/merge/next_range_documents",
            init_score=expressions.init_score,
            boost=expressions.boost,
            boost_tolerance=self._workspace.settings.index.boost_tolerance,
            stamp=self._stamp,
        )

    def _range_with_queue(self, urls: Relation, documents: Relation, limits: Relation) -> Range:
        task, tables, workspace = self._task, self._tables, self._workspace
        cold = filtered(urls, f"url not in (select url from {tables['hot_urls'].source})")
        due = due_urls(workspace, tables, task.as_of, cold, limits=limits)
        queue = ranked_due_urls(workspace, tables, due, Sizes.of(workspace.settings).queue_rows)
        for table, rows in (("queued_urls", urls), ("queued_documents", documents)):
            self._store(table, tables.view("ranges/merge/queue_rows", range_rows=rows), "place")
        blocks = tables.select(queue, "tier, priority", f"place % {BLOCK_ROWS} = 0 order by place")
        merged = Range(
            task.first_url,
            merged_in=self._stamp,
            merged_after_round=task.commit.rounds,
            files=[file.name for table, file in self._files.items() if table in RANGE_TABLES],
            merged_rows=tables.count(urls),
            pages=tables.count(documents),
            block_tiers=[tier for tier, _ in blocks],
            block_priorities=[priority or 0 for _, priority in blocks],
            is_queue_new=bool(blocks),
        )
        self._ranges.all = [merged]
        count_in(tables, self._ranges, cold, due, task.as_of, queued=queue)
        return merged

    def _store(self, table: str, rows: Relation, order_by: str = "") -> None:
        if self._tables.has_rows(rows):
            self._files[table] = self._tables.store(table, rows, f"{generation_name(self._stamp)}/{table}.", order_by)
