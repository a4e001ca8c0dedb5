"""refetch, remove, add, reparse, reindex, verify and compact."""

import sys
from pathlib import Path

import click

from threshr.cli.options import dir_flag, folder_option, set_option, with_crawl
from threshr.cli.output import say
from threshr.cli.reporting import print_index_trouble, print_report
from threshr.crawl import Crawl
from threshr.errors import UsageError
from threshr.output.wording import counted
from threshr.records.printable import printable

_prefix_option = click.option("--prefix", is_flag=True, help="Take every URL that starts with one of these.")


@click.command()
@click.argument("urls", nargs=-1, required=True, metavar="URL...")
@_prefix_option
@with_crawl
def refetch(crawl: Crawl, urls: tuple[str, ...], prefix: bool) -> None:
    """Fetch these URLs again now, with whatever else is due."""
    report = crawl.refetch(urls, prefix=prefix)
    print_report(report, crawl.location)
    sys.exit(1 if report.index.unavailable else 0)


@click.command()
@click.argument("urls", nargs=-1, metavar="[URL...]")
@_prefix_option
@click.option("--held", is_flag=True, help="Carry out the deletions that the deletion guard deferred.")
@with_crawl
def remove(crawl: Crawl, urls: tuple[str, ...], prefix: bool, held: bool) -> None:
    """Delete pages from the crawl and the index. They are not fetched again unless they are injected."""
    if not urls and not held:
        raise UsageError("nothing to remove was named.", "give URLs, or --held.")
    say(f"Removed {counted(crawl.remove(urls, prefix=prefix, held=held), 'URL')}.")


@click.command()
@click.argument("file", type=click.Path(path_type=Path), metavar="FILE")
@folder_option
@set_option
def add(file: Path, folder: Path, settings: dict[str, str]) -> None:
    """Add documents that were not crawled: JSON objects or a CSV file's rows, with id, title and text.

    The crawl is created if need be. An id that is known replaces its document.
    """
    count = Crawl.create(folder, settings=settings, exist_ok=True).add(file)
    say(f"Added {counted(count, 'document')}.")


@click.command()
@with_crawl
def reparse(crawl: Crawl) -> None:
    """Parse the stored pages again under the present settings, without fetching."""
    say(f"Parsed {counted(crawl.reparse(), 'page')} again.")


@click.command()
@with_crawl
def reindex(crawl: Crawl) -> None:
    """Build the index anew from the crawl's folder. Searches go on meanwhile."""
    report = crawl.reindex()
    say(f"Indexed {counted(report.upserts - report.failed, 'page')}.")
    print_index_trouble(report)
    sys.exit(1 if report.failed else 0)


@click.command()
@click.option("--repair", is_flag=True, help="Rebuild what is derived, and make lost pages due. It fetches nothing.")
@folder_option
@set_option
def verify(repair: bool, folder: Path, settings: dict[str, str]) -> None:
    """Check every file of the crawl against its checksum, and the index against the crawl."""
    report = Crawl.verify(folder, repair=repair, settings=settings)
    for label, lines in (("repaired", report.repaired), ("lost", report.lost), ("problem", report.problems)):
        for line in lines:
            click.echo(printable(f"{label}: {line}"))
    if report.pages_after is not None:
        before = "an unknown number" if report.pages_before is None else f"{report.pages_before:,}"
        say(f"Searchable pages: {before} before the repair, and {report.pages_after:,} after.")
    if not report.problems:
        say("The crawl and its index are whole.")
    elif not repair:
        say(f"Next: threshr verify --repair{dir_flag(folder)}")
    sys.exit(1 if report.problems else 0)


@click.command()
@with_crawl
def compact(crawl: Crawl) -> None:
    """Delete superseded responses and state now. Crawls also do so by themselves."""
    report = crawl.compact()
    say(f"Compacted from {report.bytes_before / 1e6:,.1f} MB to {report.bytes_after / 1e6:,.1f} MB.")
