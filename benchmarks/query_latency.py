"""Time single searches and keystrokes, with snippets and corrections, on a large embedded index.

    python benchmarks/query_latency.py ARTICLES.jsonl [--pages 100000] [--dir FOLDER]

Each page is 20 sentences drawn from three of the articles (title, text), so that words and phrases are as common as
in real text. Half of the queries are titles, and half are runs of one to four words. --dir keeps the index.
A keystroke is each start of such a query, as the widget sends it; one query in five then has a typo.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from pathlib import Path

from search_box import mistyped

from threshr.records.search import IndexDocument, IndexRecord
from threshr.search import Searcher, open_backend
from threshr.settings import Settings
from threshr.store.local_storage import LocalStorage


def made_pages(articles, count):
    chance = random.Random(0)
    sentences = [article["text"].split(". ") for article in articles]
    for number in range(count):
        picks = chance.sample(range(len(articles)), 3)
        titles = [articles[pick]["title"] for pick in picks]
        text = ".\n".join(chance.choices([sentence for pick in picks for sentence in sentences[pick]], k=20))
        host, anchors = f"site{number % 50}.example.org", [(titles[0], chance.randint(1, 5))]
        url, boost = f"https://{host}/{number}", chance.lognormvariate(0, 1)
        yield IndexDocument(url, titles[0], text, host, titles[1:], anchors, language="en", boost=boost)


def made_queries(articles):
    chance = random.Random(1)
    for article in chance.sample(articles, 250):
        words = article["text"].split()
        start = chance.randrange(len(words))
        yield from (article["title"], " ".join(words[start : start + chance.randint(1, 4)]))


def made_keystrokes(articles):
    chance = random.Random(2)
    for query in list(made_queries(articles))[:100]:
        typed = mistyped(query, chance) if chance.random() < 0.2 else query
        yield from (typed[:size] for size in range(1, len(typed) + 1))


def report(kind, queries, search):
    times, cpu_times = [], []
    for query in queries:
        began, cpu_began = time.perf_counter(), time.process_time()
        search(query)
        times.append((time.perf_counter() - began) * 1000)
        cpu_times.append((time.process_time() - cpu_began) * 1000)
    for clock, values in (("elapsed", times), ("CPU", cpu_times)):
        cuts = statistics.quantiles(values, n=20)
        print(f"{len(values)} {kind}, {clock}: median {cuts[9]:.1f} ms, 95th percentile {cuts[18]:.1f} ms")


def main(articles, pages, folder):
    articles = [article for article in map(json.loads, articles.read_text().splitlines()) if article["text"].strip()]
    backend = open_backend(Settings(), folder)
    if backend.overview().pages != pages:
        began = time.process_time()
        backend.rebuild(made_pages(articles, pages), 1.0, IndexRecord())
        print(f"indexing: {(time.process_time() - began) / pages * 1000:.2f} ms of CPU a page")
    began = time.perf_counter()
    backend.apply([], {"https://site0.example.org/0": 2.0}, [], 1.0)
    print(f"moving a boost: {(time.perf_counter() - began) * 1000:.0f} ms")
    searcher = Searcher(backend, Settings(), LocalStorage(folder))
    report("queries", made_queries(articles), searcher.search)
    report("keystrokes", made_keystrokes(articles), lambda typed: searcher.search(typed, limit=8, as_you_type=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--dir", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        main(arguments.articles, arguments.pages, arguments.dir or Path(temporary))
