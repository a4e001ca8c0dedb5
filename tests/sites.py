"""Real HTTP servers on loopback, which log what they are asked, and pages to put on them."""

import contextlib
import os
import random
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

THRESHR = str(Path(sys.executable).with_name("threshr"))
WORDS = """acre anvil apple barn basket bell bridge brook cart cellar chalk clover copper cottage ditch dove elm farrow
fence flail forge furrow garden gate granary harrow hedge heron kettle ladder lantern loft marsh meadow mill nettle
orchard paddock pasture pond quarry rafter reed saddle scythe shed sickle spade stable stile thatch timber trough
valley wagon well willow wool yard yoke""".split()  # noqa: SIM905


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    wait: float = 0


@dataclass
class Asked:
    path: str
    headers: dict
    began: float
    ended: float = 0
    status: int = 0
    port: int = 0


def redirect(to, status=301, **headers):
    return Reply(status=status, headers={"Location": to, **headers})


def prose(seed, words=40):
    """Sentences that no other seed gives."""
    chosen = random.Random(seed).choices(WORDS, k=words)
    return " ".join(f"The {' '.join(chosen[at : at + 8])}." for at in range(0, words, 8))


def article(name, *links, head="", menu=(), text=None):
    """A page whose links stand amid its text. With `menu`, it also has a menu and a footer."""
    inline = " ".join(f'See <a href="{link}">about {link.strip("/")}</a> and {prose(name + link, 8)}' for link in links)
    items = "".join(f'<li><a href="{link}">Go to {link.strip("/") or "start"}</a></li>' for link in menu)
    top = f'<div class="a"><ul>{items}</ul></div>' if menu else ""
    foot = '<div class="c"><p>Ring the parish office on 555 0134 for the printed edition.</p></div>' if menu else ""
    content = f"<h1>On {name}</h1><p>{text or prose(name)} {inline}</p>"
    return f'<html lang="en"><head><title>On {name}</title>{head}</head><body>{top}<div class="b">{content}</div>{foot}'


def titled(title, body, head=""):
    return f'<html lang="en"><head><title>{title}</title>{head}</head><body><main><h1>{title}</h1>{body}</main></body>'


def link_list(*pairs):
    return "<ul>" + "".join(f'<li><a href="{url}">{text}</a></li>' for url, text in pairs) + "</ul>"


def village(count, menu=("/", "/menu-only"), seed=0):
    """A templated site: each page links to its two children, and to one more at random."""
    names = ["/", *(f"/p{number}" for number in range(1, count))]
    chance = random.Random(seed)
    pages = {
        name: article(name, *dict.fromkeys([*names[2 * at + 1 : 2 * at + 3], chance.choice(names[1:])]), menu=menu)
        for at, name in enumerate(names)
    }
    return pages | {path: article(path, menu=menu) for path in menu if path not in pages}


class Site(ThreadingHTTPServer):
    """`pages` maps a path to HTML, a Reply, or a function of the handler that returns one or answers by itself."""

    request_queue_size = 128

    def __init__(self, pages, address="127.0.0.1", tls=None):
        super().__init__((address, 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        # `log` leaves out the guess at a sitemap, which every crawl makes and few tests are about.
        self.pages, self.log, self.full_log = pages, [], []
        self.host = f"{address}:{self.server_port}"
        self.origin = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def url(self, path="/"):
        return self.origin + path

    @property
    def paths(self):
        return [asked.path for asked in self.log]

    @property
    def all_paths(self):
        return [asked.path for asked in self.full_log]

    @property
    def gaps(self):
        """From the moment each answer was ready to send, to the next request."""
        return [later.began - earlier.ended for earlier, later in zip(self.log, self.log[1:], strict=False)]

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # a client that hangs up is often the point
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        asked = Asked(self.path, dict(self.headers), time.time(), port=self.client_address[1])
        pages, is_guess = self.server.pages, self.path == "/sitemap.xml"
        self.server.full_log.append(asked)
        if not is_guess or self.path in pages:
            self.server.log.append(asked)
        reply = pages.get(self.path)
        if reply is None:
            reply = Reply(status=404) if is_guess or self.path == "/robots.txt" else pages.get("*", Reply(status=404))
        if callable(reply) and (reply := reply(self)) is None:
            self.close_connection = True
            return
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        time.sleep(reply.wait)
        body = reply.body if isinstance(reply.body, bytes) else reply.body.encode()
        is_current = "ETag" in reply.headers and reply.headers["ETag"] == self.headers.get("If-None-Match")
        asked.status, body = (304, b"") if is_current else (reply.status, body)
        self.send_response(asked.status)
        for name, value in {
            "Content-Type": "text/html; charset=utf-8",
            "Content-Length": len(body),
            **reply.headers,
        }.items():
            self.send_header(name, value)
        asked.ended = time.time()
        self.end_headers()
        self.wfile.write(body)

    do_PUT = do_GET

    def log_message(self, *args):
        pass


def cli(*words, status=0, env=None, **options):
    """Run the real command. No outcome may show a traceback."""
    done = subprocess.run(
        [THRESHR, *map(str, words)], capture_output=True, text=True, env=os.environ | (env or {}), **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


@contextlib.contextmanager
def started(*words):
    process = subprocess.Popen([THRESHR, *map(str, words)], stderr=subprocess.PIPE, text=True)
    try:
        yield process
    finally:
        process.kill()
        process.wait()
        process.stderr.close()


def wait_until(condition, seconds=120, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return result


def path_of(url):
    return "/" + url.split("/", 3)[3]


def by_path(crawl, column, view="urls"):
    return {path_of(row["url"]): row["value"] for row in crawl.sql(f"select url, {column} as value from {view}")}


def searchable(crawl):
    return {path for path, is_searchable in by_path(crawl, "searchable", "pages").items() if is_searchable}


def found(crawl, query):
    return {path_of(hit.url) for hit in crawl.search(query, limit=500)}
