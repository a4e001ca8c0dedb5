"""What a lease promises, in a folder and in S3 alike."""

import json
import os
import shutil
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from sites import wait_until
from threshr import CrawlBusyError
from threshr.store import lease, partitions
from threshr.store.lease import Lease, LeaseBusy, current_holder, hold_lease, is_held_by, release_lease
from threshr.store.partitions import Checkpoint, last_checkpoint, new_attempt
from threshr.store.segments import Segment

HOLD = "with lease.hold_lease(folder): print(); input()"
CONTAINER = ["unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc", "--kill-child"]


def is_free(folder, owner=""):
    with suppress(CrawlBusyError), hold_lease(folder, owner):
        return True
    return False


def freeze(process):
    process.send_signal(signal.SIGSTOP)
    wait_until(lambda: psutil.Process(process.pid).status() == psutil.STATUS_STOPPED)


def test_the_lease_has_one_holder_and_is_free_as_soon_as_that_is_killed(folder, elsewhere):
    holder = elsewhere(HOLD)
    holder.stdout.readline()
    with pytest.raises(CrawlBusyError, match=f"being written by process {holder.pid}"), hold_lease(folder):
        pass
    holder.kill()
    os.waitid(os.P_PID, holder.pid, os.WEXITED | os.WNOWAIT)  # its parent need not have collected it
    assert current_holder(folder) is None
    with hold_lease(folder):
        assert current_holder(folder).pid == os.getpid() and not is_free(folder)
    assert current_holder(folder) is None and len(folder.storage.names("leases/crawl")) == 1


def test_a_container_of_the_same_host_name_does_not_take_a_live_writer_for_dead(folder, elsewhere):
    if not shutil.which("unshare") or subprocess.run([*CONTAINER, "true"]).returncode:
        pytest.skip("this system gives a user no PID namespace")
    with hold_lease(folder):
        said = elsewhere("print(lease.current_holder(folder))", under=CONTAINER).communicate()[0]
    assert said == f"process {os.getpid()} on {socket.gethostname()}\n"


def test_a_writer_on_another_machine_keeps_the_lease_until_it_is_silent_and_can_then_change_nothing(
    folder, elsewhere, monkeypatch
):
    monkeypatch.setattr(lease, "SILENCE_SECONDS", 3)
    writer = elsewhere("""
lease.SILENCE_SECONDS, lease._process_table = 3, lambda: "another"
def fill():
    with storage.writing("kept.json") as scratch:
        scratch.write_bytes(b"3")
with lease.hold_lease(folder):
    storage.write("kept.json", b"1")
    print(); input()
    for change in (lambda: storage.write("kept.json", b"2"), fill, lambda: storage.delete("kept.json")):
        try:
            change()
        except lease.CrawlBusyError as error:
            print(error)
""")
    writer.stdout.readline()
    claimed = folder.storage.files("leases/crawl")
    wait_until(lambda: folder.storage.files("leases/crawl") != claimed)
    with monkeypatch.context() as patched:  # a busy machine must not pass for a silent one
        patched.setattr(lease, "SILENCE_SECONDS", 60)
        with pytest.raises(CrawlBusyError, match="ends within 60 seconds"), hold_lease(folder):
            pass
    freeze(writer)
    wait_until(lambda: not current_holder(folder))
    with hold_lease(folder):
        writer.send_signal(signal.SIGCONT)
        assert writer.communicate("\n")[0].count("taken over") == 3
        assert current_holder(folder).pid == os.getpid() and folder.storage.read("kept.json") == b"1"


def test_a_suspended_writer_on_this_machine_keeps_the_lease(folder, elsewhere, monkeypatch):
    writer = elsewhere(HOLD)
    writer.stdout.readline()
    freeze(writer)
    monkeypatch.setattr(lease, "SILENCE_SECONDS", 1e-9)
    assert not is_free(folder)


def test_a_named_owner_keeps_the_lease_between_its_tasks(folder, monkeypatch):
    assert is_free(folder, "a run") and is_free(folder, "a run") and is_held_by(folder, "a run")
    release_lease(folder, "another run")
    assert not is_free(folder) and not is_free(folder, "another run") and str(current_holder(folder)) == "a run"
    release_lease(folder, "a run")
    assert not is_held_by(folder, "a run") and is_free(folder, "another run")
    monkeypatch.setattr(lease, "BETWEEN_TASKS_SECONDS", 0)
    assert is_free(folder)


