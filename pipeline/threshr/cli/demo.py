"""A crawl, a search and a table of a small site that is served on loopback for the purpose."""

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
# Each loaf's flour, time in the oven, weight and text.
_LOAVES = {
    "Bannock": ("Barley", "20 min", "400 g", "A flat round from the griddle, which needs neither yeast nor an oven."),
    "Cob": ("Wheat", "35 min", "800 g", "Shape the dough into a ball, cut a cross in it, and bake it on the stone."),
    "Maslin": ("Rye", "1 h 10 min", "1.2 kg", "Two grains that were sown in one field go into one dense, grey loaf."),
    "Oatcake": ("Oats", "15 min", "250 g", "Roll the meal thin with a little fat, and dry it beside the fire."),
    "Vollkorn": ("Rye", "2 h", "900 g", "Soak the cracked grain overnight, and wait a day before you slice it."),
}
_LOAF = """<p><b class="flour">{}</b> · <span class="baking">{}</span> · <span class="weight">{}</span></p><p>{}</p>"""
_LAYOUT = """<!doctype html><html lang="en"><title>{heading}</title>
<div><a href="/">Home</a> <a href="/barley">Barley</a> <a href="/rye">Rye</a> <a href="/shop">Shop</a>
{loaves}</div>
<div><h1>{heading}</h1>{text}</div>
<div><p>The Grain Almanac separates the wheat from the chaff. We use cookies, and bake them too.</p></div>"""


def _page(heading: str, text: str) -> str:
    loaves = " ".join(f'<a href="/loaves/{name.lower()}">{name}</a>' for name in _LOAVES)
    return _LAYOUT.format(heading=heading, text=text, loaves=loaves)


class _Almanac(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        status, body = 404, "Not found"
        if self.path == "/robots.txt":
            status, body = 200, "User-agent: *\nDisallow: /shop\n"
        elif self.path[1:] in _PAGES:
            heading, text = map(escape, _PAGES[self.path[1:]])
            for name in _PAGES:
                text = text.replace(f"[{name}]", f'<a href="/{name}">{name}</a>')
            status, body = 200, _page(heading, f"<p>{text}</p>")
        elif (loaf := self.path.removeprefix("/loaves/").title()) in _LOAVES:
            status, body = 200, _page(loaf, _LOAF.format(*_LOAVES[loaf]))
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
    _show("export", "--table", "loaves", "--format", "csv", *where)
    _show("search", "chaff", "--limit", "2", *where)
    _show("sql", "select example, pages from noise", *where)


def _show(*words: str) -> None:
    say("\n$ threshr " + " ".join(f'"{word}"' if " " in word else word for word in words))
    try:
        threshr.main(list(words), prog_name="threshr", standalone_mode=False)
    except SystemExit as end:
        if end.code:
            raise
