"""A server in front of S3 that counts requests and bytes, and can misbehave."""

import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

REFUSALS = {
    "refuse": (503, {}, "SlowDown"),
    "conflict": (409, {}, "ConditionalRequestConflict"),
    "answer as Google does": (403, {"X-GUploader-UploadID": "1"}, "SignatureDoesNotMatch"),
}


class Exchange(NamedTuple):
    method: str
    path: str
    sent: int
    received: int


class S3Proxy(ThreadingHTTPServer):
    """`fault(request)` may return "drop", "lose the answer", "cut the body", "ignore the condition" or a refusal."""

    daemon_threads = True

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.target, self.url = target.removeprefix("http://"), f"http://127.0.0.1:{self.server_port}"
        self.log, self.fault = [], lambda request: None
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body, fault = self.rfile.read(int(self.headers["Content-Length"] or 0)), self.server.fault(self)
        if fault in REFUSALS:
            status, headers, code = REFUSALS[fault]
            self._answer(status, dict(headers), f"<Error><Code>{code}</Code><Message>No.</Message></Error>".encode())
            return
        if fault == "drop":
            self.close_connection = True
            return
        upstream = http.client.HTTPConnection(self.server.target)
        upstream.request(self.command, self.path, body, dict(self.headers))
        answer = upstream.getresponse()
        content = answer.read()
        upstream.close()
        self.server.log.append(Exchange(self.command, self.path, len(body), len(content)))
        self.close_connection = fault in ("lose the answer", "cut the body")
        if fault == "ignore the condition" and answer.status == 412:
            self._answer(200, {"ETag": '"1"'}, b"")
        elif fault != "lose the answer":
            self._answer(answer.status, dict(answer.headers), content, is_cut=fault == "cut the body")

    do_PUT = do_POST = do_HEAD = do_DELETE = do_GET

    def _answer(self, status, headers, content, is_cut=False):
        self.send_response_only(status)
        headers.pop("Transfer-Encoding", None)
        for name, value in ({"Content-Length": len(content)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content[: len(content) // 2] if is_cut else content)

    def log_message(self, *args):
        pass
