"""How often a one-word title comes first when it is mistyped, or cut short.

    python benchmarks/search_box.py ARTICLES.jsonl [--pages 400] [--opensearch URL]

The articles (title, text) are sampled at random. A typo drops, adds, changes or swaps one letter, at any place.
"""

import argparse
import json
import random
import string
import tempfile
import uuid
from pathlib import Path

import msgspec

from threshr.records.search import IndexDocument, IndexRecord
from threshr.search import Searcher, open_backend
from threshr.settings import Settings
from threshr.store.local_storage import LocalStorage


def mistyped(word, chance):
    at, letter = chance.randrange(len(word)), chance.choice(string.ascii_lowercase)
    head, tail = word[:at], word[at:]
    typo = head + chance.choice([tail[1:], letter + tail, letter + tail[1:], tail[1:2] + tail[0] + tail[2:]])
    return typo if typo.lower() != word.lower() else mistyped(word, chance)


def main(articles, pages, index, folder):
    chance, settings = random.Random(0), msgspec.convert({"index": index}, Settings)
    articles = chance.sample([json.loads(line) for line in articles.read_text().splitlines()], pages)
    backend = open_backend(settings, folder)
    documents = [IndexDocument(f"doc:{n}", a["title"], a["text"], language="en") for n, a in enumerate(articles)]
    backend.rebuild(documents, 1, IndexRecord())
    searcher = Searcher(backend, settings, LocalStorage(folder))
    titles = [article["title"] for article in articles if article["title"].isalpha() and len(article["title"]) > 3]
    ways = {
        "as it is": [(title, title, False) for title in titles],
        "with a typo": [(title, mistyped(title, chance), False) for title in titles * 3],
        "four letters and *": [(title, f"{title[:4]}*", False) for title in titles],
        "four letters, as one types": [(title, title[:4], True) for title in titles],
    }
    for way, cases in ways.items():
        firsts = [
            [hit.title for hit in searcher.search(query, limit=1, as_you_type=is_typing)] == [title]
            for title, query, is_typing in cases
        ]
        print(f"{way}: first in {sum(firsts)} of {len(firsts)}, {sum(firsts) / len(firsts):.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--pages", type=int, default=400)
    parser.add_argument("--opensearch", metavar="URL")
    arguments = parser.parse_args()
    remote = {"backend": "opensearch", "url": arguments.opensearch, "name": f"bench-{uuid.uuid4().hex}"}
    with tempfile.TemporaryDirectory() as temporary:
        main(arguments.articles, arguments.pages, remote if arguments.opensearch else {}, Path(temporary))
