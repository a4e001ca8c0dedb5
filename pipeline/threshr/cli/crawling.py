"""crawl, init, inject, seeds, pause and resume."""

import shlex
import sys
from pathlib import Path
from typing import Any

import click

from threshr.cli.options import dir_flag, folder_option, set_option, with_crawl
from threshr.cli.output import say
from threshr.cli.preview import print_preview
from threshr.cli.progress import progress_bar
from threshr.cli.reporting import print_report
from threshr.crawl import Crawl
from threshr.errors import UsageError
from threshr.output.wording import counted
from threshr.records.reasons import in_words
from threshr.store.folder import SETTINGS, CrawlFolder
from threshr.store.unfinished_run import unfinished_run

_delay_option = click.option("--delay", metavar="S", help="Seconds between a host's requests. Default: 1.")
_max_pages_option = click.option(
    "--max-pages",
    type=click.IntRange(min=0),
    metavar="N",
    help="Fetch at most N URLs, counting those of earlier runs. Default: 0, which is no limit.",
)
_CRAWL_EXAMPLES = """\b
Examples:
  threshr crawl https://example.org --max-pages 100                  # a first look
  threshr crawl --max-pages 0                                        # go on to the end of the site
  threshr crawl https://example.org/docs/ --set scope.within=prefix  # only the pages under /docs/
  threshr crawl seeds.txt --dir news                                 # many sites, in the folder news
  threshr crawl --refetch                                            # look for changes now
"""


@click.command(epilog=_CRAWL_EXAMPLES)
@click.argument("seeds", nargs=-1, metavar="[URL... | SEEDFILE]")
@folder_option
@_max_pages_option
@click.option("--rounds", type=click.IntRange(min=0), metavar="N", help="Stop after this many rounds.")
@_delay_option
@click.option("--refetch", is_flag=True, help="Make every known URL due once, and read robots.txt afresh.")
@click.option("--like", is_flag=True, help="The URLs are examples: crawl for more pages like them.")
@click.option("--topics", type=click.Path(path_type=Path), metavar="FILE", help="Crawl for a taxonomy's good topics.")
@click.option("--dry-run", is_flag=True, help="Only show what changed settings would do to the pages and URLs.")
@set_option
def crawl(
    seeds: tuple[str, ...],
    folder: Path,
    max_pages: int | None,
    rounds: int | None,
    delay: str | None,
    refetch: bool,
    like: bool,
    topics: Path | None,
    dry_run: bool,
    settings: dict[str, Any],
) -> None:
    """Create a crawl if need be, and run rounds until nothing is due. Run again, it goes on where it stopped.

    It stays on its seeds' hosts (scope.within), and has no limit of pages unless you give one.

    Flags given when the crawl is created are written to its threshr.toml; later ones last for one command.
    """
    settings |= _flags(delay, max_pages)
    if like or topics:
        seeds, settings = _focused(seeds, like, topics, folder, settings)
    if dry_run:
        if seeds:
            say("warning: --dry-run judges only the URLs that the crawl knows, so the seeds given here are not added.")
        print_preview(Crawl(folder, settings=settings).preview())
        return
    if seeds or {"focus.like", "focus.taxonomy"} & settings.keys():
        opened = Crawl.create(folder, seeds, settings=settings, exist_ok=True)
    else:
        opened = Crawl(folder, settings=settings)
    with progress_bar() as on_progress:
        report = opened.run(rounds=rounds, refetch=refetch, on_progress=on_progress)
    print_report(report, folder)
    sys.exit(0 if report.pages and not report.index.unavailable else 1)


def _flags(delay: str | None, max_pages: int | None) -> dict[str, Any]:
    flags = {"fetch.delay": delay or None, "scope.max_pages": max_pages}
    return {key: value for key, value in flags.items() if value is not None}


