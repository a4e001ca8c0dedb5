import json
import subprocess
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from threshr.settings.loading import load_settings

INFRA = Path(__file__).parents[2] / "infra"


def test_a_compose_client_accepts_the_file_and_its_parts_fit_together():
    checked = subprocess.run([INFRA / "check-compose.sh"], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr
    services = json.loads(checked.stdout)["services"]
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
    checked = subprocess.run([INFRA / "check-compose.sh", "-f", "compose.s3.yaml"], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr
    services = json.loads(checked.stdout)["services"]
    assert "crawls" not in {volume["source"] for service in services.values() for volume in service.get("volumes", ())}
    for name in ("airflow-api-server", "airflow-scheduler", "airflow-dag-processor", "dask-worker"):
        assert services[name]["environment"]["THRESHR_HOME"].startswith("s3://")
        assert services[name]["environment"]["AWS_ENDPOINT_URL"] == "http://s3:8333"
    assert "-master.telemetry=false" in services["s3"]["command"]


def test_the_image_has_a_browser_and_libreoffice_and_pins_every_dependency():
    dockerfile = (INFRA / "Dockerfile").read_text()
    assert "chromium libreoffice-writer" in dockerfile and "--constraint /source/infra/constraints.txt" in dockerfile
    assert "!infra/constraints.txt" in (INFRA / "Dockerfile.dockerignore").read_text().splitlines()
    pins = dict(line.split("==") for line in (INFRA / "constraints.txt").read_text().splitlines() if line[0] != "#")
    declared = tomllib.loads((INFRA.parent / "pyproject.toml").read_text())["project"]["dependencies"]
    for wanted in map(Requirement, [*declared, "psycopg2-binary"]):
        pin = pins.get(canonicalize_name(wanted.name))
        assert pin and pin in wanted.specifier, f"{wanted}: run infra/lock.sh"
