import contextlib
import os
import re
import subprocess
import threading
from types import SimpleNamespace

import pytest
import requests
import uvicorn
from fastapi import HTTPException, Request

from browser import page  # noqa: F401
from programs import free_port
from sites import THRESHR, Reply, Site, article, prose, village, wait_until
from threshr import Crawl
from threshr.web.access import Access
from threshr.web.app import home_app
from threshr.web.runner import Runner, Runs

MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>'


class Served(requests.Session):
    def __init__(self, url):
        super().__init__()
        self.url, self.trust_env = url, False
        self.headers["Connection"] = "close"

    def ask(self, path, status=200, headers=None, **parameters):
        answer = self.get(self.url + path, params=parameters, headers=headers)
        assert answer.status_code == status, answer.text
        return answer


@contextlib.contextmanager
def serving(folder, *flags, **variables):
    """The real command, which must log no traceback."""
    command = [THRESHR, "serve", "--dir", folder, "--port", "0", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | variables) as process:
        try:
            announced = process.stderr.readline()
            assert "Serving" in announced, announced
            yield Served(re.search(r"http://[^/]+", announced)[0])
        finally:
            process.terminate()
        assert "Traceback" not in process.stderr.read()


@pytest.fixture
def start_app():
    with contextlib.ExitStack() as stack:
        yield lambda *words, **variables: stack.enter_context(serving(*words, **variables))


class RecordingRunner(Runner):
    """Stands where Airflow's does, which tests/production runs."""

    has_schedule = True

    def __init__(self, name):
        self.name, self.asked, self.is_waiting = name, [], False

    def runs(self):
        return {self.name: Runs(is_active=self.is_waiting, is_waiting=self.is_waiting)}

    def start(self, folder, work):
        self.asked.append(work)
        return True


@pytest.fixture
def serve_home(slow):
    """The app as Airflow mounts it. Only a request with the header `X-Editor` may write, and no bearer may read."""

    def may_read(request: Request):
        if "authorization" in request.headers:
            raise HTTPException(401, "Not a token of Airflow's.")

    def may_write(request: Request):
        if "x-editor" not in request.headers:
            raise HTTPException(403, "Not allowed.")

    def start(folder, token=""):
        runner, guards = RecordingRunner(folder.name), {"may_read": may_read, "may_write": may_write}
        app = home_app(lambda: {folder.name: folder}, **guards, runner=runner, monitoring=Access(token))
        server = uvicorn.Server(uvicorn.Config(app, port=(port := free_port()), log_config=None))
        (thread := threading.Thread(target=server.run)).start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        wait_until(lambda: server.started)
        home = stack.enter_context(Served(f"http://127.0.0.1:{port}"))
        home.runner = runner
        return home

    with contextlib.ExitStack() as stack:
        yield start


@pytest.fixture(scope="session")
def parish(tmp_path_factory):
    """A templated site, crawled and served. /odd holds markup as text wherever a page can."""
    menu, escaped = ("/", "/menu-only"), MARKUP.replace("<", "&lt;")
    pages = village(40, menu) | {"/robots.txt": Reply(f"# {MARKUP}\nUser-agent: *\nDisallow: /private")}
    pages["/otters"] = article(
        "otters", "/odd", "/missing", "/private", "http://127.0.0.9:9/", menu=menu, text=f"An otter. {prose(1)}"
    )
    pages["/odd"] = article(
        escaped, menu=menu, text=f'A quokka {escaped} <a href="/otters?a=&quot;&gt;&lt;b&gt;">{escaped}</a> {prose(2)}'
    )
    site = Site(pages)
    seeds = [site.url(), site.url("/otters")]
    crawl = Crawl.create(tmp_path_factory.mktemp("web") / "parish", seeds, settings={"fetch.delay": 0})
    crawl.run()
    site.stop()
    with serving(crawl.folder, "--allow-origin", "https://example.org") as app:
        yield SimpleNamespace(app=app, site=site, crawl=crawl, markup=MARKUP)
