"""Peak resident memory of each kind of export, from a crawl of very long documents.

python benchmarks/export_memory.py [--documents 16] [--megabytes 25] [--dir CRAWL] [EXPORT...]
"""

import argparse
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

THRESHR = Path(sys.executable).with_name("threshr")
EXPORTS = {
    **{format: ["--format", format] for format in ("jsonl", "csv", "parquet", "markdown", "warc")},
    "fields": ["--format", "csv", "--fields", "title,text"],
    "where": ["--where", "text like '%ba%'"],
    "cursor": ["--cursor", "start"],
    "chunks": ["--chunks"],
    "markdown-chunks": ["--chunks", "--format", "markdown"],
}


def write_documents(path, count, megabytes):
    """Paragraphs of words drawn by Zipf's law. A curly quote in each document doubles its size in Python."""
    chance = random.Random(1)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
    words = ["".join(chance.choices(syllables, k=chance.randint(1, 4))) for _ in range(20_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    with path.open("w", encoding="utf-8") as out:
        for number in range(count):
            # In pieces, since a child's peak starts at the size of the process that started it.
            size = out.write(f'{{"id": "http://books.test/{number}", "title": "Book {number}", "text": "’')
            while size < megabytes * 10**6:
                size += out.write(" ".join(chance.choices(words, cum_weights=weights, k=120)) + ".\\n\\n")
            out.write('"}\n')


def measure(*words):
    """The kernel's count for the command's largest process. An export has only one."""
    process = subprocess.Popen([THRESHR, *words], stdout=subprocess.PIPE)
    with process.stdout as output:
        written = sum(map(len, iter(lambda: output.read(2**20), b"")))
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"exit status {process.returncode}: threshr {' '.join(map(str, words))}")
    return {
        "peak_mb": round(usage.ru_maxrss * 1024 / 10**6),
        "cpu": round(usage.ru_utime + usage.ru_stime, 1),
        "written_mb": round(written / 10**6),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exports", nargs="*", metavar="EXPORT", help=f"some of: {', '.join(EXPORTS)}")
    parser.add_argument("--documents", type=int, default=16)
    parser.add_argument("--megabytes", type=float, default=25)
    parser.add_argument("--dir", type=Path, help="keep the crawl here, and use it again if it exists")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        crawl, documents = args.dir or Path(scratch, "crawl"), Path(scratch, "documents.jsonl")
        if not crawl.exists():
            write_documents(documents, args.documents, args.megabytes)
            print(json.dumps({"command": "add", **measure("add", documents, "--dir", crawl)}), flush=True)
        for name in args.exports or EXPORTS:
            print(json.dumps({"command": name, **measure("export", "--dir", crawl, *EXPORTS[name])}), flush=True)


if __name__ == "__main__":
    main()
