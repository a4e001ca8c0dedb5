"""The Wikispeedia articles as a site: titles are the anchors, and no page names its category."""

import html
import json
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Topics:
    """`folder` holds articles.jsonl (id, title, text), links.tsv (from, to) and categories.tsv (id, subject.A.B)."""

    def __init__(self, folder: Path) -> None:
        articles = [json.loads(line) for line in (folder / "articles.jsonl").open(encoding="utf-8")]
        self.names = {article["id"]: f"a{number}" for number, article in enumerate(articles)}  # a URL gives no hint
        self.titles = {self.names[article["id"]]: article["title"] for article in articles}
        self.texts = {self.names[article["id"]]: article["text"] for article in articles}
        self.links: dict[str, list[str]] = defaultdict(list)
        for source, target in self._pairs(folder / "links.tsv"):
            if target in self.names:
                self.links[source].append(self.names[target])
        self.subjects: dict[str, set[str]] = defaultdict(set)
        for name, category in self._pairs(folder / "categories.tsv"):
            parts = category.split(".")[1:]
            for depth in range(1, len(parts) + 1):
                self.subjects[".".join(parts[:depth])].add(name)

    def _pairs(self, file: Path) -> list[tuple[str, str]]:
        rows = (line.split("\t") for line in file.read_text(encoding="utf-8").splitlines())
        return [(self.names[row[0]], row[1]) for row in rows if row[0] in self.names]

    def test_subjects(self) -> list[str]:
        return sorted(s for s, members in self.subjects.items() if s.count(".") < 2 and 80 <= len(members) <= 250)

    def tuning_subjects(self) -> list[str]:
        """No test subject, and no part of one."""
        tests = self.test_subjects()
        sized = (s for s, members in self.subjects.items() if len(members) >= 36)
        return sorted(s for s in sized if not any(f"{s}.".startswith(f"{test}.") for test in tests))

    def clean_text(self, name: str) -> str:
        """What a crawl keeps of `page`."""
        return "\n".join([self.titles[name], self.texts[name], ", ".join(self.titles[to] for to in self.links[name])])

    def page(self, name: str) -> str:
        title = html.escape(self.titles[name])
        text = "".join(f"<p>{html.escape(line)}</p>" for line in self.texts[name].splitlines() if line.strip())
        links = ", ".join(f'<a href="/{to}">{html.escape(self.titles[to])}</a>' for to in self.links[name])
        return f"<html><head><title>{title}</title></head><body><h1>{title}</h1>{text}<p>{links}</p></body></html>"

    def serve(self) -> tuple[str, list[str]]:
        """Serve on loopback. Returns the origin, and the list to which each page's name is added when asked for."""
        topics, asked = self, []

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self) -> None:
                name = self.path[1:]
                body = topics.page(name).encode() if name in topics.titles else b""
                asked.extend([name] if body else [])
                self.send_response(200 if body else 404)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *args: object) -> None:
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}", asked
