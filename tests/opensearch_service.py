"""A real OpenSearch for the tests: the one at THRESHR_TEST_OPENSEARCH, or else one started for this run."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "infra" / "opensearch.sh"


@pytest.fixture(scope="session")
def opensearch_url(slow):
    if url := os.environ.get("THRESHR_TEST_OPENSEARCH"):
        yield url
        return
    # Not under pytest's own folder, which the user that OpenSearch runs as may not enter.
    with tempfile.TemporaryDirectory(prefix="threshr-opensearch-") as run:
        environment = {**os.environ, "OPENSEARCH_RUN": run}
        try:
            started = subprocess.run([SCRIPT, "start"], env=environment, capture_output=True, text=True)
            if started.returncode:
                pytest.fail(f"{SCRIPT} could not start OpenSearch:\n{started.stderr}")
            yield started.stdout.strip()
        finally:
            subprocess.run([SCRIPT, "stop"], env=environment, check=True)
