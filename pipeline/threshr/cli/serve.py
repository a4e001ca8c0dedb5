"""`threshr serve`."""

import os
import socket
from ipaddress import ip_address
from pathlib import Path

import click

from threshr.cli.options import folder_option, set_option
from threshr.cli.output import say
from threshr.errors import UsageError


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks a free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Beyond loopback, it needs THRESHR_TOKEN.")
@click.option("--allow-origin", multiple=True, metavar="ORIGIN", help="A site that may call /api/search. Repeatable.")
@click.option("--public-search", is_flag=True, help="Answer /api/search without the token.")
@folder_option
@set_option
def serve(
    port: int, host: str, allow_origin: tuple[str, ...], public_search: bool, folder: Path, settings: dict[str, str]
) -> None:
    """Show the crawl in a browser, with a search API at /api/search. It works while the crawl runs."""
    import uvicorn

    from threshr.web.access import Access
    from threshr.web.app import crawl_app

    access = Access(os.environ.get("THRESHR_TOKEN", ""), allow_origin, public_search)
    with _listening(host, port, may_leave_loopback=bool(access.token)) as listener:
        app = crawl_app(folder, settings, access)
        address, port = listener.getsockname()[:2]
        say(f"Serving {folder} at http://{f'[{address}]' if ':' in address else address}:{port}/ (Ctrl+C stops it)")
        config = uvicorn.Config(app, log_level="warning", server_header=False, ws="none", timeout_graceful_shutdown=3)
        try:
            uvicorn.Server(config).run([listener])
        except KeyboardInterrupt:
            say("Stopped.")


def _listening(host: str, port: int, *, may_leave_loopback: bool) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not may_leave_loopback and not ip_address(address[0]).is_loopback:
            fix = "set THRESHR_TOKEN to a secret, such as the output of `openssl rand -hex 16`, or leave out --host."
            raise UsageError(f"{host} can be reached from other machines, which needs a token.", fix)
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise UsageError(f"cannot listen on {host[:100]}:{port}: {error}.", "give another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
