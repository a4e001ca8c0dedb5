"""`threshr profile`."""

from pathlib import Path

import click
import msgspec

from threshr.cli.options import with_crawl
from threshr.cli.output import say
from threshr.crawl import Crawl
from threshr.errors import UsageError
from threshr.output.wording import counted
from threshr.records.printable import printable


@click.group()
def profile() -> None:
    """Keep profiles for personal ranking, which `threshr search --profile NAME` uses."""


@profile.command()
@click.argument("name")
@click.option("--interest", multiple=True, metavar="TOPIC[=WEIGHT]", help="Words, or a path such as science/biology.")
@click.option("--opened", multiple=True, metavar="URL", help="An indexed page that this person opened.")
@click.option("--documents", type=click.Path(path_type=Path), help="A folder of their text, Markdown or HTML files.")
@click.option("--language", default="en", show_default=True, help="The language of --documents.")
@click.option("--share/--no-share", default=None, help="Lend and borrow opened pages, among profiles that share.")
@with_crawl
def add(
    crawl: Crawl,
    name: str,
    interest: tuple[str, ...],
    opened: tuple[str, ...],
    documents: Path | None,
    language: str,
    share: bool | None,
) -> None:
    """Create a profile, or add to it. An interest of weight 0 is dropped."""
    searcher = crawl.searcher()
    searcher.indexed_pages(opened)
    kept = searcher.profiles.add(
        name,
        interests=dict(map(_weighted, interest)),
        opened=opened,
        documents=documents,
        language=language,
        shares=share,
    )
    held = {"interest": kept.interests, "opened page": kept.opened, "document": kept.documents}
    say(f"{name} holds {', '.join(counted(len(entries), noun) for noun, entries in held.items())}.")


@profile.command("list")
@with_crawl
def list_names(crawl: Crawl) -> None:
    """Print the profiles' names."""
    for name in crawl.searcher().profiles.names():
        click.echo(name)


@profile.command()
@click.argument("name")
@with_crawl
def show(crawl: Crawl, name: str) -> None:
    """Print everything that a profile holds."""
    click.echo(printable(msgspec.json.format(msgspec.json.encode(crawl.searcher().profiles.get(name))).decode()))


@profile.command()
@click.argument("name")
@with_crawl
def erase(crawl: Crawl, name: str) -> None:
    """Delete a profile. Nothing of it is kept."""
    crawl.searcher().profiles.erase(name)
    say(f"{name} is erased.")


def _weighted(interest: str) -> tuple[str, float]:
    topic, _, weight = interest.partition("=")
    try:
        return topic.strip(), float(weight or 1)
    except ValueError:
        raise UsageError(f"--interest {interest!r}: the weight is no number.", "write it as biology=2.") from None
