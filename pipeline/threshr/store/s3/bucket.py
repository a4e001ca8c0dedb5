"""The requests to S3, for the objects under one prefix, with their errors in words.

They go through boto3. obstore 0.12 needs it anyway to read an AWS profile, and reports a put whose answer was lost as
another writer's.
"""

import io
import logging
import math
import os
import random
import shutil
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from email.utils import parsedate_to_datetime
from functools import cache, partial
from typing import IO, Any, TypeVar

import boto3
from botocore import exceptions
from botocore.config import Config

from threshr.errors import ThreshrError, UsageError
from threshr.store.location import S3Url
from threshr.store.storage import FileInfo

T = TypeVar("T")
OUTAGE_SECONDS = 120  # how long requests are tried again. boto3's own tries are over in a few seconds
PART_BYTES = 64 * 2**20  # a larger file goes up in parts, since one put holds at most 5 GB
_MAX_PARTS = 10_000
_MAX_PAUSE_SECONDS = 5
_KEYS_PER_DELETE = 1000
_NO_ANSWER = (
    exceptions.ConnectionError,
    exceptions.HTTPClientError,
    exceptions.IncompleteReadError,
    exceptions.FlexibleChecksumError,
)
_TRANSIENT_STATUSES = {408, 429, 500, 502, 503, 504}
_TRANSIENT_CODES = {"ConditionalRequestConflict", "OperationAborted", "RequestTimeout", "InternalError", "SlowDown"}
_REFUSED_KEYS = {"InvalidAccessKeyId", "SignatureDoesNotMatch", "AccessDenied", "ExpiredToken", "InvalidToken", "403"}
_KEYS_FIX = (
    "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, to keys that may list the bucket, "
    "and get, put and delete its objects."
)
_OUTAGE_FIX = "check the server and AWS_ENDPOINT_URL, and run the command again. It goes on from where it stopped."
_CONDITIONS_FIX = "use a store that honours If-None-Match on a put."
log = logging.getLogger(__name__)


