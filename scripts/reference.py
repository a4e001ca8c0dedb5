"""Write the reference pages from the code. A test fails when they are out of date: python scripts/reference.py"""

import dataclasses
import inspect
import re
import typing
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

Results go to standard output, and messages to standard error. `threshr COMMAND --help` says more about each command.
Most commands also take these options:

- `--dir` names the crawl's folder. The default is `THRESHR_DIR`, the current folder if it is a crawl, or `./crawl`.
- `--set key=value` overrides a [setting](settings.md), and may be repeated.
- `--verbose` logs what each stage does.

| Exit status | Meaning |
| --- | --- |
| 0 | Done, even if some pages of a crawl failed |
| 1 | There was no page to give, a check found a problem, or a disk or service failed |
| 2 | A mistake in the command or in a file, or another writer holds the crawl |
| 130 | Interrupted; the next run goes on from there |
"""
SETTINGS_HEAD = """# Settings

A crawl's settings are in its `threshr.toml`. A variable such as `THRESHR_FETCH_DELAY=2` overrides the file for one
command, and `--set fetch.delay=2` overrides both. In a flag, a list is written `a,b`. Times are in seconds. Defaults
stand in brackets, unless they are empty.
"""
LINEAGE_HEAD = """# The lineage of update

An arrow leads from a [SQL model](../developing.md#sql) to one that reads it. Stored tables are left out, and so is any
arrow that a longer path implies.
"""
UPDATE_RESULTS = ["corrections", "clawbacks", "forwarded_cash", "round_payers", "payment", "aliased_urls"]
UPDATE_RESULTS += ["anchored_documents", "next_hosts", "outgoing_links", "closed_dividend", "round_summary"]
VIEWS_HEAD = """# SQL views

[Asking in SQL](../sql.md) shows how to query these views. Times are in UTC.
"""
HOST_TABLES = {'hosts."HOST"': HostSettings, 'hosts."HOST".login': LoginSettings}


def listed(entries):
    return "".join(f"- {name}: {about}\n" if about else f"- {name}\n" for name, about in entries)


def option_entry(option, context):
    """An option's flags and help, without the types and ranges that `--help` adds."""
    flags, about = option.get_help_record(context)
    default = re.search(r"\[default: ([^;\]]+)", about)
    notes = [option.help or "", f"Default: {default[1]}." if default else "", "Required." * option.required]
    return f"`{flags.replace('INTEGER RANGE', 'N')}`", " ".join(" ".join(notes).split())


def command_page(command, name, parent, earlier):
    """`earlier` has the options of the commands so far, so that a long run of them is not given twice."""
    context = click.Context(command, info_name=name, parent=parent)
    path = context.command_path.removeprefix("threshr ")
    children = getattr(command, "commands", {})
    arguments = [] if children else [piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
    options = [
        option_entry(param, context)
        for param in command.params
        if isinstance(param, click.Option) and not {"--dir", "--set", "--verbose"} & set(param.opts)
    ]
    summary = " ".join(inspect.cleandoc(command.help or "").partition("\n\n")[0].split())
    own = options
    for other, theirs in earlier.items():
        if len(shared := [entry for entry in options if entry in theirs]) > 3:
            own = [entry for entry in options if entry not in shared]
            lacking = [re.search(r"--[\w-]+", flags)[0] for flags, about in theirs if (flags, about) not in shared]
            summary += f" It also takes the options of `{other}`, except {', '.join(f'`{f}`' for f in lacking)}."
    earlier[path] = options
    yield f"### `{' '.join([path, *arguments])}`\n\n{summary}\n" + f"\n{listed(own)}" * bool(own)
    for child, subcommand in children.items():
        yield from command_page(subcommand, child, context, earlier)


def commands():
    root, earlier = click.Context(threshr, info_name="threshr"), {}
    yield COMMANDS_HEAD
    for title, names in COMMANDS.items():
        yield f"## {title}\n"
        for name in names:
            yield from command_page(threshr.get_command(root, name), name, root, earlier)


def setting_entries(section, kind):
    types = typing.get_type_hints(kind)
    for name, default, about in described(kind):
        choices = typing.get_args(types[name]) if typing.get_origin(types[name]) is typing.Literal else ()
        if any(f"`{choice}`" not in about for choice in choices):
            about += f" One of {', '.join(f'`{choice}`' for choice in choices)}."
        is_empty = default is None or as_toml(default) in ('""', "[]", "{}")
        yield f"`{section}.{name}`" + ("" if is_empty else f" (`{as_toml(default)}`)"), about


def settings():
    yield SETTINGS_HEAD
    for section, kind in (SECTIONS | HOST_TABLES).items():
        yield f"## {section}\n"
        yield listed(setting_entries(section, kind))


def views():
    yield VIEWS_HEAD
    for name, sql in public_views().items():
        columns = ", ".join(f"`{column.split()[0]}`" for column in sql.columns)
        yield f"## `{name}`\n\n{sql.description.replace('Grain: one', 'One')}\n\n{columns}\n"
    yield "## Ready queries\n\nRun one by its name: `threshr sql broken-links`.\n"
    yield listed((f"`{name}`", sql.description.partition(" Grain:")[0]) for name, sql in ready_queries().items())
    yield "## Statuses and reasons\n"
    yield "`urls.status` is `new`, `fetched`, `redirected`, `gone`, `blocked`, `skipped`, `failed` or `excluded`."
    yield "`urls.reason` says one of these things about a URL or its page:\n"
    patterns = {"http_NNN": "answered with that status", "robots_...": "robots.txt failed in that way"}
    yield listed((f"`{reason}`", words) for reason, words in (REASONS | patterns).items())


def signature(name, function):
    text = str(inspect.signature(function)).replace("self, ", "").replace("(self)", "()")
    return name + re.sub(r"\b(?:[a-z_]\w*\.)+(?=\w)(?!\d)", "", text)  # without the types' modules


def definition(name, thing):
    if not inspect.isclass(thing):
        return [signature(f"def {name}", thing)] if inspect.isfunction(thing) else [f"{name} = {thing}"]
    is_protocol = getattr(thing, "_is_protocol", False)
    is_built = dataclasses.is_dataclass(thing) or hasattr(thing, "__struct_fields__") or hasattr(thing, "_fields")
    takes_arguments = not is_protocol and (is_built or "__init__" in vars(thing))
    arguments = inspect.signature(thing).parameters if takes_arguments else ["Protocol"] * is_protocol
    opening = f"{name}({', '.join(arguments)})" if arguments else name
    methods = {key: member for key, member in vars(thing).items() if key == "__call__" or not key.startswith("_")}
    members = [signature(f"    def {key}", own) for key, own in methods.items() if inspect.isfunction(own)]
    members += [f"    {key}  # a property" for key, own in methods.items() if isinstance(own, property)]
    return [f"class {opening}", *members]


def plugins():
    yield "# threshr.plugin\n"
    yield "This is all that an [extension](../extending.md) imports. `help()` gives the types of a record's fields.\n"
    for name in plugin.__all__:
        thing = getattr(plugin, name)
        lines = ["class Settings  # one attribute for each section"] if name == "Settings" else definition(name, thing)
        about = inspect.cleandoc(vars(thing).get("__doc__") or thing.__doc__ or "")
        is_written = about and not about.startswith(f"{name}(")
        yield f"## {name}\n\n```text\n" + "\n".join(lines) + "\n```\n" + f"\n{about}\n" * bool(is_written)


def lineage():
    """The models that update stores, after all that they read."""
    sources, ancestors = {}, {}

    def visit(name):
        if name not in sources and (file := model(name)):
            read = list(dict.fromkeys(filter(None, (*file.reads, file.driver))))
            for source in read:
                visit(source)
            read = [source for source in read if source in sources]
            implied = set().union(*(ancestors[source] for source in read))
            sources[name], ancestors[name] = [one for one in read if one not in implied], implied | set(read)

    for name in UPDATE_RESULTS:
        visit(name)
    yield LINEAGE_HEAD
    yield "```mermaid\nflowchart TD"
    yield from (f"    {' & '.join(read)} --> {name}" for name, read in sources.items() if read)
    yield "```\n"


def pages():
    return {FOLDER / f"{page.__name__}.md": "\n".join(page()) for page in (commands, settings, views, plugins, lineage)}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
