"""How long `threshr read` takes beside trafilatura's own command, on pages that nginx serves on loopback.

    python benchmarks/read_speed.py SITE_FOLDER PAGE...

Debian's python3.11-doc has such a folder, with about.html as a small page and library/stdtypes.html as a large one.
Each page is read with no crawl, beside a crawl of the site that lacks it, and from a crawl that has it. The commands
take turns, after one turn that is not counted, and each figure is the median of the turns.

`trafilatura -u URL` refuses a loopback address, so trafilatura is given the page on standard input. That spares it the
download, while threshr requests robots.txt, the page and its style sheets.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from speed_harness import THRESHR, measure, nginx

TURNS = 9
CRAWLED_PAGES = 60  # enough to learn a template from


def crawl(folder, seeds, *settings):
    chosen = [word for setting in ("fetch.delay=0", *settings) for word in ("--set", setting)]
    command = [THRESHR, "crawl", *seeds, "--dir", folder, "--max-pages", str(CRAWLED_PAGES), *chosen]
    subprocess.run(command, check=True, capture_output=True)
    return folder


def compare(url, file, lacking, having):
    commands = {
        "trafilatura": ["sh", "-c", 'exec "$0" --markdown < "$1"', THRESHR.with_name("trafilatura"), file],
        "no crawl": [THRESHR, "read", url],
        "a crawl that lacks it": [THRESHR, "read", url, "--dir", lacking],
        "a crawl that has it": [THRESHR, "read", url, "--dir", having],
    }
    for name, command in commands.items():
        if not subprocess.run(command, check=True, capture_output=True).stdout.strip():
            raise SystemExit(f"{name} printed nothing for {url}")
    turns = [{name: measure(command) for name, command in commands.items()} for _ in range(TURNS)]
    for name in commands:
        own = [statistics.median(turn[name][at] for turn in turns) for at in (0, 1)]
        ratios = [statistics.median(turn[name][at] / turn["trafilatura"][at] for turn in turns) for at in (0, 1)]
        print(f"  {name:<22} CPU {own[0]:.2f} s ({ratios[0]:.2f}x)  wall {own[1]:.2f} s ({ratios[1]:.2f}x)")


def main(root, pages):
    with tempfile.TemporaryDirectory() as name, nginx(root, scratch := Path(name)) as [origin]:
        os.chdir(scratch)  # where there is no ./crawl
        urls = [f"{origin}/{page}" for page in pages]
        unwanted = "|".join(map(re.escape, pages))
        lacking = crawl(scratch / "lacking", [f"{origin}/"], f"scope.rules=['-/({unwanted})$']")
        having = crawl(scratch / "having", [f"{origin}/", *urls])
        for page, url in zip(pages, urls, strict=True):
            print(f"{page}, {(root / page).stat().st_size / 1000:,.0f} kB")
            compare(url, root / page, lacking, having)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
