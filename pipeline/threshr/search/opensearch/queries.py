"""A plan in OpenSearch's query language."""

import math
from typing import Any

from threshr.search.backend import Clause, Match, Plan, Prefix, TagRange
from threshr.search.priors import BOOST_GAIN
from threshr.search.tags import single_tags
from threshr.settings.searching import BoostMode

_K1 = 1.2
_MAX_PARTS = 1000  # a server refuses more than 1,024 by default
_BOOST_FACTORS = {  # priors.boost_factor, in Painless
    "saturate": f"(b > 0 ? 1 + {BOOST_GAIN} * b / (b + params.median) : 1)",
    "multiply": "Math.max(b, 0)",
    "off": "1",
}


def matching(plan: Plan) -> dict[str, Any]:
    remaining = _MAX_PARTS - sum(map(_size, [*plan.required, *plan.forbidden]))
    scored = []
    for clause in sorted(plan.scored, key=_weight, reverse=True):
        if (remaining := remaining - _size(clause)) >= 0:
            scored.append(_clause(clause))
    if plan.open_ended:
        scored.append({"match_all": {"boost": 0 if scored else 1}})
    return {
        "bool": {
            "should": scored or [{"match_none": {}}],
            "minimum_should_match": 1,
            "filter": [_clause(clause) for clause in plan.required],
            "must_not": [_clause(clause) for clause in plan.forbidden],
        }
    }


def with_priors(query: dict[str, Any], mode: BoostMode, median: float) -> dict[str, Any]:
    script = f"double b = doc['boost'].value; return doc['listing_factor'].value * {_BOOST_FACTORS[mode]};"
    scoring = {"script": {"source": script, "params": {"median": median}}}
    return {"function_score": {"query": query, "script_score": scoring, "boost_mode": "multiply"}}


def _weight(clause: Clause) -> float:
    return max((math.inf if isinstance(part, TagRange) else part.weight for part in clause), default=0)


def _size(clause: Clause) -> int:
    return 1 if single_tags(clause) else len(clause)


def _clause(clause: Clause) -> dict[str, Any]:
    if tags := single_tags(clause):
        return {"terms": {"tags": tags}}
    return _part(clause[0]) if len(clause) == 1 else {"dis_max": {"queries": [_part(part) for part in clause]}}


def _part(part: Match | TagRange | Prefix) -> dict[str, Any]:
    if isinstance(part, TagRange):
        if part.low == part.high:
            return {"term": {"tags": part.low}}
        return {"range": {"tags": {"gte": part.low, "lte": part.high}}}
    field = f"terms.{part.field}"
    if isinstance(part, Prefix):
        return {"constant_score": {"filter": {"prefix": {field: part.start}}, "boost": part.weight}}
    # Lucene's BM25 leaves out the factor k1 + 1, which a constant score would not.
    boost = part.weight * (_K1 + 1)
    query: dict[str, Any]
    if len(part.terms) == 1:
        query = {"term": {field: {"value": part.terms[0], "boost": boost}}}
    else:
        query = {"match_phrase": {field: {"query": " ".join(part.terms), "slop": part.slop, "boost": boost}}}
    return {"constant_score": {"filter": query, "boost": part.weight}} if part.constant else query
