"""Real servers from conda-forge, on loopback: S3 (SeaweedFS) and Postgres. And the oldest DuckDB."""

import os
import random
import shutil
import socket
import subprocess
import sys
import tempfile
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from sites import wait_until

INSTALL = Path(__file__).parents[1] / "infra" / "conda-package.sh"
BUCKET, KEY, SECRET = "crawls", "test", "testsecret"
OLDEST_DUCKDB = "1.4.0"


def programs_of(package):
    return Path(subprocess.run([INSTALL, package], stdout=subprocess.PIPE, text=True, check=True).stdout.strip(), "bin")


def oldest_duckdb():
    """The folder to put on PYTHONPATH."""
    installed = Path(sys.prefix) / f"duckdb-{OLDEST_DUCKDB}"
    if not (installed / "duckdb").exists():
        uv = [Path(sys.executable).with_name("uv"), "pip", "install", "--quiet", "--python", sys.executable]
        subprocess.run([*uv, "--target", installed, f"duckdb=={OLDEST_DUCKDB}"], check=True)
    return installed


def free_port(also_plus=0):
    """Below the range from which the system picks, so that no client takes it while its server is down."""
    while True:
        port = random.SystemRandom().randrange(10_000, 22_000)
        with suppress(OSError):
            for wanted in {port, port + also_plus}:
                socket.create_server(("127.0.0.1", wanted)).close()
            return port


class S3Server:
    def __init__(self, folder):
        self._folder = folder
        self._ports = {part: free_port(also_plus=10_000) for part in ("master", "volume", "filer", "s3")}
        self.url = f"http://127.0.0.1:{self._ports['s3']}"
        self.variables = {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        keys = {"aws_access_key_id": KEY, "aws_secret_access_key": SECRET, "region_name": "us-east-1"}
        once = Config(retries={"total_max_attempts": 1})
        self.client = boto3.session.Session().client("s3", endpoint_url=self.url, config=once, **keys)

    def start(self):
        command = [programs_of("seaweedfs") / "weed", "server", f"-dir={self._folder}", "-s3", "-s3.port.iceberg=0"]
        command += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.volumeSizeLimitMB=256", "-volume.max=32"]
        command += ["-volume.preStopSeconds=0", *(f"-{part}.port={port}" for part, port in self._ports.items())]
        command += ["-master.telemetry=false"]  # which later versions turn on
        with (self._folder / "log").open("ab") as log:
            self._process = subprocess.Popen(command, env=self.variables, cwd=self._folder, stdout=log, stderr=log)
        wait_until(self._takes_writes, seconds=300, pause=0.3)

    def stop(self):
        self._process.kill()
        self._process.wait()

    def new_url(self):
        return f"s3://{BUCKET}/{uuid.uuid4().hex[:12]}"

    def files(self, url):
        """The content of each file under `url`."""
        prefix = url.removeprefix(f"s3://{BUCKET}/") + "/"
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=BUCKET, Prefix=prefix)
        keys = [item["Key"] for page in pages for item in page.get("Contents", ())]
        return {key.removeprefix(prefix): self.client.get_object(Bucket=BUCKET, Key=key)["Body"].read() for key in keys}

    def put(self, url, content):
        self.client.put_object(Bucket=BUCKET, Key=url.removeprefix(f"s3://{BUCKET}/"), Body=content)

    def _takes_writes(self):
        assert self._process.poll() is None, (self._folder / "log").read_text()[-2000:]
        with suppress(BotoCoreError, ClientError):
            self.client.create_bucket(Bucket=BUCKET)
        with suppress(BotoCoreError, ClientError):
            return self.client.put_object(Bucket=BUCKET, Key="ready", Body=bytes(100_000))


@pytest.fixture(scope="session")
def s3_server(slow, tmp_path_factory):
    server = S3Server(tmp_path_factory.mktemp("s3"))
    try:
        server.start()
        yield server
    finally:
        server.stop()


@pytest.fixture
def s3(s3_server, monkeypatch, tmp_path):
    """The server, with this process and its children pointed at it."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in (s3_server.variables | {"THRESHR_CACHE_DIR": str(tmp_path / "cache")}).items():
        monkeypatch.setenv(name, value)
    return s3_server


@contextmanager
def postgres():
    """Yield the port of a new server, whose user and database are both `postgres`."""
    programs, port = programs_of("postgresql"), free_port()
    user = "nobody" if os.getuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *words):
            subprocess.run([programs / program, "-D", f"{folder}/data", *words], user=user, cwd=folder, check=True)

        run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-sync")
        options = f"-h 127.0.0.1 -p {port} -k {folder} -F"
        run("pg_ctl", "start", "--timeout=300", f"--log={folder}/log", "-o", options)
        try:
            yield port
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
