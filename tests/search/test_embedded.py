"""The embedded index under kills, damage, moves and a full disk."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from threshr.errors import IndexUnavailableError

WRITER = """
import resource, signal, sys
from pathlib import Path
from threshr.errors import ThreshrError
from threshr.records.search import IndexDocument, IndexRecord
from threshr.search import open_backend
from threshr.settings import Settings

def pages():
    yield from (IndexDocument(f"https://example.org/new{n}", "", f"rye word{n}") for n in range(2000))
    if sys.argv[2] == "stall":
        print("writing", flush=True)
        sys.stdin.read()

if sys.argv[2] == "full":
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))
try:
    open_backend(Settings(), Path(sys.argv[1])).rebuild(pages(), 1.0, IndexRecord())
except ThreshrError as error:
    print(error)
"""
READER = """
import os, sys
from pathlib import Path
from threshr.search import Searcher, open_backend
from threshr.settings import Settings

folder = Path(sys.argv[1])
[hit] = Searcher(open_backend(Settings(), folder), Settings(), folder).search("rye")
print(os.access(folder, os.W_OK), hit.url, hit.snippet)
"""


def test_a_rebuild_is_unseen_until_it_ends_and_a_kill_loses_nothing(embedded):
    embedded.fill({"old": "rye"})
    command = [sys.executable, "-c", WRITER, embedded.folder, "stall"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline() == b"writing\n"
        assert embedded.names("rye") == ["old"]
        writer.kill()
    embedded.fill({"later": "rye"})
    assert sorted(embedded.names("rye")) == ["later", "old"]


def test_a_write_that_finds_no_room_is_explained_and_undone(embedded):
    embedded.fill({"old": "rye"})
    done = subprocess.run([sys.executable, "-c", WRITER, embedded.folder, "full"], capture_output=True, text=True)
    assert "check that its disk has room" in done.stdout, done.stderr
    assert embedded.names("rye") == ["old"]


def test_a_kept_searcher_sees_another_process_commit(embedded):
    searcher = embedded.searcher()
    assert searcher.search("rye").total == 0
    subprocess.run([sys.executable, "-c", WRITER, embedded.folder, "whole"], check=True)
    assert searcher.search("rye").total == 2000


def test_moving_boosts_rewrites_only_the_boosts(embedded):
    embedded.fill({"a": "rye", "b": "rye"})

    def files():
        return {path.name: path.read_bytes() for path in embedded.folder.rglob("*") if path.is_file()}

    before = files()
    embedded.backend.apply([], {embedded.url("b"): 9.0}, [], 1.0)
    assert [name for name, content in files().items() if content != before.get(name)] == ["boosts"]


def damage(path, how):
    content = path.read_bytes()
    path.unlink()
    if how != "deleted":
        path.write_bytes({"emptied": b"", "cut": content[:-16]}[how])


@pytest.mark.parametrize("how", ["deleted", "emptied", "cut"])
@pytest.mark.parametrize("name", ["meta.json", "boosts", "*.term", "*.pos", "*.idx", "*.store", "*.fast", "*.del"])
def test_a_damaged_index_names_the_file_and_starts_anew(embedded, name, how):
    embedded.fill({"a": "rye", "b": "rye", "c": "rye"})
    embedded.backend.apply([], {}, [embedded.url("c")], 1.0)
    damage(path := next(embedded.folder.rglob(name)), how)
    with pytest.raises(IndexUnavailableError, match=rf"(?s){path.name}.*threshr reindex"):
        embedded.search("rye")
    assert embedded.backend.record() is None
    embedded.fill({"anew": "rye"})
    assert embedded.names("rye") == ["anew"]


@pytest.mark.parametrize("name", ["*.term", "*.idx", "*.store"])
def test_a_file_that_is_cut_under_an_open_searcher_is_an_error_and_no_bus_error(embedded, name):
    embedded.fill({f"p{n}": f"rye word{n}" for n in range(200)})
    searcher = embedded.searcher()
    assert searcher.search("rye").total == 200
    os.truncate(path := next(embedded.folder.rglob(name)), 0)
    with pytest.raises(IndexUnavailableError, match=f"{path.name} is cut short"):
        searcher.search("rye")


def test_a_read_only_index_can_be_searched(embedded):
    embedded.fill({"a": "rye", "b": "oats"})
    modes = {path.name: path.stat().st_mode for path in embedded.folder.rglob("*")}
    assert modes["meta.json"] == modes["boosts"]  # so that whoever may read one may read the other
    subprocess.run(["chmod", "-R", "a-w", embedded.folder], check=True)
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []  # root may write anything
    done = subprocess.run([*as_a_user, sys.executable, "-c", READER, embedded.folder], capture_output=True, text=True)
    subprocess.run(["chmod", "-R", "u+w", embedded.folder], check=True)
    assert done.stdout.split() == ["False", embedded.url("a"), "rye"], done.stderr


def test_the_folder_can_be_moved(embedded, new_index):
    embedded.fill({"a": "rye"})
    record, moved = embedded.backend.record(), new_index()
    embedded.folder.rename(moved.folder)
    assert (moved.backend.record(), moved.names("rye")) == (record, ["a"])


def test_threads_share_a_searcher_while_the_index_changes(embedded):
    embedded.fill({"a": "rye"})
    searcher = embedded.searcher()
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda n: searcher.search(f"rye running{n} jumped{n}").total, range(400))
        for _ in range(3):
            embedded.fill({"a": "rye"})
        assert set(found) == {1}
