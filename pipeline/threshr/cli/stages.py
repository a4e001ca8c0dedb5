"""A command for each stage of a round. Each prints its report as JSON."""

import sys

import click
import msgspec

from threshr.cli.crawling import print_index_trouble
from threshr.cli.options import with_crawl
from threshr.crawl import Crawl


def _stage_command(name: str, summary: str) -> click.Command:
    @click.command(name.replace("_", "-"), help=summary)
    @with_crawl
    def command(crawl: Crawl) -> None:
        report = crawl.run_stage(name)
        click.echo(msgspec.json.encode(report))
        if name == "index" and (report.unavailable or report.failed):
            print_index_trouble(report)
            sys.exit(1)

    return command


generate = _stage_command("generate", "Open a round, and list the URLs that are due.")
fetch = _stage_command("fetch", "Fetch the open round's list.")
detect_noise = _stage_command("detect_noise", "Learn the templates of the open round's hosts.")
parse = _stage_command("parse", "Parse the open round's pages.")
update = _stage_command("update", "Merge the open round into the crawl, and commit.")
index = _stage_command("index", "Send the index what it is owed.")
