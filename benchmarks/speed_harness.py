"""Sites, the nginx that serves them on loopback, and the measuring of a whole process tree."""

import ctypes
import itertools
import json
import os
import random
import resource
import shutil
import socket
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

THRESHR = Path(sys.executable).with_name("threshr")
_PR_SET_CHILD_SUBREAPER = 36
_ECHO_MODULE = "/usr/lib/nginx/modules/ngx_http_echo_module.so"


class Usage(NamedTuple):
    cpu: float
    wall: float
    peak_mb: float


def measure(command):
    """CPU seconds of every process that the command started, and the peak of their summed proportional set size.

    That size counts once what several processes share.
    """
    # Linux then hands this process the command's orphans, such as a fork server, so that their CPU is counted too.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    others = set(psutil.Process().children())
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak, next_sample = 0, 0
    while process.poll() is None:
        if time.monotonic() > next_sample:
            next_sample = time.monotonic() + 0.5
            with suppress(psutil.Error):
                tree = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in tree))
        time.sleep(0.01)
    wall = time.monotonic() - began
    if process.returncode:
        raise SystemExit(f"exit status {process.returncode}: {' '.join(map(str, command))}")
    psutil.wait_procs(set(psutil.Process().children()) - others)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Usage(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, wall, peak / 2**20)


def sql(crawl, query):
    output = subprocess.check_output([THRESHR, "sql", query, "--dir", crawl, "--format", "jsonl"])
    [value] = json.loads(output).values()
    return value


def debian_site(package, root, cache):
    folder = cache / package
    if not (folder / root).exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", package], cwd=folder, check=True, capture_output=True)
        subprocess.run(["dpkg-deb", "-x", next(folder.glob("*.deb")), folder], check=True)
    return folder / root


def generated_site(folder, pages, fan_out=30):
    """A tree of templated pages of 600 words each, drawn by Zipf's law, with ten cross links."""
    folder.mkdir(parents=True, exist_ok=True)
    chance = random.Random(1)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
    words = ["".join(chance.choices(syllables, k=chance.randint(1, 4))) for _ in range(50_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def some(count):
        return " ".join(chance.choices(words, cum_weights=weights, k=count))

    menu = "".join(f'<li><a href="/{number}.html">{some(2)}</a></li>' for number in range(min(pages, fan_out)))
    footer = some(40)
    for number in range(pages):
        children = range(number * fan_out + 1, min(number * fan_out + fan_out + 1, pages))
        others = chance.choices(range(number + 1), k=10)
        text = "".join(f'<p>{some(58)} <a href="/{other}.html">{some(2)}</a>.</p>' for other in others)
        below = "".join(f'<li><a href="/{child}.html">{some(3)}</a> {some(6)}</li>' for child in children)
        title = f"Page {some(4)}"
        (folder / f"{number}.html").write_text(
            f'<!doctype html><meta charset="utf-8"><title>{title}</title><div class="menu"><ul>{menu}</ul></div>'
            f'<div class="page"><h1>{title}</h1>{text}<ul>{below}</ul></div><div class="end"><p>{footer}</p></div>'
        )
    return folder


@contextmanager
def nginx(root, scratch, latencies=(0,)):
    """Serve `root` as one host for each latency, and yield their origins. Latency needs nginx's echo module.

    Among several hosts, each puts its own address into the text of every page, so that none is a copy of another.
    """
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        raise SystemExit("nginx is missing: apt-get install nginx-light")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    hosts = [f"127.0.{9 + n // 250}.{1 + n % 250}:{port}" for n in range(len(latencies))]
    delayed = "location / {{ echo_sleep {}; echo_exec @now; }} location @now {{ try_files $uri =404; }}"
    servers = "".join(
        f"server {{ listen {host}; root {root}; {delayed.format(latency) if latency else ''} }}\n"
        for host, latency in zip(hosts, latencies, strict=True)
    )
    marked = "".join(f"sub_filter </{tag}> ' $server_addr</{tag}>'; " for tag in ("h1", "h2", "p")) * (len(hosts) > 1)
    temporary = "".join(f"{kind}_temp_path .; " for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (scratch / "nginx.conf").write_text(
        (f"load_module {_ECHO_MODULE};\n" if any(latencies) else "")
        + ("user root;\n" if os.geteuid() == 0 else "")
        + "daemon off; pid nginx.pid; error_log error.log; worker_rlimit_nofile 8192;\n"
        + "events { worker_connections 4096; }\n"
        + "http { include /etc/nginx/mime.types; log_format spans '$server_addr $msec $request_time';\n"
        + f"access_log access.log spans; {temporary}{marked}\n{servers}}}\n"
    )
    server = subprocess.Popen([program, "-p", scratch, "-c", "nginx.conf"])
    try:
        while not (scratch / "nginx.pid").exists():
            if server.poll() is not None:
                raise SystemExit(f"nginx did not start: see {scratch / 'error.log'}")
            time.sleep(0.05)
        yield [f"http://{host}" for host in hosts]
    finally:
        server.terminate()
        server.wait()


def requests_in(scratch):
    """The start and end of each request in nginx's log, by host."""
    spans = defaultdict(list)
    for line in (scratch / "access.log").read_text().splitlines():
        host, end, seconds = line.split()
        spans[host].append((float(end) - float(seconds), float(end)))
    return {host: sorted(times) for host, times in spans.items()}
