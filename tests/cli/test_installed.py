"""The package works outside the checkout."""

import site
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_when_installed_from(tmp_path, source):
    if source == "wheel":
        subprocess.run([UV, "build", "--quiet", "--out-dir", tmp_path, ROOT], check=True)
        package = next(tmp_path.glob("*.whl"))
    else:
        package = f"git+{ROOT.as_uri()}"
    environment = tmp_path / "venv"
    subprocess.run([UV, "venv", "--quiet", "--python", sys.executable, environment], check=True)
    subprocess.run([UV, "pip", "install", "--quiet", "--no-deps", "--python", environment, package], check=True)
    # Borrow the dependencies. A folder named this way does not bring its own .pth files, so not the checkout either.
    [packages] = environment.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(site.getsitepackages()[0])

    command = [environment / "bin" / "threshr", "demo", "--dir", "demo"]
    demo = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert demo.returncode == 0, demo.stderr
    assert "13 searchable pages" in demo.stderr and "Winnowing" in demo.stdout and "We use cookies" in demo.stdout
    assert (packages / "threshr" / "sql" / "views" / "urls.sql").exists()
