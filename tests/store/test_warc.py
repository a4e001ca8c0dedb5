import gzip
import io
from datetime import UTC, datetime

import brotli
import pytest
from warcio import ArchiveIterator

from threshr import UsageError
from threshr.store.warc import COLUMNS, write_warc
from threshr.store.warc_reading import read_warc

PAGE = b"<p>Rye is tall.</p>"


def record(block, kind="response", extra=""):
    head = f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Target-URI: http://farm.test/\r\n{extra}"
    return f"{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def response(body, header="Server: a", **options):
    return record(f"HTTP/1.1 200 OK\r\n{header}\r\n\r\n".encode() + body, **options)


def bodies(tmp_path, content):
    (tmp_path / "a.warc").write_bytes(content)
    return [body for _, _, body in read_warc(tmp_path / "a.warc", 1000)]


@pytest.mark.parametrize(
    "pack", [b"".join, lambda all: gzip.compress(b"".join(all)), lambda all: b"".join(map(gzip.compress, all))]
)
def test_every_way_of_storing_a_page_is_read(tmp_path, pack):
    records = [
        response(brotli.compress(PAGE), "Content-Encoding: br"),
        response(gzip.compress(PAGE), "Content-Encoding: GZIP"),
        response(PAGE, "Content-Encoding: gzip"),
        response(b"13\r\n" + PAGE + b"\r\n0\r\n\r\n", "Transfer-Encoding: Chunked"),
        response(PAGE, "Transfer-Encoding: chunked"),
        record(PAGE, "resource", "Content-Type: text/html\r\n"),
    ]
    assert bodies(tmp_path, pack(records)) == [PAGE] * len(records)


def test_pages_that_are_left_out_are_counted(tmp_path, caplog):
    bomb = response(brotli.compress(bytes(10**6)), "Content-Encoding: br")
    cut = response(PAGE, extra="WARC-Truncated: length\r\n")
    assert bodies(tmp_path, cut + cut + bomb + response(b"\xff" * 9, "Content-Encoding: br") + response(PAGE)) == [PAGE]
    assert "2 truncated by the archive's maker; 1 larger than fetch.max_bytes; 1 with damaged" in caplog.text


@pytest.mark.parametrize(("pack", "trailer"), [(bytes, 4), (gzip.compress, 0)])
def test_a_file_that_is_cut_anywhere_in_a_record_is_refused(tmp_path, pack, trailer):
    one = pack(response(PAGE))
    for size in range(1, len(one) - trailer):
        with pytest.raises(UsageError, match="is cut off or damaged"):
            bodies(tmp_path, one + one[:size])
    with pytest.raises(UsageError, match="is not a WARC file"):
        bodies(tmp_path, pack(PAGE))


@pytest.mark.parametrize("lines", [1, 5])
def test_a_page_whose_lines_look_like_those_of_an_arc_file_is_no_warc(tmp_path, capsys, lines):
    with pytest.raises(UsageError, match="is not a WARC file"):
        bodies(tmp_path, b'<html lang="en" dir="ltr" class="no-js" id="top">\n' * lines)
    assert not capsys.readouterr().err


def test_a_redirect_is_written_without_a_body():
    location = {"name": "Location", "value": "/blé?a=%20".encode().decode("latin-1")}
    row = dict.fromkeys(COLUMNS) | {"url": "http://farm.test/old", "fetched_at": datetime.now(UTC)}
    write_warc([row | {"http_status": 301, "headers": [location], "request_headers": []}], out := io.BytesIO())
    out.seek(0)
    [head] = [one.http_headers for one in ArchiveIterator(out, check_digests="raise") if one.rec_type == "response"]
    assert (head.statusline, head["Location"]) == ("301 Moved Permanently", "/bl%C3%A9?a=%20")
