"""Write responses as a WARC file."""

import io
import string
from collections.abc import Iterable
from http.client import responses as phrases
from importlib.metadata import version
from typing import IO, Any
from urllib.parse import quote

from warcio import StatusAndHeaders, WARCWriter

from threshr.records.headers import header_url

COLUMNS = [
    "url",
    "fetched_at",
    "address",
    "request_headers",
    "http_version",
    "http_status",
    "http_reason",
    "headers",
    "body",
]
_ENCODING_HEADERS = ("content-encoding", "transfer-encoding", "content-length")  # bodies are stored decoded


def write_warc(responses: Iterable[dict[str, Any]], out: IO[bytes]) -> None:
    """Write gzipped WARC 1.1: a response record and a request record for each row. A redirect's has no body."""
    writer = WARCWriter(out, gzip=True, warc_version="1.1")
    writer.write_record(writer.create_warcinfo_record("", {"software": f"threshr/{version('threshr')}"}))
    for row in responses:
        url, body = row["url"].partition("#")[0], row["body"] or b""  # a route is never sent
        if not url.startswith("http"):
            continue
        warc_headers = {"WARC-Date": row["fetched_at"].strftime("%Y-%m-%dT%H:%M:%S.%fZ")}
        warc_headers |= {"WARC-IP-Address": row["address"]} if row["address"] else {}
        headers = [
            (f"X-Archive-Orig-{n}" if n.lower() in _ENCODING_HEADERS else n, value)
            for n, value in _pairs(row["headers"])
        ]
        status = f"{row['http_status']} {row['http_reason'] or phrases.get(row['http_status'], 'OK')}".encode(
            "ascii", "replace"
        ).decode()
        head = StatusAndHeaders(
            status, [*headers, ("Content-Length", str(len(body)))], row["http_version"] or "HTTP/1.1"
        )
        response = writer.create_warc_record(
            url,
            "response",
            payload=io.BytesIO(body),
            length=len(body),
            http_headers=head,
            warc_headers_dict=warc_headers,
        )
        _, _, host, path = url.split("/", 3)
        request = StatusAndHeaders(
            f"GET /{path} HTTP/1.1", [("Host", host), *_pairs(row["request_headers"])], is_http_request=True
        )
        writer.write_request_response_pair(writer.create_warc_record(url, "request", http_headers=request), response)


def _pairs(headers: list[dict[str, str]]) -> list[tuple[str, str]]:
    return [(header["name"], _one_line(header["name"], header["value"])) for header in headers]


def _one_line(name: str, value: str) -> str:
    if name.lower() == "location":  # warcio would escape its Latin-1 characters as UTF-8, and so change the target
        return quote(header_url(value), safe=string.punctuation)
    return " ".join(value.split())
