import subprocess
import sys
from contextlib import ExitStack

import pytest

from threshr.store.folder import CrawlFolder

_OPENING = """
import sys
from threshr.store import lease
from threshr.store.folder import CrawlFolder
folder = CrawlFolder(sys.argv[1])
storage = folder.storage
"""


@pytest.fixture(params=["folder", "s3"])
def folder(request, tmp_path):
    """An empty place for a crawl, of each kind."""
    if request.param == "s3":
        return CrawlFolder(request.getfixturevalue("s3").new_url())
    (tmp_path / "crawl").mkdir()
    return CrawlFolder(tmp_path / "crawl")


@pytest.fixture
def storage(folder):
    return folder.storage


@pytest.fixture
def elsewhere(folder):
    """Run code in another process, which has the same `folder` and `storage`, and the module `lease`."""
    with ExitStack() as stack:

        def start(code, under=()):
            words = [*under, sys.executable, "-u", "-c", _OPENING + code, str(folder.location)]
            process = stack.enter_context(
                subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            )
            stack.callback(process.kill)
            return process

        yield start
