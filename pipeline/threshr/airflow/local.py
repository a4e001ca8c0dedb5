"""A local Airflow on loopback. `airflow standalone` would serve its logs on every interface, so the parts run apart."""

import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from configparser import ConfigParser
from configparser import Error as ConfigError
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NoReturn
from urllib.parse import urlsplit

import requests
from filelock import FileLock, Timeout

from threshr.errors import ThreshrError, UsageError
from threshr.shipped import shipped
from threshr.store.location import Location, S3Url

USER = "admin"
START_SECONDS, STOP_SECONDS = 600, 15
_PARTS = (["api-server"], ["scheduler", "--skip-serve-logs"], ["dag-processor"])
# Airflow's /docs and /redoc load scripts and fonts from other companies' servers.
_API_PAGES = "AIRFLOW__API__ENABLE_SWAGGER_UI"


class LocalAirflow:
    """Its database, logs, airflow.cfg and a folder for your own DAGs are in `.airflow` in the crawls' home."""

    def __init__(self, home: Location, port: int, defaults: Mapping[str, str]) -> None:
        self._home, self.folder, self._defaults = home, _local_twin(home) / ".airflow", defaults
        self._port = _claimable(port)
        self.url, self.password = f"http://127.0.0.1:{self._port}{self._path_prefix()}", ""
        self._parts: dict[str, subprocess.Popen[bytes]] = {}

    @contextmanager
    def running(self) -> Iterator[None]:
        with ExitStack() as stack:
            try:
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                (self.folder / "dags").mkdir(exist_ok=True)
                stack.enter_context(FileLock(self.folder / "running.lock", blocking=False))
            except Timeout:
                raise UsageError("has an Airflow running.", "use that one, or stop it.", str(self._home)) from None
            except OSError as error:
                fix = "name a folder that you may write to with --home."
                raise UsageError(f"cannot be the crawls' home: {error.strerror}.", fix, str(self._home)) from None
            stack.callback(self._stop)
            self.password = self._lasting_password()
            if self._start(["db", "migrate"]).wait():
                self._fail("db", "could not be prepared")
            del self._parts["db"]
            for part in _PARTS:
                self._start(part)
            self._await_dags()
            yield

    def watch(self) -> NoReturn:
        while True:
            self._check()
            time.sleep(1)

    def _path_prefix(self) -> str:
        """That of `base_url` in its airflow.cfg, for use behind a reverse proxy."""
        config = ConfigParser(interpolation=None, strict=False)
        with suppress(ConfigError):  # Airflow says what is wrong with it
            config.read(self.folder / "airflow.cfg")
        return urlsplit(config.get("api", "base_url", fallback="")).path.rstrip("/")

    def _lasting_password(self) -> str:
        file = self.folder / "simple_auth_manager_passwords.json.generated"
        with suppress(FileNotFoundError, ValueError, KeyError):
            return str(json.loads(file.read_text())[USER])
        password = secrets.token_hex(12)
        file.write_text(json.dumps({USER: password}))
        return password

    def _lasting_secret(self) -> str:
        """Under an airflow.cfg that names none, each part would draw its own, and refuse the others' tokens."""
        file = self.folder / "jwt-secret"
        if not (file.exists() and file.read_text()):
            file.write_text(secrets.token_hex(64))
        return file.read_text()

    def _environment(self) -> dict[str, str]:
        # Another Airflow's variables could point this one, and its migration, at that one's database.
        kept = {key: value for key, value in os.environ.items() if not key.startswith(("AIRFLOW__", "AIRFLOW_CONFIG"))}
        if self._defaults:
            kept["THRESHR_DEFAULTS"] = json.dumps(dict(self._defaults))
        bundles = [
            {"name": name, "classpath": "airflow.dag_processing.bundles.local.LocalDagBundle", "kwargs": {"path": path}}
            for name, path in [("threshr", str(shipped("dags"))), ("dags-folder", str(self.folder / "dags"))]
        ]
        return kept | {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)]),
            "no_proxy": ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"])),
            "THRESHR_HOME": str(self._home),
            "AIRFLOW_HOME": str(self.folder),
            "AIRFLOW__API__HOST": "127.0.0.1",
            "AIRFLOW__API__PORT": str(self._port),
            "AIRFLOW__API__BASE_URL": self.url,
            _API_PAGES: os.environ.get(_API_PAGES, "False"),
            "AIRFLOW__API_AUTH__JWT_SECRET": self._lasting_secret(),
            "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
            "AIRFLOW__CORE__PARALLELISM": "4",
            # After a restart, the task that was running waits for this check. Airflow's default is five minutes.
            "AIRFLOW__SCHEDULER__ORPHANED_TASKS_CHECK_INTERVAL": "15",
            "AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST": json.dumps(bundles),
        }

    def _start(self, words: list[str]) -> subprocess.Popen[bytes]:
        with (self.folder / f"{words[0]}.log").open("wb") as log:
            self._parts[words[0]] = subprocess.Popen(
                [sys.executable, "-P", "-m", "airflow", *words],
                env=self._environment(),
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self._parts[words[0]]

    def _await_dags(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        with requests.Session() as session:
            session.trust_env = False
            while not self._is_ready(session):
                self._check()
                if time.monotonic() > deadline:
                    self._fail("dag-processor", f"did not load the DAGs within {START_SECONDS} s")
                time.sleep(0.5)

    def _is_ready(self, session: requests.Session) -> bool:
        try:
            login = {"username": USER, "password": self.password}
            token = session.post(f"{self.url}/auth/token", json=login, timeout=30).json()["access_token"]
            session.headers["Authorization"] = f"Bearer {token}"
            health = session.get(f"{self.url}/api/v2/monitor/health", timeout=30).json()
            loaded = session.get(f"{self.url}/api/v2/dags/threshr_round", timeout=30).ok
            return loaded and bool(health["scheduler"]["status"] == "healthy")
        except (requests.RequestException, KeyError):
            return False

    def _check(self) -> None:
        for name, process in self._parts.items():
            if process.poll() is not None:
                self._fail(name, f"ended with status {process.returncode}")

    def _fail(self, part: str, what: str) -> NoReturn:
        raise ThreshrError(f"Airflow's {part} {what}.", f"see the end of {self.folder / part}.log.")

    def _stop(self) -> None:
        deadline = time.monotonic() + STOP_SECONDS
        for process in self._parts.values():
            process.terminate()
        for process in self._parts.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(deadline - time.monotonic(), 0))
            with suppress(ProcessLookupError, PermissionError):  # whatever it left behind
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _local_twin(home: Location) -> Path:
    """Airflow's own files need a disk, also where the crawls are in S3."""
    if isinstance(home, S3Url):
        return Path(
            os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "threshr", home.bucket, home.prefix
        )
    return home


def _claimable(port: int) -> int:
    try:
        with socket.create_server(("127.0.0.1", port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        cause = f"port {port} cannot be used: {os.strerror(error.errno or 0)}."
        raise UsageError(cause, "choose another with --port; 0 takes a free one.") from None
