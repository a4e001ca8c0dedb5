"""What the storage interface promises, of a folder and of S3 alike."""

import errno
import os
import pathlib
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from threshr import UsageError
from threshr.store.folder import CrawlFolder
from threshr.store.lease import hold_lease
from threshr.store.location import S3Url, location_of

ODD_NAME = "segments/segment=1/a b+c%20é&?.json"


@pytest.mark.parametrize("name", ["top.json", "state/latest.json", "state/gen=1/table.parquet", ODD_NAME])
def test_a_file_is_written_replaced_and_deleted(storage, name):
    assert storage.info(name) is None and not storage.local_path(name).exists()
    storage.write(name, b"one")
    first = storage.info(name)
    assert (storage.read(name), storage.local_path(name).read_bytes(), first.size) == (b"one", b"one", 3)
    assert storage.info(name) == first and storage.names("") == [name]
    storage.write(name, b"")
    assert storage.read(name) == storage.local_path(name).read_bytes() == b"" and storage.info(name) != first
    storage.delete(name, "never/there.json", "nor/here")
    assert storage.names("") == [] and not storage.local_path(name).exists()
    with pytest.raises(FileNotFoundError):
        storage.read(name)


def test_a_folder_is_listed_and_deleted_without_its_namesakes(storage):
    names = ["a.json", "segments/segment=1/x/a.json", "segments/segment=10/a.json", "state/a.json", "state/gen=1/a.b"]
    for name in names:
        storage.write(name, b"x")
    assert storage.names("segments/segment=1") == names[1:2] and storage.names("state") == names[3:]
    assert storage.folders() == ["segments", "state"]
    storage.delete("segments/segment=1", "state")
    assert storage.names("") == [names[0], names[2]]


def test_more_files_than_one_page_of_a_listing_holds(storage):
    names = [f"commits/{number:04}.json" for number in range(1010)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: storage.write(name, b"", durable=False), names))
    assert storage.names("commits") == names
    storage.delete("commits")
    assert storage.names("") == []


def test_a_file_that_is_being_filled_is_stored_whole_or_not_at_all(storage):
    with suppress(ZeroDivisionError), storage.writing("a.parquet") as scratch:
        scratch.write_bytes(b"half")
        raise ZeroDivisionError
    assert storage.names("") == []
    with storage.writing("a.parquet") as scratch:
        scratch.write_bytes(b"whole")
        assert storage.info("a.parquet") is None
    storage.drop_copy("a.parquet")
    assert storage.local_path("a.parquet").read_bytes() == b"whole"


def test_of_racing_writers_one_wins(storage):
    def claim(name, content):
        with suppress(FileExistsError):
            storage.write(name, content, only_if_absent=True)
            return content

    # All races at once, since SeaweedFS has a put wait two seconds for another of the same name.
    with ThreadPoolExecutor(40) as pool:
        races = {f"commits/{race}.json": [bytes([n]) for n in range(4)] for race in range(10)}
        claims = {name: pool.map(claim, [name] * 4, contents) for name, contents in races.items()}
        for name, winners in claims.items():
            assert list(filter(None, winners)) == [storage.read(name)]


def test_what_another_process_did_is_seen_at_once(storage, elsewhere):
    storage.write("a.json", b"old")
    storage.write("b.json", b"old")
    assert storage.local_path("a.json").read_bytes() == storage.local_path("b.json").read_bytes() == b"old"
    elsewhere("storage.write('a.json', b'new'); storage.delete('b.json')").communicate()
    assert storage.local_path("a.json").read_bytes() == b"new" and not storage.local_path("b.json").exists()


def test_the_writer_sees_its_own_records_and_those_of_its_tasks(folder, storage, elsewhere):
    own, records = "commits/1.json", "segments/segment=1/round"
    others = [f"{records}/stop.json", f"{records}/partition-0.answered.json", "paused.json"]
    with hold_lease(folder):
        assert not any(map(storage.info, [own, *others]))
        storage.write(own, b"1")
        elsewhere(f"for name in {others}: storage.write(name, b'1')").wait()
        assert [storage.read(name) for name in (own, *others)] == [b"1"] * 4
        storage.delete("commits")
        assert storage.info(own) is None
    elsewhere(f"storage.write({own!r}, b'2')").wait()
    assert storage.read(own) == b"2"


def test_of_racing_writers_one_wins_on_a_disk_without_hard_links(tmp_path, monkeypatch):
    both_have_looked, replace = threading.Barrier(2), pathlib.Path.replace

    def refuse(*_):
        raise OSError(errno.EPERM, "no hard links")

    def replace_late(scratch, path):
        with suppress(threading.BrokenBarrierError):
            both_have_looked.wait(0.3)
        return replace(scratch, path)

    monkeypatch.setattr(os, "link", refuse)
    monkeypatch.setattr(pathlib.Path, "replace", replace_late)
    storage = CrawlFolder(tmp_path).storage
    with ThreadPoolExecutor(2) as pool:
        writes = [pool.submit(storage.write, "a.json", b"", only_if_absent=True) for _ in range(2)]
    assert {type(write.exception()) for write in writes} == {type(None), FileExistsError}


@pytest.mark.parametrize("typed", ["s3://my.bucket/a/b", "S3://my.bucket//a/b/", "s3:/my.bucket/a/./b"])
def test_a_url_is_read_however_it_is_typed(typed):
    assert location_of(typed) == S3Url("my.bucket", "a/b")


@pytest.mark.parametrize("typed", ["s3://", "s3://a b/c", "s3://a/../c", "s3://a/" + "c" * 600, "gs://a/c", "http://a"])
def test_another_url_is_not_taken_for_a_folder(typed):
    with pytest.raises(UsageError, match="cannot be kept at"):
        location_of(typed)
