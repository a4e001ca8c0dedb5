"""Refetch one site many times, and see that cash, the order of scores and the folder's size hold.

python benchmarks/freshness.py [--refetches 100]
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from scipy.stats import spearmanr
from speed_harness import debian_site, nginx

from threshr import Crawl
from threshr.store.folder import CrawlFolder


def scores(crawl):
    return [row["score"] for row in crawl.sql("select score from urls where status = 'fetched' order by url")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--refetches", type=int, default=100)
    parser.add_argument("--site", type=Path, help="a folder with an index.html; default: the GNU Octave manual")
    args = parser.parse_args()
    cache = Path.home() / ".cache/threshr/sites"
    site = args.site or debian_site("octave-doc", "usr/share/doc/octave/octave.html", cache)
    with tempfile.TemporaryDirectory() as name, nginx(site, scratch := Path(name)) as [origin]:
        crawl = Crawl.create(scratch / "crawl", [f"{origin}/index.html"], settings={"fetch.delay": 0})
        crawl.run()
        first = Crawl(shutil.copytree(crawl.folder, scratch / "first")).compact().bytes_after
        for _ in range(args.refetches):
            crawl.run(refetch=True)
        figures = {"first_pass_compacted_bytes": first, "uncompacted_bytes": CrawlFolder(crawl.folder).size()}
        figures |= {
            "compacted_bytes": crawl.compact().bytes_after,
            **crawl.sql("select sum(cash) as cash from urls")[0],
        }
        by_opic = scores(crawl)
        Crawl(crawl.folder, settings={"scoring.method": "pagerank"}).run()
        print(json.dumps(figures | {"spearman": spearmanr(by_opic, scores(crawl)).statistic}))


if __name__ == "__main__":
    main()
