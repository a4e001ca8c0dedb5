"""A Dask preload that closes the HTTP port of a scheduler or a worker: `--preload threshr.execution.dask_preload`.

Dask opens one even without a dashboard. It is outside the cluster's TLS, and shows anyone the tasks and the logs.
"""

from typing import Any


async def dask_setup(server: Any) -> None:
    server.http_server.stop()
    await server.http_server.close_all_connections()
