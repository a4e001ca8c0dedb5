"""The library's entry point. Each method imports what it needs when called, so that a search starts without DuckDB."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from threshr.errors import IndexUnavailableError, UsageError, suggest
from threshr.output.inline import Style
from threshr.store import pause
from threshr.store.faults import explained_faults
from threshr.store.folder import CrawlFolder
from threshr.store.settings_file import LoadedSettings

if TYPE_CHECKING:
    from threshr.execution.workspace import Workspace
    from threshr.operations.explain import Explanation
    from threshr.operations.focus import Focus
    from threshr.records.catalog import Table
    from threshr.records.changes import Diff
    from threshr.records.corpus import Changes, Chunk, Page
    from threshr.records.previews import Preview
    from threshr.records.reports import (
        CompactReport,
        CrawlReport,
        IndexReport,
        InjectReport,
        Progress,
        Status,
        VerifyReport,
    )
    from threshr.search import Results, Searcher

StrPath = str | Path


class Crawl:
    """A crawl's folder or s3:// URL. `settings` maps dotted keys to values that override its threshr.toml."""

    def __init__(self, folder: StrPath, *, settings: Mapping[str, Any] | None = None) -> None:
        self._folder = CrawlFolder(folder)
        self._folder.head()
        self._loaded = LoadedSettings.load(self._folder, settings or {})
        self._searcher: Searcher | None = None

    @classmethod
    def create(
        cls,
        folder: StrPath,
        seeds: Iterable[StrPath] = (),
        *,
        settings: Mapping[str, Any] | None = None,
        exist_ok: bool = False,
    ) -> Crawl:
        """Create a crawl with `settings` in its threshr.toml. With `exist_ok`, open the one that is there instead."""
        from threshr.operations.create import create
        from threshr.rounds.inject import inject

        place = CrawlFolder(folder)
        if place.exists() and not exist_ok:
            raise UsageError(
                "is a crawl already.", "edit its threshr.toml, or name another folder.", str(place.location)
            )
        with explained_faults(place):
            checked_seeds = create(place, _listed(seeds), settings or {})
        crawl = cls(folder, settings=settings)
        if checked_seeds:
            with crawl._writing() as workspace:
                inject(workspace, checked_seeds)
        return crawl

    @staticmethod
    def verify(folder: StrPath, *, repair: bool = False, settings: Mapping[str, Any] | None = None) -> VerifyReport:
        """Check a crawl's files and its index. It takes a folder, since a damaged crawl may not open."""
        from threshr.operations import repair as repairing
        from threshr.operations.verify import problems_of
        from threshr.records.reports import VerifyReport

        place, overrides = CrawlFolder(folder), dict(settings or {})
        return repairing.repair(place, overrides) if repair else VerifyReport(tuple(problems_of(place, overrides)))

    @property
    def folder(self) -> Path:
        """For a crawl in S3, this machine's copies of its files."""
        return self._folder.path

    @property
    def location(self) -> str:
        """The folder's path, or its s3:// URL."""
        return str(self._folder.location)

    @property
    def focus(self) -> Focus:
        """Review, marks, the harvest rate and discovery."""
        from threshr.operations.focus import Focus

        return Focus(self._workspace())

    def __repr__(self) -> str:
        return f"Crawl({self.location!r})"

    def inject(self, seeds: Iterable[StrPath]) -> InjectReport:
        """Add seeds: URLs, seed files or folders of them."""
        from threshr.rounds.inject import inject
        from threshr.urls.normalise import Normaliser
        from threshr.urls.seeds import read_seeds

        with self._writing() as workspace:
            return inject(workspace, read_seeds(_listed(seeds), Normaliser(workspace.settings.scope.rewrite)))

    def seeds(self) -> list[str]:
        from threshr.frontier.url_filters import seeds_of

        with self._workspace().reading() as tables:
            return sorted(seeds_of(tables))

    def remove_seeds(self, urls: Iterable[str]) -> int:
        """Make these URLs no longer seeds. The pages that fall out of the scope leave the index, and stay stored."""
        from threshr.operations.edits import remove_seeds

        return self._edit(lambda workspace: remove_seeds(workspace, _listed(urls)))

    def pause(self) -> None:
        """Stop all requests within seconds, in whichever process runs the crawl, until `resume`."""
        pause.pause(self._folder)

    def resume(self) -> None:
        pause.resume(self._folder)

    def run(
        self,
        *,
        rounds: int | None = None,
        refetch: bool = False,
        on_progress: Callable[[Progress], None] = lambda progress: None,
    ) -> CrawlReport:
        """Run rounds until nothing is due, or `rounds` of them. `refetch` first makes every known URL due."""
        from threshr.operations.edits import mark_due
        from threshr.operations.run import run_crawl

        with self._writing(between_rounds=refetch) as workspace:
            if refetch:
                mark_due(workspace, None)
            return run_crawl(workspace, rounds, on_progress)

    def run_stage(self, name: str) -> Any:
        """Run one stage of the open round and return its report. `generate` opens a round if none is open."""
        from threshr.rounds.loop import run_one_stage
        from threshr.store.segments import STAGE_NAMES

        if name not in (names := [*STAGE_NAMES, "index"]):
            raise UsageError(f'no stage is called "{name}".', suggest(name, names, "Stages"))
        with self._writing() as workspace:
            return run_one_stage(workspace, name)

    def refetch(self, urls: Iterable[str], *, prefix: bool = False) -> CrawlReport:
        """Make these URLs, or all under them, due now, and run what is due."""
        from threshr.operations.edits import mark_due
        from threshr.operations.run import run_crawl

        with self._writing(between_rounds=True) as workspace:
            mark_due(workspace, _listed(urls), prefix=prefix)
            return run_crawl(workspace)

    def remove(self, urls: Iterable[str] = (), *, prefix: bool = False, held: bool = False) -> int:
        """Delete pages and never fetch them again, or with `held`, carry out deferred deletions. Returns the count."""
        from threshr.operations.edits import remove

        return self._edit(lambda workspace: remove(workspace, _listed(urls), prefix=prefix, held=held))

    def add(self, path: StrPath) -> int:
        """Add the documents of a JSON lines file (`id`, `title`, `text`), and return how many it holds."""
        from threshr.operations.imports import import_responses
        from threshr.pages.added import added_responses

        return self._edit(lambda workspace: import_responses(workspace, added_responses(Path(path), workspace.clock())))

    def reparse(self) -> int:
        """Parse every stored page again, without fetching, and return how many there are."""
        from threshr.operations.edits import mark_stale

        return self._edit(mark_stale)

    def reindex(self) -> IndexReport:
        """Build the index anew from the crawl's folder."""
        from threshr.search.indexing.stage import reindex

        with self._writing() as workspace:
            return reindex(workspace)

    def compact(self) -> CompactReport:
        """Delete superseded responses and state."""
        from threshr.operations.edits import compact

        with self._writing(between_rounds=True) as workspace:
            return compact(workspace)

    def preview_filters(self) -> list[dict[str, Any]]:
        """What the present scope and filters would change among the known URLs. It changes nothing."""
        from threshr.operations.preview import preview_filters

        return preview_filters(self._workspace())

    def preview(self, *, max_pages: int | None = None) -> Preview:
        """What the present settings would do to the stored pages and the known URLs. It changes nothing.

        If more than `max_pages` may change, by default 2,000, it reads that many and estimates.
        """
        from threshr.operations.preview import MAX_PAGES, preview

        if max_pages is not None and max_pages < 1:
            raise UsageError(f"a preview cannot read {max_pages} pages.", "give a `max_pages` of 1 or more.")
        return preview(self._workspace(), max_pages or MAX_PAGES)

    def status(self, *, reviews: bool = False) -> Status:
        """The hosts' `reviews` take longer than the rest."""
        from threshr.operations.status import status

        return status(self._workspace(), with_reviews=reviews)

    def explain(self, url: str) -> Explanation:
        from threshr.operations.explain import explain

        return explain(self._workspace(), url)

    def sql(self, query: str, **values: Any) -> list[dict[str, Any]]:
        """Query the views, or run a ready query by name. `$name` in the query is bound to `values[name]`."""
        from threshr.store.queries import queried

        with queried(self._folder, self._loaded.settings.store, query, **values) as (columns, rows):
            return [dict(zip(columns, row, strict=True)) for row in rows]

    def tables(self, name: str | None = None) -> list[Table]:
        """The crawl's tables with their columns, the largest first, or only the one called `name`."""
        from threshr.operations.catalog import listed_tables

        return listed_tables(self._workspace(), name)

    def table(self, name: str, *, where: str | None = None, fields: Sequence[str] = ()) -> Any:
        """One table's rows, as a `pyarrow.Table`. `where` and `fields` are as in `export`."""
        from threshr.operations.export.table import arrow_of

        return arrow_of(self._workspace(), name, where=where, fields=_names(fields))

    def export(
        self,
        to: StrPath | IO[bytes],
        format: str | None = None,
        *,
        table: str | None = None,
        duplicates: bool = False,
        since: datetime | None = None,
        chunk_words: int | None = None,
        kind: str | None = None,
        fields: Sequence[str] = (),
        where: str | None = None,
        cursor: str | None = None,
        overlap: int = 0,
        links: bool = True,
        images: bool = True,
        vectors: bool = False,
        full: bool = False,
        on_file: Callable[[str, str], None] = lambda name, outcome: None,
    ) -> int:
        """Write the pages to a path or a binary file, and return how many. A `since` without a zone is UTC.

        `format` is jsonl, csv, parquet, markdown, llms-txt or warc: by default jsonl, or markdown for a folder.
        `kind` is content, listing, utility or all. Chunks come from content unless you ask for more.
        `fields` names the columns of a flat table, as a list or with commas.
        `where` is a condition in SQL on the view `pages`. With a `cursor`, the last line holds the next one.
        `vectors` gives each chunk its embedding, and `full` gives llms-txt the pages' whole text.

        A folder, which is one that exists or a `str` that ends in `/`, gets a file for each page. `on_file` is called
        with each file's name in it and what became of the file: written, unchanged, removed, or kept as the user's.

        With `table`, it writes that table's rows instead, and `where` and `fields` are about its columns.
        """
        from threshr.operations.export.files import export
        from threshr.operations.export.options import checked_format
        from threshr.operations.export.page_files import export_folder
        from threshr.operations.export.records import Chunking
        from threshr.operations.export.selection import Selection
        from threshr.operations.export.table import export_table
        from threshr.store.files import names_folder, opened_for_export

        names, folder = _names(fields), str(to) if names_folder(to) else None
        given: dict[str, object] = {"table": table is not None, "duplicates": duplicates, "since": since, "kind": kind}
        given |= {"fields": names, "chunks": chunk_words, "cursor": cursor is not None, "overlap": overlap}
        given |= {"no-links": not links, "no-images": not images, "vectors": vectors, "full": full}
        format = checked_format(format, folder, [name for name, value in given.items() if value])
        if table is not None:
            with opened_for_export(to) as out:
                return export_table(self._workspace(), out, format, table, where=where, fields=names)
        selection, style = Selection(duplicates, kind, where, _in_utc(since)), Style(links, images)
        if folder:
            return export_folder(self._workspace(), folder, selection, style, on_file)
        chunking = Chunking(chunk_words, overlap, style) if chunk_words else None
        with opened_for_export(to) as out:
            return export(
                self._workspace(),
                out,
                format,
                selection,
                style=style,
                chunking=chunking,
                fields=names,
                cursor=cursor,
                vectors=vectors,
                full=full,
            )

    def page(self, url: str, *, links: bool = True, images: bool = True) -> Page:
        """The stored page at `url`, or where that redirects. Raises `PageNotFoundError` if there is none."""
        from threshr.operations.export.one_page import stored_page

        return stored_page(self._workspace(), url, Style(links, images))

    def pages(
        self,
        *,
        where: str | None = None,
        kind: str | None = None,
        duplicates: bool = False,
        markdown: bool = True,
        links: bool = True,
        images: bool = True,
    ) -> Iterator[Page]:
        """Stream the pages. Without `markdown`, that attribute is empty and no page has to be read again."""
        from threshr.operations.export.records import pages
        from threshr.operations.export.selection import Selection

        return pages(self._workspace(), Selection(duplicates, kind, where), Style(links, images) if markdown else None)

    def chunks(
        self,
        *,
        where: str | None = None,
        kind: str | None = None,
        duplicates: bool = False,
        chunk_words: int = 300,
        overlap: int = 0,
        links: bool = True,
        images: bool = True,
    ) -> Iterator[Chunk]:
        """Stream the pages' chunks, page by page. They come from content, unless `kind` is another, or all."""
        from threshr.operations.export.records import Chunking, changes
        from threshr.operations.export.selection import Selection

        chunking = Chunking(chunk_words, overlap, Style(links, images))
        pages = changes(self._workspace(), Selection(duplicates, kind, where), None, chunking)
        return (chunk for page in pages for chunk in page.chunks)

    def changes(
        self,
        cursor: str | None = None,
        *,
        where: str | None = None,
        kind: str | None = None,
        chunk_words: int = 300,
        overlap: int = 0,
        links: bool = True,
        images: bool = True,
    ) -> Changes:
        """The pages that changed or were removed since `cursor`, or all pages without one, and the next cursor.

        Only content counts, unless `kind` is listing or all.
        """
        from threshr.operations.export.records import Chunking, changes
        from threshr.operations.export.selection import START, Selection

        chunking = Chunking(chunk_words, overlap, Style(links, images))
        return changes(self._workspace(), Selection(False, kind, where), cursor or START, chunking)

    def diff(
        self,
        url: str | None = None,
        *,
        since: datetime | None = None,
        cursor: str | None = None,
        where: str | None = None,
    ) -> Diff:
        """How the pages, or one, changed on their sites: since a time or a cursor, or else in the last run."""
        from threshr.operations.diff import diff

        return diff(self._workspace(), url, _in_utc(since), cursor, where)

    def search(self, query: str, **options: Any) -> Results:
        return self.searcher().search(query, **options)

    def searcher(self) -> Searcher:
        from threshr.operations.search import open_searcher

        if self._searcher is None:
            self._searcher = open_searcher(self._folder, self._loaded.settings)
        return self._searcher

    def _workspace(self) -> Workspace:
        from threshr.execution.workspace import Workspace

        self._loaded = self._loaded.refreshed(self._folder)
        return Workspace(self._folder, self._loaded)

    def _writing(self, *, between_rounds: bool = False) -> AbstractContextManager[Workspace]:
        from threshr.rounds.writing import writing

        return writing(self._workspace(), between_rounds=between_rounds)

    def _edit(self, edit: Callable[[Workspace], int]) -> int:
        """Make a change between rounds, and bring the pages and the index up to date with it."""
        from threshr.rounds.loop import catch_up

        with self._writing(between_rounds=True) as workspace:
            count = edit(workspace)
            if why := catch_up(workspace).unavailable:
                raise IndexUnavailableError(f"the change is saved, but the index has not followed: {why}")
            return count


def _in_utc(moment: datetime | None) -> datetime | None:
    return moment.replace(tzinfo=UTC) if moment and not moment.tzinfo else moment


def _names(fields: Sequence[str]) -> list[str]:
    return [name.strip() for name in (fields.split(",") if isinstance(fields, str) else fields) if name.strip()]


def _listed(items: Iterable[Any]) -> list[Any]:
    """One URL on its own is a list of one, not of its letters."""
    return [items] if isinstance(items, str | Path) else list(items)
