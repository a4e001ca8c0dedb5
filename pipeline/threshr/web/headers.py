"""What every response tells the browser: load nothing from elsewhere, and let no other site read or frame it."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from threshr.web.api import is_api

_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'self'"
)
_ALWAYS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


class ResponseHeaders:
    """Pages at `origins` may read the search API, and nothing else."""

    def __init__(self, app: ASGIApp, origins: tuple[str, ...]) -> None:
        self._app, self._origins = app, origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_ALWAYS)
                if self._origins and is_api(scope):
                    headers.add_vary_header("Origin")
                    if allowed := {"*", Headers(scope=scope).get("origin", "*")}.intersection(self._origins):
                        headers["Access-Control-Allow-Origin"] = min(allowed)
            await send(message)

        await self._app(scope, receive, with_headers)
