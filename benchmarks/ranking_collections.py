"""Measure the ranking and its models on test collections, against the bm25s library in the same run.

    python benchmarks/ranking_collections.py FOLDER...

Each folder holds docs.jsonl (id, title, text), queries.tsv and qrels.txt. docs/measurements.md names the data's origin.
"""

import argparse
import json
import tempfile
from pathlib import Path
from statistics import fmean

import bm25s
import msgspec
import Stemmer

from threshr.records.search import IndexDocument, IndexRecord
from threshr.search import Searcher, open_backend
from threshr.search.evaluation import measure, p_value, rank_all
from threshr.search.judgments import document_key, read_judgments, read_queries
from threshr.settings import SearchSettings, Settings
from threshr.store.local_storage import LocalStorage

DEPTH = 1000
VARIANTS = {"bim": {"model": "bim"}, "pseudo-feedback": {"pseudo_feedback": 5}, "diverse": {"diverse": True}}


def library_rankings(documents, queries):
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    library = bm25s.BM25()
    library.index(bm25s.tokenize([f"{d['title']} {d['text']}" for d in documents], **options), show_progress=False)
    found, _ = library.retrieve(bm25s.tokenize(list(queries.values()), **options), k=DEPTH, show_progress=False)
    return {query: [str(documents[at]["id"]) for at in row] for query, row in zip(queries, found, strict=True)}


def show(name, rankings, judgments, baseline=None):
    scores = measure(rankings, judgments)
    scores["found@10"] = {query: float(value > 0) for query, value in scores["P@10"].items()}
    cells = [
        f"{m} {fmean(scores[m].values()):.4f}" + (f" (p {p_value(baseline[m], scores[m]):.3f})" if baseline else "")
        for m in ("nDCG@10", "MAP", "found@10")
    ]
    print(f"  {name:20}", *cells, sep="  ", flush=True)
    return scores


def residual_feedback(searcher, queries, judgments, first):
    """Mark the top ten by the judgments, and score both rankings on the other documents only."""
    before, after, rest = {}, {}, {}
    for query_id, query in queries.items():
        seen, grades = first[query_id][:10], judgments[query_id]
        marks = {"relevant": [], "not_relevant": []}
        for key in seen:
            marks["relevant" if grades.get(key, 0) > 0 else "not_relevant"].append(f"doc:{key}")
        hits = searcher.search(query, limit=DEPTH, plain=True, snippets=False, suggestion=False, **marks)
        before[query_id] = first[query_id][10:]
        after[query_id] = [key for hit in hits if (key := document_key(hit.url)) not in seen]
        if unseen := {key: grade for key, grade in grades.items() if key not in seen}:
            rest[query_id] = unseen
    show("rest, with feedback", after, rest, show("rest, before", before, rest))


def run(folder, scratch):
    documents = [json.loads(line) for line in (folder / "docs.jsonl").read_text().splitlines()]
    judgments = read_judgments(folder / "qrels.txt")
    queries = {key: query for key, query in read_queries(folder / "queries.tsv").items() if key in judgments}
    backend = open_backend(Settings(), scratch)
    backend.rebuild(
        (IndexDocument(f"doc:{d['id']}", d["title"], d["text"], language="en") for d in documents), 1.0, IndexRecord()
    )

    def searcher(**options):
        return Searcher(backend, Settings(search=msgspec.convert(options, SearchSettings)), LocalStorage(scratch))

    print(folder.name)
    first = rank_all(searcher(), queries, DEPTH)
    default = show("default", first, judgments)
    show("bm25s", library_rankings(documents, queries), judgments, default)
    for name, options in VARIANTS.items():
        show(name, rank_all(searcher(**options), queries, DEPTH), judgments, default)
    residual_feedback(searcher(), queries, judgments, first)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    for collection in parser.parse_args().folders:
        with tempfile.TemporaryDirectory() as temporary:
            run(collection, Path(temporary))