def _focused(
    seeds: tuple[str, ...], like: bool, topics: Path | None, folder: Path, settings: dict[str, Any]
) -> tuple[tuple[str, ...], dict[str, Any]]:
    from threshr.operations.create import FOCUSED_DEFAULTS
    from threshr.urls.normalise import Normaliser
    from threshr.urls.seeds import read_seeds

    chosen: dict[str, Any] = {"focus.taxonomy": str(topics.absolute())} if topics else {}
    if like:
        if not (seeds := tuple(seed.url for seed in read_seeds(seeds, Normaliser()))):
            raise UsageError("--like needs examples.", "give their URLs, or a file of them.")
        chosen["focus.like"] = list(seeds)
    if not CrawlFolder(folder).settings_file.exists():
        chosen = FOCUSED_DEFAULTS | chosen | settings
        say(f"Focused crawl: scope.within={chosen['scope.within']}, scope.max_pages={chosen['scope.max_pages']}.")
    return seeds, chosen | settings


@click.command()
@click.argument("seeds", nargs=-1, metavar="[URL... | SEEDFILE]")
@folder_option
@_max_pages_option
@_delay_option
@click.option("--from-nutch", type=click.Path(path_type=Path), metavar="CONF_DIR", help="Carry Nutch's settings over.")
@set_option
def init(
    seeds: tuple[str, ...],
    folder: Path,
    max_pages: int | None,
    delay: str | None,
    from_nutch: Path | None,
    settings: dict[str, Any],
) -> None:
    """Create a crawl and its threshr.toml, without fetching."""
    left_behind: list[str] = []
    if from_nutch:
        from threshr.operations.nutch_settings import settings_from_nutch

        carried, left_behind = settings_from_nutch(from_nutch)
        settings = carried | settings
    created = Crawl.create(folder, seeds, settings=settings | _flags(delay, max_pages))
    if left_behind:
        say("\n  ".join(["Not carried over:", *left_behind]))
    say(f"Created {CrawlFolder(created.location).where(SETTINGS)}")
    say(f"Next: threshr crawl{'' if seeds else ' https://example.org'}{dir_flag(folder)}")


@click.command()
@click.argument("seeds", nargs=-1, required=True, metavar="URL... | SEEDFILE")
@with_crawl
def inject(crawl: Crawl, seeds: tuple[str, ...]) -> None:
    """Add seeds: URLs, files of one URL a line, folders of such files, or - for standard input."""
    try:
        report = crawl.inject(seeds)
    except UsageError as error:
        raise UsageError(error.cause, f"{error.fix}\nNo seeds were added.", error.where) from None
    say(f"Added {counted(report.added, 'seed')}; {report.already_seeds:,} were seeds already.")
    for url, reason in report.refused.items():
        say(f"  will not be fetched: {url}: {in_words(reason)}")


@click.command()
@click.option("--remove", multiple=True, metavar="URL", help="Make this URL no longer a seed. Repeatable.")
@with_crawl
def seeds(crawl: Crawl, remove: tuple[str, ...]) -> None:
    """List the seeds, or remove some. The pages that only those brought into the scope leave the index."""
    if remove:
        say(f"Removed {counted(crawl.remove_seeds(remove), 'seed')}.")
        return
    for url in crawl.seeds():
        click.echo(url)


@click.command()
@with_crawl
def pause(crawl: Crawl) -> None:
    """Stop the crawl's requests within seconds. A running crawl indexes what it has, and ends."""
    crawl.pause()
    say(f"Paused. No run or schedule fetches until: threshr resume{dir_flag(crawl.location)}")


@click.command()
@with_crawl
def resume(crawl: Crawl) -> None:
    """End a pause, and print the command that goes on as the paused run would have."""
    crawl.resume()
    folder = CrawlFolder(crawl.location)
    flags = stopped.flags(folder) if (stopped := unfinished_run(folder)) else []
    say(f"Resumed. Next: threshr crawl{dir_flag(crawl.location)} {shlex.join(flags)}".rstrip())
