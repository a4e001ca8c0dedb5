"""The manual is true."""

import os
import re
import runpy
import shlex
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import click
import pytest

import threshr
import threshr.plugin
from sites import village
from threshr import cli
from threshr.settings.loading import load_settings

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_reference_has_every_command_setting_and_view():
    for path, text in runpy.run_path(str(ROOT / "scripts" / "reference.py"))["pages"]().items():
        assert path.read_text() == text, "run: python scripts/reference.py"


def test_the_library_page_has_every_member():
    text = (ROOT / "docs" / "reference" / "library.md").read_text()
    names = [name for name in dir(threshr.Crawl) if name[0] != "_"] + threshr.__all__
    assert [name for name in names if not re.search(rf"`(?:threshr\.)?{name}\b", text)] == []
    text = (ROOT / "docs" / "extending.md").read_text()
    assert [name for name in threshr.plugin.__all__ if not re.search(rf"`{name}\b", text)] == []


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\((?!http)([^)]+)\)", prose)):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", ["README.md", "docs/quickstart.md"])
def test_the_commands_run(page, serve, tmp_path):
    site = serve(village(6))
    blocks = re.findall(r"```(?:sh|console)\n(.*?)```", (ROOT / page).read_text(), re.S)
    typed = "".join(block for block in blocks if "127.0.0.1" not in block)  # not the demo's own output
    lines = [line.removeprefix("$ ").removeprefix("scripts/") for line in typed.splitlines()]
    commands = [line for line in lines if re.match("threshr (?!serve|demo|mcp)", line)]  # those have their own tests
    assert len(commands) >= 2
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command in commands:
        command = command.replace("https://example.org", site.origin)
        environment = os.environ | {"PATH": path, "THRESHR_FETCH_DELAY": "0"}
        done = subprocess.run(command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, (command, done.stderr)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_use_real_options_and_settings(page, tmp_path):
    text = page.read_text().replace("\\\n", "")
    for block in re.findall(r"```toml\n(.*?)```", text, re.S):
        if "[topics]" not in block:  # a taxonomy
            (tmp_path / "threshr.toml").write_text(block)
            load_settings(tmp_path / "threshr.toml", {})
    for line in re.findall(r"^threshr (.*)", "".join(re.findall(r"```sh\n(.*?)```", text, re.S)), re.M):
        words = list(takewhile(lambda word: word not in ("|", ">"), shlex.split(line, comments=True)))
        command = cli.threshr
        while isinstance(command, click.Group):
            command = command.get_command(None, words.pop(0))
        given = command.make_context("threshr", words).params
        assert not [word for word in given.get("words", ()) if word.startswith("--")], line  # `search` takes any
        load_settings(None, given.get("settings", {}))


def test_the_readme_shows_what_the_demo_prints(tmp_path):
    def steady(text):
        text = re.sub(r" --dir \S+|:\d+/|[\d.]+ s\b", "", text)
        return {line.strip() for line in text.splitlines()}

    [shown] = re.findall(r"```console\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    command = [sys.executable, "-m", "threshr", "demo", "--dir", tmp_path]
    assert steady(shown) <= steady(subprocess.check_output(command, stderr=subprocess.STDOUT, text=True))


def test_the_walk_through_a_round_names_real_files():
    walk = (ROOT / "docs" / "developing.md").read_text().partition("## One URL")[2].partition("\n## ")[0]
    named = re.findall(r"`(\w[\w/]+\.(py|sql))`", walk)
    folders = {"py": ROOT / "pipeline" / "threshr", "sql": ROOT / "sql"}
    assert len(named) > 20 and [name for name, kind in named if not (folders[kind] / name).exists()] == []
