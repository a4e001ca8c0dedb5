"""Read the OpenSearch index."""

import re
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from opensearchpy.helpers import scan

from threshr.errors import IndexUnavailableError
from threshr.records.structure import Formatted, Section
from threshr.search.backend import Overview, Plan, StoredPage
from threshr.search.opensearch.connection import Connection, document_id
from threshr.search.opensearch.queries import matching, with_priors
from threshr.search.opensearch.schema import UNINDEXED_FIELDS
from threshr.search.priors import popularity
from threshr.search.tags import FIELD_NAMES

_SUMMARY = ["url", "title", "language", "boost", "fields", UNINDEXED_FIELDS, "sort_tags"]
_CONTENT = ["text", "sections", "formatted"]
_OVERVIEW_SECONDS = 1.0
MAX_FIELD_NAMES = 60_000  # a server gives 65,535 buckets in one answer


class OpenSearchReader(Connection):
    _overview = Overview(0, (), ())
    _median = 1.0
    _is_sharded = False

    def overview(self) -> Overview:
        if time.monotonic() - self._read_at > _OVERVIEW_SECONDS:
            meta = list(self._indexes().values())
            if not meta or "record" not in meta[0]:
                cause = f'OpenSearch at {self._settings.index.url} has no threshr index called "{self._alias}".'
                raise IndexUnavailableError(cause, "run `threshr reindex`, or correct index.name.")
            if len(meta) > 1:
                cause = f'"{self._alias}" stands for {len(meta)} indexes in OpenSearch, as after a restore.'
                raise IndexUnavailableError(cause, "run `threshr reindex`.")
            groups = {
                "languages": {"terms": {"field": "language", "size": 300}},
                "names": _tags(FIELD_NAMES, MAX_FIELD_NAMES),
            }
            answer = self._search({"size": 0, "aggs": groups})
            languages, names = ([b["key"] for b in answer["aggregations"][group]["buckets"]] for group in groups)
            names = [name.removeprefix(FIELD_NAMES) for name in names]
            self._is_sharded = answer["_shards"]["total"] > 1
            if self._is_sharded:
                pages = answer["hits"]["total"]["value"]
            else:
                statistics = self._term_vectors({"text": "|"}).get("terms.text", {}).get("field_statistics", {})
                pages = statistics.get("doc_count", 0)
            self._overview = Overview(pages, languages, names)
            self._median, self._read_at = meta[0]["median_boost"], time.monotonic()
        return self._overview

    def retrieve(self, plan: Plan, limit: int, *, with_text: bool) -> tuple[list[StoredPage], int]:
        query = with_priors(matching(plan), plan.boost, self._median)
        found = self._search({"query": query, "size": limit, "_source": _SUMMARY + _CONTENT * with_text})["hits"]
        return [_page(hit["_source"], self._median, hit["_score"]) for hit in found["hits"]], found["total"]["value"]

    def count_tags(self, plan: Plan, prefix: str, limit: int) -> dict[str, int]:
        return self._counted(plan, _tags(prefix, limit))

    def first_tags(self, plan: Plan, prefix: str, limit: int, *, descending: bool) -> dict[str, int]:
        return self._counted(plan, _tags(prefix, limit, order={"_key": "desc" if descending else "asc"}))

    def has_prefix(self, field: str, start: str) -> bool:
        answer = self._search({"query": {"prefix": {f"terms.{field}": start}}, "size": 0, "terminate_after": 1})
        return bool(answer["hits"]["total"]["value"])

    def _counted(self, plan: Plan, aggregation: dict[str, Any]) -> dict[str, int]:
        answer = self._search({"query": matching(plan), "size": 0, "aggs": {"tags": aggregation}})
        return {bucket["key"]: bucket["doc_count"] for bucket in answer["aggregations"]["tags"]["buckets"]}

    def frequencies(self, terms: Collection[tuple[str, str]]) -> dict[tuple[str, str], int]:
        """Count all terms in one request, by the term vectors of a made-up page that holds them."""
        if self._is_sharded and terms:  # term vectors describe only one shard
            filters = [{"term": {f"terms.{field}": term}} for field, term in terms]
            answer = self._search({"size": 0, "aggs": {"terms": {"filters": {"filters": filters}}}})
            counts = (bucket["doc_count"] for bucket in answer["aggregations"]["terms"]["buckets"])
            return dict(zip(terms, counts, strict=True))
        page: dict[str, str] = defaultdict(str)
        for field, term in terms:
            page[field] += f" {term}"
        found = {field.removeprefix("terms."): v["terms"] for field, v in self._term_vectors(page).items()}
        return {(field, term): found.get(field, {}).get(term, {}).get("doc_freq", 0) for field, term in terms}

    def pages(self, urls: Sequence[str]) -> list[StoredPage]:
        if not urls:
            return []
        wanted = [{"_id": document_id(url), "_source": _SUMMARY + _CONTENT} for url in urls]
        answer = self._request("POST", f"/{self._alias}/_mget", {"docs": wanted})
        if failed := [page["error"] for page in answer["docs"] if "error" in page]:
            raise IndexUnavailableError(
                f"OpenSearch could not read a page: {failed[0].get('reason')}", "check its log."
            )
        return [_page(page["_source"], self._median) for page in answer["docs"] if page.get("found")]

    def page_urls(self) -> Iterator[str]:
        if self._indexes():
            with self._explained():
                for hit in scan(self._client, {"_source": ["url"]}, index=self._alias):
                    yield hit["_source"]["url"]

    def similar_words(self, word: str) -> dict[str, int]:
        options = {"size": 50, "suggest_mode": "always", "prefix_length": 0, "min_word_length": 3}
        asked = {"text": word, "term": {"field": "terms.words", **options}}
        answer = self._search({"size": 0, "suggest": {"words": asked}})
        return {option["text"]: option["freq"] for entry in answer["suggest"]["words"] for option in entry["options"]}

    def _term_vectors(self, terms: dict[str, str]) -> Any:
        request = {"doc": {"terms": terms}, "term_statistics": True, "positions": False, "offsets": False}
        return self._request("POST", f"/{self._alias}/_termvectors", request).get("term_vectors", {})

    def _search(self, body: dict[str, Any]) -> Any:
        path = f"/{self._alias}/_search?allow_partial_search_results=false"
        if self._is_sharded:  # or each shard would score by its own term statistics
            path += "&search_type=dfs_query_then_fetch"
        return self._request("POST", path, body | {"track_total_hits": True})


def _page(source: dict[str, Any], median: float, score: float = 0.0) -> StoredPage:
    fields = source.pop("fields", {}) | source.pop(UNINDEXED_FIELDS, {})
    sections = [Section(**section) for section in source.pop("sections", ())]
    formatted = [Formatted(*one) for one in source.pop("formatted", ())]
    rated = popularity(source.pop("boost"), median)
    return StoredPage(**source, fields=fields, score=score, sections=sections, popularity=rated, formatted=formatted)


def _tags(prefix: str, limit: int, **options: Any) -> dict[str, Any]:
    return {"terms": {"field": "tags", "size": limit, "include": re.sub(r"(\W)", r"\\\1", prefix) + ".*", **options}}
