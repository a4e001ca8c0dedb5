"""The Dask workers' seccomp profile, in the real kernel."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import confined
from sites import THRESHR, found, prose
from threshr import Crawl

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="seccomp is Linux's")


def run(program, *words):
    with tempfile.TemporaryDirectory() as home:  # pytest's folders are closed to `nobody`
        if os.getuid() == 0:
            os.chown(home, confined.NOBODY, confined.NOBODY)
        environment = {"PATH": os.defpath, "HOME": home, "TMPDIR": home, "LC_ALL": "C"}
        command = [sys.executable, confined.__file__, shutil.which(program), *words]
        return subprocess.run(command, env=environment, cwd=home, capture_output=True, text=True)


def test_chromium_starts_with_its_sandbox():
    browser = next(filter(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    done = run(browser, "--headless", *offline, "--allow-chrome-scheme-url", "--dump-dom", "chrome://sandbox")
    assert "You are adequately sandboxed" in done.stdout, done.stderr


@pytest.mark.parametrize("kind", ["--mount", "--uts", "--ipc", "--cgroup"])
def test_a_user_namespace_brings_no_other_kind_with_it(kind):
    assert run("unshare", "--user", "true").returncode == 0
    assert "Operation not permitted" in run("unshare", "--user", kind, "true").stderr


def test_a_worker_can_crawl_with_a_local_cluster_and_a_browser(tmp_path, serve):
    page = f"<title>Farm</title><div id=app></div><script>app.innerHTML = '<p>zebra {prose(1)}</p>'</script>"
    settings = ["--set=render.mode=always", "--set=dask.scheduler=local", "--set=dask.workers=1"]
    words = [THRESHR, "crawl", serve({"/": page}).url(), "--dir", tmp_path / "crawl", "--delay=0", *settings]
    # Still as this user, since `nobody` may be unable to read the Python that runs the tests.
    code = "import confined, os, sys; confined.confine(); os.execv(sys.argv[1], sys.argv[1:])"
    subprocess.run([sys.executable, "-c", code, *words], cwd=Path(confined.__file__).parent, check=True)
    assert found(Crawl(tmp_path / "crawl"), "zebra") == {"/"}
