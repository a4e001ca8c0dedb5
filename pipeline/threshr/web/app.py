"""The app in its two shapes: one crawl at the root, or a home's crawls under /crawls/NAME/."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.staticfiles import StaticFiles

from threshr.store.folder import CrawlFolder
from threshr.store.location import Location
from threshr.web import api, controls, corrections, metrics
from threshr.web.access import Access
from threshr.web.command_runner import CommandRunner
from threshr.web.failures import explain_failures
from threshr.web.headers import ResponseHeaders
from threshr.web.inputs import check_length
from threshr.web.rendering import compile_templates
from threshr.web.runner import Runner
from threshr.web.screens import crawls, host, overview, page, review, search, tables, urls
from threshr.web.shown import ShownCrawl, opened

Guard = Callable[..., Any]  # a FastAPI dependency that raises HTTPException to refuse


def crawl_app(folder: Location, settings: Mapping[str, Any], access: Access) -> FastAPI:
    from threshr.web.assistant.http import add_mcp  # late, since each of Airflow's processes loads this module

    opened(folder, settings)  # a wrong folder or setting fails now, not at the first request
    for slow_to_import in ("pyarrow.parquet", "threshr.operations.explain", "threshr.search.embedded"):
        import_module(slow_to_import)
    compile_templates()
    app = _app("", access.origins, may_search=access.check_search, may_read=access.check, may_write=access.check)
    app.state.find_crawl = lambda request: opened(folder, settings)
    add_mcp(app, lambda: opened(folder, settings), access)
    app.state.runner, lifespan = CommandRunner(), app.router.lifespan_context

    @asynccontextmanager
    async def ending_its_run(app: FastAPI) -> AsyncIterator[None]:
        try:
            async with lifespan(app):
                yield
        finally:
            app.state.runner.stop()

    app.router.lifespan_context = ending_its_run
    return app


def home_app(
    folders: Callable[[], Mapping[str, CrawlFolder]],
    *,
    may_read: Guard,
    may_write: Guard,
    runner: Runner,
    monitoring: Access,
) -> FastAPI:
    """`folders` gives each crawl's folder by its name. No other folder can be reached.

    The token of `monitoring`, if it has one, opens /metrics and nothing else.
    """

    def find_crawl(request: Request) -> ShownCrawl:
        if folder := folders().get(request.path_params["crawl"]):
            return opened(folder.location, {})
        raise HTTPException(404, "There is no crawl of this name.")

    app = _app("/crawls/{crawl}", (), may_search=may_read, may_read=may_read, may_write=may_write)
    app.include_router(crawls.router, dependencies=[Depends(may_read)])
    app.router.routes.append(metrics.TokenRoute(monitoring))
    app.include_router(metrics.of_home, dependencies=[Depends(may_read)])
    app.include_router(controls.of_home, prefix="/crawls/{crawl}", dependencies=[Depends(may_write)])
    app.state.find_crawl, app.state.folders, app.state.runner = find_crawl, folders, runner
    return app


def _app(prefix: str, origins: tuple[str, ...], *, may_search: Guard, may_read: Guard, may_write: Guard) -> FastAPI:
    app = FastAPI(openapi_url=None, dependencies=[Depends(check_length)])
    app.include_router(api.searching, prefix=prefix, dependencies=[Depends(may_search)])
    app.include_router(api.reading, prefix=prefix, dependencies=[Depends(may_read)])
    for screen in (search, tables, overview, page, host, review, urls):
        app.include_router(screen.router, prefix=prefix, dependencies=[Depends(may_read)])
    app.include_router(metrics.of_crawl, prefix=prefix, dependencies=[Depends(may_read)])
    for changes in (review.changes, controls.always, corrections.changes):
        app.include_router(changes, prefix=prefix, dependencies=[Depends(may_write)])
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_middleware(ResponseHeaders, origins=origins)
    explain_failures(app)
    return app
