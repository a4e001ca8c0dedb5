"""While a polite fetch waits, have the workers fill the page cache from the responses that it has saved.

Each body is read, and parsed with its host's template so far. The later stages still decide everything: they use what
holds under the template that they learn, and make the rest as if nothing had been read ahead.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from threshr import noise
from threshr.pages.cache import Entry, PageCache
from threshr.pages.process import PageProcessor
from threshr.records.fetching import Outcome
from threshr.rounds.round import Round
from threshr.settings import Settings
from threshr.store import partitions
from threshr.store.batches import RowAddress, read_columns
from threshr.store.manifest import StoredFile
from threshr.store.segments import Segment

_SWITCH_SECONDS = 0.0005


@dataclass(frozen=True)
class ReadTask:
    segment: Segment
    settings: Settings
    responses: str  # the file's name
    models: dict[str, str]


def read_responses(task: ReadTask) -> StoredFile:
    """Safe to run twice, or late: it writes a new file, which counts only if the fetch adopts it."""
    folder, settings = task.segment.folder, task.settings
    processor, template = PageProcessor(folder, settings), cache(noise.NoiseModel.from_json)

    def entry(address: RowAddress, host: str) -> Entry:
        document, model = processor.read(address), task.models.get(host)
        if model is None and settings.noise.mode in ("site", "ratio"):
            return Entry.of(document)  # page mode is costly, and the host may be about to get a template
        return Entry.of(document, processor.page(document, template(model) if model else None).to_store(), model)

    rows = read_columns(folder, task.responses, ["host", "outcome", "is_robots", "is_sheet"])
    with _yielding_often():
        entries = [
            entry(RowAddress(task.responses, number), host) if outcome == Outcome.OK and not any(is_other) else Entry()
            for number, (host, outcome, *is_other) in enumerate(rows)
        ]
    return PageCache(folder, settings).save(task.segment, task.responses, entries)


@contextmanager
def _yielding_often() -> Iterator[None]:
    """This worker may be fetching too. A request needs the GIL many times, and by default waits 5 ms for each."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


@contextmanager
def reading_ahead(round_: Round) -> Iterator[Callable[[], None]]:
    """Yield a function to call now and then, which gives idle workers the files that were saved since.

    The block's end waits for the tasks that were given out. The other files are left to the later stages.
    """
    segment, begun = round_.segment, set[str]()
    saved = segment.folder.polled(lambda: partitions.saved_files(segment))
    listed = f"model is not null and host in (select host from {round_.read('fetch_list').source})"
    models = dict(round_.crawl.select("models", "host, model", listed))

    def give_out_files() -> None:
        if free := queue.free_places():
            for name in [file.name for file in saved() if file.name not in begun][:free]:
                hosts = {host for (host,) in read_columns(segment.folder, name, ["host"]) if host in models}
                queue.add([ReadTask(segment, round_.settings, name, {host: models[host] for host in hosts})])
                begun.add(name)

    with round_.workspace.workers.queue(read_responses) as queue:
        yield give_out_files
        round_.add_files({"page_cache": tuple(queue.results())})
