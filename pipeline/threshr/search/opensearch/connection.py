"""Reach OpenSearch, and say plainly why when it cannot be reached."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from opensearchpy import OpenSearch, exceptions
from opensearchpy.helpers import ScanError

from threshr.errors import IndexUnavailableError
from threshr.records.search import IndexRecord
from threshr.search.opensearch.signing_in import access_advice, sign_in_options
from threshr.settings import Settings

FIRST_BACK_OFF = 0.5


def document_id(url: str) -> str:
    """The URL's hash, because one id over 512 bytes fails a whole bulk request."""
    return sha256(url.encode(errors="replace")).hexdigest()


def writing_alias(index: str) -> str:
    """Writes go through an alias, or an index that was deleted meanwhile would come back with a guessed mapping."""
    return f"{index}-writing"


class Connection:
    def __init__(self, settings: Settings, folder: Path) -> None:
        self._settings, self._folder = settings, folder
        self._alias = settings.index.name
        self._read_at = -float("inf")  # when the reading half last looked at the index as a whole

    @cached_property
    def _client(self) -> OpenSearch:
        index = self._settings.index
        bundle = Path(index.ca_bundle).expanduser() if index.ca_bundle else None
        if bundle and not bundle.is_file():
            raise IndexUnavailableError(f"index.ca_bundle: {bundle} is not a file.", "give a PEM file's full path.")
        url = urlsplit(index.url)
        if url.port is None:  # the client would take 9200
            url = url._replace(netloc=f"{url.netloc}:{443 if url.scheme == 'https' else 80}")
        return OpenSearch(
            [url.geturl()],
            ca_certs=str(bundle) if bundle else None,
            timeout=index.timeout,
            max_retries=1,
            **sign_in_options(index),
        )

    def _request(self, method: str, path: str, body: Any = None, *, ignore: int | None = None) -> Any:
        """Send a request, backing off while the server is busy. Returns None if the status is `ignore`."""
        retries = self._settings.index.retries
        with self._explained():
            for attempt in range(retries + 1):
                try:
                    answer = self._client.transport.perform_request(method, path, body=body)
                except exceptions.TransportError as error:
                    if error.status_code == ignore:
                        break
                    if error.status_code != 429 or is_block(error.error) or attempt == retries:
                        raise
                    time.sleep(FIRST_BACK_OFF * 2**attempt)
                else:
                    if not isinstance(answer, dict):
                        raise exceptions.SerializationError
                    return answer
        return None

    def _indexes(self) -> dict[str, dict[str, Any]]:
        """The name and the `_meta` of each index behind the alias."""
        mappings = self._request("GET", f"/{self._alias}/_mapping", ignore=404) or {}
        if not all(isinstance(index, dict) and "mappings" in index for index in mappings.values()):
            raise self._not_opensearch()
        return {name: index["mappings"].get("_meta", {}) for name, index in mappings.items()}

    def record(self) -> IndexRecord | None:
        records = [self._record_in(meta) for meta in self._indexes().values()]
        if len(records) < 2:
            return records[0] if records else None
        # A restore can put a second index behind the alias. Both are then replaced, if both are one crawl's.
        crawls = {record.crawl for record in records}
        return replace(records[0], crawl="+".join(sorted(crawls)), applied=None)

    def _record_in(self, meta: dict[str, Any]) -> IndexRecord:
        if "record" in meta:
            return IndexRecord(**meta["record"])
        if "owner" not in meta:
            cause = f'OpenSearch has an index called "{self._alias}" that threshr did not make.'
            raise IndexUnavailableError(cause, "give this crawl another index.name.")
        # An earlier release wrote it. Only its owner matters, since an index of no version is rebuilt.
        if meta.get("stamp"):
            crawl, *folder, _ = meta["stamp"].split(":")
            return IndexRecord(crawl, " ".join(folder))
        token = self._folder / "opensearch-owner"
        return IndexRecord("" if token.exists() and token.read_text().strip() == meta["owner"] else meta["owner"])

    @contextmanager
    def _explained(self) -> Iterator[None]:
        place = f"OpenSearch at {self._settings.index.url}"
        try:
            yield
        except (exceptions.AuthenticationException, exceptions.AuthorizationException) as error:
            if is_block(error.error):
                raise self._blocked(_reason(error)) from None
            fix = access_advice(self._settings.index)
            raise IndexUnavailableError(f"{place} refused access ({error.status_code}).", fix) from None
        except exceptions.SSLError as error:
            fix = "if a private authority signed its certificate, name that one's PEM file in index.ca_bundle."
            raise IndexUnavailableError(f"{place} failed the TLS check: {error.error}", fix) from None
        except exceptions.ConnectionError as error:
            cause = "did not answer in time" if isinstance(error, exceptions.ConnectionTimeout) else "cannot be reached"
            port = "" if urlsplit(self._settings.index.url).port else " It names no port; OpenSearch's own is 9200."
            raise IndexUnavailableError(f"{place} {cause}.", f"start it, or correct index.url.{port}") from None
        except exceptions.TransportError as error:
            if is_block(error.error):
                raise self._blocked(_reason(error)) from None
            fix = "try again later." if error.status_code in (429, 502, 503, 504) else "check index.url and its log."
            raise IndexUnavailableError(f"{place} answered {error.status_code}: {_reason(error)}", fix) from None
        except exceptions.SerializationError:
            raise self._not_opensearch() from None
        except ScanError as error:
            raise IndexUnavailableError(f"{place} could not read every shard: {error}", "check its log.") from None

    def _blocked(self, reason: str) -> IndexUnavailableError:
        cause = f"OpenSearch at {self._settings.index.url} has blocked the request: {reason}"
        return IndexUnavailableError(cause, "free some disk on the server, or else lift the block that it names.")

    def _not_opensearch(self) -> IndexUnavailableError:
        return IndexUnavailableError(f"{self._settings.index.url} does not answer as OpenSearch.", "correct index.url.")


def is_block(error_type: object) -> bool:
    """Whether an error is a block, as for a full disk. It may come as a 429, but waiting does not help."""
    return "block_exception" in str(error_type)


def _reason(error: exceptions.TransportError) -> str:
    """The reason that OpenSearch gave. A proxy's page is left out, since it may echo the request's headers."""
    details = error.info.get("error") if isinstance(error.info, dict) else None
    if not isinstance(details, dict):
        return "no reason was given."
    cause = (details.get("root_cause") or [details])[0]
    return f"{cause.get('type')}: {cause.get('reason')}"[:500]
