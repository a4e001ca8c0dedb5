"""export and clean."""

import re
import shlex
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from threshr.cli.options import set_option, with_crawl
from threshr.cli.output import say
from threshr.cli.reporting import skipped_lines
from threshr.crawl import Crawl
from threshr.errors import UsageError
from threshr.operations.times import moment
from threshr.output.wording import counted
from threshr.store.files import names_folder
from threshr.store.folder import CrawlFolder

_MAX_NAMED = 10  # of the files that were removed


def _output_options(command: Callable[..., Any]) -> Callable[..., Any]:
    formats = click.Choice(["jsonl", "csv", "parquet", "markdown", "llms-txt", "warc"])
    kinds = click.Choice(["content", "listing", "utility", "all"])
    about_kind = "Only pages of this kind. Chunks come from content unless you ask for more."
    about_output = "A file, instead of standard output. Or FOLDER/, for a Markdown file for each page."
    options = [
        click.option("--format", type=formats, help="What to write: by default jsonl, or markdown to a folder."),
        click.option("--output", "-o", type=click.Path(), help=about_output),  # a `Path` would drop a trailing slash
        click.option("--full", is_flag=True, help="Give llms-txt the pages' whole text, as in llms-full.txt."),
        click.option("--duplicates", is_flag=True, help="Write duplicates too."),
        click.option("--kind", type=kinds, help=about_kind),
        click.option("--where", metavar="SQL", help="Only pages that meet this condition on the view `pages`."),
        click.option("--fields", default="", metavar="NAME,...", help="A column for each, after url (csv and jsonl)."),
        click.option("--chunks", is_flag=True, help="Cut each page along its headings (jsonl and markdown)."),
        click.option("--chunk-words", type=click.IntRange(10, 100_000), default=300, help="The most words a chunk."),
        click.option("--overlap", type=click.IntRange(0), default=0, help="Words that a chunk repeats of the last."),
        click.option("--vectors", is_flag=True, help="Give each chunk its embedding. Needs the extra `semantic`."),
        click.option("--links/--no-links", default=True, help="Whether Markdown has links, or only their text."),
        click.option("--images/--no-images", default=True, help="Whether Markdown has images."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@_output_options
@click.option("--table", metavar="NAME", help="Write this table's rows. --where and --fields then name its columns.")
@click.option("--since", metavar="TIME", help="Only what changed or was deleted since: 2031-05-17T08:00Z, or 12h, 7d.")
@click.option("--cursor", metavar="CURSOR", help="Only what changed since the export that ended with it, or `start`.")
@with_crawl
def export(crawl: Crawl, since: str | None, **options: Any) -> None:
    """Write the live, searchable pages, or one of the tables that `threshr tables` lists."""
    _write(crawl, since=moment(since) if since else None, **options)


@click.command()
@click.argument("source", type=click.Path(), metavar="FOLDER|WARC")
@click.option("--base-url", metavar="URL", help="The address that a folder's files were served under.")
@_output_options
@set_option
def clean(source: str, base_url: str | None, settings: dict[str, str], **options: Any) -> None:
    """Learn the template of pages that you already have, and write them without it. A folder counts as one site."""
    from threshr.execution.workspace import Workspace
    from threshr.operations.imports import clean_saved
    from threshr.rounds.writing import writing

    if re.match("https?://", source, re.I):
        fix = f"for one page as Markdown, run `threshr read {shlex.quote(source)}`. For a site, `threshr crawl`."
        raise UsageError("is a URL, and `clean` takes a folder or a WARC file.", fix, source)
    _check_early(Path(source), base_url, options)
    with tempfile.TemporaryDirectory(prefix="threshr-") as scratch:
        crawl = Crawl.create(scratch, settings=settings)
        with writing(Workspace.open(CrawlFolder(crawl.location), settings)) as workspace:
            left_out = clean_saved(workspace, Path(source), base_url)
        _write(crawl, **options)
    is_written = {"duplicate": options["duplicates"], "utility": options["kind"] == "utility"}
    if left_out := tuple(one for one in left_out if not is_written.get(one.reason)):
        say("\n".join(["Left out:", *skipped_lines(left_out)]))


def _check_early(source: Path, base_url: str | None, options: dict[str, Any]) -> None:
    """Refuse what the export would, before the minutes that cleaning may take."""
    from threshr.operations.export.options import checked_format

    output = options["output"]
    folder = output if output is not None and names_folder(output) else None
    format = checked_format(options["format"], folder, [name for name, value in options.items() if value])
    if folder and Path(folder).resolve().is_relative_to(source.resolve()):
        cause = f"lies in {source}, so the next run would read its files as pages."
        raise UsageError(cause, "name a folder outside it.", folder)
    if format == "llms-txt" and not base_url and source.is_dir():
        say("warning: without --base-url, the links lead nowhere.")


def _write(
    crawl: Crawl, format: str | None, output: str | None, chunks: bool, chunk_words: int, **options: Any
) -> None:
    if format in ("parquet", "warc") and output is None and sys.stdout.isatty():
        raise UsageError(f"{format} is not for a terminal.", "name a file with --output.")
    if not chunks and click.get_current_context().get_parameter_source("chunk_words") is not ParameterSource.DEFAULT:
        say("warning: --chunk-words does nothing without --chunks, so whole pages are written.")
    files = Counter[str]()

    def on_file(name: str, outcome: str) -> None:
        files[outcome] += 1
        if outcome == "removed" and files[outcome] <= _MAX_NAMED:
            say(f"Removed {name}")

    to = sys.stdout.buffer if output is None else output
    count = crawl.export(to, format, chunk_words=chunk_words if chunks else None, on_file=on_file, **options)
    sys.stdout.flush()
    if output and names_folder(output):
        if files["removed"] > _MAX_NAMED:
            say(f"Removed {files['removed'] - _MAX_NAMED:,} more.")
        done = ", ".join(f"{files[outcome]:,} {outcome}" for outcome in ("written", "unchanged", "removed"))
        kept = f", {files['kept']:,} kept as yours" if files["kept"] else ""
        say(f"Exported {counted(count, 'page')} to {output}: {done}{kept}.")
    elif output:
        say(f"Wrote {counted(count, 'row' if options.get('table') else 'page')} to {output}.")
