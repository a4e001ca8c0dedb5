"""threshr's speed and memory, beside its peers. docs/measurements.md has the method and the results.

python benchmarks/speed.py whole --site blog=FOLDER
python benchmarks/speed.py beside --checkout FOLDER
python benchmarks/speed.py broad | small | refresh | growth | workers | frontier | small_rounds | chain
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from statistics import geometric_mean, median

import speed_frontier
import speed_scale
from speed_harness import THRESHR, Usage, debian_site, generated_site, measure, nginx, requests_in, sql

PEERS = Path(__file__).with_name("speed_peers.py")
MANUALS = {
    "python": ("python3.11-doc", "usr/share/doc/python3.11/html"),
    "postgres": ("postgresql-doc-15", "usr/share/doc/postgresql-doc-15/html"),
}


def show(**figures):
    print(json.dumps({k: round(v, 3) if isinstance(v, float) else v for k, v in figures.items()}), flush=True)


def real_sites(args):
    given = dict(site.split("=", 1) for site in args.site)
    manuals = {name: debian_site(*source, args.cache) for name, source in MANUALS.items() if name not in given}
    sites = manuals | {name: Path(folder) for name, folder in given.items()}
    return {name: folder for name, folder in sites.items() if not args.only or name in args.only}


def medians(runs):
    return Usage(*(median(column) for column in zip(*runs, strict=True)))


def crawl(seed, folder, *flags):
    return measure([THRESHR, "crawl", seed, "--dir", folder, "--delay", "0", *flags])


def whole(args, scratch):
    """From the command's start to a searchable index, each tool in turn."""
    ratios = []
    for name, folder in real_sites(args).items():
        runs, pages = {"threshr": [], "trafilatura": [], "resiliparse": []}, {}
        with nginx(folder, scratch) as [origin]:
            for _ in range(args.repeats):
                for tool, usages in runs.items():
                    out, seed = scratch / "out", f"{origin}/index.html"
                    shutil.rmtree(out, ignore_errors=True)
                    if tool == "threshr":
                        usages.append(crawl(seed, out))
                        pages[tool] = sql(out, "select count(*) from pages")
                    else:
                        usages.append(measure([sys.executable, PEERS, tool, seed, out]))
                        pages[tool] = int((out / "pages.txt").read_text())
        ours, slow, quick = map(medians, runs.values())
        for tool, usages in runs.items():
            show(site=name, tool=tool, pages=pages[tool], **medians(usages)._asdict())
        ratios.append((ours.cpu / slow.cpu, ours.wall / slow.wall, ours.peak_mb / slow.peak_mb))
        show(
            site=name,
            cpu_to_trafilatura=ratios[-1][0],
            wall_to_trafilatura=ratios[-1][1],
            cpu_to_resiliparse=ours.cpu / quick.cpu,
        )
    cpu, wall, memory = map(geometric_mean, zip(*ratios, strict=True))
    show(site="geometric mean", cpu_to_trafilatura=cpu, wall_to_trafilatura=wall, memory_to_trafilatura=memory)


def refresh(args, scratch):
    """A refetch in which every page answers 304, against the first crawl."""
    for name, folder in real_sites(args).items():
        firsts, seconds = [], []
        with nginx(folder, scratch) as [origin]:
            for _ in range(args.repeats):
                shutil.rmtree(scratch / "out", ignore_errors=True)
                firsts.append(crawl(f"{origin}/index.html", scratch / "out"))
                seconds.append(measure([THRESHR, "crawl", "--refetch", "--dir", scratch / "out"]))
        first, second = medians(firsts).cpu, medians(seconds).cpu
        unchanged = sql(scratch / "out", "select count(*) from fetches where http_status = 304")
        show(site=name, not_modified=unchanged, first_cpu=first, refresh_cpu=second, share=second / first)


def small(args, scratch):
    """Twenty pages in three levels, a run with nothing due, and the two commands that must start at once."""
    runs = {"crawl": [], "nothing due": [], "search": [], "--help": []}
    with nginx(generated_site(scratch / "site", 20, fan_out=5), scratch) as [origin]:
        for repeat in range(args.repeats):
            where = ["--dir", scratch / f"out{repeat}"]
            runs["crawl"].append(crawl(f"{origin}/0.html", where[1]))
            runs["nothing due"].append(measure([THRESHR, "crawl", *where]))
            runs["search"].append(measure([THRESHR, "search", "page", *where]))
            runs["--help"].append(measure([THRESHR, "--help"]))
    for name, usages in runs.items():
        show(command=name, **medians(usages)._asdict())


