"""The index's mapping, and the documents that fill it."""

import math
from typing import Any

from threshr.records.search import IndexDocument
from threshr.search.column_tags import column_tags
from threshr.search.fields import COUNTED_FIELDS, MAX_CHARS, ORDERED_FIELDS, searchable_fields
from threshr.search.letters import OPTIONAL_MARKS, SAME_LETTERS, STRESS_MARKS
from threshr.search.priors import listing_factor
from threshr.search.stemming import ENGINE_STEMMERS
from threshr.search.tags import MAX_VALUE_CHARS, page_tags, simple_fields
from threshr.settings.searching import IndexSettings

MAPPING_VERSION = 3  # raise it with any change to the mapping, so that every index is rebuilt
UNINDEXED_FIELDS = "unindexed_fields"  # a page's `fields`, if their types or number do not fit the mapping
MAX_QUERY_TERMS = 40  # the search template makes about 20 clauses of each, and a server takes 1,024


def replica_settings(settings: IndexSettings, zones: int = 1) -> dict[str, str]:
    """A range, so that a cluster with too few nodes stays green. Each of `zones` gets as many copies as the others."""
    return {"auto_expand_replicas": f"0-{zones * math.ceil((settings.replicas + 1) / zones) - 1}"}


def index_definition(settings: IndexSettings, zones: int = 1) -> dict[str, Any]:
    """Readable fields for applications, and under `terms` the analysed ones that threshr ranks by."""
    readable = {"type": "text", "analyzer": "readable"}
    terms = {name: {"type": "text", "analyzer": "whitespace"} for name in ORDERED_FIELDS}
    terms |= {name: {"type": "text", "analyzer": "whitespace", "index_options": "freqs"} for name in COUNTED_FIELDS}
    number = {"type": "double", "ignore_malformed": True}
    field_types = {"long": number, "double": number, "string": {"type": "keyword", "ignore_above": MAX_VALUE_CHARS}}
    return {
        "settings": {"number_of_shards": settings.shards, **replica_settings(settings, zones), "analysis": _analysis()},
        "mappings": {
            "dynamic": "strict",
            "date_detection": False,
            "dynamic_templates": [
                {kind: {"path_match": "fields.*", "match_mapping_type": kind, "mapping": mapping}}
                for kind, mapping in field_types.items()
            ],
            "properties": {
                "url": {"type": "keyword", "ignore_above": 8191},
                **dict.fromkeys(("title", "headings", "text", "anchors", "excluded_text"), readable),
                **{name: {"type": "keyword"} for name in ("language", "host", "type", "tags")},
                "boost": {"type": "double"},
                "listing_factor": {"type": "double"},
                "fields": {"type": "object", "dynamic": True},
                "terms": {"properties": terms},
                UNINDEXED_FIELDS: {"type": "object", "enabled": False},
                "sections": {"type": "object", "enabled": False},
                "formatted": {"type": "object", "enabled": False},
                "sort_tags": {"type": "keyword", "index": False, "doc_values": False},
                # Mustache has no conditions, so the search template asks whether `stemmers.LANGUAGE` exists.
                "stemmers": {"properties": {code: {"type": "alias", "path": "boost"} for code in ENGINE_STEMMERS}},
            },
        },
    }


def source(page: IndexDocument) -> dict[str, Any]:
    columns = column_tags(page)
    return {
        "url": page.url,
        "title": page.title,
        "headings": list(page.headings),
        "text": page.text[:MAX_CHARS],
        "sections": [section._asdict() for section in page.sections],
        "formatted": [list(one) for one in page.formatted],
        "anchors": [anchor for anchor, _ in page.anchors],
        "excluded_text": page.excluded_text[:MAX_CHARS],
        "language": page.language,
        "host": page.host,
        "type": page.type,
        "boost": page.boost,
        "listing_factor": listing_factor(page),
        "fields": simple_fields(page.fields),
        "tags": page_tags(page) + columns.tags,
        "sort_tags": columns.sort_tags,
        # Lucene's idf counts only the pages that have the field, where tantivy's counts all: so none is left empty.
        "terms": {name: terms or "|" for name, terms in searchable_fields(page).items()},
    }


def _analysis() -> dict[str, Any]:
    """The `stems_*` and `words` analysers follow `analysis.py`, so that the search template can take raw text."""
    stemmers = {
        f"stem_{code}": {"type": "stemmer", "language": name}
        if code == "el"
        else {"type": "snowball", "language": name.title()}
        for code, name in ENGINE_STEMMERS.items()
    }
    letters = ["optional_marks", "same_letters"]
    before = ["cjk_width", "lowercase", "cjk_bigram"]
    analysers: dict[str, dict[str, Any]] = {
        f"stems_{code}": {"char_filter": [*letters, "split_names"], "tokenizer": "standard",
                          "filter": [*before, f"stem_{code}", "asciifolding"]}
        for code in ENGINE_STEMMERS
    }  # fmt: skip
    readable = analysers["stems_en"]
    analysers = {name: {**one, "filter": [*one["filter"], "first_terms"]} for name, one in analysers.items()}
    analysers |= {f"whole_{name}": {**one, "filter": [*one["filter"], "as_name"]} for name, one in analysers.items()}
    return {
        "char_filter": {
            "split_names": {"type": "pattern_replace", "pattern": "[._:'’,]", "replacement": " "},
            "optional_marks": {"type": "pattern_replace", "pattern": f"[{OPTIONAL_MARKS}]|{STRESS_MARKS}"},
            "same_letters": {"type": "mapping", "mappings": [f"{old} => {new}" for old, new in SAME_LETTERS.items()]},
        },
        "tokenizer": {
            "words": {
                "type": "pattern",
                "pattern": r"\p{IsHan}|[\p{L}\p{M}\p{N}_]+(?:(?:\.|::|-)\w+)*(?:\+\+|#)?",
                "group": 0,
            }
        },
        "filter": {
            **stemmers,
            "first_terms": {"type": "limit", "max_token_count": MAX_QUERY_TERMS},
            "as_name": {"type": "concatenate_graph", "token_separator": "_"},
        },
        "analyzer": {
            **analysers,
            "readable": readable,
            "words": {
                "char_filter": letters,
                "tokenizer": "words",
                "filter": ["lowercase", "asciifolding", "first_terms"],
            },
        },
    }