class Bucket:
    def __init__(self, url: S3Url) -> None:
        self.url, self._prefix = url, f"{url.prefix}/" if url.prefix else ""
        self._outage = (-math.inf, -math.inf)  # when requests first and last failed, if none has worked since

    def get(self, name: str, out: IO[bytes]) -> FileInfo:
        """Copy an object to `out`. Raises FileNotFoundError if there is none."""

        def download() -> FileInfo:
            out.seek(0)
            out.truncate()
            answer = _client().get_object(**self._at(name))
            shutil.copyfileobj(answer["Body"], out, 2**20)
            return _info(out.tell(), answer, _skew(answer))

        with self._explained(name):
            return self._retried(download)

    def info(self, name: str) -> FileInfo | None:
        with self._explained(name):
            answer = self._head(name)
        return _info(answer["ContentLength"], answer, _skew(answer)) if answer else None

    def put(self, name: str, body: IO[bytes], *, only_if_absent: bool = False) -> FileInfo:
        """With `only_if_absent`, raises FileExistsError if the name is taken."""
        size, mark = body.seek(0, os.SEEK_END), {"put": uuid.uuid4().hex}

        def upload() -> Any:
            body.seek(0)
            condition = {"IfNoneMatch": "*"} if only_if_absent else {}
            return _client().put_object(**self._at(name), Body=body, Metadata=mark, **condition)

        with self._explained(name):
            try:
                is_whole = only_if_absent or size <= PART_BYTES
                answer = self._retried(upload) if is_whole else self._put_in_parts(name, body, size, mark)
            except exceptions.ClientError as error:
                if _code(error) not in ("PreconditionFailed", "NoSuchUpload"):
                    raise
                # A request whose answer was lost is sent again, and then fails because it had worked.
                answer = self._head(name)
                if answer.get("Metadata", {}).get("put") != mark["put"]:
                    if only_if_absent:
                        raise FileExistsError(name) from None
                    raise
        return FileInfo(size, answer["ETag"], time.time())

    def check_conditional_puts(self, name: str) -> None:
        """Some servers ignore a condition instead of refusing it. This leaves an empty object under `name`."""
        try:
            for _ in range(2):
                self.put(name, io.BytesIO(), only_if_absent=True)
        except FileExistsError:
            return
        raise self._lacks_conditional_puts()

    def listing(self, folder: str, *, is_deep: bool) -> tuple[dict[str, FileInfo], list[str]]:
        """The files in `folder`, which is "" or ends in a slash, and unless `is_deep`, the folders in it."""
        files, folders = {}, []
        query = {"Bucket": self.url.bucket, "Prefix": self._prefix + folder} | ({} if is_deep else {"Delimiter": "/"})
        while True:
            with self._explained(folder):
                page = self._request("list_objects_v2", **query)
            skew = _skew(page)
            for item in page.get("Contents", ()):
                if not item["Key"].endswith("/"):  # which some clients make for a folder
                    files[item["Key"].removeprefix(self._prefix)] = _info(item["Size"], item, skew)
            folders += [item["Prefix"].removeprefix(self._prefix)[:-1] for item in page.get("CommonPrefixes", ())]
            if not page.get("IsTruncated"):
                return files, folders
            query["ContinuationToken"] = page["NextContinuationToken"]

    def delete(self, names: Sequence[str]) -> None:
        def delete_some(some: Sequence[str]) -> None:
            keys = [{"Key": self._prefix + name} for name in some]
            answer = _client().delete_objects(Bucket=self.url.bucket, Delete={"Objects": keys, "Quiet": True})
            for failure in answer.get("Errors", ()):  # they come with status 200
                raise exceptions.ClientError({"Error": failure}, "DeleteObjects")

        for start in range(0, len(names), _KEYS_PER_DELETE):
            with self._explained(names[start]):
                self._retried(partial(delete_some, names[start : start + _KEYS_PER_DELETE]))

    def _put_in_parts(self, name: str, body: IO[bytes], size: int, mark: dict[str, str]) -> Any:
        """Each part is tried again by itself, which boto3's own transfer would do only for a few seconds."""
        begun = self._request("create_multipart_upload", **self._at(name), Metadata=mark)
        upload, parts = self._at(name) | {"UploadId": begun["UploadId"]}, []
        part_bytes = max(PART_BYTES, math.ceil(size / _MAX_PARTS))
        body.seek(0)
        try:
            for number, part in enumerate(iter(lambda: body.read(part_bytes), b""), start=1):
                answer = self._request("upload_part", **upload, PartNumber=number, Body=part)
                parts.append({"PartNumber": number, "ETag": answer["ETag"]})
            return self._request("complete_multipart_upload", **upload, MultipartUpload={"Parts": parts})
        except BaseException:
            try:
                _client().abort_multipart_upload(**upload)
            except (exceptions.ClientError, exceptions.BotoCoreError) as error:
                if _status(error) != 404:  # it was completed after all
                    log.warning("The parts of %s may stay in the bucket: %s", self.url / name, error)
            raise

    def _head(self, name: str) -> Any:
        try:
            return self._request("head_object", **self._at(name))
        except exceptions.ClientError as error:
            if _status(error) == 404:
                return {}
            raise

    def _request(self, operation: str, **arguments: Any) -> Any:
        return self._retried(lambda: getattr(_client(), operation)(**arguments))

    def _retried(self, request: Callable[[], T]) -> T:
        """Requests share an outage's deadline, so that a command that gives up does not wait again to clean up."""
        first_failure, last_failure = self._outage
        if time.monotonic() - last_failure > _MAX_PAUSE_SECONDS:
            first_failure = math.inf
        tries = 0
        while True:
            tries += 1
            try:
                answer = request()
            except (exceptions.ClientError, exceptions.BotoCoreError) as error:
                if not _is_transient(error):
                    self._outage = (-math.inf, -math.inf)
                    raise
                now = time.monotonic()
                first_failure = min(first_failure, now)
                self._outage, seconds_left = (first_failure, now), first_failure + OUTAGE_SECONDS - now
                if seconds_left <= 0 or str(tries) == os.environ.get("AWS_MAX_ATTEMPTS"):
                    raise
                if tries == 4:  # sooner, it is only a blip
                    log.warning("%s is failing, and is tried for up to %d s more: %s", self.url, seconds_left, error)
                time.sleep(min(min(0.05 * 2**tries, _MAX_PAUSE_SECONDS) * random.uniform(0.5, 1), seconds_left))
            else:
                self._outage = (-math.inf, -math.inf)
                return answer

    def _lacks_conditional_puts(self) -> UsageError:
        cause = "is on a server that lacks conditional puts, so two writers could overwrite each other's commits."
        return UsageError(cause, _CONDITIONS_FIX, str(self.url))

    def _at(self, name: str) -> dict[str, str]:
        return {"Bucket": self.url.bucket, "Key": self._prefix + name}

    @contextmanager
    def _explained(self, name: str) -> Iterator[None]:
        where = str(self.url)
        try:
            yield
        except exceptions.ClientError as error:
            code, message = _code(error), error.response["Error"].get("Message", "").rstrip(".")
            if code == "NoSuchKey":
                raise FileNotFoundError(name) from None
            if code == "NoSuchBucket":
                fix = "create it, or check its name and AWS_ENDPOINT_URL."
                raise UsageError(f'there is no bucket "{self.url.bucket}".', fix, where) from None
            if "x-guploader-uploadid" in error.response.get("ResponseMetadata", {}).get("HTTPHeaders", {}):
                # It refuses boto3's checksums as a wrong signature, and its conditions are not those of S3.
                raise UsageError(
                    "is in Google Cloud Storage, which is not supported.", _CONDITIONS_FIX, where
                ) from None
            if code in _REFUSED_KEYS:
                raise UsageError(f"S3 refused the keys ({code}: {message}).", _KEYS_FIX, where) from None
            if code == "NotImplemented" and error.operation_name == "PutObject":
                raise self._lacks_conditional_puts() from None
            raise ThreshrError(f"S3 answered {code}: {message}.", _OUTAGE_FIX, where) from None
        except (exceptions.NoCredentialsError, exceptions.PartialCredentialsError, exceptions.ProfileNotFound) as error:
            raise UsageError(f"there are no keys for S3: {error}.", _KEYS_FIX, where) from None
        except exceptions.BotoCoreError as error:
            raise ThreshrError(f"S3 cannot be reached: {error}", _OUTAGE_FIX, where) from None


