import json
import time

from sites import article, cli
from threshr.execution.cpu_meter import CpuMeter
from threshr.execution.workers import Workers
from threshr.settings import DaskSettings


def test_every_stage_reports_its_cpu_seconds(serve, new_crawl):
    folder = new_crawl(serve({"/": article("home")})).folder
    for stage in ("generate", "fetch", "detect-noise", "parse", "update", "index"):
        assert json.loads(cli(stage, "--dir", folder).stdout)["cpu_seconds"] > 0, stage


def test_a_stage_counts_its_dask_tasks():
    def spend(seconds):
        until = time.thread_time() + seconds
        while time.thread_time() < until:
            pass

    workers = Workers(DaskSettings(scheduler="local", workers=1))
    try:
        workers.workers_for(1)
        began = time.process_time()
        with CpuMeter() as meter:
            workers.map(spend, [0.3, 0.3], on_dask=True)
        assert meter.seconds - (time.process_time() - began) > 0.5
    finally:
        workers.close()
