"""The stored search template, by which applications query OpenSearch without threshr."""

import json
from typing import Any

from threshr.search.opensearch.queries import with_priors
from threshr.search.opensearch.schema import UNINDEXED_FIELDS
from threshr.search.opensearch.writing import OpenSearchWriter
from threshr.search.ranking import (
    ANCHOR_WEIGHT,
    LINE_START_WORD_WEIGHT,
    NAME_WEIGHT,
    PAIR_WEIGHTS,
    TERM_WEIGHTS,
    WORD_WEIGHT,
)
from threshr.search.stemming import stemming_language
from threshr.settings.searching import SearchSettings


class WriterWithTemplate(OpenSearchWriter):
    def _after_writing(self, index: str, median_boost: float) -> None:
        super()._after_writing(index, median_boost)
        commonest = {"size": 0, "aggs": {"language": {"terms": {"field": "language", "size": 1}}}}
        buckets = self._request("POST", f"/{index}/_search", commonest)["aggregations"]["language"]["buckets"]
        language = stemming_language(buckets[0]["key"] if buckets else "")
        template = search_template(self._settings.search, median_boost, language)
        self._request("PUT", f"/_scripts/{self._alias}", {"script": {"lang": "mustache", "source": template}})


def search_template(settings: SearchSettings, median: float, language: str) -> str:
    """Mustache that takes `query`, and optionally `from`, `size`, `language` and `host`."""
    asked = "{{language}}{{^language}}" + language + "{{/language}}"

    def over(weights: dict[str, float], **options: Any) -> dict[str, Any]:
        fields = [f"terms.{name}^{weight}" for name, weight in weights.items() if weight]
        return {"multi_match": {"query": "{{query}}", "fields": fields, "tie_breaker": 1, **options}}

    def stemmed_as(code: str, *others: dict[str, Any], **condition: Any) -> dict[str, Any]:
        analyser = f"stems_{code}"
        clauses = [
            *others,
            over(TERM_WEIGHTS, analyzer=analyser),
            over({"anchors": ANCHOR_WEIGHT / 3}, analyzer=analyser),  # stands in for the flat score
            over({"names": NAME_WEIGHT}, analyzer=f"whole_{analyser}"),
            over(PAIR_WEIGHTS, analyzer=analyser, type="phrase", slop=1),
        ]
        return {"bool": {"should": clauses, "minimum_should_match": 1, **condition}}

    # Where the server lacks the language's stemmer, its stems are not those of `terms`, but the readable fields'.
    readable = [f"{name}^{TERM_WEIGHTS[name]}" for name in ("text", "title")]
    as_written = {"multi_match": {"query": "{{query}}", "fields": readable, "tie_breaker": 1, "analyzer": "stems_en"}}
    # The server drops a branch that needs an unmapped field before it looks for that branch's analyser.
    has_stemmer = {"exists": {"field": f"stemmers.{asked}"}}
    scored = [
        stemmed_as(asked, filter=has_stemmer),
        stemmed_as(stemming_language(""), as_written, must_not=has_stemmer),
        over({"words": WORD_WEIGHT, "line_starts": LINE_START_WORD_WEIGHT}, analyzer="words"),
    ]
    body = {
        "from": "{{from}}{{^from}}0{{/from}}",
        "size": "{{size}}{{^size}}10{{/size}}",
        "_source": ["url", "title", "language", "host", "type", "boost", "fields", UNINDEXED_FIELDS],
        "query": with_priors(
            {"bool": {"should": scored, "minimum_should_match": 1, "filter": "FILTER"}}, settings.boost, median
        ),
        "highlight": {
            "encoder": "html",
            "type": "plain",  # the default one takes up to a second over long pages
            "max_analyzer_offset": 20_000,
            "highlight_query": {"match": {"text": {"query": "{{query}}", "analyzer": "stems_en"}}},
            "fields": {"text": {"number_of_fragments": 1, "fragment_size": 200, "no_match_size": 200}},
        },
    }
    return json.dumps(body).replace('"FILTER"', '[{{#host}}{"term": {"host": "{{host}}"}}{{/host}}]')
