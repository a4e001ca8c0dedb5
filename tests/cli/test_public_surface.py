"""What the released manual shows keeps working. To pin a release's manual, run this with PIN_SURFACE=docs."""

import dataclasses
import inspect
import io
import json
import os
import re
import subprocess
import sys
from datetime import UTC, datetime
from importlib.metadata import distribution
from pathlib import Path

import click
import msgspec
import requests

import threshr
import threshr.plugin
from sites import cli, started, village
from threshr.cli import threshr as root_command
from threshr.store.sql_files import public_views

SURFACE = Path(__file__).with_name("public_surface.txt")
PRINT_DAGS = """
import inspect, json
from threshr.airflow.dags import INDEX_ASSET, crawl_dags
lines = [f"asset {INDEX_ASSET.name}", *(f"crawl_dags({name})" for name in inspect.signature(crawl_dags).parameters)]
for dag in crawl_dags():
    lines += [f"dag {dag.dag_id}", *(f"dag {dag.dag_id} task {name}" for name in dag.task_ids)]
    lines += [f"dag {dag.dag_id} param {name}" for name in dag.params]
print(json.dumps(lines))
"""


def parameters(label, function):
    return (f"{label}({name})" for name in inspect.signature(function).parameters if name != "self")


def members(label, kind):
    for name, member in inspect.getmembers(kind):
        if name[0] != "_":
            yield f"{label}.{name}"
            if inspect.isfunction(member) or inspect.ismethod(member):
                yield from parameters(f"{label}.{name}", member)


