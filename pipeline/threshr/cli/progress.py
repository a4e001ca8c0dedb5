"""A run's progress: a bar on a terminal, and in a log one line a round.

It gives no time left, since any page may link to a thousand more.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from threshr.cli.output import say
from threshr.output.wording import counted
from threshr.records.reports import Progress

_DOING = {
    "fetch": "Fetching",
    "detect_noise": "Learning the template",
    "parse": "Cleaning pages",
    "update": "Saving",
    "index": "Indexing",
}


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    if not sys.stderr.isatty():
        yield _round_logger()
        return
    from tqdm import tqdm

    shape = "{desc:<21} {bar} {n:,} of {total:,} pages found so far, {elapsed}"
    with tqdm(total=1, bar_format=shape, leave=False, dynamic_ncols=True, desc="Starting") as bar:

        def show(progress: Progress) -> None:
            bar.n, bar.total = progress.answered, max(progress.answered + progress.due, 1)
            bar.set_description_str(_DOING[progress.stage])

        yield show


def _round_logger() -> Callable[[Progress], None]:
    told = 0

    def log(progress: Progress) -> None:
        nonlocal told
        if progress.stage == "update" and progress.answered > told:
            told = progress.answered
            say(f"round {progress.round}: {counted(told, 'page')} so far")

    return log
