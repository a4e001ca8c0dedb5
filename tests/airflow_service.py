"""A real Airflow with a Dask cluster and OpenSearch behind it."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import requests

from sites import wait_until

SCRIPT = Path(__file__).parents[1] / "infra" / "services.sh"


class Airflow:
    """`home` holds the crawls. `session` is logged in. `folder` is Airflow's own home."""

    def __init__(self, printed, folder):
        shown = {key: value.strip() for key, _, value in (line.partition(":") for line in printed.splitlines())}
        self.url, self.user, self.password = shown["Address"], shown["User"], shown["Password"]
        self.home, self.dask_scheduler, self.index_url = Path(shown["Crawls"]), shown["Dask"], shown["Index"]
        self.folder, self.origin = folder, "/".join(self.url.split("/")[:3])
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.headers["Connection"] = "close"  # or a poll may race the server's closing of an idle one
        login = self.session.post(f"{self.url}/auth/token", json={"username": self.user, "password": self.password})
        self.session.headers["Authorization"] = f"Bearer {login.json()['access_token']}"

    def api(self, method, path, body=None):
        answer = self.session.request(method, f"{self.url}/api/v2/{path}", json=body)
        answer.raise_for_status()
        return answer.json() if answer.content else None

    def trigger(self, dag="threshr_round", **conf):
        return self.api("POST", f"dags/{dag}/dagRuns", {"logical_date": None, "conf": conf})

    def runs(self, name=None, dag="threshr_round"):
        runs = self.api("GET", f"dags/{dag}/dagRuns?limit=100&order_by=id")["dag_runs"]
        return [run for run in runs if name is None or run["conf"]["name"] == name]

    def ended_runs(self, name=None, dag="threshr_round"):
        """Wait until there are runs and all have ended. A run starts the next before it ends."""

        def ended():
            runs = self.runs(name, dag)
            return all(run["state"] in ("success", "failed") for run in runs) and runs

        return polled(ended)

    def states(self, run):
        return {task["task_id"]: task["state"] for task in self.api("GET", _tasks(run))["task_instances"]}

    def report(self, run, task):
        return self.api("GET", f"{_tasks(run)}/{task}/xcomEntries/return_value")["value"]

    def log(self, run, task):
        folder = self.folder / "logs" / f"dag_id={run['dag_id']}" / f"run_id={run['dag_run_id']}" / f"task_id={task}"
        return "".join(file.read_text() for file in folder.glob("*.log"))

    def pause(self, dag, is_paused=True):
        """On SQLite, Airflow answers 500 to a write that meets a running task's, so this asks until it is heard."""
        address, body = f"{self.url}/api/v2/dags/{dag}", {"is_paused": is_paused}
        polled(lambda: self.session.patch(address, json=body).ok, seconds=60)

    def log_in(self, page, user=None):
        """Log a Playwright page in, through Airflow's own form."""
        passwords = json.loads((self.folder / "simple_auth_manager_passwords.json.generated").read_text())
        page.goto(self.url)
        page.locator("input[name=username]").fill(user or self.user)
        page.locator("input[name=password]").fill(passwords[user] if user else self.password)
        page.locator("button[type=submit]").click()
        page.get_by_role("link", name="Dags").first.wait_for()

    def open_run(self, page, run, below=""):
        page.goto(f"{self.url}/dags/{run['dag_id']}/runs/{requests.utils.quote(run['dag_run_id'])}{below}")


def _tasks(run):
    return f"dags/{run['dag_id']}/dagRuns/{requests.utils.quote(run['dag_run_id'])}/taskInstances"


def count_of(*active):
    """What Airflow tells a task while these runs are queued or running."""
    return lambda run_ids: len(set(run_ids) & set(active))


def polled(condition, seconds=900):
    """Slowly, since each look costs the server."""
    return wait_until(condition, seconds, pause=1)


def listening(process):
    """The addresses that a process and its descendants listen on."""
    addresses = set()
    for member in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            addresses |= {tuple(own.laddr) for own in member.net_connections() if own.status == psutil.CONN_LISTEN}
    return addresses


class Services:
    """What infra/services.sh runs. `folder` is Airflow's own home."""

    def __init__(self, run, home, opensearch_url, variables=()):
        self.run, self.home, self.folder, self.printed = run, home, Path(home, ".airflow"), run / "printed"
        self._environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "SERVICES_RUN": str(run),
            "THRESHR_HOME": str(home),
            "SERVICES_OPENSEARCH": opensearch_url,
            "AIRFLOW_PORT": "0",
            **dict(variables),
        }

    def start(self):
        """`threshr_recrawl` is paused, so that the hour's turning starts nothing."""
        started = subprocess.run([SCRIPT, "start"], env=self._environment, capture_output=True, text=True)
        if started.returncode:
            pytest.fail(f"{SCRIPT} could not start the services:\n{started.stderr}")
        Airflow(started.stdout, self.folder).pause("threshr_recrawl")
        self.printed.write_text(started.stdout)

    def airflow(self):
        return Airflow(self.printed.read_text(), self.folder)

    def restart_airflow(self):
        running = psutil.Process(int((self.run / "airflow.pid").read_text().split()[0]))
        running.terminate()
        wait_until(lambda: not _is_alive(running))
        self.start()

    def stop(self):
        self.printed.unlink(missing_ok=True)
        subprocess.run([SCRIPT, "stop"], env=self._environment, check=True)


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
