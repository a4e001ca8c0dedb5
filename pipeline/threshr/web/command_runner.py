"""Outside Airflow, Resume runs `threshr crawl`, for as long as the server lives."""

import logging
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping
from datetime import UTC, datetime

from threshr.store.folder import CrawlFolder
from threshr.store.unfinished_run import unfinished_run
from threshr.web.runner import Runner, Runs, Work

_STOP_SECONDS = 30
_MAX_FAILURE_CHARS = 2000
log = logging.getLogger("threshr.web")


class CommandRunner(Runner):
    """It serves one crawl, and so has one process at most."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        self._runs: dict[str, Runs] = {}

    def runs(self) -> Mapping[str, Runs]:
        return self._runs

    def start(self, folder: CrawlFolder, work: Work) -> bool:
        with self._lock:
            if self._process:
                return False
            stopped = unfinished_run(folder)
            flags = stopped.flags(folder) if stopped else []
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "threshr", "crawl", f"--dir={folder.location}", *flags],
                stdin=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
                errors="replace",
                start_new_session=True,  # or Ctrl+C would reach it twice: from the terminal, and from `stop`
            )
            self._runs = {folder.name: Runs(is_active=True, is_waiting=True)}
            threading.Thread(target=self._watch, args=(folder.name, self._process), daemon=True).start()
        return True

    def stop(self) -> None:
        """As Ctrl+C does, so that it saves what it has."""
        if process := self._process:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()

    def _watch(self, name: str, process: subprocess.Popen[str]) -> None:
        said = process.communicate()[1]
        # A crawl that found no page ends with a status too, but the screens say that by themselves.
        _, is_error, error = f"\n{said}".rpartition("\nerror: ")
        failure = error if is_error else said if "Traceback (most recent call last)" in said else ""
        runs = Runs()
        if process.returncode and failure:
            log.error("The run that Resume started has failed: %s", failure)
            runs = Runs(failed_at=datetime.now(UTC), failure=failure.strip()[-_MAX_FAILURE_CHARS:])
        with self._lock:
            self._process, self._runs = None, {name: runs}
