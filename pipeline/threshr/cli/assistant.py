"""`threshr mcp`."""

import sys
from pathlib import Path

import click

from threshr.cli.options import folder_option, set_option
from threshr.cli.output import say


@click.command()
@folder_option
@set_option
def mcp(folder: Path, settings: dict[str, str]) -> None:
    """Let an assistant search and read the crawl, by the Model Context Protocol on standard input and output.

    The assistant's program starts this command, so give it an absolute --dir. It changes nothing, fetches nothing,
    and works while the crawl runs.
    """
    from threshr.web.assistant.server import assistant_server
    from threshr.web.shown import opened

    opened(folder, settings)  # a wrong folder or setting fails now, not at the first call
    if sys.stdin.isatty():
        say("Waiting for an MCP client on standard input. Name this command in your assistant's settings instead.")
    assistant_server(lambda: opened(folder, settings)).run("stdio")
