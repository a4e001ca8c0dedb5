"""The embedded index under kills, damage, moves and a full disk."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from threshr.errors import IndexUnavailableError

WRITER = """
import resource, signal, sys
from pathlib import Path
from threshr.errors import ThreshrError
from threshr.records.search import IndexDocument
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
    open_backend(Settings(), Path(sys.argv[1])).rebuild(pages(), 1.0)
except ThreshrError as error:
    print(error)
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


@pytest.mark.parametrize("damaged", ["meta.json", "boosts", "*.term"])
def test_a_damaged_index_says_so_and_starts_anew(embedded, damaged):
    embedded.fill({"a": "rye"})
    identity = embedded.backend.identity()
    next(embedded.folder.rglob(damaged)).write_text("junk")
    with pytest.raises(IndexUnavailableError, match="threshr reindex"):
        embedded.search("rye")
    assert embedded.backend.identity() != identity


def test_the_folder_can_be_moved(embedded, new_index):
    embedded.fill({"a": "rye"})
    identity, moved = embedded.backend.identity(), new_index()
    embedded.folder.rename(moved.folder)
    assert (moved.backend.identity(), moved.names("rye")) == (identity, ["a"])


def test_threads_share_a_searcher_while_the_index_changes(embedded):
    embedded.fill({"a": "rye"})
    searcher = embedded.searcher()
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda n: searcher.search(f"rye running{n} jumped{n}").total, range(400))
        for _ in range(3):
            embedded.fill({"a": "rye"})
        assert set(found) == {1}
