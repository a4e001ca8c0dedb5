"""The libraries behind search by meaning report nothing. Each case needs a new process, since they decide on import."""

import os
import subprocess
import sys

SWITCHES = ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY")


def python(code, home, **variables):
    """In an environment of its own: ONNX Runtime also keeps quiet where a variable shows that it runs in CI."""
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    environment = kept | {"HOME": str(home), "TMPDIR": str(home)} | variables
    return subprocess.run([sys.executable, "-c", code], env=environment, stdout=subprocess.PIPE, text=True, check=True)


def test_onnx_runtime_stores_no_device_identifier_and_no_events(tmp_path):
    python("from threshr.search.semantic.extra import graph_class; graph_class()", tmp_path)
    assert list(tmp_path.rglob("*")) == []


def test_the_hub_is_asked_for_the_model_and_told_nothing_more(tmp_path, serve):
    hub = serve({})
    code = """
from contextlib import suppress
from threshr import UsageError
from threshr.search.semantic.model_files import find_model

with suppress(UsageError):  # this hub has no models
    find_model("farm/barley")
"""
    python(code, tmp_path, HF_ENDPOINT=hub.origin)
    assert hub.paths == ["/api/models/farm/barley/revision/main"]


def test_a_choice_of_the_users_is_kept(tmp_path):
    code = f"import os, threshr; print(*map(os.environ.get, {SWITCHES}))"
    assert python(code, tmp_path, **dict.fromkeys(SWITCHES, "0")).stdout.split() == ["0", "0"]
