"""`threshr tables`."""

import sys
from dataclasses import asdict

import click

from threshr.cli.options import dir_flag, with_crawl
from threshr.cli.output import print_table, say
from threshr.crawl import Crawl
from threshr.operations.catalog import NO_TABLES, typed_columns
from threshr.output.wording import counted, percent, shortened
from threshr.records.catalog import Table
from threshr.records.printable import printable
from threshr.store.formats import write_json_line

# Of a crawl with many tables, the largest are shown with their columns, and the next in a line each.
_MAX_IN_FULL, _MAX_COLUMNS, _MAX_IN_BRIEF = 5, 25, 40
_EXAMPLE_CHARS, _NAMES_CHARS = 60, 70


@click.command()
@click.argument("name", required=False)
@click.option("--format", type=click.Choice(["table", "jsonl"]), default="table", help="How to print them.")
@with_crawl
def tables(crawl: Crawl, name: str | None, format: str) -> None:
    """List the crawl's tables with their columns, the largest first, or show the one called NAME."""
    found = crawl.tables(name)
    if not found:
        say(f"The crawl has no table. {NO_TABLES}\n`threshr status{dir_flag(crawl.location)}` shows what was crawled.")
    elif format == "jsonl":
        for table in found:
            write_json_line(asdict(table), sys.stdout.buffer)
        sys.stdout.flush()
    elif name is not None:
        _print_in_full(found[0], len(found[0].columns))
    else:
        _print_all(found)
        say(f"Write one with: threshr export --table {found[0].name} --format csv{dir_flag(crawl.location)}")


def _print_all(found: list[Table]) -> None:
    for table in found[:_MAX_IN_FULL]:
        _print_in_full(table, _MAX_COLUMNS)
        click.echo()
    if smaller := found[_MAX_IN_FULL:]:
        click.echo(f"{counted(len(smaller), 'more table')}; `threshr tables NAME` shows one")
        print_table(
            ["table", "rows", "columns"],
            [(table.name, f"{table.rows:,}", _column_names(table)) for table in smaller[:_MAX_IN_BRIEF]],
        )
        if rest := smaller[_MAX_IN_BRIEF:]:
            click.echo(f"and {len(rest):,} more, which `--format jsonl` lists")
        click.echo()


def _print_in_full(table: Table, max_columns: int) -> None:
    click.secho(printable(f"{table.name}: {counted(table.rows, 'row')}"), bold=True)
    with_text = {column.text_of: column.name for column in table.columns}
    columns = typed_columns(table)
    best = set(sorted(columns, key=lambda column: -column.filled)[:max_columns])
    rows = [
        (
            column.name + "*" * (column.name in with_text),
            f"{column.type} ({column.unit})" if column.unit else column.type,
            percent(column.filled),
            shortened(column.example or "", _EXAMPLE_CHARS),
        )
        for column in columns
        if column in best
    ]
    print_table(["column", "type", "filled", "example"], rows)
    if starred := [with_text[column.name] for column in columns if column in best and column.name in with_text]:
        click.echo(printable(f"* has its text as written in a second column, such as {starred[0]}"))
    if more := len(columns) - len(best):
        click.echo(printable(f"and {counted(more, 'more column')}: `threshr tables {table.name}` shows them"))
    if table.columns_left_out:
        click.echo(f"The table has no room for {counted(table.columns_left_out, 'rarer column')}: see the view `cells`")


def _column_names(table: Table) -> str:
    return shortened(", ".join(column.name for column in typed_columns(table)), _NAMES_CHARS)
