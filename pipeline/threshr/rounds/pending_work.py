"""What work a crawl has pending. The run loop, Airflow's schedule and `status` all ask here."""

from dataclasses import astuple, dataclass
from datetime import datetime
from functools import cached_property

from threshr.errors import ThreshrError
from threshr.execution.workspace import Workspace
from threshr.frontier.due import as_of_run, due_shards
from threshr.pages.version import PARSER_VERSION
from threshr.rounds import changes
from threshr.scoring.filters import ScoringChain
from threshr.scoring.pagerank import PageRank
from threshr.search.indexing.state import IndexState
from threshr.store.compaction import is_worth_compacting
from threshr.store.last_run import last_run, waiting_messages
from threshr.store.manifest import FORMAT_VERSION
from threshr.store.segments import Segment, open_segments
from threshr.store.tables import Tables

# A run that has lasted this long catches up whenever its new links outweigh this share of all links, and the URLs.
LONG_RUN_SECONDS, NEW_LINK_SHARE = 600, 0.25
MAX_INBOX_ROWS_PER_URL = 2


@dataclass(frozen=True)
class PendingParsing:
    stale_pages: int
    pages_of_other_versions: int  # among the stale ones
    expired_pages: int  # whose time in the index is up
    hosts_to_learn: int


class PendingWork:
    """Each answer is worked out when it is first asked for, since some cost a scan of the crawl. None writes."""

    def __init__(self, workspace: Workspace, tables: Tables, as_of: datetime) -> None:
        self._workspace, self.tables, self._as_of = workspace, as_of_run(tables, as_of), as_of

    @cached_property
    def open_round(self) -> Segment | None:
        return next(iter(open_segments(self._workspace.folder, self.tables.commit)), None)

    @cached_property
    def filters_changed(self) -> bool:
        return changes.filters_changed(self._workspace, self.tables.commit)

    @cached_property
    def focus_changed(self) -> bool:
        return changes.focus_changed(self._workspace, self.tables.commit)

    @cached_property
    def has_unjudged_links(self) -> bool:
        """Whether credentials would be sent along links that were read without them, or by another version."""
        outdated = "body_segment is not null and (parser != $parser or parser_version is distinct from $version)"
        return bool(self._workspace.settings.private_hosts) and self.tables.has_rows(
            "documents", outdated, parser=self._workspace.parse_fingerprint, version=PARSER_VERSION
        )

    @cached_property
    def has_due_urls(self) -> bool:
        return bool(due_shards(self._workspace, self.tables))

    @cached_property
    def due_urls(self) -> int:
        return self.tables.count("due_urls")

    @cached_property
    def parsing(self) -> PendingParsing:
        return PendingParsing(**self.tables.row("report/pending_parsing"))

    @property
    def needs_catch_up(self) -> bool:
        """Whether a round has work to do even with nothing to fetch."""
        return not self.tables.commit.is_caught_up or any(astuple(self.parsing))

    @property
    def is_far_behind(self) -> bool:
        """Whether a run should catch up before it fetches on. That covers the whole crawl, so it waits for growth."""
        commit = self.tables.commit
        inbox, links, urls = (commit.files.get(table, ()) for table in ("inbox", "outlinks", "shard_urls"))
        if sum(file.rows or 0 for file in inbox) > MAX_INBOX_ROWS_PER_URL * sum(file.rows or 0 for file in urls):
            return True
        new = sum(file.size for file in links if file.segments.start > commit.caught_up_through)
        is_long = (self._workspace.clock() - self._as_of).total_seconds() > LONG_RUN_SECONDS
        return is_long and new > NEW_LINK_SHARE * sum(file.size for file in links) + sum(file.size for file in urls)

    @property
    def needs_ranking(self) -> bool:
        return not self.tables.commit.is_ranked and isinstance(ScoringChain(self._workspace.settings).method, PageRank)

    @cached_property
    def needs_compaction(self) -> bool:
        return is_worth_compacting(self.tables)

    @cached_property
    def index_changes(self) -> int:
        """Every page counts if the index must be built anew, or cannot be asked."""
        return (self._index.all_pages() if self.index_problem else self._index.changes()).count

    @cached_property
    def index_problem(self) -> str:
        """Why the index must be built anew or cannot be used, or "". It asks the back end."""
        try:
            self._index.check_owner()
            return self._index.mismatch()
        except ThreshrError as error:
            return error.cause.rstrip(".")

    @cached_property
    def unsent_messages(self) -> int:
        return len(waiting_messages(self._workspace.folder)) if self._workspace.settings.notify.webhook_env else 0

    @property
    def has_untold_changes(self) -> bool:
        """Whether the webhook has yet to hear of some commit, as when a run was killed at its very end."""
        has_webhook = bool(self._workspace.settings.notify.webhook_env)
        return has_webhook and last_run(self._workspace.folder).through < self.tables.commit.number

    def in_words(self, *, with_index: bool = True) -> tuple[str, ...]:
        """All that is pending, in the order in which it will be done."""
        commit, parsing, open_round = self.tables.commit, self.parsing, self.open_round
        work: dict[str, object] = {
            f"upgrade the crawl from format {commit.format}": commit.format < FORMAT_VERSION,
            f"finish the open round, from {open_round.next_stage() if open_round else ''} on": open_round,
            "apply the changed scope or filters": self.filters_changed and commit.rules,
            "apply the changed focus or marks": self.focus_changed,
            f"fetch {self.due_urls:,} URLs": self.due_urls,
            f"learn the templates of {parsing.hosts_to_learn:,} hosts": parsing.hosts_to_learn,
            f"parse {parsing.stale_pages:,} stored pages again": parsing.stale_pages,
            "update the pages after a change to the URLs or links": not commit.is_caught_up,
            f"take {parsing.expired_pages:,} pages out of the index": parsing.expired_pages,
            "compute PageRank": self.needs_ranking,
        }
        if with_index and self.index_problem:
            work["bring the index back"] = True
        elif with_index and (why := self._index.outdated()):
            work[f"build the index anew, since {why}"] = True
        elif with_index:
            work[f"send {self.index_changes:,} changes to the index"] = self.index_changes
        if with_index and self._workspace.settings.search.semantic:
            from threshr.search.indexing.embeddings import pages_to_embed

            count = pages_to_embed(self._workspace, self.tables)
            work[f"embed {count:,} pages"] = count
        work["tell the webhook"] = self.unsent_messages or self.has_untold_changes
        return tuple(words for words, is_pending in work.items() if is_pending)

    @cached_property
    def _index(self) -> IndexState:
        return IndexState(self._workspace, self.tables)
