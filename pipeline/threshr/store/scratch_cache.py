"""Bytes that a writer's processes keep for one another, in the crawl's scratch folder. Any may be gone at any time."""

import shutil
import threading
from collections import deque
from pathlib import Path

from threshr.store.files import written_aside
from threshr.store.folder import CrawlFolder

MAX_BYTES = 64 * 2**20  # of one process, which then deletes its oldest


class ScratchCache:
    """Compressed, which makes room for four times as many documents at a fiftieth of the cost of reading them."""

    _written: deque[tuple[Path, int]] = deque()
    _size = 0
    _lock = threading.Lock()

    def __init__(self, folder: CrawlFolder) -> None:
        self._path = folder.scratch / "cache"

    def get(self, name: str) -> bytes | None:
        import pyarrow as pa  # late, since a page that no crawl holds is read without it

        try:
            held = (self._path / name).read_bytes()
        except FileNotFoundError:
            return None
        return bytes(pa.decompress(held[8:], int.from_bytes(held[:8]), codec="zstd", asbytes=True))

    def clear(self) -> None:
        shutil.rmtree(self._path, ignore_errors=True)  # the next writer deletes whatever is left

    def put(self, name: str, content: bytes) -> None:
        import pyarrow as pa

        held = len(content).to_bytes(8) + pa.compress(content, codec="zstd", asbytes=True)
        with written_aside(self._path / name, durable=False) as scratch:
            scratch.write_bytes(held)
        with self._lock:
            self._written.append((self._path / name, len(held)))
            ScratchCache._size += len(held)
            while self._size > MAX_BYTES:
                oldest, size = self._written.popleft()
                oldest.unlink(missing_ok=True)
                ScratchCache._size -= size
