"""A stored page as the present settings read it, with all that its corrections need."""

import json
from dataclasses import dataclass
from functools import cached_property

from threshr.execution.workspace import Workspace
from threshr.noise import BlockVerdict, NoiseModel
from threshr.operations.correcting.blocks import BlockCorrector
from threshr.pages.process import Page, PageProcessor
from threshr.pages.stored import locate_bodies, stored_model
from threshr.settings import Settings
from threshr.store.batches import RowAddress
from threshr.store.sql_files import filtered, literal
from threshr.store.tables import Tables

MAX_PEERS, MAX_PEER_BYTES = 6, 3 * 2**20  # the other pages that are read, and their size in all


@dataclass(frozen=True)
class StoredPage:
    workspace: Workspace
    tables: Tables
    address: RowAddress
    model: NoiseModel | None

    @classmethod
    def find(cls, workspace: Workspace, tables: Tables, url: str) -> "StoredPage | None":
        document = tables.keep(filtered(tables["documents"], f"url = {literal(url)} and body_segment is not null"))
        for host, file, row in tables.select(locate_bodies(tables, document), "host, file, file_row"):
            return cls(workspace, tables, RowAddress(file, row), stored_model(tables, host))
        return None

    @cached_property
    def page(self) -> Page:
        return self._processor.page(self._processor.read(self.address, with_elements=True), self.model)

    @cached_property
    def verdicts(self) -> list[BlockVerdict]:
        return self.page.verdicts()

    @cached_property
    def corrector(self) -> BlockCorrector | None:
        page, tables, peers, total = self.page, self.tables, [], 0
        if not BlockCorrector.can_correct(page.document):
            return None
        wanted = tables.make("peer_pages", host=page.parsed.host, url=page.parsed.url, max_rows=MAX_PEERS)
        for size, file, row in sorted(tables.select(locate_bodies(tables, wanted), "size, file, file_row")):
            if (total := total + size) <= MAX_PEER_BYTES:
                peers.append(self._processor.stored_document(RowAddress(file, row), with_markup=False))
        return BlockCorrector(page, self.verdicts, self.workspace.settings, peers)

    @property
    def has_given_title(self) -> bool:
        """Whether a seed's metadata sets its title, which no selector overrules."""
        inherits = "title" in map(str.casefold, self.workspace.settings.scope.inherit)
        given = self.tables.select("crawldb", "metadata, seed_metadata", "url = $url", url=self.page.parsed.url)
        return any("title" in json.loads(own or (inherits and inherited) or "{}") for own, inherited in given)

    def problem_under(self, settings: Settings) -> str | None:
        return PageProcessor(self.workspace.folder, settings).stored_page(self.address, self.model).parsed.problem

    @cached_property
    def _processor(self) -> PageProcessor:
        return PageProcessor(self.workspace.folder, self.workspace.settings)
