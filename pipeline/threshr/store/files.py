"""Whole-file writes to the local disk: a reader sees all of a file or none of it."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO

from threshr.errors import UsageError


@contextmanager
def written_aside(
    path: Path, *, only_if_absent: bool = False, durable: bool = True, scratch_folder: Path | None = None
) -> Iterator[Path]:
    """Yield a scratch path, and give it `path`'s name once the block has filled it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = (scratch_folder or path.parent) / f".{uuid.uuid4().hex}.tmp"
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


def remove_scratch(folder: Path) -> None:
    """Remove what killed writers left in a folder that nothing is writing to."""
    for scratch in folder.glob(f".{'[0-9a-f]' * 32}.tmp"):
        scratch.unlink()


def _name_if_absent(scratch: Path, path: Path) -> None:
    try:
        os.link(scratch, path)
    except FileExistsError:
        raise
    except OSError:  # a file system without hard links
        from filelock import FileLock  # late, since every command loads this module

        with FileLock(scratch.with_name(".names.lock")):
            if path.exists():
                raise FileExistsError(path) from None
            scratch.replace(path)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def names_folder(target: str | Path | IO[bytes]) -> bool:
    """Whether a user means a folder: one that exists, or a name that ends in a separator, which only a `str` keeps."""
    if not isinstance(target, str | Path):
        return False
    if not target:  # as from a variable that is not set. `Path` would make it the working folder
        raise UsageError("the output's name is empty.", "name a file or a folder.")
    try:
        is_spelt_so, path = str(target).endswith((os.sep, f"{os.sep}.")), Path(target)
        if is_spelt_so and path.exists() and not path.is_dir():
            raise UsageError("is a file, not a folder.", "name another folder, or remove the file.", str(path))
        return is_spelt_so or path.is_dir()
    except OSError as error:
        raise UsageError(f"cannot be written: {error.strerror}.", "name another file.", str(target)) from error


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
