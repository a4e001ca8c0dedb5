"""Whole-file writes to the local disk: a reader sees all of a file or none of it."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO

from threshr.errors import UsageError


@contextmanager
def written_aside(path: Path, *, only_if_absent: bool = False, durable: bool = True) -> Iterator[Path]:
    """Yield a scratch path, and give it `path`'s name once the block has filled it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield scratch
        if durable:
            _sync(scratch)
        if only_if_absent:
            _name_if_absent(scratch, path)
        else:
            scratch.replace(path)
        if durable:
            _sync(path.parent)
    finally:
        scratch.unlink(missing_ok=True)


def _name_if_absent(scratch: Path, path: Path) -> None:
    try:
        os.link(scratch, path)
    except FileExistsError:
        raise
    except OSError:  # a file system without hard links
        from filelock import FileLock  # late, since every command loads this module

        with FileLock(path.with_name(".names.lock")):
            if path.exists():
                raise FileExistsError(path) from None
            scratch.replace(path)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def opened_for_export(target: str | Path | IO[bytes]) -> Iterator[IO[bytes]]:
    """Open a file that a user named. An old one is replaced only once the new one is whole."""
    if not isinstance(target, str | Path):
        yield target
        return
    path = Path(target)
    try:
        is_device = path.exists() and not path.is_file()
        with nullcontext(path) if is_device else written_aside(path.resolve()) as scratch, scratch.open("wb") as out:
            yield out
    except OSError as error:
        raise UsageError(f"cannot be written: {error.strerror}.", "name another file.", str(path)) from error