def test_a_named_owner_that_fails_or_is_released_mid_task_keeps_the_lease_only_for_that_task(folder):
    with suppress(ZeroDivisionError), hold_lease(folder, "a run"):
        raise ZeroDivisionError
    assert is_free(folder)
    with hold_lease(folder, "a run"):
        release_lease(folder, "a run")
        assert not is_free(folder) and not is_free(folder, "a run")
    assert is_free(folder)


def test_releasing_a_killed_task_frees_the_lease_for_every_machine(folder, elsewhere, monkeypatch):
    task = elsewhere("with lease.hold_lease(folder, 'a run'): print(); input()")
    task.stdout.readline()
    task.kill()
    task.wait()
    assert is_held_by(folder, "a run")
    release_lease(folder, "a run")
    monkeypatch.setattr(lease, "_process_table", lambda: "another")
    assert is_free(folder)


def test_a_claim_that_a_crash_cut_or_an_earlier_release_left_blocks_nobody(folder):
    left = {"machine": "elsewhere", "pid": 1, "owner": "a run", "is_between_tasks": True, "token": "1"}
    for name in ("lease.json", "lease.lock"):
        folder.storage.write(name, json.dumps(left).encode())
    folder.storage.write("leases/crawl/7.json", b'{"holder": {"mach')
    assert is_free(folder)


def test_a_holder_that_renews_just_as_it_is_taken_for_dead_keeps_the_lease(storage, monkeypatch):
    holder, rival = Lease(storage, "a"), Lease(storage, "a", silence_seconds=1e-9)
    claim = rival._write

    def renew_and_then_claim(*given, **options):
        holder._renew()
        rival._silence_seconds = 60
        claim(*given, **options)

    monkeypatch.setattr(rival, "_write", renew_and_then_claim)
    with holder.held(), pytest.raises(LeaseBusy), rival.held(wait=False):
        pass


def test_changes_under_a_lease_are_never_lost(storage, elsewhere):
    storage.write("count.json", b"")
    add = "with lease.Lease(storage, 'a').held(): storage.write('count.json', storage.read('count.json') + b'x')"
    processes = [elsewhere(f"for _ in range(10):\n {add}") for _ in range(2)]

    def add_here(_):
        with Lease(storage, "a").held():
            storage.write("count.json", storage.read("count.json") + b"x")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_here, range(20)))
    assert [process.wait() for process in processes] == [0, 0] and storage.read("count.json") == b"x" * 40


@pytest.mark.parametrize("is_round_gone", [False, True])
def test_a_frozen_try_is_replaced_knows_it_and_overwrites_nothing(folder, elsewhere, monkeypatch, is_round_gone):
    monkeypatch.setattr(partitions, "WORKER_SILENCE_SECONDS", 2)
    frozen = elsewhere("""
from threshr.store import partitions, segments
partitions.WORKER_SILENCE_SECONDS = 1
with partitions.new_attempt(segments.Segment(folder, 1), 0) as attempt:
    attempt.save(partitions.Checkpoint(answered=1))
    print(); input()
    print(attempt.lease.is_lost())
    attempt.save(partitions.Checkpoint(answered=2))
""")
    frozen.stdout.readline()
    freeze(frozen)
    with new_attempt(segment := Segment(folder, 1), 0) as attempt:
        assert last_checkpoint(segment, 0).answered == 1
        attempt.save(Checkpoint(answered=9))
    if is_round_gone:
        segment.discard()
    frozen.send_signal(signal.SIGCONT)
    assert frozen.communicate("\n")[0] == "True\n"
    assert is_round_gone or last_checkpoint(segment, 0).answered == 9


def test_a_try_goes_on_from_the_checkpoints_of_format_2(folder):
    segment = Segment(folder, 1)
    for number in range(4):  # the first and the last were killed before they had saved
        segment.write_record(f"partition-0.try-{number}.claim", True)
    for number in (1, 2):
        segment.write_record(f"partition-0.try-{number}.checkpoint", {"answered": number})
    with new_attempt(segment, 0) as attempt:
        assert last_checkpoint(segment, 0).answered == 2
        attempt.save(Checkpoint(answered=3))
    assert last_checkpoint(segment, 0).answered == 3 and last_checkpoint(segment, 1) is None
