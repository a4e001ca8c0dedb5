"""CPU of a mixed crawl, beside Crawl4AI with its browser. docs/measurements.md has the method.

python benchmarks/rendering.py --peer-python VENV/bin/python --app FOLDER --static FOLDER --static FOLDER ...
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import threading
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from speed_harness import THRESHR, measure, sql


class Files(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass


class Application(Files):
    """Answers each route with the shell."""

    def translate_path(self, path):
        return super().translate_path(path if "." in path else "/index.html")


@contextmanager
def serving(handler, folder):
    """In this process, whose CPU is not counted."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=folder)) as server:
        server.handle_error = lambda *_: None  # browsers hang up at will
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", required=True, help="the Python of an environment that has crawl4ai")
    parser.add_argument("--app", type=Path, required=True, help="a client-rendered site with history routes")
    parser.add_argument("--static", type=Path, action="append", required=True)
    args = parser.parse_args()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        hosts = [stack.enter_context(serving(Application, args.app))]
        hosts += [stack.enter_context(serving(Files, folder)) for folder in args.static]
        crawl, urls, results = scratch / "crawl", scratch / "urls.json", scratch / "results.json"
        only_ours = f"scope.allow_domains={','.join(hosts)}"
        seeds = [f"http://{host}/" for host in hosts]
        ours = measure([THRESHR, "crawl", *seeds, "--dir", crawl, "--delay", "0", "--set", only_ours])
        pages = sql(crawl, "select list(url order by url) from pages where searchable and type = 'html'")
        print("Pages by site:", [sum(url.startswith(seed) for url in pages) for seed in seeds])
        print("Hosts rendered:", sql(crawl, "select count(*) from hosts where is_rendered"))
        print(f"threshr: {ours}", flush=True)
        urls.write_text(json.dumps(pages))
        program = Path(__file__).with_name("rendering_peer.py")
        version = subprocess.check_output([shutil.which("chromium"), "--version"], text=True).strip()
        peer = measure([args.peer_python, program, urls, results, shutil.which("chromium")])
        print(f"Crawl4AI, with {version}: {peer}; {results.read_text()}")
        print(f"threshr's share of its CPU: {ours.cpu / peer.cpu:.3f}")


if __name__ == "__main__":
    main()
