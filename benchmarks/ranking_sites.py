"""Measure the ranking on a crawled site, on the embedded index and optionally on OpenSearch.

    python benchmarks/ranking_sites.py CRAWL QUERIES.tsv QRELS.txt [--opensearch URL]

With --opensearch, the crawl is indexed there as `benchmark-CRAWL`, replacing an earlier run's index.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import fmean

from opensearchpy import OpenSearch

from threshr import Crawl
from threshr.search.evaluation import measure, rank_all
from threshr.search.judgments import document_key, read_judgments, read_queries


def in_threads(search, queries):
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(search, queries.values())
        return {query_id: list(map(document_key, urls)) for query_id, urls in zip(queries, found, strict=True)}


def template_rankings(url, name, queries):
    client = OpenSearch([url], maxsize=8, timeout=60)
    return in_threads(
        lambda query: [
            hit["_source"]["url"]
            for hit in client.search_template(index=name, body={"id": name, "params": {"query": query}})["hits"]["hits"]
        ],
        queries,
    )


def main(crawl, queries, qrels, opensearch):
    queries, judgments = read_queries(queries), read_judgments(qrels)

    def show(name, rankings):
        print(f"{crawl.name} {name}: nDCG@10 {fmean(measure(rankings, judgments)['nDCG@10'].values()):.3f}", flush=True)

    for mode in ("saturate", "off", "multiply"):
        show(f"boost={mode}", rank_all(Crawl(crawl, settings={"search.boost": mode}).searcher(), queries, 10))
    if opensearch:
        name = f"benchmark-{crawl.name}"
        settings = {"backend": "opensearch", "url": opensearch, "name": name, "take_over": "true"}
        remote = Crawl(crawl, settings={f"index.{key}": value for key, value in settings.items()})
        remote.reindex()
        search = partial(remote.searcher().search, plain=True, snippets=False, suggestion=False)
        show("OpenSearch", in_threads(lambda query: [hit.url for hit in search(query)], queries))
        show("stored template", template_rankings(opensearch, name, queries))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("crawl", "queries", "qrels"):
        parser.add_argument(argument, type=Path)
    parser.add_argument("--opensearch")
    main(**vars(parser.parse_args()))
