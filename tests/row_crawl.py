"""A crawl that is only rows, on a set clock. Each round runs update's own SQL on the answers that a test makes up."""

import hashlib
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from sites import path_of, prose
from threshr import Crawl
from threshr.execution.parameters import parameters
from threshr.pages.signatures import signatures
from threshr.scoring.payments import with_payments
from threshr.settings import Settings
from threshr.store.database import as_dicts
from threshr.store.folder import CrawlFolder
from threshr.store.schemas import STATE, columns_read
from threshr.store.shards import opened
from threshr.store.sql_files import filtered, no_rows
from threshr.store.tables import Tables

START = datetime(2031, 5, 17, 12, tzinfo=UTC)
DAY = timedelta(days=1)
HOST = "farm.test"
GONE = {"outcome": "gone", "reason": "http_404", "http_status": 404}
FAILED = {"outcome": "failed", "reason": "http_500", "http_status": 500}
UNCHANGED = {"outcome": "unchanged", "http_status": 304}
_NEW_URL = {"host": HOST, "status": "new", "next_fetch_at": START}
_NEW_URL |= dict.fromkeys(["depth", "barren", "found_round", "score", "cash", "paid", "tries", "failures"], 0)
_NEW_URL |= dict.fromkeys(["is_seed", "is_sitemap", "is_added", "follow_only", "interval_is_fixed"], False)


def url_of(path):
    return f"http://{HOST}{path}"


def moved(path):
    return {"outcome": "redirect", "http_status": 301, "redirect_to": url_of(path)}


@dataclass
class Page:
    """An answer with a body, and its parse. Its `menu` is links that are template. Its text is by default its own."""

    text: str | None = None
    links: list = field(default_factory=list)
    menu: list = field(default_factory=list)
    problem: str | None = None
    etag: str | None = None


