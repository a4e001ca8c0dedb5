"""Read the pages in a WARC file."""

import gzip
import io
import logging
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import urllib3
from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParser

from threshr.errors import UsageError

log = logging.getLogger(__name__)

SavedPage = tuple[str, list[tuple[str, str]], bytes]
_MAX_HEAD_BYTES = 256 * 1024
_READ_BYTES = 2**20
_GZIP_MAGIC = b"\x1f\x8b"


class _SkippedError(Exception):
    """A record holds a page that cannot be used. The message says why."""


class _DamagedError(Exception):
    pass


class _Gunzipped(gzip.GzipFile):
    """Reads any number of gzip members. warcio wants one for each record, and takes an EOFError for a clean end."""

    def read(self, size: int | None = -1) -> bytes:
        try:
            return super().read(size)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise _DamagedError from error


def read_warc(path: Path, max_bytes: int) -> Iterator[SavedPage]:
    """Yield the URL, headers and decoded body of each whole page. Those left out are counted in a logged warning."""
    skipped: Counter[str] = Counter()
    count = 0
    try:
        with path.open("rb") as file:
            stream = _Gunzipped(fileobj=file) if file.peek(2).startswith(_GZIP_MAGIC) else file
            for record in WARCIterator(stream, no_record_parse=True):
                block = _block(record, max_bytes + _MAX_HEAD_BYTES)
                count += 1
                try:
                    if page := _page(record, block, max_bytes):
                        yield page
                except _SkippedError as skip:
                    skipped[str(skip)] += 1
    except (ArchiveLoadFailed, _DamagedError) as error:
        if not count and isinstance(error, ArchiveLoadFailed):
            raise UsageError("is not a WARC file.", "name a .warc or .warc.gz file, or a folder.", str(path)) from None
        raise UsageError(f"is cut off or damaged after record {count:,}.", "copy it again, whole.", str(path)) from None
    except OSError as error:
        raise UsageError(f"cannot be read: {error.strerror}.", "check the path.", str(path)) from error
    if skipped:
        log.warning("%s: records left out: %s.", path, "; ".join(f"{n:,} {why}" for why, n in skipped.most_common()))


def _block(record: Any, max_bytes: int) -> bytes | None:
    """Read the record to its end, to check that it is all there. Return None if it is too large to keep."""
    if not record.rec_headers.get_header("Content-Length", "").isdigit():
        raise _DamagedError
    parts, size = [], 0
    while part := record.raw_stream.read(_READ_BYTES):
        if (size := size + len(part)) <= max_bytes:
            parts.append(part)
    if size < record.length:
        raise _DamagedError
    return b"".join(parts) if size <= max_bytes else None


def _page(record: Any, block: bytes | None, max_bytes: int) -> SavedPage | None:
    url = record.rec_headers.get_header("WARC-Target-URI", "").strip("<>")
    if record.rec_type not in ("response", "resource", "revisit") or not url.lower().startswith(("http:", "https:")):
        return None
    if record.rec_type == "revisit":
        raise _SkippedError("that only refer to an earlier record")
    if record.rec_headers.get_header("WARC-Truncated") or record.rec_headers.get_header("WARC-Segment-Number"):
        raise _SkippedError("truncated by the archive's maker")
    if block is None:
        raise _SkippedError("larger than fetch.max_bytes")
    if not block:
        raise _SkippedError("empty")
    if record.rec_type == "resource":
        headers, body = [("Content-Type", record.content_type or "")], block
    else:
        head = StatusAndHeadersParser([], verify=False).parse(rest := io.BytesIO(block))
        if head.get_statuscode() != "200":
            return None
        headers = head.headers
        is_chunked = "chunked" in head.get_header("transfer-encoding", "").lower()
        encoded = (ChunkedDataReader(rest) if is_chunked else rest).read()
        length = head.get_header("content-length", "")[:18]
        if not is_chunked and length.isdecimal() and len(encoded) < int(length):
            raise _SkippedError("truncated by the archive's maker")
        body = _decoded(encoded, head.get_header("content-encoding", "").lower(), max_bytes)
    if len(body) > max_bytes:
        raise _SkippedError("larger than fetch.max_bytes")
    if not body:
        raise _SkippedError("empty")
    return url, headers, body


def _decoded(body: bytes, encoding: str, max_bytes: int) -> bytes:
    """Undo the content encoding as a fetch does, stopping one byte past the limit."""
    if encoding == "zstd" and encoding not in urllib3.HTTPResponse.CONTENT_DECODERS:
        raise _SkippedError("compressed with zstd")
    response = urllib3.HTTPResponse(io.BytesIO(body), {"content-encoding": encoding}, preload_content=False)
    try:
        return response.read(max_bytes + 1, decode_content=True)
    except urllib3.exceptions.DecodeError:
        # Some archivers store the decoded body under the original headers.
        if body.lstrip().startswith(b"<") or ("gzip" in encoding and not body.startswith(_GZIP_MAGIC)):
            return body
        raise _SkippedError("with damaged compression") from None
