"""What a newcomer sees: the help, a first look at a site, and the first threshr.toml."""

import contextlib
import os
import pty
import re
import shlex
import subprocess
import termios

from sites import THRESHR, article, cli, village
from threshr.cli.crawling import crawl


def test_the_everyday_commands_come_first_and_each_example_of_crawl_parses():
    assert re.findall(r"^  ([a-z]+)  ", cli("--help").stdout, re.M)[:4] == ["crawl", "status", "search", "export"]
    examples = re.findall(r"^ +threshr crawl (.*)", cli("crawl", "--help").stdout, re.M)
    parsed = [crawl.make_context("crawl", shlex.split(one, comments=True)).params for one in examples]
    assert [one["max_pages"] for one in parsed[:2]] == [100, 0]


def test_a_first_look_stops_at_its_budget_and_a_later_run_goes_on(serve, tmp_path):
    site, folder = serve(village(12)), ("--dir", tmp_path)
    said = cli("crawl", site.url(), "--max-pages", 5, "--delay", 0, *folder).stderr
    counts = re.findall(r"^round \d+: (\d+) pages? so far$", said, re.M)
    assert counts[-1] == "5" and len(set(counts)) == len(counts)
    assert "5 pages is reached (scope.max_pages), which leaves out" in said and "waiting" not in said
    written = (tmp_path / "threshr.toml").read_text()
    assert "\nmax_pages = 5\n" in written and len(written.splitlines()) < 40
    said = cli("crawl", "--max-pages", 0, *folder).stderr
    assert "is reached" not in said and set(site.pages) <= set(site.all_paths)


def test_the_bar_counts_pages_within_the_budget_in_plain_words_and_gives_no_time_left(serve, tmp_path):
    paths = [f"/p{n}" for n in range(30)]
    site = serve({"/": article("home", *paths)} | {path: article(path) for path in paths})
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    command, shown = [THRESHR, "crawl", site.url(), "--dir", tmp_path, "--delay", "0", "--max-pages", "6"], b""
    with subprocess.Popen(command, stderr=terminal), contextlib.suppress(OSError):  # which is how a terminal ends
        os.close(terminal)
        while more := os.read(screen, 10_000):
            shown += more
    os.close(screen)
    bars = re.findall(r"\r([A-Za-z_ ]+?) +[^\r]* (\d+) of (\d+) pages found so far, \d\d:\d\d", shown.decode())
    assert {"Fetching", "Learning", "Indexing"} <= {doing for doing, *_ in bars}
    assert bars[-1][1:] == ("6", "6") and max(int(total) for *_, total in bars) == 6
    assert b" left" not in shown and b"detect_noise" not in shown
