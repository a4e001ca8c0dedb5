"""Puts threshr's web app in Airflow's navigation, behind Airflow's login."""

import logging
import os
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from airflow.configuration import conf
from airflow.plugins_manager import AirflowPlugin

_PREFIX = "/threshr"
_BASE_PATH = urlsplit(conf.get("api", "base_url", fallback="") or "").path.rstrip("/")
_HREF = _BASE_PATH + _PREFIX


@cache
def _web_app() -> Any:
    from airflow.api_fastapi.auth.managers.models.resource_details import DagAccessEntity
    from airflow.api_fastapi.core_api.security import GetUserDep, requires_access_dag, requires_authenticated
    from fastapi import HTTPException, Request

    from threshr.airflow.home import crawl_folders
    from threshr.airflow.request import ROUND_DAG
    from threshr.airflow.runner import AirflowRunner
    from threshr.errors import UsageError
    from threshr.web.access import Access
    from threshr.web.app import home_app

    def may_write(request: Request, user: GetUserDep) -> None:
        try:
            requires_access_dag("POST", DagAccessEntity.RUN, ROUND_DAG)(request, user)
        except HTTPException as refusal:
            if refusal.status_code != 403:
                raise
            cause = f"You may not trigger {ROUND_DAG}, so nothing was changed."
            raise HTTPException(403, f"{cause} Ask an admin of this Airflow for that right.") from None

    try:
        monitoring = Access(os.environ.get("THRESHR_TOKEN", ""))
    except UsageError as error:  # the screens do not need it
        logging.getLogger("threshr.web").error("%s", error)
        monitoring = Access()
    return home_app(
        crawl_folders,
        may_read=requires_authenticated(),
        may_write=may_write,
        runner=AirflowRunner(_BASE_PATH),
        monitoring=monitoring,
    )


async def _on_first_request(scope: Any, receive: Any, send: Any) -> None:
    """Every scheduler and worker loads this file, and only the API server needs the app."""
    await _web_app()(scope, receive, send)


class ThreshrPlugin(AirflowPlugin):
    name = "threshr"
    fastapi_apps = [{"name": "threshr", "app": _on_first_request, "url_prefix": _PREFIX}]
    external_views = [
        {
            "name": "Crawls",
            "href": f"{_HREF}/",
            "icon": f"{_HREF}/static/icon.svg",
            "destination": "nav",
            "url_route": "threshr",
        }
    ]
