"""Offer the MCP server at /mcp."""

from collections.abc import Callable

from fastapi import FastAPI, Request
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import ASGIApp, Receive, Scope, Send

from threshr.web.access import Access
from threshr.web.api import MCP_PATH
from threshr.web.assistant.server import assistant_server
from threshr.web.inputs import MAX_INPUT_BYTES
from threshr.web.shown import ShownCrawl


def add_mcp(app: FastAPI, find_crawl: Callable[[], ShownCrawl], access: Access) -> None:
    """It keeps no sessions, so a client goes on after a restart."""
    inner = assistant_server(find_crawl).streamable_http_app(
        streamable_http_path=MCP_PATH,
        json_response=True,
        stateless_http=True,
        max_request_body_size=MAX_INPUT_BYTES,
        # The SDK's check needs a list of this server's names. `Access` checks the host and the origin without one.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    app.router.lifespan_context = inner.router.lifespan_context
    app.router.add_route(MCP_PATH, _Guarded(inner, access))  # type: ignore[arg-type]  # Starlette takes an app too


class _Guarded:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._access.check_program(Request(scope))
        await self._app(scope, receive, send)
