"""The manual is true, and the public surface is what it lists."""

import inspect
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import threshr
import threshr.plugin
from sites import village
from threshr.cli import COMMANDS
from threshr.cli import threshr as group
from threshr.settings.loading import SECTIONS

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SURFACE = Path(__file__).with_name("public_surface.txt")


def test_the_reference_has_every_command_setting_and_view():
    for path, text in runpy.run_path(str(ROOT / "scripts" / "reference.py"))["pages"]().items():
        assert path.read_text() == text, "run: python scripts/reference.py"


def test_the_library_page_has_every_member():
    text = (ROOT / "docs" / "reference" / "library.md").read_text()
    names = [name for name in dir(threshr.Crawl) if name[0] != "_"] + threshr.__all__
    assert [name for name in names if not re.search(rf"`(?:threshr\.)?{name}\b", text)] == []
    text = (ROOT / "docs" / "extending.md").read_text()
    assert [name for name in threshr.plugin.__all__ if not re.search(rf"`{name}\b", text)] == []


def surface(tmp_path):
    yield from (f"threshr.{name}" for name in threshr.__all__)
    yield from (f"threshr.plugin.{name}" for name in threshr.plugin.__all__)
    for name, member in inspect.getmembers(threshr.Crawl):
        if name[0] != "_":
            yield f"Crawl.{name}"
            yield from (
                f"Crawl.{name}({p})" for p in (inspect.signature(member).parameters if callable(member) else ())
            )
    for name in (name for section in COMMANDS.values() for name in section):
        command = group.get_command(None, name)
        for path, one in [(name, command), *((f"{name} {n}", c) for n, c in getattr(command, "commands", {}).items())]:
            yield f"threshr {path}"
            yield from (f"threshr {path} {flag}" for param in one.params for flag in param.opts if flag[0] == "-")
    yield from (f"setting {section}.{name}" for section, kind in SECTIONS.items() for name in kind.__struct_fields__)
    columns = threshr.Crawl.create(tmp_path).sql("select table_name, column_name from information_schema.columns")
    views = {file.stem for file in (ROOT / "sql" / "views").iterdir()}
    yield from (f"view {row['table_name']}.{row['column_name']}" for row in columns if row["table_name"] in views)


def test_the_public_surface_is_pinned(tmp_path):
    """A line may be added to the file. Once released, none may ever be taken out."""
    offered = sorted(line for line in set(surface(tmp_path)) if not line.endswith("(self)"))
    if os.environ.get("PIN_SURFACE"):
        SURFACE.write_text("\n".join(sorted({*offered, *SURFACE.read_text().splitlines()})) + "\n")
    assert offered == SURFACE.read_text().splitlines(), "to add to it, run this test with PIN_SURFACE=1"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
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
    commands = [line for line in lines if line.startswith("threshr ") and " serve" not in line]
    assert len(commands) >= 3
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command in commands:
        command = command.replace("https://example.org", site.origin)
        environment = os.environ | {"PATH": path, "THRESHR_FETCH_DELAY": "0"}
        done = subprocess.run(command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, (command, done.stderr)


def test_the_readme_shows_what_the_demo_prints(tmp_path):
    def steady(text):
        text = re.sub(r" --dir \S+|:\d+/|[\d.]+ s\b", "", text)
        return {line.strip() for line in text.splitlines()}

    [shown] = re.findall(r"```console\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    command = [sys.executable, "-m", "threshr", "demo", "--dir", tmp_path]
    assert steady(shown) <= steady(subprocess.check_output(command, stderr=subprocess.STDOUT, text=True))
