"""The cells that made-up pages give, without a crawl."""

from dataclasses import dataclass
from pathlib import Path

from templated import DB
from threshr.noise import NoiseModel, learn
from threshr.pages.process import PageProcessor
from threshr.settings import Settings
from threshr.settings.loading import load_settings
from threshr.store.folder import CrawlFolder


@dataclass
class Learnt:
    model: NoiseModel | None
    pages: dict

    def rows(self, table):
        """Each as the texts of its cells, a list's in a list. A row that several pages show comes once."""
        rows = {}
        for page in self.pages.values():
            own = {}
            for cell in (cell for cell in page.parsed.cells if cell.table_name == table and cell.origin != "repeat"):
                row = own.setdefault(cell.row_key, {})
                row[cell.column_name] = (
                    [*row.get(cell.column_name, ()), cell.text] if cell.type == "list" else cell.text
                )
            rows |= own
        return list(rows.values())

    def columns(self, table):
        return {name for row in self.rows(table) for name in row}

    @property
    def tables(self):
        return {cell.table_name for page in self.pages.values() for cell in page.parsed.cells}


def learnt(pages, previous=None, model=None, **settings):
    """A setting is given as `tables__hide`."""
    chosen = {key.replace("__", "."): value for key, value in settings.items()}
    settings = load_settings(None, chosen, environment=False) if chosen else Settings()
    processor, headers = (
        PageProcessor(CrawlFolder(Path("unused")), settings),
        [("Content-Type", "text/html; charset=utf-8")],
    )
    documents = {
        path: processor.document(f"http://farm.test{path}", page.encode(), headers) for path, page in pages.items()
    }
    model = model or learn(documents.values(), settings.noise, previous and previous.model, DB)
    pages = {path: processor.page(document, model) for path, document in documents.items()}
    assert not [page.parsed.error for page in pages.values() if page.parsed.error]
    return Learnt(model, pages)
