"""Time every screen of `threshr serve` on a crawl, over HTTP. It exits with 1 if an answer takes half a second.

    python benchmarks/web_latency.py CRAWL [--starts 5]

The server is started anew for each pass, so that nothing is answered from its memory, and asked for each screen once:
on another page or query each time. The server's CPU time is shown too, since a busy machine stretches the wall time.
"""

import argparse
import re
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import psutil
import requests

from threshr import Crawl

TARGET_SECONDS = 0.5


def passes(crawl, count):
    [hub] = crawl.sql(
        "select to_url from links semi join pages on url = to_url group by 1 order by count(*) desc limit 1"
    )
    chosen = crawl.sql("select url from urls where reason is null order by hash(url) limit $count", count=count)
    for url in (row["url"] for row in chosen):
        [page] = crawl.sql("select host, text from pages where url = $url", url=url)
        words = re.findall(r"\w+", page["text"])
        query = " ".join(words[len(words) // 2 :][:3])
        yield {
            "Search": ("/", {"q": query}),
            "Search, page 100": ("/", {"q": query, "page": 100}),
            "Search, with a mark": ("/", {"q": query, "relevant": url}),
            "More like this": ("/", {"like": url}),
            "/api/search": ("/api/search", {"q": " ".join(words[-3:])}),
            "Overview": ("/overview", {}),
            "Page": ("/page", {"url": url}),
            "Page, the most linked": ("/page", {"url": hub["to_url"]}),
            "Host": ("/host", {"name": page["host"]}),
            "Review" if crawl.focus.has_topic else "Review (no topic)": ("/review", {}),
        }


def timed(folder, screens):
    command = [Path(sys.executable).with_name("threshr"), "serve", "--dir", folder, "--port", "0"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as server, requests.Session() as session:
        try:
            origin, session.trust_env = re.search(r"http://[^/]+", server.stderr.readline())[0], False
            session.get(f"{origin}/static/icon.svg").raise_for_status()  # it is up
            for name, (path, parameters) in screens.items():
                began, cpu = time.perf_counter(), sum(server.cpu_times()[:2])
                session.get(origin + path, params=parameters).raise_for_status()
                yield name, time.perf_counter() - began, sum(server.cpu_times()[:2]) - cpu
        finally:
            server.terminate()


def main(folder, starts):
    crawl, walls, cpus = Crawl(folder), defaultdict(list), defaultdict(list)
    for screens in passes(crawl, starts):
        for name, wall, cpu in timed(folder, screens):
            walls[name].append(wall)
            cpus[name].append(cpu)
    print(f"{crawl.status().pages:,} pages, {psutil.cpu_count()} cores, load {psutil.getloadavg()[0]:.1f}")
    print(f"{'ms':<24}{'median':>8}{'slowest':>9}{'median CPU':>12}")
    for name, seconds in walls.items():
        median, slowest, cpu = statistics.median(seconds), max(seconds), statistics.median(cpus[name])
        print(f"{name:<24}{median * 1000:>8.0f}{slowest * 1000:>9.0f}{cpu * 1000:>12.0f}")
    return max(map(max, walls.values())) >= TARGET_SECONDS


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crawl", type=Path)
    parser.add_argument("--starts", type=int, default=5)
    arguments = parser.parse_args()
    sys.exit(main(arguments.crawl, arguments.starts))
