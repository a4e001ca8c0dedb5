"""Commits' stamps: how long they are kept, and what a kill or damage costs."""

from datetime import UTC, datetime

import pytest

from threshr.store import commits, stamps
from threshr.store.commits import PendingCommit
from threshr.store.folder import CrawlFolder
from threshr.store.stamps import changes_seen_through, past_stamp, stamp_of
from threshr.store.tables import Tables


@pytest.fixture
def folder(new_crawl, monkeypatch):
    monkeypatch.setattr(stamps, "COMMITS_PER_FILE", 4)
    return CrawlFolder(new_crawl().folder)


def commit(folder, **changes):
    with Tables(folder, writer=True) as tables:
        return PendingCommit(tables).finish("test", **changes)


def known(folder, made):
    return [one.number for one in made if past_stamp(folder, folder.head(), one.number) == stamp_of(one)]


def test_stamps_outlive_their_commits_and_go_with_the_log(folder):
    made = [folder.head(), *(commit(folder) for _ in range(10))]
    commits.sweep(folder, -1)
    assert len(set(map(stamp_of, made))) == 11 and known(folder, made) == [one.number for one in made]
    assert past_stamp(folder, folder.head(), made[-1].number + 1) is None
    commit(folder, changes_after=9)
    assert known(folder, made) == [one.number for one in made if one.number >= 8]


def test_a_reader_saw_the_commits_that_were_visible_and_none_after(folder):
    seen = [(commit(folder), datetime.now(UTC)) for _ in range(10)]
    head = commit(folder)
    assert [changes_seen_through(folder, head, moment) for _, moment in seen] == [one.at for one, _ in seen]
    assert changes_seen_through(folder, head, head.at) == seen[-1][0].at
    for moment in (datetime.now(UTC), datetime(2000, 1, 1, tzinfo=UTC)):
        assert changes_seen_through(folder, head, moment) == moment


def test_a_commit_whose_writer_was_killed_gets_its_stamp_from_the_next(folder, monkeypatch):
    earlier = commit(folder)
    with monkeypatch.context() as patched:
        patched.setattr(commits, "keep_stamp", lambda *_: None)
        killed = commit(folder)
    moment = datetime.now(UTC)
    for head in (killed, commit(folder)):
        assert past_stamp(folder, head, killed.number) == stamp_of(killed)
        assert changes_seen_through(folder, head, moment) == earlier.at


def test_a_damaged_file_vouches_for_no_commit_and_is_written_anew(folder, caplog):
    made = [commit(folder) for _ in range(2)]
    for name in folder.storage.names("state/stamps"):
        folder.storage.write(name, b"{")
    assert known(folder, made) == [made[-1].number] and "is damaged" in caplog.text
    made.append(commit(folder))
    assert known(folder, made) == [one.number for one in made[1:]]
