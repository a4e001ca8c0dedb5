"""`threshr sql`."""

import sys
from pathlib import Path

import click

from threshr.cli.options import folder_option, set_option
from threshr.cli.output import print_table, say
from threshr.operations.times import moment
from threshr.store.folder import CrawlFolder


def _list_views(context: click.Context, _option: click.Parameter, wanted: bool) -> None:
    if wanted:
        from threshr.store.sql_files import public_views, ready_queries

        for kind, queries in (("view", public_views()), ("ready query", ready_queries())):
            print_table([kind, "holds"], [(name, file.text.splitlines()[0][3:]) for name, file in queries.items()])
            click.echo()
        context.exit()


@click.command()
@click.argument("query")
@click.option("--format", type=click.Choice(["table", "csv", "jsonl"]), default="table", help="How to print the rows.")
@click.option("--list", is_flag=True, is_eager=True, expose_value=False, callback=_list_views, help="List the views.")
@click.option("--since", metavar="TIME", help="The query's `$since`: 2031-05-17, or 12h, 7d. Default: 7d.")
@folder_option
@set_option
def sql(query: str, format: str, since: str | None, folder: Path, settings: dict[str, str]) -> None:
    """Query the crawl's views with DuckDB's SQL, or run a ready query by its name."""
    from threshr.execution.workspace import Workspace
    from threshr.store.formats import write_csv, write_jsonl
    from threshr.store.queries import queried

    workspace = Workspace.open(CrawlFolder(folder), settings)
    values = {"since": moment(since)} if since else {}
    with queried(workspace.folder, workspace.settings.store, query, **values) as (columns, rows):
        if not columns:
            say("The statement gave no result.")
        elif format == "table":
            print_table(columns, rows)
        else:
            (write_csv if format == "csv" else write_jsonl)(columns, rows, sys.stdout.buffer)
            sys.stdout.flush()
