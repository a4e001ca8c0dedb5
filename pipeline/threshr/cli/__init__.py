"""The `threshr` command. A command's module is imported only when it runs, so that --help is quick."""

import atexit
import errno
import gc
import os
import sys
from importlib import import_module

import click

from threshr.cli.logs import show_logs, with_verbose
from threshr.errors import ThreshrError

# Section, then each command's module and summary.
COMMANDS: dict[str, dict[str, tuple[str, str]]] = {
    "Every day": {
        "crawl": ("crawling", "Create a crawl if need be, and run rounds until nothing is due."),
        "status": ("status", "Show the crawl at a glance, or check its health."),
        "search": ("search", "Search the crawl."),
        "export": ("exporting", "Write the pages or a table as JSON lines, CSV, Parquet, Markdown, llms.txt or WARC."),
        "read": ("read", "Print one page as Markdown, from the crawl or from its site."),
        "map": ("map", "List a site's URLs, and say how long a crawl would take."),
        "tables": ("tables", "List the tables that the pages gave, with their columns."),
        "diff": ("diff", "Show how pages changed, by field and by line."),
        "explain": ("explain", "Say why a URL is or is not in the index, block by block."),
        "serve": ("serve", "Show the crawl in a browser, with a search API."),
        "mcp": ("assistant", "Let an assistant search and read the crawl, over MCP."),
        "sql": ("sql", "Query the crawl's views."),
        "demo": ("demo", "Crawl and search a small built-in site, with no internet."),
    },
    "Set up and steer": {
        "init": ("crawling", "Create a crawl and its threshr.toml, without fetching."),
        "settings": ("settings", "List every setting, with its default."),
        "inject": ("crawling", "Add seeds."),
        "seeds": ("crawling", "List the seeds, or remove some."),
        "pause": ("crawling", "Stop the crawl's requests, until it is resumed."),
        "resume": ("crawling", "End a pause."),
        "airflow": ("airflow", "Start a local Airflow with threshr's DAGs, on loopback."),
        "clean": ("exporting", "Clean pages that you already have: a folder or a WARC file."),
    },
    "Focus and rank": {
        "focus": ("focus", "Review a focused crawl's pages, and mark them."),
        "discover": ("discover", "Find a subject's authorities and hubs from a few keywords."),
        "evaluate": ("evaluate", "Measure ranking against relevance judgments."),
        "profile": ("profile", "Keep, show or erase a profile for personal ranking."),
    },
    "Maintain": {
        "refetch": ("maintaining", "Fetch some URLs again now."),
        "remove": ("maintaining", "Delete pages from the crawl and the index."),
        "add": ("maintaining", "Add documents that were not crawled."),
        "reparse": ("maintaining", "Parse the stored pages again, without fetching."),
        "reindex": ("maintaining", "Build the index anew from the crawl's folder."),
        "verify": ("maintaining", "Check the crawl's files and its index, and repair them."),
        "compact": ("maintaining", "Delete superseded responses and state."),
    },
    "One stage of a round": {
        "generate": ("stages", "Open a round, and list the URLs that are due."),
        "fetch": ("stages", "Fetch the open round's list."),
        "detect-noise": ("stages", "Learn the templates of the open round's hosts."),
        "parse": ("stages", "Parse the open round's pages, or try the chain on one file or URL."),
        "update": ("stages", "Merge the open round into the crawl, and commit."),
        "index": ("stages", "Send new, changed and deleted pages to the index."),
    },
}
_BY_NAME = {name: entry for section in COMMANDS.values() for name, entry in section.items()}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_BY_NAME)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.replace("_", "-")
        if name not in _BY_NAME:
            return None
        command: click.Command = getattr(import_module(f"threshr.cli.{_BY_NAME[name][0]}"), name.replace("-", "_"))
        return with_verbose(command)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(12), summary) for name, (_, summary) in commands.items()])


@with_verbose
@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="threshr")
def threshr() -> None:
    """A crawler that learns each site's template, and builds a clean search index or corpus.

    To begin: threshr crawl https://example.org --max-pages 100
    """


def main() -> None:
    # NumPy would start a thread a core, and no command multiplies matrices large enough to need them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator would hold some 50 MB more, beside Python's and DuckDB's.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Parsing makes millions of short-lived objects and few cycles, so the usual rate of collection is waste.
    gc.set_threshold(50_000, 20, 20)
    # The collections at exit would only free memory that is about to go anyway, at a twentieth of a short command.
    atexit.register(gc.freeze)
    show_logs()
    try:
        sys.exit(threshr.main(prog_name="threshr", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except click.Abort:
        click.echo("Stopped. Run the command again to go on from here.", err=True)
        sys.exit(130)
    except ThreshrError as error:
        from threshr.cli.output import say

        say(f"error: {error}")
        sys.exit(error.exit_status)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        click.echo(f"error: the output could not be written: {error.strerror}.\n  fix: free some space.", err=True)
        os._exit(1)  # an ordinary exit would try to flush standard output once more
