"""Where a crawl is kept: in a local folder, or under a prefix of an S3 bucket."""

import re
from dataclasses import dataclass
from pathlib import Path

from threshr.errors import UsageError

_URL = re.compile(r"(?i)(s3|s3a|gs|az|abfss?|https?):[/\\]+(.*)", re.S)  # a Path has turned // into /
_BUCKET = re.compile(r"[\w.-]{1,255}", re.A)
_MAX_PREFIX_BYTES = 512  # half of what S3 allows a key


@dataclass(frozen=True)
class S3Url:
    bucket: str
    prefix: str = ""  # with no slash at either end

    @property
    def name(self) -> str:
        return self.prefix.rpartition("/")[2] or self.bucket

    def __truediv__(self, name: str) -> "S3Url":
        return S3Url(self.bucket, f"{self.prefix}/{name}".strip("/"))

    def __str__(self) -> str:
        return f"s3://{self.bucket}/{self.prefix}".rstrip("/")


Location = Path | S3Url


def location_of(given: str | Location) -> Location:
    """An S3 URL or an absolute path."""
    if isinstance(given, S3Url):
        return given
    if not (url := _URL.fullmatch(str(given))):
        return Path(given).expanduser().absolute()
    bucket, *parts = [part for part in re.split(r"[/\\]", url[2]) if part not in ("", ".")] or [""]
    prefix = "/".join(parts)
    is_key = prefix.isprintable() and ".." not in parts and len(prefix.encode()) <= _MAX_PREFIX_BYTES
    if url[1].lower() != "s3" or not _BUCKET.fullmatch(bucket) or not is_key:
        fix = "name a local folder, or write s3://bucket/name. AWS_ENDPOINT_URL names a server other than Amazon's."
        if url[1].lower() == "gs":
            fix += " Google Cloud Storage is not supported."
        raise UsageError(f"a crawl cannot be kept at {f'{url[1]}://{url[2]}'[:200]!r}.", fix)
    return S3Url(bucket, prefix)
