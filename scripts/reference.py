"""Write the reference pages from the code. A test fails when they are out of date: python scripts/reference.py"""

import dataclasses
import inspect
import re
from pathlib import Path

import click

from threshr import plugin
from threshr.cli import COMMANDS, threshr
from threshr.records.reasons import REASONS
from threshr.settings import HostSettings, LoginSettings
from threshr.settings.loading import SECTIONS
from threshr.settings.writing import as_toml, described
from threshr.store.sql_files import model, public_views, ready_queries

FOLDER = Path(__file__).parents[1] / "docs" / "reference"

COMMANDS_HEAD = """# Commands

Results go to standard output, and progress and messages to standard error. A page that fails is data, not an error.

| Exit status | Meaning |
| --- | --- |
| 0 | Done |
| 1 | The crawl holds no page, `status --check` found a problem, or a disk or service failed |
| 2 | A mistake in the command or in a file, or another writer holds the crawl |
| 130 | Interrupted; the next run goes on from there |

`--dir` names the crawl's folder. Without it, that is `THRESHR_DIR`, the current folder if it is a crawl, or `./crawl`.
`--set key=value` overrides a [setting](settings.md), and may be repeated. `--verbose` logs what each stage does.
"""
SETTINGS_HEAD = """# Settings

A crawl's settings are in its `threshr.toml`. Flags given when the crawl is created are written there. Later, a variable
such as `THRESHR_FETCH_DELAY=2` overrides the file for one command, and `--set fetch.delay=2` overrides both. In a flag,
a list is `a,b` or TOML's `["a", "b"]`. Times are in seconds. `[extensions.NAME]` holds an extension's own options.
"""
LINEAGE_HEAD = """# The lineage of update

Drawn from the headers of the files in `sql/`, which [Developing](../developing.md#sql) explains. The picture leaves out
the stored tables. `scoring/payments.py` makes `transfers` by running `payment` on `corrections`, `clawbacks` and
`round_payers` in turn.
"""
UPDATE_RESULTS = ["corrections", "clawbacks", "forwarded_cash", "round_payers", "payment", "aliased_urls"]
UPDATE_RESULTS += ["anchored_documents", "next_hosts", "outgoing_links", "closed_dividend", "round_summary"]
VIEWS_HEAD = """# SQL views

`threshr sql QUERY` and `Crawl.sql` query these views. So can DuckDB 1.4 and later, by opening the crawl's
`crawl.duckdb`. [Asking a crawl in SQL](../sql.md) says how, and has recipes. Times are in UTC.
"""


def table(head, rows):
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines) + "\n"


def command_page(command, name, parent):
    context = click.Context(command, info_name=name, parent=parent)
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    options = [
        param.get_help_record(context)
        for param in command.params
        if isinstance(param, click.Option) and not {"--dir", "--set", "--verbose"} & set(param.opts)
    ]
    text = [f"### {usage.removeprefix('threshr ').partition(' [')[0]}\n", f"```\n{usage}\n```\n"]
    text.append(" ".join((command.help or "").replace("\b", "").split()) + "\n")
    if options:
        text.append(table(["Option", ""], [(f"`{flag}`", " ".join(about.split())) for flag, about in options]))
    yield "\n".join(text)
    for child in getattr(command, "commands", {}):
        yield from command_page(command.commands[child], child, context)


def commands():
    root = click.Context(threshr, info_name="threshr")
    yield COMMANDS_HEAD
    for title, names in COMMANDS.items():
        yield f"## {title}\n"
        for name in names:
            yield from command_page(threshr.get_command(root, name), name, root)


def settings():
    yield SETTINGS_HEAD
    for section, kind in [*SECTIONS.items(), ('hosts."HOST"', HostSettings), ('hosts."HOST".login', LoginSettings)]:
        yield f"## {section}\n"
        rows = [(f"`{section}.{n}`", "" if d is None else f"`{as_toml(d)}`", about) for n, d, about in described(kind)]
        yield table(["Setting", "Default", ""], rows)


def views():
    yield VIEWS_HEAD
    for name, sql in public_views().items():
        columns = ", ".join(f"`{column.split()[0]}`" for column in sql.columns)
        yield f"## {name}\n\n{sql.description}\n\n{columns}\n"
    yield "## Ready queries\n\nRun one by its name: `threshr sql broken-links`.\n"
    yield table(["Name", ""], [(f"`{name}`", sql.description) for name, sql in ready_queries().items()])
    yield "## Statuses and reasons\n"
    yield "`urls.status` is `new`, `fetched`, `redirected`, `gone`, `blocked`, `skipped`, `failed` or `excluded`.\n"
    patterns = [("`http_NNN`", "answered with that status"), ("`robots_...`", "robots.txt failed in that way")]
    yield table(
        ["`urls.reason`", "The URL, or its page"], [(f"`{r}`", words) for r, words in REASONS.items()] + patterns
    )


def signature(name, function):
    text = str(inspect.signature(function)).replace("self, ", "").replace("(self)", "()")
    return name + re.sub(r"\b(?:[a-z_]\w*\.)+(?=\w)(?!\d)", "", text)  # without the types' modules


def definition(name, thing):
    if not inspect.isclass(thing):
        return [signature(f"def {name}", thing)] if inspect.isfunction(thing) else [f"{name} = {thing}"]
    is_protocol = getattr(thing, "_is_protocol", False)
    is_built = dataclasses.is_dataclass(thing) or hasattr(thing, "__struct_fields__") or hasattr(thing, "_fields")
    takes_arguments = not is_protocol and (is_built or "__init__" in vars(thing))
    opening = signature(name, thing).removesuffix(" -> None") if takes_arguments else name + "(Protocol)" * is_protocol
    methods = {key: member for key, member in vars(thing).items() if key == "__call__" or not key.startswith("_")}
    members = [signature(f"    def {key}", own) for key, own in methods.items() if inspect.isfunction(own)]
    members += [f"    {key}  # a property" for key, own in methods.items() if isinstance(own, property)]
    return [f"class {opening}", *members]


def plugins():
    yield "# threshr.plugin\n"
    yield "All that an extension imports. [Extending](../extending.md) describes each extension point.\n"
    for name in plugin.__all__:
        thing = getattr(plugin, name)
        lines = ["class Settings  # one attribute for each section"] if name == "Settings" else definition(name, thing)
        about = inspect.cleandoc(vars(thing).get("__doc__") or thing.__doc__ or "")
        is_written = about and not about.startswith(f"{name}(")
        yield f"## {name}\n\n```text\n" + "\n".join(lines) + "\n```\n" + f"\n{about}\n" * bool(is_written)


def lineage():
    """The models that update stores, after all that they read."""
    files = {}

    def visit(name):
        if name not in files and (file := model(name)):
            for source in filter(None, (*file.reads, file.driver)):
                visit(source)
            files[name] = file

    for name in UPDATE_RESULTS:
        visit(name)
    yield LINEAGE_HEAD
    yield "```mermaid\nflowchart TD"
    for name, file in files.items():
        if sources := [source for source in file.reads if source in files]:
            yield f"    {' & '.join(sources)} --> {name}"
    yield "```\n\n| Model | Reads | Takes from Python | Runs only with rows in |\n| --- | --- | --- | --- |"
    for name, file in files.items():
        cells = (", ".join(names) for names in (file.reads, file.takes, [file.driver or ""]))
        yield f"| [{name}](../../sql/{file.path}.sql) | {' | '.join(cells)} |"
    yield ""


def pages():
    return {FOLDER / f"{page.__name__}.md": "\n".join(page()) for page in (commands, settings, views, plugins, lineage)}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
