"""Time warm searches through the MCP SDK's client, over both transports. It exits with 1 past the target.

    python benchmarks/mcp_latency.py CRAWL [--queries 300]

Half of the queries are titles, and half are runs of one to six words from the pages. None is asked twice of one server.
The same search in the library, asked in this process, shows how much the protocol adds.
"""

import argparse
import asyncio
import random
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil
from mcp import Client, StdioServerParameters

from threshr import Crawl

TARGET_MS, WARMING = 100, 20
THRESHR = str(Path(sys.executable).with_name("threshr"))


def queries_of(crawl, count):
    chance, sample = random.Random(0), "select url from urls where reason is null order by hash(url) limit $count"
    for at, page in enumerate(crawl.sql(f"select title, text from pages where url in ({sample})", count=count)):
        words = page["text"].split()
        yield page["title"] if at % 2 else " ".join(words[chance.randrange(len(words)) :][: chance.randint(1, 6)])


async def timed(search, queries):
    times = []
    for query in queries:
        began = time.perf_counter()
        await search(query)
        times.append((time.perf_counter() - began) * 1000)
    cuts = statistics.quantiles(times[WARMING:], n=20)
    return cuts[9], cuts[18]


async def through(server, queries):
    async with Client(server) as client:

        async def search(query):
            result = await client.call_tool("search", {"query": query})
            assert not result.is_error, result.content

        return await timed(search, queries)


async def main(folder, count):
    crawl = Crawl(folder)
    queries = list(queries_of(crawl, count + WARMING))

    async def in_library(query):
        crawl.search(query, limit=5, passages=True)

    times = {"library": await timed(in_library, queries)}
    times["stdio"] = await through(StdioServerParameters(command=THRESHR, args=["mcp", "--dir", str(folder)]), queries)
    with subprocess.Popen([THRESHR, "serve", "--dir", folder, "--port", "0"], stderr=subprocess.PIPE, text=True) as web:
        try:
            times["HTTP"] = await through(re.search(r"http://[^/]+", web.stderr.readline())[0] + "/mcp", queries)
        finally:
            web.terminate()
    print(f"{crawl.status().pages:,} pages, {len(queries) - WARMING} queries, load {psutil.getloadavg()[0]:.1f}")
    for name, (median, slow) in times.items():
        ratio = slow / times["library"][1]
        print(f"{name:<8} median {median:.0f} ms, 95th percentile {slow:.0f} ms: {ratio:.2f} of the library's")
    return max(slow for _, slow in times.values()) >= TARGET_MS


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crawl", type=Path)
    parser.add_argument("--queries", type=int, default=300)
    arguments = parser.parse_args()
    sys.exit(asyncio.run(main(arguments.crawl, arguments.queries)))
