"""Measure the ranking on a crawled site, on the embedded index and optionally on OpenSearch.

    python benchmarks/ranking_sites.py CRAWL QUERIES.tsv QRELS.txt [--opensearch URL]

With --opensearch, the crawl is indexed there as `threshr-benchmark`, replacing an earlier run's index.
"""

import argparse
from pathlib import Path
from statistics import fmean

from opensearchpy import OpenSearch

from threshr import Crawl
from threshr.search.evaluation import measure, rank_all
from threshr.search.judgments import document_key, read_judgments, read_queries

NAME = "threshr-benchmark"


def template_rankings(url, queries):
    client = OpenSearch([url])
    found = {
        query_id: client.search_template(index=NAME, body={"id": NAME, "params": {"query": query}})["hits"]["hits"]
        for query_id, query in queries.items()
    }
    return {query_id: [document_key(hit["_source"]["url"]) for hit in hits] for query_id, hits in found.items()}


def main(crawl, queries, qrels, opensearch):
    queries, judgments = read_queries(queries), read_judgments(qrels)

    def show(name, rankings):
        print(f"{crawl.name} {name}: nDCG@10 {fmean(measure(rankings, judgments)['nDCG@10'].values()):.3f}", flush=True)

    for mode in ("saturate", "off", "multiply"):
        show(f"boost={mode}", rank_all(Crawl(crawl, settings={"search.boost": mode}).searcher(), queries, 10))
    if opensearch:
        settings = {"backend": "opensearch", "url": opensearch, "name": NAME, "take_over": "true"}
        remote = Crawl(crawl, settings={f"index.{key}": value for key, value in settings.items()})
        remote.reindex()
        show("OpenSearch", rank_all(remote.searcher(), queries, 10))
        show("stored template", template_rankings(opensearch, queries))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("crawl", "queries", "qrels"):
        parser.add_argument(argument, type=Path)
    parser.add_argument("--opensearch")
    main(**vars(parser.parse_args()))
