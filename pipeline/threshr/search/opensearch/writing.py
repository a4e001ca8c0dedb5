"""Write the OpenSearch index. Its mapping's `_meta` holds its record, the median boost and the number of zones."""

import itertools
import logging
import re
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from itertools import chain
from secrets import token_hex
from typing import Any, ClassVar

from threshr.errors import IndexUnavailableError
from threshr.records.search import IndexDocument, IndexRecord, PageBatches
from threshr.search.opensearch.bulk import BulkSender, Change, Failure
from threshr.search.opensearch.connection import writing_alias
from threshr.search.opensearch.feeding import SendBatch, indexing
from threshr.search.opensearch.schema import MAPPING_VERSION, index_definition, replica_settings

_DRAIN_SECONDS = 1.0  # searches that began on the old index fail if it is deleted under them
_ZONES = re.compile(r"multiple of total awareness attributes \[([1-9]\d?)\]")
log = logging.getLogger(__name__)


class OpenSearchWriter(BulkSender):
    version: ClassVar[int] = MAPPING_VERSION

    def set_record(self, record: IndexRecord) -> None:
        index, meta = self._existing()
        self._request("PUT", f"/{index}/_mapping", {"_meta": meta | {"record": asdict(record)}})

    def apply(
        self, upserts: Iterable[IndexDocument], boosts: Mapping[str, float], deletes: Sequence[str], median_boost: float
    ) -> dict[str, str]:
        index, meta = self._existing()
        if not self._request("GET", f"/{index}/_alias/{writing_alias(index)}", ignore=404):
            self._request("PUT", f"/{index}/_alias/{writing_alias(index)}")
        changes = chain(
            (Change(url, "delete") for url in deletes),
            (Change(url, "update", {"doc": {"boost": boost}}) for url, boost in boosts.items()),
        )
        refused = [*self.send(changes, writing_alias(index)), *self._send_pages(upserts, index)[1]]
        failures = {failure.change.url: failure.reason for failure in refused}
        self._publish(index, meta, median_boost)
        self._after_writing(index, median_boost)
        return failures

    def rebuild(self, documents: Iterable[IndexDocument], median_boost: float, record: IndexRecord) -> dict[str, str]:
        old, prefix = self._indexes(), f"{self._alias}-{record.crawl[:8]}-"
        for meta in old.values():
            self._record_in(meta)  # which refuses an index that threshr did not make
        self._delete_abandoned(prefix, old)
        index = prefix + token_hex(4)
        aliases: dict[str, Any] = {"aliases": {writing_alias(index): {}}}
        zones = self._put_for_zones(f"/{index}", lambda n: index_definition(self._settings.index, n) | aliases, 1)
        try:
            failures = self._fill(index, documents, replaces=bool(old))
            self._publish(index, {"record": asdict(record), "zones": zones}, median_boost)
            if self._indexes().keys() != old.keys():
                cause = f'another crawl wrote to "{self._alias}" meanwhile.'
                raise IndexUnavailableError(cause, "use another index.name.")
        except Exception:
            with suppress(IndexUnavailableError):  # the first error is the one to report; the next rebuild tidies up
                self._request("DELETE", f"/{index}")
            raise
        swap = [{"add": {"index": index, "alias": self._alias}}]
        swap += [{"remove": {"index": name, "alias": self._alias}} for name in old]
        self._request("POST", "/_aliases", {"actions": swap})
        self._after_writing(index, median_boost)
        for name in old:
            time.sleep(_DRAIN_SECONDS)
            self._request("DELETE", f"/{name}", ignore=404)
        return failures

    def _fill(self, index: str, pages: Iterable[IndexDocument], *, replaces: bool) -> dict[str, str]:
        """Fill a new index, and raise if it lacks pages that the one it `replaces` may hold."""
        (count, refused), failures = self._send_pages(pages, index), {}

        def incomplete(why: str, fix: str) -> IndexUnavailableError:
            return IndexUnavailableError(f"the index was left as it was, since OpenSearch {why}", fix)

        for failure in refused:
            if replaces and failure.is_temporary:
                raise incomplete(
                    f"refused {failure.change.url} with {failure.status}: {failure.reason}", "try again later."
                )
            failures[failure.change.url] = failure.reason
        if replaces and failures and len(failures) == count:
            raise incomplete(f"refused every page: {min(failures.values())}", "check index.url and its log.")
        self._request("POST", f"/{index}/_refresh")
        stored, accepted = self._request("GET", f"/{index}/_count")["count"], count - len(failures)
        if stored != accepted:
            raise incomplete(f"holds {stored:,} of the {accepted:,} pages that it accepted.", "check its log.")
        return failures

    def _send_pages(self, pages: Iterable[IndexDocument], index: str) -> tuple[int, list[Failure]]:
        """Returns how many there were, and the failures."""
        # The workers write through an alias that lasts for this pass, so a task that comes late can change nothing.
        alias = f"{index}-pass-{token_hex(4)}"
        batches = pages.on_workers(SendBatch(self._settings, alias)) if isinstance(pages, PageBatches) else None
        if batches is None:
            counter = itertools.count()
            failures = list(
                self.send(indexing(page for page, _ in zip(pages, counter, strict=False)), writing_alias(index))
            )
            return next(counter), failures
        count, failures, why_unsent = 0, [], ""
        self._request("DELETE", f"/{index}/_alias/{index}-pass-*", ignore=404)
        self._request("PUT", f"/{index}/_alias/{alias}")
        for sent in batches:
            count, why_unsent = count + sent.pages, sent.why_unsent or why_unsent
            failures += [*sent.failures, *self.send(indexing(sent.unsent), alias)]
        self._request("DELETE", f"/{index}/_alias/{alias}")
        if why_unsent:
            log.warning("A Dask worker could not send its pages, so this process did: %s", why_unsent)
        return count, failures

    def _publish(self, index: str, meta: dict[str, Any], median_boost: float) -> None:
        """Make the changes searchable, and bring `_meta` and the number of replicas up to date."""
        self._request("PUT", f"/{index}/_mapping", {"_meta": meta | {"median_boost": median_boost}})
        self._put_for_zones(
            f"/{index}/_settings", partial(replica_settings, self._settings.index), meta.get("zones", 1)
        )
        self._request("POST", f"/{index}/_refresh")

    def _put_for_zones(self, path: str, body: Callable[[int], dict[str, Any]], zones: int) -> int:
        """Returns how many zones the cluster balances. It names them when it refuses, and few accounts may ask it."""
        try:
            self._request("PUT", path, body(zones))
        except IndexUnavailableError as error:
            if not (refusal := _ZONES.search(str(error))):
                raise
            self._request("PUT", path, body(zones := int(refusal[1])))
        return zones

    def _after_writing(self, index: str, median_boost: float) -> None:
        """Called once the pages can be searched under the alias."""
        self._read_at = -float("inf")

    def _existing(self) -> tuple[str, dict[str, Any]]:
        """The name and the `_meta` of the one index behind the alias."""
        match list(self._indexes().items()):
            case [(name, meta)] if "record" in meta:
                return name, meta
        raise IndexUnavailableError(f'the OpenSearch index "{self._alias}" is missing.', "run `threshr index`.")

    def _delete_abandoned(self, prefix: str, live: Collection[str]) -> None:
        """Delete what this crawl's interrupted rebuilds left."""
        for name in self._request("GET", f"/{prefix}*/_alias").keys() - set(live):
            self._request("DELETE", f"/{name}")
