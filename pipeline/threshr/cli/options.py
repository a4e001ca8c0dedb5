"""The options that every command on a crawl shares."""

import shlex
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from threshr.crawl import Crawl
from threshr.settings.loading import parse_assignments
from threshr.store.folder import CrawlFolder
from threshr.store.location import S3Url, location_of


def _default_folder() -> Path:
    return Path() if CrawlFolder(Path()).exists() else Path("crawl")


folder_option = click.option(
    "--dir",
    "folder",
    type=click.Path(path_type=Path),
    default=_default_folder,
    envvar="THRESHR_DIR",
    help="The crawl's folder, or s3://bucket/name. Default: the current one if it is a crawl, or else ./crawl.",
)
set_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    callback=lambda _context, _option, assignments: parse_assignments(assignments),
    help="A setting, such as fetch.delay=2. Repeatable.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def with_crawl(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --dir and --set, and pass the opened crawl as the first argument."""

    @wraps(command)
    def opened(*, folder: Path, settings: dict[str, str], **options: Any) -> Any:
        return command(Crawl(folder, settings=settings), **options)

    return set_option(folder_option(opened))


def dir_flag(folder: str | Path) -> str:
    """What a suggested command needs in order to reach this crawl."""
    location = location_of(folder)
    if location in (Path("crawl").absolute(), Path.cwd()):
        return ""
    return f" --dir {shlex.quote(str(location if isinstance(location, S3Url) else folder))}"
