import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import psutil
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from airflow_service import listening
from dask_service import assert_closed_to_strangers
from programs import free_port
from sites import article, cli, wait_until
from threshr.settings.loading import load_settings

INFRA = Path(__file__).parents[2] / "infra"


def resolved(*options):
    checked = subprocess.run([INFRA / "check-compose.sh", *options], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr
    return json.loads(checked.stdout)["services"]


def test_a_compose_client_accepts_the_file_and_its_parts_fit_together():
    services = resolved()
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", ())} == {"127.0.0.1"}
    for name in ("airflow-scheduler", "dask-worker"):
        build, volumes = services[name]["build"], services[name]["volumes"]
        assert Path(build["context"], build["dockerfile"]).is_file()
        assert ("crawls", "/crawls") in {(volume["source"], volume["target"]) for volume in volumes}
    defaults = json.loads(services["airflow-scheduler"]["environment"]["THRESHR_DEFAULTS"])
    assert load_settings(None, defaults).index.url.split("/")[2].partition(":")[0] in services
    assert services["airflow-api-server"]["environment"]["AIRFLOW__API__ENABLE_SWAGGER_UI"] == "False"
    worker = services["dask-worker"]
    assert worker["command"][worker["command"].index("--memory-limit") + 1] == "2GiB"
    assert worker["environment"]["DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE"] == "False"


def test_with_s3_airflow_and_the_workers_share_only_the_bucket():
    services = resolved("-f", "compose.s3.yaml")
    assert "crawls" not in {volume["source"] for service in services.values() for volume in service.get("volumes", ())}
    for name in ("airflow-api-server", "airflow-scheduler", "airflow-dag-processor", "dask-worker"):
        assert services[name]["environment"]["THRESHR_HOME"].startswith("s3://")
        assert services[name]["environment"]["AWS_ENDPOINT_URL"] == "http://s3:8333"
    assert "-master.telemetry=false" in services["s3"]["command"]


def test_the_workers_run_under_the_shipped_seccomp_profile_or_the_users(monkeypatch):
    def options():
        return {name: service["security_opt"] for name, service in resolved().items() if "security_opt" in service}

    monkeypatch.delenv("DASK_WORKER_SECCOMP", raising=False)
    assert options() == {"dask-worker": ["seccomp=./seccomp.json"]} and (INFRA / "seccomp.json").is_file()
    monkeypatch.setenv("DASK_WORKER_SECCOMP", "/etc/own.json")
    assert options() == {"dask-worker": ["seccomp=/etc/own.json"]}


@pytest.mark.parametrize("options", [(), ("-f", "compose.s3.yaml")])
def test_only_dask_and_airflow_hold_the_clusters_key(options):
    services = resolved(*options)
    holders = {
        name for name, own in services.items() for volume in own.get("volumes", ()) if volume["source"] == "dask"
    }
    assert holders == {name for name in services if name.startswith(("dask-", "airflow-"))}


def test_the_dask_services_work_for_airflow_and_are_closed_to_strangers(tmp_path, serve):
    """Their own commands and variables, with loopback for the network and a folder for the volume."""
    services, port, processes = resolved(), free_port(), []
    stand_ins = {"/dask/": f"{tmp_path}/", "/source/": f"{INFRA.parent}/", "dask-scheduler:": "127.0.0.1:"}

    def local(text):
        pattern = "|".join([*stand_ins, "8786"])
        return re.sub(pattern, lambda match: stand_ins.get(match[0], str(port)), text)

    def variables(name):
        return {key: local(value) for key, value in services[name].get("environment", {}).items() if "DASK" in key}

    def start(name, *more):
        environment = os.environ | variables(name) | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        return psutil.Popen([*map(local, services[name]["command"]), *more], env=environment)

    try:
        assert start("dask-key").wait() == 0
        for name in ("dask-scheduler", "dask-worker"):
            processes.append(start(name, "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"))
        wait_until(lambda: ("127.0.0.1", port) in listening(processes[0]))
        words = ["crawl", serve({"/": article("home")}).url(), "--dir", tmp_path / "crawl", "--delay=0"]
        cli(*words, env=variables("airflow-scheduler"))
        assert_closed_to_strangers(set().union(*map(listening, processes)))
        assert [(file.name, file.stat().st_mode & 0o777) for file in tmp_path.glob("key*")] == [("key.pem", 0o600)]
    finally:
        for process in reversed(processes):
            process.terminate()
            process.wait()


def test_the_image_has_a_browser_and_libreoffice_and_pins_every_dependency():
    dockerfile = (INFRA / "Dockerfile").read_text()
    assert "chromium libreoffice-writer" in dockerfile and "--constraint /source/infra/constraints.txt" in dockerfile
    copied = (INFRA / "Dockerfile.dockerignore").read_text().splitlines()
    assert {"!infra/constraints.txt", "!infra/dask-key.sh"} <= set(copied)
    pins = dict(line.split("==") for line in (INFRA / "constraints.txt").read_text().splitlines() if line[0] != "#")
    project = tomllib.loads((INFRA.parent / "pyproject.toml").read_text())["project"]
    declared = [*project["dependencies"], *project["optional-dependencies"]["semantic"]]
    for wanted in map(Requirement, [*declared, "psycopg2-binary"]):
        pin = pins.get(canonicalize_name(wanted.name))
        assert pin and pin in wanted.specifier, f"{wanted}: run infra/lock.sh"


@pytest.mark.parametrize("options", [(), ("-f", "compose.s3.yaml")])
def test_the_image_searches_by_meaning_and_all_that_embed_share_the_models(options):
    dockerfile, services = (INFRA / "Dockerfile").read_text(), resolved(*options)
    assert '"/source[semantic]"' in dockerfile and "HF_HOME=/models" in dockerfile
    for name in ("airflow-api-server", "airflow-scheduler", "dask-worker"):
        assert "/models" in {volume["target"] for volume in services[name]["volumes"]}
