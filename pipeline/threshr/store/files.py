"""Whole-file writes: a reader sees all of a file or none of it."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO

from threshr.errors import UsageError


@contextmanager
def written_aside(path: Path, *, only_if_absent: bool = False) -> Iterator[Path]:
    """Yield a scratch path, and give it `path`'s name once the block has filled it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield scratch
        _sync(scratch)
        if only_if_absent:
            link_or_copy(scratch, path)
        else:
            scratch.replace(path)
        _sync(path.parent)
    finally:
        scratch.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes, *, only_if_absent: bool = False) -> None:
    with written_aside(path, only_if_absent=only_if_absent) as scratch:
        scratch.write_bytes(content)


def link_or_copy(source: Path, target: Path) -> None:
    """Raises FileExistsError if `target` is there."""
    try:
        os.link(source, target)
    except OSError:  # also a file system without hard links
        if target.exists():
            raise FileExistsError(target) from None
        with written_aside(target) as scratch:
            shutil.copyfile(source, scratch)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _sync(path: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def opened_for_export(target: str | Path | IO[bytes]) -> Iterator[IO[bytes]]:
    """A file that a user named is replaced only once the new one is whole."""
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
