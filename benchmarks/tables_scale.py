"""Time and peak resident memory of reading the tables of one large host.

    python benchmarks/tables_scale.py [--pages 10000 100000] [--labels 5000] [--dir FOLDER]

The parses are written, not crawled. Nine pages in ten are products, with 10 usual cells and 10 of the labels, drawn by
Zipf's law. The tenth lists five jobs of four cells, one of which the next list shows too.
"""

import argparse
import itertools
import json
import multiprocessing
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

THRESHR = Path(sys.executable).with_name("threshr")
PAGES_A_FILE = 1000
QUERY = "select brand, avg(price), max(weight) from product where minutes < 30 group by brand"
IN_SHELL = f"import duckdb, sys; duckdb.connect(sys.argv[1], read_only=True).execute({QUERY!r}).fetchall()"
END_OF_RUN = """import sys
from threshr.execution.workspace import Workspace
from threshr.store.folder import CrawlFolder
from threshr.store.shell_tables import write_table_views
write_table_views(Workspace.open(CrawlFolder(sys.argv[1])).tables())"""
COMMANDS = {
    "tables": ["tables"],
    **{f"export {to}": ["export", "--table", "product", "--format", to] for to in ("csv", "jsonl", "parquet")},
    "sql": ["sql", QUERY],
}
SCREENS = {"screen, first": "name=product", "screen, sorted": "name=product&sort=-weight&page=100"}


def text(words):
    return words, "text", None, "", "", 1.0


def product(number, chance, weights):
    grams, minutes, price = chance.randrange(50, 3000), chance.randrange(5, 90), chance.randrange(100, 9999) / 100
    heavy = (f"{grams / 1000} kg", "number", str(grams / 1000), "kg", "mass", 1.0)
    day = f"2031-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
    cells = [
        ("title", text(f"Lamp number {number} with a shade of linen")),
        ("price", (str(price), "money", str(price), "", "", 1.0)),
        ("sku", text(f"L-{number}")),
        ("brand", text(f"Maker {chance.randrange(300)}")),
        ("published", (day, "date", day, "", "", 1.0)),
        ("weight", heavy if grams > 999 else (f"{grams} g", "number", str(grams), "g", "mass", 0.001)),
        ("minutes", (f"{minutes} min", "duration", str(minutes), "min", "time", 1.0)),
        ("image", ("A lamp", "image", f"http://shop.test/images/{number}.jpg", "", "", 1.0)),
        *(("tags", (f"tag {tag}", "list", None, "", "", 1.0)) for tag in chance.sample(range(50), 2)),
    ]
    labels = set()
    while len(labels) < 10:
        labels.update(chance.choices(range(len(weights)), cum_weights=weights))
    for label in sorted(labels):
        size = chance.randrange(1000)
        reading = (f"{size} mm", "number", str(size), "mm", "length", 0.001) if label % 2 else text(f"Kind {size}")
        cells.append((f"label_{label}", reading))
    return [
        ("product", 0, number, name, at, *reading, "field" if at < 5 else "label", at)
        for at, (name, reading) in enumerate(cells)
    ]


def jobs(number):
    return [
        ("jobs", row, job, name, at, *text(f"{name} {job}"), "slot", row)
        for row, job in enumerate(range(number // 10 * 4, number // 10 * 4 + 5), 1)
        for at, name in enumerate(["title", "town", "firm", "hours"])
    ]


def write_crawl(folder, pages, labels):
    from threshr import Crawl
    from threshr.execution.workspace import Workspace
    from threshr.store.batches import write_rows
    from threshr.store.commits import PendingCommit
    from threshr.store.folder import CrawlFolder
    from threshr.store.schemas import STATE
    from threshr.store.segments import Segment

    chance, weights = random.Random(1), list(itertools.accumulate(1 / rank for rank in range(1, labels + 1)))
    urls = [f"http://shop.test/catalogue/lamps/lamp-{number}.html" for number in range(pages)]
    workspace = Workspace.open(CrawlFolder(Crawl.create(folder).location))
    with workspace.tables() as tables:
        commit = PendingCommit(tables)
        for start in range(0, pages, PAGES_A_FILE):
            numbers = range(start, min(start + PAGES_A_FILE, pages))
            parses = [{"url": urls[n], "cells": product(n, chance, weights) if n % 10 else jobs(n)} for n in numbers]
            commit.add({"parses": write_rows(Segment(workspace.folder, 1), "parses", parses)})
        usual = {"host": "shop.test", "searchable": True, "page_kind": "content", "parse_segment": 1}
        commit.replace("documents", tables.put(STATE["documents"], (usual | {"url": url} for url in urls)))
        commit.finish("update", logs_changes=False, last_segment=1)


def ended(process):
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return {"cpu": round(usage.ru_utime + usage.ru_stime, 1), "peak_mb": round(usage.ru_maxrss * 1024 / 10**6)}


def measure(*words):
    began, process = time.perf_counter(), subprocess.Popen(words, stdout=subprocess.DEVNULL)
    usage = ended(process)
    if process.returncode:
        raise SystemExit(f"exit status {process.returncode}: {' '.join(map(str, words))}")
    return {"seconds": round(time.perf_counter() - began, 1), **usage}


def measure_screens(crawl):
    """The first finds the tables' columns, which the server then remembers until the next commit."""
    server = subprocess.Popen([THRESHR, "serve", "--dir", crawl, "--port", "0"], stderr=subprocess.PIPE, text=True)
    try:
        origin, opener = re.search(r"http://[^/]+", server.stderr.readline())[0], build_opener(ProxyHandler({}))
        opener.open(f"{origin}/static/icon.svg").read()  # it is up
        for name, query in SCREENS.items():
            began = time.perf_counter()
            opener.open(f"{origin}/tables?{query}").read()
            yield name, {"seconds": round(time.perf_counter() - began, 1)}
    finally:
        server.terminate()
    yield "the server", ended(server)


def measurements(crawl):
    (crawl / "state" / "table-views.txt").unlink(missing_ok=True)
    yield "end of a run", measure(sys.executable, "-c", END_OF_RUN, crawl)
    for name, words in COMMANDS.items():
        yield name, measure(THRESHR, *words, "--dir", crawl)
    yield "crawl.duckdb", measure(sys.executable, "-c", IN_SHELL, crawl / "crawl.duckdb")
    yield from measure_screens(crawl)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--labels", type=int, default=5000)
    parser.add_argument("--dir", type=Path, help="keep the crawls here, and use them again if they exist")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for pages in args.pages:
            crawl = (args.dir or Path(scratch)) / f"{pages}-{args.labels}"
            if not crawl.exists():
                # In a process of its own, since a child's peak starts at the size of the process that started it.
                with multiprocessing.Pool(1) as pool:
                    pool.apply(write_crawl, (crawl, pages, args.labels))
            for name, figures in measurements(crawl):
                print(json.dumps({"pages": pages, "command": name, **figures}), flush=True)


if __name__ == "__main__":
    main()
