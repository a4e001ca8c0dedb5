"""read: one page as Markdown."""

import gc
import sys
from pathlib import Path

import click
from click.core import ParameterSource

from threshr.cli.options import folder_option, set_option
from threshr.cli.output import local_time, say
from threshr.crawl import Crawl
from threshr.errors import PageNotFoundError, ThreshrError, UsageError
from threshr.output.inline import Style
from threshr.output.markdown import with_title
from threshr.records.corpus import Page
from threshr.records.printable import printable
from threshr.store.folder import CrawlFolder
from threshr.urls.seeds import looks_like_file


@click.command()
@click.argument("url")
@click.option("--links/--no-links", default=True, help="Whether Markdown has links, or only their text.")
@click.option("--images/--no-images", default=True, help="Whether Markdown has images.")
@folder_option
@set_option
def read(url: str, links: bool, images: bool, folder: Path, settings: dict[str, str]) -> None:
    """Print a page, a PDF or an Office file as Markdown, without its template.

    It comes from the crawl if that has it. Otherwise it is fetched as robots.txt allows, in a browser if it needs one,
    and nothing is stored.

    \b
    Example:
      threshr read https://example.org/guide > guide.md
    """
    if looks_like_file(url) or ("://" not in url and Path(url[:255]).is_file()):
        fix = "for saved pages, run `threshr clean FOLDER --format markdown`, or `threshr parse FILE`."
        raise UsageError("is a file's name, and not a URL.", fix, url[:200])
    gc.disable()  # most of its time goes to imports, which leave no garbage
    place = CrawlFolder(folder)
    is_named = click.get_current_context().get_parameter_source("folder") is not ParameterSource.DEFAULT
    crawl = Crawl(folder, settings=settings) if is_named or place.exists() else None
    if crawl and (stored := _stored(crawl, url, links, images)):
        _print(stored.url, with_title(stored.title, stored.text, stored.markdown), stored.fields.get("truncated"))
    else:
        # Late, since a stored page needs none of the fetching.
        from threshr.operations.one_url.borrowed import Borrowed
        from threshr.operations.one_url.read import fetch_page

        page = fetch_page(url, Borrowed.of(place if crawl else None, settings), Style(links, images))
        _print(page.url, page.markdown, page.truncated)


def _print(url: str, markdown: str, truncated: str | None) -> None:
    sys.stdout.buffer.write(f"{printable(markdown)}\n".encode(errors="replace"))
    sys.stdout.flush()
    if truncated:
        raise ThreshrError(f"is not whole: {truncated}.", "open it in a browser for the rest.", url)


def _stored(crawl: Crawl, url: str, links: bool, images: bool) -> Page | None:
    try:
        page = crawl.page(url, links=links, images=images)
    except PageNotFoundError:
        say(f"The crawl in {crawl.location} does not have this page, so it is fetched.")
        return None
    say(f"From the crawl in {crawl.location}, which last saw it change on {local_time(page.changed_at)}.")
    return page
