import contextlib
import os
import re
import subprocess
from types import SimpleNamespace

import pytest
import requests

from browser import page  # noqa: F401
from sites import THRESHR, Reply, Site, article, prose, village
from threshr import Crawl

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


@pytest.fixture(scope="session")
def parish(tmp_path_factory):
    """A templated site, crawled and served. /odd holds markup as text wherever a page can."""
    menu, escaped = ("/", "/menu-only"), MARKUP.replace("<", "&lt;")
    pages = village(40, menu) | {"/robots.txt": Reply(f"# {MARKUP}\nUser-agent: *\nDisallow: /private")}
    pages["/otters"] = article("otters", "/odd", "/missing", "/private", menu=menu, text=f"An otter. {prose(1)}")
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