def aws_environment() -> tuple[tuple[str, str], ...]:
    return tuple((name, os.environ[name]) for name in sorted(os.environ) if name.startswith("AWS_"))


def _client() -> Any:
    return _client_for(aws_environment(), os.getpid())  # a forked process must not share connections


@cache
def _client_for(_environment: tuple[tuple[str, str], ...], _pid: int) -> Any:
    config = Config(retries={"mode": "standard", "total_max_attempts": 1}, connect_timeout=10, read_timeout=30)
    try:
        return boto3.session.Session().client("s3", config=config)
    except ValueError as error:
        raise UsageError(f"the settings for S3 are wrong: {error}.", "check the AWS_ variables.") from None


def _code(error: Any) -> str:
    return str(error.response["Error"].get("Code", ""))


def _status(error: Any) -> int | None:
    status: int | None = (getattr(error, "response", None) or {}).get("ResponseMetadata", {}).get("HTTPStatusCode")
    return status


def _is_transient(error: Exception) -> bool:
    if isinstance(error, exceptions.ClientError):
        return _status(error) in _TRANSIENT_STATUSES or _code(error) in _TRANSIENT_CODES
    return isinstance(error, _NO_ANSWER) and "CERTIFICATE_VERIFY_FAILED" not in str(error)


def _info(size: int, described: Any, skew: float) -> FileInfo:
    return FileInfo(size, described["ETag"], described["LastModified"].timestamp() + skew)


def _skew(answer: Any) -> float:
    """How far this machine's clock is ahead of the server's, if by more than a slow answer would explain."""
    date = answer["ResponseMetadata"]["HTTPHeaders"].get("date")
    skew = time.time() - parsedate_to_datetime(date).timestamp() if date else 0
    return skew if abs(skew) > 3 else 0
