"""Measure an embedding model across languages: an English paragraph should find its translation.

    python benchmarks/meaning_languages.py FOLDER MODEL

The folder holds CODE.txt, the Universal Declaration of Human Rights with a paragraph on each line. Only the languages
with as many paragraphs as English are used, and the nth of each is taken for the translation of the nth.
"""

import json
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from threshr import Crawl

NONSENSE = ("zxqv wplk mnbt", "flurble snarp", "how to bake sourdough bread", "kubernetes ingress timeout")


def main(folder, model, scratch):
    texts = {file.stem: file.read_text().splitlines() for file in sorted(folder.glob("*.txt"))}
    english, shares = texts.pop("en"), []
    for code, lines in texts.items():
        if len(lines) != len(english):
            continue
        file = scratch / f"{code}.jsonl"
        file.write_text("\n".join(json.dumps({"id": at, "text": line}) for at, line in enumerate(lines)))
        crawl = Crawl.create(scratch / code, settings={"search.semantic": True, "search.embedding_model": model})
        crawl.add(file)
        firsts = [crawl.search(line, plain=True, correct=False, limit=1) for line in english]
        shares.append(fmean(bool(found) and found[0].url == f"doc:{at}" for at, found in enumerate(firsts)))
        strays = sum(crawl.search(query, correct=False).total for query in NONSENSE)
        print(f"{code}  translation first {shares[-1]:.2f}  results of {len(NONSENSE)} unrelated queries {strays}")
    print(f"mean of {len(shares)} languages {fmean(shares):.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), sys.argv[2], Path(temporary))
