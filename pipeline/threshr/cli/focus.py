"""focus review and focus mark."""

import sys
import textwrap
from dataclasses import astuple

import click
import msgspec

from threshr.cli.options import with_crawl
from threshr.cli.output import print_table, say
from threshr.crawl import Crawl
from threshr.errors import UsageError
from threshr.output.wording import counted
from threshr.records.printable import printable

_WHY = {"hub": "a good hub", "near": "near the examples", "uncertain": "uncertain"}


@click.group()
def focus() -> None:
    """Review a focused crawl's pages, and mark them. Marks retrain the classifier and reorder the frontier."""


@focus.command()
@click.option("--limit", type=int, default=15, metavar="N", help="How many pages to offer. Default: 15.")
@click.option("--ask/--list", default=None, help="Ask about each page, or only list them. Default: ask on a terminal.")
@click.option("--json", "as_json", is_flag=True, help="List them as JSON.")
@with_crawl
def review(crawl: Crawl, limit: int, ask: bool | None, as_json: bool) -> None:
    """Offer the best hubs, pages near the examples and the least certain pages."""
    offered = crawl.focus.review(limit)
    if as_json:
        click.echo(msgspec.json.encode(offered))
    elif not offered:
        say("No page is waiting for a mark. `threshr crawl` brings more.")
    elif not (sys.stdin.isatty() and sys.stdout.isatty() if ask is None else ask):
        rows = [(url, why, f"{relevance:.2f}", title) for url, title, _, why, relevance, _ in map(astuple, offered)]
        print_table(["url", "why", "relevance", "title"], rows)
        say("Next: threshr focus mark --good URL --bad URL")
    else:
        given = 0
        for page in offered:
            excerpt = textwrap.fill(textwrap.shorten(page.excerpt, 400), 100)
            click.echo(printable(f"\n{page.title}\n{page.url}  ({_WHY[page.why]}, {page.relevance:.2f})\n{excerpt}"))
            answer = click.prompt("Relevant? yes, no, skip or quit", "s", type=click.Choice(list("ynsq"), False))
            if answer == "q":
                break
            if answer != "s":
                crawl.focus.mark({page.url: answer == "y"}, retrain=False)
                given += 1
        if given:
            _say_saved(given, crawl.focus.retrain())


@focus.command()
@click.option("--good", multiple=True, metavar="URL", help="A relevant page. Repeatable.")
@click.option("--bad", multiple=True, metavar="URL", help="A page that is not. Repeatable.")
@click.option("--forget", multiple=True, metavar="URL", help="Take a mark back. Repeatable.")
@with_crawl
def mark(crawl: Crawl, good: tuple[str, ...], bad: tuple[str, ...], forget: tuple[str, ...]) -> None:
    """Mark pages as relevant or not. It works while the crawl runs."""
    marks = dict.fromkeys(forget) | dict.fromkeys(bad, False) | dict.fromkeys(good, True)
    if not marks or set(good) & set(bad):
        raise UsageError("each page needs one mark.", "give it --good URL, --bad URL or --forget URL.")
    _say_saved(len(marks), crawl.focus.mark(marks))


def _say_saved(count: int, has_retrained: bool) -> None:
    effect = "The frontier is reordered." if has_retrained else "The running crawl takes them up in its next round."
    say(f"Saved {counted(count, 'mark')}. {effect}")
