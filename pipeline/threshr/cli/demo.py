"""A crawl and a search of a small site that is served on loopback for the purpose."""

import tempfile
import threading
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import click

from threshr.cli import threshr
from threshr.cli.output import say

# Each page's heading and text. [word] links to that page.
_PAGES = {
    "": (
        "From field to loaf",
        "Bread starts as [barley], [rye] or [oats], and passes through [threshing] and [milling].",
    ),
    "barley": ("Growing barley", "Barley ripens first, and is cut once its ears hang down. Most goes to [malting]."),
    "rye": ("Growing rye", "Rye stands cold and poor soil. Its long straw survives [threshing] and makes good thatch."),
    "oats": (
        "Growing oats",
        "Oats like a wet summer. They keep their husk, so they are dried in a kiln before [milling].",
    ),
    "threshing": (
        "Threshing",
        "Threshing beats the grain loose from the straw. Grain and chaff then go to [winnowing].",
    ),
    "winnowing": (
        "Winnowing",
        "Toss what [threshing] left into a breeze. The chaff blows away and the grain falls back.",
    ),
    "milling": (
        "Milling",
        "Two stones, set a hair apart, cut clean grain into meal. Dirt left by [winnowing] dulls them.",
    ),
    "malting": (
        "Malting",
        "Steep [barley] until it sprouts, then stop it with heat. By then its starch is turning sweet.",
    ),
}
_LAYOUT = """<!doctype html><html lang="en"><title>{heading}</title>
<div><a href="/">Home</a> <a href="/barley">Barley</a> <a href="/rye">Rye</a> <a href="/shop">Shop</a></div>
<div><h1>{heading}</h1><p>{text}</p></div>
<div><p>The Grain Almanac separates the wheat from the chaff. We use cookies, and bake them too.</p></div>"""


class _Almanac(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        status, body = 404, "Not found"
        if self.path == "/robots.txt":
            status, body = 200, "User-agent: *\nDisallow: /shop\n"
        elif self.path[1:] in _PAGES:
            heading, text = map(escape, _PAGES[self.path[1:]])
            for name in _PAGES:
                text = text.replace(f"[{name}]", f'<a href="/{name}">{name}</a>')
            status, body = 200, _LAYOUT.format(heading=heading, text=text)
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


@click.command()
@click.option("--dir", "folder", type=click.Path(path_type=Path), help="Where to keep the crawl. Default: a new one.")
def demo(folder: Path | None) -> None:
    """Crawl and search a small built-in site, with no internet."""
    where = ["--dir", str(folder or tempfile.mkdtemp(prefix="threshr-demo-"))]
    with ThreadingHTTPServer(("127.0.0.1", 0), _Almanac) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        _show("crawl", f"http://127.0.0.1:{server.server_port}/", "--delay", "0", *where)
        server.shutdown()
    _show("search", "chaff", "--limit", "2", *where)
    _show("sql", "select example, pages from noise", *where)


def _show(*words: str) -> None:
    say("\n$ threshr " + " ".join(f'"{word}"' if " " in word else word for word in words))
    try:
        threshr.main(list(words), prog_name="threshr", standalone_mode=False)
    except SystemExit as end:
        if end.code:
            raise