def beside(args, scratch):
    """The CPU of whole crawls, as a share of another checkout's. Both share one core at once, so its drift cancels."""
    if not args.checkout:
        raise SystemExit("name the other version's folder with --checkout")
    core = str(min(os.sched_getaffinity(0)))
    own, other = os.environ, os.environ | {"PYTHONPATH": str(args.checkout.absolute() / "pipeline")}
    for name, folder in real_sites(args).items():
        shares = []
        with nginx(folder, scratch) as [origin]:
            for repeat in range(args.repeats):
                command = ["taskset", "-c", core, THRESHR, "crawl", f"{origin}/index.html", "--delay", "0", "--dir"]
                crawls = [
                    subprocess.Popen(
                        [*command, scratch / f"{name}{repeat}{at}"],
                        env=env,
                        stdout=subprocess.DEVNULL,
                        stderr=subprocess.DEVNULL,
                    )
                    for at, env in enumerate((own, other))
                ]
                ended = [os.wait4(one.pid, 0) for one in crawls]
                if any(status for _, status, _ in ended):
                    raise SystemExit(f"a crawl of {name} failed")
                first, second = (usage.ru_utime + usage.ru_stime for *_, usage in ended)
                shares.append(first / second)
        show(site=name, share_of_cpu=median(shares), least=min(shares), most=max(shares))


def broad(args, scratch):
    """200 hosts at 0.1 s of latency and 1 s of delay. With --slow-host, one more answers after 8 s."""
    folder, hosts, latency = debian_site(*MANUALS["postgres"], args.cache), 200, 0.1
    latencies = [latency] * hosts + [8] * args.slow_host
    with nginx(folder, scratch, latencies) as origins:
        (scratch / "seeds.txt").write_text("".join(f"{origin}/index.html\n" for origin in origins))
        flags = ["--set", f"scope.max_seconds={args.seconds}"]
        if args.round_seconds:  # with a list that lasts as long
            flags += ["--set", f"fetch.round_seconds={args.round_seconds}"]
            flags += ["--set", f"generate.top_n={len(origins) * args.round_seconds}"]
        usage = measure([THRESHR, "crawl", scratch / "seeds.txt", "--dir", scratch / "out", *flags])
    spans = requests_in(scratch)
    gaps = [b[0] - a[1] for times in spans.values() for a, b in pairwise(times)]
    pages = sql(scratch / "out", "select count(*) from pages")
    rate, ceiling = pages / usage.wall, hosts / (1 + latency)
    pace = "select count(*) / epoch(max(fetched_at) - min(fetched_at)) from fetches where round = 2"
    show(
        pages=pages,
        indexed=sql(scratch / "out", "select count(*) from pages where searchable"),
        pages_a_second=rate,
        share_of_ceiling=rate / ceiling,
        share_of_ceiling_while_fetching=pages / args.seconds / ceiling,
        first_full_round_pages_a_second=sql(scratch / "out", pace),
        least_gap=min(gaps),
        **usage._asdict(),
    )


def main():
    benchmarks = [whole, beside, refresh, small, broad, speed_scale.growth, speed_scale.workers]
    benchmarks += [speed_frontier.frontier, speed_frontier.small_rounds, speed_frontier.chain]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="+", choices=[benchmark.__name__ for benchmark in benchmarks])
    parser.add_argument("--site", action="append", default=[], metavar="NAME=FOLDER", help="one more site to crawl")
    parser.add_argument("--only", action="append", metavar="NAME", help="crawl only these sites")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/threshr/sites")
    parser.add_argument("--checkout", type=Path, help="the other version, for `beside`")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seconds", type=int, default=300, help="how long `broad` fetches")
    parser.add_argument("--round-seconds", type=int, help="how long a round of `broad` fetches")
    parser.add_argument("--known-urls", type=int, nargs="+", default=[10_000_000, 50_000_000], help="for `frontier`")
    parser.add_argument("--slow-host", action="store_true")
    parser.add_argument("--keep", type=Path, help="work in this folder, and leave the crawls there")
    args = parser.parse_args()
    args.show = show
    for benchmark in benchmarks:
        if benchmark.__name__ in args.names:
            with tempfile.TemporaryDirectory() as scratch:
                folder = args.keep / benchmark.__name__ if args.keep else Path(scratch)
                folder.mkdir(parents=True, exist_ok=True)
                benchmark(args, folder.absolute())


if __name__ == "__main__":
    main()