class RowCrawl:
    """`urls` maps each path to the columns in which it differs from a new URL. No other URL is ever found."""

    def __init__(self, tables, urls, **settings):
        self._tables, self._settings = tables, msgspec.convert(settings, Settings)
        self.now, self._round = START, 0
        self._rows = {name: [] for name in ("documents", "page_versions", "round_log", "outlinks", "host_states")}
        self._rows["shard_urls"] = [_NEW_URL | {"url": url_of(path)} | own for path, own in urls.items()]

    def set_rows(self, table, rows):
        self._rows[table] = rows

    def urls(self, column):
        return {path_of(row["url"]): row.get(column) for row in self._rows["shard_urls"]}

    def documents(self, column):
        return {path_of(row["url"]): row[column] for row in self._rows["documents"]}

    def host(self, column):
        [row] = self._rows["host_states"]
        return row[column]

    @property
    def pages(self):
        """The body of each searchable page."""
        return {path_of(row["url"]): row["body_hash"] for row in self._rows["documents"] if row["searchable"]}

    @property
    def held(self):
        return {path for path, since in self.urls("held_since").items() if since}

    @property
    def due(self):
        return [path for path, at in self.urls("next_fetch_at").items() if at <= self.now]

    def fetch(self, answers, reparsed=None):
        """A round. An answer is a Page, or the columns of a response that has no body."""
        self._update(
            answers, {path: page for path, page in answers.items() if isinstance(page, Page)} | (reparsed or {})
        )

    def reparse(self, pages):
        """A catch-up round, in which stored bodies give other parses."""
        self._update({}, pages)

    def _update(self, answers, pages):
        self._round += 1
        stored = {path: row for row in self._rows["documents"] if (path := path_of(row["url"])) not in answers}
        parses = {path: self._parse(path, page, stored.get(path)) for path, page in pages.items()}
        responses = [self._response(path, answer, parses.get(path)) for path, answer in answers.items()]
        self._rows["outlinks"] += [link for path, page in pages.items() for link in self._links(path, page)]
        tables = self._scope(responses, list(parses.values()))
        urls, documents = tables["guarded_urls"], tables["visible_documents"]
        changes = tables.make("document_changes", later_documents=documents, later_urls=urls)
        self._rows["page_versions"] += self._read("page_versions", filtered(changes, "has_other_body"))
        self._rows["round_log"].append({"round": self._round, "finished_at": self.now})
        for table, rows in {"shard_urls": urls, "documents": documents, "host_states": tables["next_hosts"]}.items():
            self._rows[table] = self._read(table, rows)

    def _scope(self, responses, parses):
        def put(table, rows):
            return self._tables.put(columns_read(table), rows)

        def outlinks(segments):
            return put("outlinks", [link for link in self._rows["outlinks"] if link["segment"] in segments])

        def intervals(tables):
            usual = self._settings.recrawl.interval
            answered = tables.column("answered_urls", "url")
            return tables.put({"url": "text", "seconds": "double"}, [(url, usual) for url in answered])

        tables = opened(self._tables, self._tables.shards).given(
            **parameters(self._settings, self.now),
            **{table: put(table, rows) for table, rows in self._rows.items()},
            **dict.fromkeys(["round", "segment", "commit"], self._round),
            as_of=self.now,
            parser="",
            is_catch_up=not responses,
            sitemap_interval=DAY.total_seconds(),
            round_responses=put("responses", responses),
            round_parses=put("parses", parses),
            host_sentences=no_rows(columns_read("sentences")),
            host_updates=put("host_states", [{"host": HOST, "lastmod_lied": False}]),
            new_urls=put("shard_urls", []),
            newly_stale=no_rows({"url": "text"}),
            refused_hosts=no_rows({"host": "text"}),
            intervals=intervals,
            source_outlinks=lambda tables: outlinks(tables.distinct("link_sources", "segment")),
            all_outlinks=lambda tables: tables["outlinks"],
            round_redirects=lambda tables: tables.keep(tables.make("redirect_targets", crawldb=tables["merged_urls"])),
        )
        return with_payments(tables, no_rows({"url": "text"}), outlinks)

    def _read(self, table, rows):
        columns = ", ".join(f'"{name}"::{kind} as "{name}"' for name, kind in STATE[table].items())
        return list(as_dicts(self._tables.db.execute(f"select {columns} from {rows.source}")))

    def _response(self, path, answer, parse):
        row = {"url": url_of(path), "host": HOST, "fetched_at": self.now, "segment": self._round, "is_robots": False}
        if parse:
            answer = {"outcome": "ok", "http_status": 200, "etag": answer.etag, "body_hash": parse["body_hash"]}
            if self.documents("body_hash").get(path) == parse["body_hash"]:
                answer["outcome"] = "unchanged"
        return row | {"hops": 0} | answer

    def _parse(self, path, page, stored):
        text = prose(path, 120) if page.text is None else page.text
        text_hash, skeleton, sketch = signatures(text, url_of(path))
        body = stored or {
            "body_segment": self._round,
            "body_hash": hashlib.sha256(f"{text}{page}".encode()).hexdigest(),
        }
        return {
            **{"url": url_of(path), "host": HOST, "kind": "page", "type": "html", "page_kind": "content"},
            **{"segment": self._round, "body_segment": body["body_segment"], "body_hash": body["body_hash"]},
            **{"text": text, "text_length": len(text), "problem": page.problem},
            **{"text_hash": text_hash, "content_hash": text_hash, "skeleton": skeleton, "sketch": sketch},
        }

    def _links(self, path, page):
        link = {"from_url": url_of(path), "segment": self._round, "anchor": "", "kind": "page", "follow": True}
        return [link | {"to_url": url_of(to), "use_for_scoring": to in page.links} for to in {*page.links, *page.menu}]


@pytest.fixture(scope="module")
def empty_tables(tmp_path_factory):
    """Of a crawl with no rows, so that a test gives every input. They are a writer's, as update's are."""
    with Tables(CrawlFolder(Crawl.create(tmp_path_factory.mktemp("rows")).folder), writer=True) as tables:
        yield tables


@pytest.fixture
def row_crawl(empty_tables):
    return lambda urls, **settings: RowCrawl(empty_tables, urls, **settings)
