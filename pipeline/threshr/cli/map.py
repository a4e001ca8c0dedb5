"""map: a site's URLs, and the size of a crawl of it."""

import shlex
from collections.abc import Iterator

import click

from threshr.cli.options import set_option
from threshr.cli.output import say
from threshr.errors import ThreshrError
from threshr.operations.one_url.borrowed import Borrowed
from threshr.operations.one_url.downloader import Downloader
from threshr.operations.one_url.failures import cause_of
from threshr.operations.one_url.site_map import MAX_ORIGINS, MAX_URLS, MapReport, SiteMap
from threshr.output.wording import counted
from threshr.urls.normalise import Normaliser
from threshr.urls.seeds import typed_url

MAX_SITEMAPS = 100_000


@click.command()
@click.argument("url")
@click.option(
    "--max-sitemaps",
    type=click.IntRange(0, MAX_SITEMAPS),
    default=25,
    show_default=True,
    help="The most sitemaps and feeds to read.",
)
@set_option
def map(url: str, max_sitemaps: int, settings: dict[str, str]) -> None:
    """List a site's URLs from its first page, its sitemaps and its feeds, and say how long a crawl would take.

    It lists what a crawl from URL would take in: the whole host, unless --set scope.within=prefix keeps it to the
    URL's folder. Nothing is stored.

    \b
    Example:
      threshr map https://example.org > urls.txt
    """
    borrowed = Borrowed.of(None, settings)
    seed = typed_url(url, Normaliser(borrowed.settings.scope.rewrite))
    with Downloader(borrowed, seed, "links") as downloader:
        site = SiteMap(seed, borrowed, downloader, max_sitemaps)
        for found in site.urls():
            click.echo(found)
    say("\n".join(_summary(site.report, max_sitemaps)))
    if not site.report.urls:
        raise ThreshrError("gave no URL that a crawl would fetch.", "give the address of one of its pages.", seed)
    if borrowed.settings.scope.within == "host" and seed.partition("?")[0].split("/", 3)[3].count("/"):
        say(f"This is the whole host. For one folder: threshr map {shlex.quote(seed)} --set scope.within=prefix")


def _summary(report: MapReport, max_sitemaps: int) -> Iterator[str]:
    total = report.urls.total()
    sources = [
        f"{report.urls[source]:,} from {'the first page' if source == 'page' else counted(files, source)}"
        for source, files in report.read.items()
    ]
    yield f"{counted(total, 'URL')}{': ' if sources else ''}{', '.join(sources)}."
    if report.left_out:
        yield "Left out:"
    for reason, count in report.left_out.most_common():
        is_unchecked = reason == "too_many_origins"
        yield f"{count:>8,}  " + (f"on a host beyond the first {MAX_ORIGINS}" if is_unchecked else cause_of(reason))
    if report.unread:
        yield from _beyond_limit(report, max_sitemaps)
    if not total:
        return
    pace = f"{report.pace:.2g} s a page" if report.pace < 10 else f"{report.pace:.0f} s a page"
    pace += " (robots.txt's Crawl-delay)" * report.is_pace_asked + ", and the browser's time" * report.is_rendered
    if report.estimate:
        yield f"A crawl of that many would take about {_duration(report.seconds * report.estimate / total)}, at {pace}."
    elif report.urls["sitemap"] and not (report.unread or report.failed):
        yield f"A crawl would take about {_duration(report.seconds)}, at {pace}."
    else:
        is_partial = report.unread or report.failed
        why = "Some sitemaps or feeds were not read" if is_partial else "No sitemap adds to these"
        yield f"{why}, so this is a floor: a crawl also follows the links of every page."
        yield f"It would take at least {_duration(report.seconds)}, at {pace}."


def _beyond_limit(report: MapReport, max_sitemaps: int) -> Iterator[str]:
    unread = f"{report.unread:,} more {'was' if report.unread == 1 else 'were'} not read"
    if report.is_full:
        yield f"The list is not whole: it stops at the sitemap that passes {MAX_URLS:,} URLs, and {unread}."
    else:
        yield f"The list is not whole: it stops after {max_sitemaps:,} sitemaps and feeds, and {unread}."
        yield f"To read those too, add --max-sitemaps {min(max_sitemaps + report.unread, MAX_SITEMAPS)}"
    if report.estimate:
        yield f"If they are like the others, the site has about {int(float(f'{report.estimate:.2g}')):,} URLs."


def _duration(seconds: float) -> str:
    for unit, size in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 2 * size:
            return counted(round(seconds / size), unit)
    return counted(max(round(seconds), 1), "second")
