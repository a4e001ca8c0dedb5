"""A command for each stage of a round. Each prints its report as JSON."""

import shlex
import sys
from pathlib import Path

import click
import msgspec

from threshr.cli.options import folder_option, set_option, with_crawl
from threshr.cli.reporting import print_index_trouble
from threshr.crawl import Crawl
from threshr.errors import UsageError
from threshr.records.printable import printable
from threshr.store.folder import CrawlFolder


class _Fetch(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """People try `fetch URL` for one page, so that mistake gets a better answer than "unexpected argument"."""
        ctx.allow_extra_args = True
        if extra := super().parse_args(ctx, args):
            url = shlex.quote(extra[0])
            fix = f"`threshr read {url}` prints one page as Markdown, and `threshr crawl {url}` crawls its site."
            raise UsageError("fetch is one stage of a crawl's round, and takes no URL.", fix)
        return []


def _stage_command(name: str, summary: str, kind: type[click.Command] = click.Command) -> click.Command:
    @click.command(name.replace("_", "-"), cls=kind, help=summary)
    @with_crawl
    def command(crawl: Crawl) -> None:
        report = crawl.run_stage(name)
        click.echo(msgspec.json.encode(report))
        if name == "index" and (report.unavailable or report.failed):
            print_index_trouble(report)
            sys.exit(1)

    return command


generate = _stage_command("generate", "Open a round, and list the URLs that are due.")
fetch = _stage_command("fetch", "Fetch the open round's list. For one page, see `threshr read URL`.", _Fetch)
detect_noise = _stage_command("detect_noise", "Learn the templates of the open round's hosts.")
update = _stage_command("update", "Merge the open round into the crawl, and commit.")
index = _stage_command("index", "Send new, changed and deleted pages to the index.")


@click.command()
@click.argument("target", required=False, metavar="[FILE | URL]")
@click.option("--as-url", metavar="URL", help="The address that a file stands for, for rules that go by URL.")
@folder_option
@set_option
def parse(target: str | None, as_url: str | None, folder: Path, settings: dict[str, str]) -> None:
    """Parse the open round's pages. Or, given a file or a URL, print what the chain makes of it, and store nothing.

    That is JSON, for trying a rule. To get a page as Markdown, use `threshr read URL`.
    """
    if target is None:
        click.echo(msgspec.json.encode(Crawl(folder, settings=settings).run_stage("parse")))
        return
    from threshr.operations.one_url.borrowed import Borrowed
    from threshr.operations.one_url.try_page import try_document

    tried = try_document(target, Borrowed.of(CrawlFolder(folder), settings), as_url)
    click.echo(printable(msgspec.json.format(msgspec.json.encode(tried)).decode()))
