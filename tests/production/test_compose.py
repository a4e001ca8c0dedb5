import json
import subprocess
from pathlib import Path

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