def fields(label, value):
    """The fields of a returned record, and of the records inside it."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from fields(f"{label}[]", item)
    elif dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            yield f"{label}.{field.name}"
            yield from fields(f"{label}.{field.name}", getattr(value, field.name))


def library(crawl):
    yield from (f"threshr.{name}" for name in threshr.__all__)
    yield from members("Crawl", threshr.Crawl)
    yield from parameters("Crawl", threshr.Crawl)
    yield from members("Crawl.focus", type(crawl.focus))
    yield from parameters("Crawl.search", crawl.searcher().search)
    yield from (f"ThreshrError.{name}" for name in vars(threshr.ThreshrError("cause")))


def extension_points():
    for name in threshr.plugin.__all__:
        label, kind = f"threshr.plugin.{name}", getattr(threshr.plugin, name)
        yield label
        is_record = dataclasses.is_dataclass(kind) or hasattr(kind, "_fields") or hasattr(kind, "__struct_fields__")
        if kind is threshr.plugin.Settings:
            yield from (line for line in members(label, kind) if "(" in line)
        elif is_record or inspect.isfunction(kind):
            yield from parameters(label, kind)
        elif not issubclass(kind, Exception):
            yield from members(label, kind)
    yield from (f"entry point {entry.group} {entry.name}" for entry in distribution("threshr").entry_points)


def commands(command, path="threshr"):
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            one = command.get_command(context, name)
            yield f"{path} {name}"
            for param in one.params:
                flags = [flag for flag in param.opts if flag[0] == "-"]
                yield from (f"{path} {name} {flag}" for flag in flags)
                if flags and isinstance(param.type, click.Choice):
                    yield from (f"{path} {name} {flags[0]} {choice}" for choice in param.type.choices)
            yield from commands(one, f"{path} {name}")


def settings():
    whole = msgspec.convert({"hosts": {"example.org": {}}}, threshr.plugin.Settings)
    for name, section in (msgspec.structs.asdict(whole) | {"hosts.HOST": whole.for_host("example.org")}).items():
        yield from (f"setting {name}.{key}" for key in getattr(section, "__struct_fields__", ()))


def reports(crawl, site):
    progress = []
    yield from fields("Crawl.inject()", crawl.inject([site.url("/p1")]))
    for stage in ("generate", "fetch", "detect_noise", "parse", "update", "index"):
        yield from fields(f"Crawl.run_stage({stage})", crawl.run_stage(stage))
    yield from fields("Crawl.run()", crawl.run(on_progress=progress.append))
    yield from fields("Crawl.run(on_progress)", progress)
    yield from fields("Crawl.status()", crawl.status())
    yield from fields("Crawl.explain()", crawl.explain(site.url("/p1")))
    yield from fields("Crawl.search()", crawl.search("barn mill", refinements=2))
    yield from fields("Crawl.focus.review()", crawl.focus.review())
    yield from fields("Crawl.focus.harvest()", crawl.focus.harvest())
    yield from fields("Crawl.focus.discover()", crawl.focus.discover("barn mill", iterations=1))
    yield from fields("Crawl.reindex()", crawl.reindex())
    yield from fields("Crawl.compact()", crawl.compact())


def outputs(crawl):
    columns = crawl.sql("select table_name, column_name from information_schema.columns")
    yield from (
        f"view {row['table_name']}.{row['column_name']}" for row in columns if row["table_name"] in public_views()
    )
    variants = {"pages": {}, "chunks": {"chunk_words": 50}, "since": {"since": datetime(2000, 1, 1, tzinfo=UTC)}}
    for name, options in variants.items():
        crawl.export(out := io.BytesIO(), "jsonl", **options)
        yield from (f"export {name} {key}" for line in out.getvalue().splitlines() for key in json.loads(line))
    crawl.export(out := io.BytesIO(), "csv")
    header = out.getvalue().decode("utf-8-sig").splitlines()[0].split(",")
    yield from (f"export csv {key} at {position}" for position, key in enumerate(header))
    crawl.export(out := io.BytesIO(), "markdown")
    yield from (
        f"export markdown {key}" for key in re.findall(r"^(\w+):", out.getvalue().decode().split("---")[1], re.M)
    )
    hit = cli("search", "barn", "--format", "jsonl", "--dir", crawl.folder).stdout.splitlines()[0]
    yield from (f"threshr search --format jsonl key {key}" for key in json.loads(hit))


def routes(crawl, site):
    with started("serve", "--dir", crawl.folder, "--port", 0) as server, requests.Session() as session:
        origin, session.trust_env = re.search(r"http://[^/]+", server.stderr.readline())[0], False
        asked = {"q": "barn", "url": site.url("/p1"), "name": site.host, "host": site.host, "refinements": 1}
        for path in ("/", "/overview", "/page", "/host", "/review", "/api/search"):
            if session.get(origin + path, params=asked).ok:
                yield f"route GET {path}"
        for path in ("/mark", "/retrain"):
            if session.post(origin + path).status_code == 403:
                yield f"route POST {path}"
        for key, value in session.get(f"{origin}/api/search", params=asked).json().items():
            yield f"api {key}"
            yield from (f"api {key}[].{inner}" for item in (value if isinstance(value, list) else ()) for inner in item)
        yield from (f"api failure {key}" for key in session.get(f"{origin}/api/search").json())
        # A parameter is in use if a bad value of it is refused.
        for name in ("limit", "offset", "facet", "refinements", "filter", "like", "relevant", "not_relevant"):
            if session.get(f"{origin}/api/search", params={"q": "barn", name: "nonsense"}).status_code == 400:
                yield f"api parameter {name}"


def dags(tmp_path):
    environment = os.environ | {"AIRFLOW_HOME": str(tmp_path / "airflow"), "THRESHR_HOME": str(tmp_path / "home")}
    printed = subprocess.check_output([sys.executable, "-c", PRINT_DAGS], env=environment, text=True)
    return json.loads(printed.splitlines()[-1])


def shown_in(manual, lines):
    """The lines whose last name the manual has as code. A report's field must be on the library's page, or be read."""

    def code(text):
        return " ".join(re.findall(r"```.*?```|`[^`]+`", text, re.S))

    pages = {page.name: page.read_text() for page in manual.rglob("*.md")}
    everywhere, library_page = code("\n".join(pages.values())), code(pages["library.md"])
    classes = dict(re.findall(r"^## (\w+)\n(.*?)(?=^## |\Z)", pages["plugins.md"], re.S | re.M))
    for line in lines:
        name = re.findall(r"[\w/-]+", re.sub(r" at \d+$", "", line))[-1]
        word = rf"(?<![\w-]){re.escape(name)}(?![\w-])"
        if line.startswith("threshr.plugin."):
            is_shown = re.search(word, classes.get(re.split(r"\W", line)[2], ""))
        elif re.match(r"Crawl[\w.]+\(\w*\)[.\[]", line):
            is_shown = re.search(word, library_page) or re.search(rf"\.{word}", everywhere)
        else:
            is_shown = re.search(word, everywhere)
        if is_shown:
            yield line


def test_the_manual_still_shows_every_pinned_name():
    pinned = SURFACE.read_text().splitlines()
    assert sorted(set(pinned) - set(shown_in(Path(__file__).parents[2] / "docs", pinned))) == []


def test_what_the_released_manual_shows_is_still_offered(serve, new_crawl, tmp_path):
    site = serve(village(12, menu=("/", "/missing")) | {"/robots.txt": "User-agent: *\nDisallow: /missing"})
    crawl = new_crawl(site, focus__like=[site.url("/p2"), site.url("/p3")])
    offered = {
        *library(crawl),
        *extension_points(),
        *commands(root_command),
        *settings(),
        *reports(crawl, site),
        *outputs(crawl),
        *routes(crawl, site),
        *dags(tmp_path),
    }
    if manual := os.environ.get("PIN_SURFACE"):
        SURFACE.write_text("\n".join(sorted(shown_in(Path(manual), offered))) + "\n")
    lacking = sorted(set(SURFACE.read_text().splitlines()) - offered)
    assert lacking == [], "keep these working, or take their lines out and give the upgrade step in CHANGELOG.md"
