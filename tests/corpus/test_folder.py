"""A folder with a file for each page follows the crawl, and nothing of the user's is lost."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

from sites import article, cli, prose
from threshr import Crawl, UsageError
from threshr.store.export_folder import STATE, opened_folder

KILLED = """
import itertools, os, sys
from threshr.store.export_folder import opened_folder
steps = itertools.count()
def kill(event, _):
    if event in ("open", "os.mkdir", "os.rename", "os.link", "os.remove", "os.rmdir") and next(steps) == step:
        os._exit(9)
for step in range(100):
    if not (child := os.fork()):
        sys.addaudithook(kill)
        with opened_folder(f"{sys.argv[1]}/{step}") as folder:
            folder.write("https://a.test/one", b"second")
            folder.write("https://a.test/new/deep/page", b"second")
            list(folder.remove_others(["a.test"]))
        os._exit(0)
    if not os.waitpid(child, 0)[1]:
        sys.exit(print(step))
"""


def sync(root, pages):
    with opened_folder(root) as folder:
        handled = [folder.write(f"https://a.test/{path}", text.encode()) for path, text in pages.items()]
        handled += folder.remove_others(["a.test"])
    return {file.name.removeprefix("a.test/"): file.outcome for file in handled}


def tree(root):
    paths = (path for path in root.rglob("*") if STATE not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_text() if path.is_file() else None for path in paths}


def add(crawl, *urls, seed=""):
    file = crawl.folder.with_suffix(".jsonl")
    file.write_text("\n".join(json.dumps({"id": url, "title": url, "text": prose(url + seed)}) for url in urls))
    crawl.add(file)
    return crawl


@pytest.fixture(scope="module")
def crawl(slow, tmp_path_factory):
    empty = Crawl.create(tmp_path_factory.mktemp("folder") / "crawl")
    return add(empty, "https://a.test/rye", "https://a.test/old/oats", "note")


def test_each_file_is_its_page_as_the_one_stream_has_it(crawl, tmp_path):
    said = cli("export", "-o", f"{tmp_path}/pages/", "--dir", crawl.folder).stderr
    assert f"Exported 3 pages to {tmp_path}/pages/: 3 written, 0 unchanged, 0 removed." in said
    files = {name: text for name, text in tree(tmp_path / "pages").items() if text}
    assert files.keys() == {"a.test/rye.md", "a.test/old/oats.md", "doc/note.md"}
    stream = cli("export", "--format", "markdown", "--dir", crawl.folder).stdout
    assert all(text in stream for text in files.values()) and sum(map(len, files.values())) == len(stream)


def test_a_narrower_export_removes_the_rest_and_says_so(crawl, tmp_path):
    assert crawl.export(tmp_path) == 3
    os.utime(tmp_path / "a.test/rye.md", (1, 1))
    (tmp_path / "a.test/rye.md.bak").write_text("mine")
    said = cli("export", "-o", tmp_path, "--where", "url like '%rye'", "--dir", crawl.folder).stderr
    assert "Removed a.test/old/oats.md" in said and "0 written, 1 unchanged, 2 removed." in said
    assert tree(tmp_path).keys() == {"a.test", "a.test/rye.md", "a.test/rye.md.bak"}
    assert (tmp_path / "a.test/rye.md").stat().st_mtime == 1


def test_another_crawl_replaces_only_the_files_of_its_own_hosts(crawl, new_crawl, tmp_path):
    other, out, told = add(new_crawl(), "https://b.test/", "https://a.test/rye", seed="2"), f"{tmp_path}/out/", {}
    crawl.export(out)
    assert other.export(out, on_file=told.__setitem__) == 2
    assert told == {"b.test/index.md": "written", "a.test/rye.md": "written", "a.test/old/oats.md": "removed"}
    other.remove(["https://b.test/"])
    other.compact()
    other.export(out)
    assert tree(tmp_path / "out").keys() == {"a.test", "a.test/rye.md", "doc", "doc/note.md"}


def test_an_edited_file_is_kept_with_a_warning(crawl, tmp_path):
    crawl.export(tmp_path)
    (tmp_path / "doc/note.md").write_text("edited")
    said = cli("export", "-o", tmp_path, "--dir", crawl.folder).stderr
    assert "doc/note.md was edited" in said and "0 written, 2 unchanged, 0 removed, 1 kept as yours." in said
    assert (tmp_path / "doc/note.md").read_text() == "edited"


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"format": "jsonl"}, "-o .*pages.jsonl"),
        ({"format": "llms-txt", "full": True}, "-o .*llms-full.txt"),
        ({"chunk_words": 50}, "--chunks"),
        ({"table": "lamps"}, "--table"),
        ({"fields": "title"}, "--fields"),
        ({"cursor": "start"}, "--cursor"),
        ({"where": "no such"}, "condition"),
    ],
)
def test_what_does_not_go_with_a_folder_is_refused_before_it_is_made(crawl, tmp_path, options, error):
    with pytest.raises(UsageError, match=error):
        crawl.export(f"{tmp_path}/out/", **options)
    assert tree(tmp_path) == {}


def test_a_name_that_can_be_no_folder_is_refused(crawl, tmp_path):
    (tmp_path / "file").write_text("mine")
    for name, error in {f"{tmp_path}/file/": "is a file", f"{tmp_path}/file/a/": "cannot be", "": "empty"}.items():
        with pytest.raises(UsageError, match=error):
            crawl.export(name)
    assert tree(tmp_path) == {"file": "mine"}


def test_pages_are_held_one_at_a_time(new_crawl, tmp_path):
    crawl, books = new_crawl(), [{"id": number, "text": prose(number, 400) * 40} for number in range(40)]
    (tmp_path / "books.jsonl").write_text("\n".join(map(json.dumps, books)))
    crawl.add(tmp_path / "books.jsonl")
    crawl.export(os.devnull, "llms-txt")  # so that imports do not count
    ways = {"pages/": {}, "full": {"format": "llms-txt", "full": True}, "lines": {"fields": "markdown"}}
    for name, options in ways.items():
        peaks = []
        for turn in "ab":  # in one of them, Python may enlarge its table of interned strings by megabytes
            tracemalloc.start()
            count = crawl.export(f"{tmp_path}/{turn}-{name}", **options)
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
        assert count == 40 and min(peaks) < sum(len(book["text"]) for book in books) / 2, name


def test_clean_writes_a_folder_but_not_into_its_source(slow, tmp_path):
    (source := tmp_path / "site").mkdir()
    (source / "rye.html").write_text(article("rye"))
    assert "lies in" in cli("clean", source, "-o", f"{source}/out/", status=2).stderr
    assert "1 written" in cli("clean", source, "--base-url", "a.test", "-o", f"{tmp_path}/out/").stderr
    assert "# On rye" in (tmp_path / "out/a.test/rye.html.md").read_text()


def test_clean_points_a_url_to_read():
    assert "`threshr read https://a.test/rye`" in cli("clean", "https://a.test/rye", status=2).stderr


def test_the_users_files_and_folders_stay(tmp_path):
    (tmp_path / "a.test/made/taken.md").mkdir(parents=True)
    (tmp_path / "a.test/empty").mkdir()
    (tmp_path / "a.test/own.md").write_text("mine")
    (tmp_path / "a.test/file").write_text("mine")
    before = tree(tmp_path)
    told = sync(tmp_path, dict.fromkeys(["own", "made/taken", "file/under", "empty/page", "new/edited"], "page"))
    assert list(told.values()) == ["kept", "kept", "kept", "written", "written"]
    (tmp_path / "a.test/new/edited.md").write_text("edited")
    assert sync(tmp_path, {}) == {"empty/page.md": "removed", "new/edited.md": "kept"}
    assert tree(tmp_path) == before | {"a.test/new": None, "a.test/new/edited.md": "edited"}
    (tmp_path / "a.test/new/edited.md").unlink()
    assert sync(tmp_path, {}) == {} and tree(tmp_path) == before


def test_no_link_is_followed(tmp_path):
    root, outside, pages = tmp_path / "out", tmp_path / "outside", dict.fromkeys(["in/one", "in/two", "three"], "old")
    sync(root, pages)
    (root / "a.test/in").rename(outside)
    (root / "a.test/in").symlink_to(outside)
    (root / "a.test/three.md").unlink()
    (root / "a.test/three.md").symlink_to(outside / "one.md")
    assert set(sync(root, dict.fromkeys(["in/one", "in/new", "three"], "new")).values()) == {"kept"}
    sync(root, {})
    assert tree(outside) == {"one.md": "old", "two.md": "old"} and (root / "a.test/three.md").is_symlink()


@pytest.mark.parametrize("name", [STATE, f"{STATE}/record", f"{STATE}/lock"])
def test_a_link_in_place_of_the_record_is_refused(tmp_path, name):
    (outside := tmp_path / "outside").mkdir()
    (outside / "mine").write_text("mine")
    (link := tmp_path / "out" / name).parent.mkdir(parents=True)
    link.symlink_to(outside if name == STATE else outside / "mine")
    with pytest.raises(UsageError, match="is a link"):
        sync(tmp_path / "out", {"one": "page"})
    assert tree(outside) == {"mine": "mine"}


@pytest.mark.parametrize("name", ["a.test/../../mine.md", "{}/mine.md", "a.test/mine.txt", "a.test/\0.md", ""])
def test_a_record_that_names_what_no_export_writes_is_refused(tmp_path, name):
    root = tmp_path / "out"
    sync(root, {"one": "page", "two": "page"})
    (tmp_path / "mine.md").write_text("mine")
    before = tree(tmp_path)
    (root / STATE / "record").write_text(f"{hashlib.sha256(b'mine').hexdigest()} {name.format(tmp_path)}\n")
    with pytest.raises(UsageError, match="record:1"):
        sync(root, {})
    assert tree(tmp_path) == before
    (root / STATE / "record").unlink()
    assert sync(root, {"one": "page", "two": "new"}) == {"one.md": "unchanged", "two.md": "kept"}
    assert sync(root, {}) == {"one.md": "removed"}


def test_two_exports_do_not_write_at_once(tmp_path):
    with opened_folder(tmp_path), pytest.raises(UsageError, match="another export"):
        sync(tmp_path, {})


def test_a_power_cut_leaves_no_file_that_passes_for_an_edited_one(tmp_path, monkeypatch):
    sync(tmp_path, {"one": "first"})
    on_disk, record, fsync = {}, tmp_path / STATE / "record", os.fsync

    def note_and_sync(descriptor):
        about = os.fstat(descriptor)
        fsync(descriptor)
        on_disk[about.st_ino] = max(about.st_size, on_disk.get(about.st_ino, 0))

    def checked(name_it):
        def name(scratch, path):
            digest = hashlib.sha256(scratch.read_bytes()).hexdigest().encode()
            assert on_disk.get(scratch.stat().st_ino) == scratch.stat().st_size
            assert path == record or digest in record.read_bytes()[: on_disk[record.stat().st_ino]]
            name_it(scratch, path)

        return name

    monkeypatch.setattr(os, "fsync", note_and_sync)
    monkeypatch.setattr(os, "link", checked(os.link))
    monkeypatch.setattr(Path, "replace", checked(Path.replace))
    assert sync(tmp_path, {"one": "second", "two": "third!"}) == {"one.md": "written", "two.md": "written"}
    assert (tmp_path / "a.test").stat().st_ino in on_disk


def test_a_run_that_is_killed_at_any_step_is_put_right_by_the_next(tmp_path):
    sync(tmp_path / "first", {"one": "first", "old/page": "first"})
    with (tmp_path / "first" / STATE / "record").open("a") as record:
        record.write("0123")  # a line that was cut short
    for step in range(100):
        shutil.copytree(tmp_path / "first", tmp_path / str(step))
    steps = int(subprocess.check_output([sys.executable, "-c", KILLED, tmp_path]))
    assert steps > 15
    for root in (tmp_path / str(step) for step in range(steps)):
        assert "kept" not in sync(root, {"one": "third"}).values()
        assert tree(root) == {"a.test": None, "a.test/one.md": "third"}
        assert {path.name for path in (root / STATE).iterdir()} <= {"record", "lock"}
