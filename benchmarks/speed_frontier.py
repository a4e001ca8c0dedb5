"""What generate and update cost among millions of known URLs. Responses and parses are written, not fetched."""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path

from speed_harness import THRESHR, measure, nginx

from threshr import Crawl
from threshr.execution.workspace import Workspace
from threshr.frontier.seeds import commit_urls
from threshr.pages.version import PARSER_VERSION
from threshr.records.reports import FetchReport, NoiseReport, ParseReport
from threshr.rounds.loop import Run
from threshr.rounds.order import open_round_context, run_stage
from threshr.rounds.writing import writing
from threshr.store.folder import CrawlFolder
from threshr.store.schemas import SEGMENT
from threshr.store.sql_files import Relation

URLS_PER_HOST, LINKS_PER_PAGE = 500, 50


def frontier(args, scratch):
    """30 rounds of 10,000 pages, and the catch-up that ends a run."""
    for known in args.known_urls:
        cost = _in_own_process(scratch / f"crawl{known}", known, known // URLS_PER_HOST, 30, 10_000, "catch-up")
        args.show(known_urls=known, **cost)


def small_rounds(args, scratch):
    """Ten rounds of 200 pages: among 200,000 known URLs, among ten times as many, and with those all on one host."""
    for known, hosts in ((200_000, 400), (2_000_000, 4000), (2_000_000, 1)):
        cost = _in_own_process(scratch / f"crawl{known}on{hosts}", known, hosts, 10, 200)
        args.show(known_urls=known, hosts=hosts, **cost)


def chain(args, scratch):
    """200 pages, each of which links only to the next."""
    site = scratch / "chain"
    site.mkdir()
    for number in range(200):
        words = " ".join(
            f"{chr(97 + (number * n) % 26)}{chr(97 + number // 26)}word{chr(97 + n % 23)}" for n in range(150)
        )
        link = f'<a href="{number + 1}.html">the next one</a>' * (number < 199)
        (site / f"{number}.html").write_text(f"<title>{number}</title><h1>Part {number}</h1><p>{words} {link}</p>")
    with nginx(site, scratch) as [origin]:
        usage = measure([THRESHR, "crawl", f"{origin}/0.html", "--dir", scratch / "crawl", "--delay", "0"])
    folder = CrawlFolder(scratch / "crawl")
    most = max(len(folder.commit(number).file_names()) for number in folder.commit_numbers())
    args.show(rounds=folder.head().rounds, cpu_per_round=usage.cpu / folder.head().rounds, most_files=most)


def _in_own_process(folder, known, hosts, *given):
    crawl = [folder, str(known), str(hosts)]
    subprocess.run([sys.executable, __file__, "fill", *crawl], check=True)
    return json.loads(subprocess.check_output([sys.executable, __file__, "rounds", *crawl, *map(str, given)]))


def _url(number, hosts):
    host = f"'site-' || {number} % {hosts} || '.invalid'"
    return host, f"'http://' || {host} || '/articles/of-the-week/' || md5({number}::text)"


def _fill(folder, known, hosts):
    settings = {"scope.within": "any", "noise.mode": "off", "fetch.delay": 0, "dask.workers": 1}
    Crawl.create(folder, ["http://seed.invalid/"], settings=settings)
    host, url = _url("n", hosts)
    with writing(Workspace.open(CrawlFolder(folder))) as workspace, workspace.tables() as tables:
        rows = f"""(select seed.* replace (
                {host} as host, {url} as url, false as is_seed, 3 as depth, ['/articles/*/*'] as patterns,
                hash(n) % 1000000 / 1e6 as score, hash(n) % 1000000 / 1e6 as cash
            ) from range({known}) as numbers(n), {tables["crawldb"].source} as seed)"""
        commit_urls(tables, "inject", Relation(rows))


def _rounds(folder, known, hosts, count, pages, catches_up):
    """One process does it all, so its CPU and its memory are the whole cost."""
    spent, listed = 0.0, 0
    [before] = Crawl(folder).sql("select sum(cash) as cash from urls")

    def timed(step, *given):
        nonlocal spent
        began = time.process_time()
        result = step(*given)
        spent += time.process_time() - began
        return result

    with writing(Workspace.open(CrawlFolder(folder), {"generate.top_n": pages})) as workspace:
        run = Run(workspace)
        for _ in range(count):
            timed(run.has_another_round)
            with open_round_context(workspace, run.open_round()) as round_:
                listed += timed(run_stage, round_, "generate").urls
                _answer(round_, known, hosts)
                timed(run_stage, round_, "update")
            print(f"round {round_.plan.round}: {spent:.1f} CPU s so far", file=sys.stderr)
        if catches_up:
            timed(run.catch_up)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    [totals] = Crawl(folder).sql("select count(*) as urls_after, sum(cash) as cash from urls")
    totals["cash_drift"] = f"{totals.pop('cash') / before['cash'] - 1:.1e}"
    shards = len(CrawlFolder(folder).head().shards)
    print(json.dumps({"pages": listed, "cpu_per_round": spent / count, "mb": megabytes, "shards": shards} | totals))


def _answer(round_, known, hosts):
    """Every page is new text, and four of its links in five lead to URLs that were known at the start."""
    tables, listed, number = round_.crawl, round_.read("fetch_list").source, round_.segment.number
    _, target = _url(f"(hash(url, n) % {known * 5 // 4})", hosts)
    rows = {
        "responses": f"""select url, host, {round_.plan.round} as round, now() as fetched_at, 'ok' as outcome,
            false as is_robots, 0 as hops, 200 as http_status, md5(url) as body_hash, true as has_body from {listed}""",
        "parses": f"""select url, host, 'page' as kind, 'html' as type, url as title, url as text, '{{}}' as fields,
            'content' as page_kind, 5000 as text_length, {number} as body_segment, md5(url) as body_hash,
            hash(url, 1) >> 1 as text_hash, hash(url, 2) >> 1 as content_hash, hash(url, 3) >> 1 as skeleton,
            md5_number_lower(url) as sketch, '{round_.workspace.parse_fingerprint}' as parser,
            {PARSER_VERSION} as parser_version from {listed}""",
        "outlinks": f"""select url as from_url, {target} as to_url, 'story ' || hash(url, n) % 999 as anchor,
            true as use_for_scoring, true as follow, 'link' as kind
            from {listed}, range({LINKS_PER_PAGE}) as links(n)""",
    }
    files = {}
    for table, query in rows.items():
        whole = Relation(f"(from {tables.put(SEGMENT[table], []).source} union all by name {query})")
        files[table] = tables.store(table, whole, round_.segment.file_prefix(table))
    round_.segment.finish_stage("fetch", FetchReport(round_.listed.urls), {"responses": files.pop("responses")})
    round_.segment.finish_stage("detect_noise", NoiseReport(), {})
    round_.segment.finish_stage("parse", ParseReport(), files)


if __name__ == "__main__":
    if sys.argv[1] == "fill":
        _fill(Path(sys.argv[2]), *map(int, sys.argv[3:5]))
    else:
        _rounds(Path(sys.argv[2]), *map(int, sys.argv[3:7]), catches_up="catch-up" in sys.argv[7:])
