"""Run converters in a child process with limits of time and memory. The process is reused between documents."""

import atexit
import faulthandler
import os
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from contextlib import suppress
from importlib import import_module
from typing import IO

import msgspec

from threshr.documents.converters import TYPES, Converted, time_limit

_MODULE = "threshr.documents.converters"
_this_thread = threading.local()


def convert_in_child(type_name: str, body: bytes, content_type: str, seconds: float, megabytes: int) -> Converted:
    if seconds <= 0:
        return Converted(type_name, problem="too_slow")
    child: _Child | None = getattr(_this_thread, "child", None)
    if child is None or child.megabytes != megabytes or child.process.poll() is not None:
        if child:
            child.end()
        child = _this_thread.child = _Child(megabytes)
    timed_out = threading.Event()

    def give_up() -> None:
        timed_out.set()
        child.end()

    deadline = time.time() + seconds  # the one clock that the child, which may still be starting, is sure to share
    timer = threading.Timer(seconds, give_up)
    timer.start()
    try:
        assert child.process.stdin and child.process.stdout
        _send(child.process.stdin, (type_name, body, content_type, deadline))
        return msgspec.msgpack.decode(_receive(child.process.stdout), type=Converted)
    except (OSError, EOFError, msgspec.DecodeError):
        child.end()
        return Converted(type_name, problem="too_slow" if timed_out.is_set() else "converter_crashed")
    except BaseException:
        child.end()  # or its answer would be taken for the next document's
        raise
    finally:
        timer.cancel()


class _Child:
    def __init__(self, megabytes: int) -> None:
        self.megabytes = megabytes
        self._scratch = tempfile.mkdtemp(prefix="threshr-convert-")
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {_MODULE}.child import serve; serve({megabytes})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"TMPDIR": self._scratch, "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # so that LibreOffice, which it may start, ends with it
        )
        atexit.register(self.end)

    def end(self) -> None:
        atexit.unregister(self.end)
        if self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        shutil.rmtree(self._scratch, ignore_errors=True)


def serve(megabytes: int) -> None:
    with suppress(ValueError, OSError):  # macOS may refuse it
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes * 2**20,) * 2)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library that prints must not write into the answers
    with suppress(EOFError):
        while True:
            type_name, body, content_type, deadline = msgspec.msgpack.decode(_receive(sys.stdin.buffer))
            seconds = max(deadline - time.time(), 0)
            time_limit.set(time.monotonic() + seconds)
            faulthandler.dump_traceback_later(seconds + 5, exit=True)  # in case the parent is killed meanwhile
            _send(answers, _convert(type_name, body, content_type))
            faulthandler.cancel_dump_traceback_later()


def _convert(type_name: str, body: bytes, content_type: str) -> Converted:
    module, function = TYPES[type_name]
    convert = None
    try:
        convert = getattr(import_module(f"{_MODULE}.{module}"), function)
        converted: Converted = convert(body, content_type)
    except MemoryError:
        return Converted(type_name, problem="too_large")
    except Exception as error:
        is_our_fault = convert is None or isinstance(error, ImportError)
        converted = Converted(type_name, problem="converter_unavailable" if is_our_fault else "damaged")
        converted.error = f"{type_name} converter: {type(error).__name__}: {error}"
        converted.traceback = traceback.format_exc()
    for name in ("html", "title", "author", "published", "error", "traceback"):  # a lone surrogate could not be sent
        setattr(converted, name, getattr(converted, name).encode(errors="replace").decode())
    for part in converted.parts:
        part.name = part.name.encode(errors="replace").decode()
    return converted


def _send(pipe: IO[bytes], message: object) -> None:
    encoded = msgspec.msgpack.encode(message)
    pipe.write(len(encoded).to_bytes(8))
    pipe.write(encoded)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    head = pipe.read(8)
    if len(head) < 8:
        raise EOFError
    return pipe.read(int.from_bytes(head))
