"""Extensions as a user would write them from the manual: they import only from `threshr.plugin`."""

import json
from dataclasses import asdict

from threshr.plugin import (
    Block,
    Box,
    ChunkOptions,
    IndexDocument,
    IndexRecord,
    Layout,
    Link,
    Match,
    Overview,
    Payout,
    Plan,
    ScoreUpdate,
    ScoringFilter,
    Settings,
    StoredPage,
)


class ParagraphChunker:
    """Keeps only paragraphs and their links, and builds each record itself."""

    def chunk(self, tree, options: ChunkOptions) -> Layout:
        nodes = [node for node in tree.css("p") if node.text().strip()]
        layout = Layout([Box("body", "", "", -1, 0, len(nodes), len(nodes) + 1)], [], [], set())
        for at, node in enumerate(nodes):
            text = " ".join(node.text().split())
            layout.boxes.append(Box("p", "", "", 0, at, at + 1, at + 2))
            layout.blocks.append(Block(text, at + 1, "paragraph", 0, 0, (text,)))
            for anchor in node.css("a[href]"):
                layout.links.append(Link(url=anchor.attributes["href"], anchor=anchor.text(), box=at + 1))
        return layout


class EveryHook(ScoringFilter):
    """Doubles the seeds' cash and scales the boost. It overrides all six hooks, and names every documented column."""

    URL_COLUMNS = "0 * (length(url) + length(host) + depth + score + cash + length(coalesce(metadata, '')))"
    LINK_COLUMNS = (
        "0 * (length(from_url) + length(to_url) + length(anchor) + is_internal::int + is_self::int"
        " + link_count + other_link_count)"
    )

    def injected_score(self, score):
        return f"2 * ({score})"

    def initial_score(self, score):
        return f"({score}) + 0"

    def sort_value(self, init_score):
        return f"({init_score}) * length(url) + {self.URL_COLUMNS}"

    def distribute(self, payout):
        return Payout(f"({payout.to_link}) + {self.LINK_COLUMNS}", payout.to_crawl)

    def update_score(self, update):
        return ScoreUpdate(f"({update.kept}) + 0 * turnover", f"({update.gained}) + 0 * received + {self.URL_COLUMNS}")

    def index_score(self, init_score):
        factor = self.settings.extensions["every-hook"]["factor"]
        return f"({init_score}) * {factor} + {self.URL_COLUMNS}"


class JsonBackend:
    """An index in one JSON file. A term matches any word that it begins."""

    version = 1

    def __init__(self, settings: Settings, folder) -> None:
        self.path = folder / "pages.json"

    def record(self):
        return IndexRecord(**json.loads(self.path.read_text())["record"]) if self.path.exists() else None

    def set_record(self, record):
        self._write(record, self._stored())

    def apply(self, upserts, boosts, deletes, median_boost):
        pages = self._stored() | {page.url: asdict(page) for page in upserts}
        for url, boost in boosts.items():
            pages[url]["boost"] = boost
        self._write(self.record(), {url: page for url, page in pages.items() if url not in deletes})
        return {}

    def rebuild(self, documents, median_boost, record):
        self._write(record, {page.url: asdict(page) for page in documents})
        return {}

    def page_urls(self):
        return iter(self._stored())

    def overview(self):
        return Overview(len(self._stored()), ["en"], ())

    def retrieve(self, plan: Plan, limit, *, with_text):
        parts = [part for clause in plan.scored for part in clause if isinstance(part, Match)]
        terms = {part.terms[0] for part in parts if part.field == "text"}
        scores = {url: sum(self._holds(page, term) for term in terms) for url, page in self._stored().items()}
        found = sorted((url for url in scores if scores[url]), key=lambda url: (-scores[url], url))
        return self.pages(found[:limit]), len(found)

    def count_tags(self, plan, prefix, limit):
        return {}

    def first_tags(self, plan, prefix, limit, *, descending):
        return {}

    def has_prefix(self, field, start):
        return any(self._holds(page, start) for page in self._stored().values())

    def frequencies(self, terms):
        return {
            (field, term): sum(self._holds(page, term) for page in self._stored().values()) for field, term in terms
        }

    def pages(self, urls):
        stored = self._stored()
        pages = [IndexDocument(**stored[url]) for url in urls if url in stored]
        return [StoredPage(page.url, page.title, page.text, page.language, page.fields, page.boost) for page in pages]

    def similar_words(self, word):
        return {}

    def _write(self, record, pages):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text(json.dumps({"record": asdict(record), "pages": pages}))

    def _stored(self):
        return json.loads(self.path.read_text())["pages"] if self.path.exists() else {}

    @staticmethod
    def _holds(page, term):
        return any(word.startswith(term) for word in page["text"].lower().split())
