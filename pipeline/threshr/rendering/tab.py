"""One page in the browser: hand its requests to a gateway, wait until it is idle, and read it."""

import asyncio
import json
import logging
import re
import time
from base64 import b64decode, b64encode
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import msgspec

from threshr.fetching.cookies import Cookie, is_text
from threshr.fetching.http import WebStorage
from threshr.records.fetching import Response, origin_of
from threshr.rendering.browser import RenderFailure
from threshr.rendering.gateway import BrowserRequest, Gateway
from threshr.rendering.gist import SHORT_PAGE_CHARS
from threshr.rendering.notices import MORE, says_loading

if TYPE_CHECKING:
    from playwright.async_api import CDPSession, Page

log = logging.getLogger(__name__)

QUIET_SECONDS = 0.25
PATIENCE_SECONDS = 3  # after the last response, for a page that is still empty or never stops changing
_PLACEHOLDER_PATIENCE = 2  # times as long for one that says that it is loading
_POLL_SECONDS = 0.1
_EMPTY_CHARS = 40
_MAX_SEEN = 2000
_MAX_ERRORS = 5
_BREAKS = re.compile(r"[\0\r\n]+")
_MOMENT = re.compile(r"=(?:1\d{12}|\d{4}-\d\d-\d\dT[^&]*)")  # in a query, to get past caches or to ask what is new
# The body is handed over decoded. The others would have the browser act by itself.
_DROPPED_HEADERS = {"content-encoding", "content-length", "transfer-encoding", "connection", "link", "alt-svc"}
_DROPPED_HEADERS |= {"content-disposition", "refresh"}


@cache
def _script(name: str) -> str:
    return files(__package__).joinpath(f"{name}.js").read_text("utf-8")


class Tab:
    """Given `document`, it shows that response and goes nowhere else. Without, it may navigate, to log in."""

    page: "Page"
    _devtools: "CDPSession"
    _top_frame: str

    def __init__(self, gateway: Gateway, storage: WebStorage | None, document: Response | None = None) -> None:
        """`storage` is that of a session, if the page belongs to one."""
        self._gateway, self._storage, self._document = gateway, storage, document
        self._stays, self._lane = document is not None, ThreadPoolExecutor(1)
        self._pending, self._answered_at = 0, time.monotonic()
        self._seen: set[str] = set()
        self._deadline = 0.0
        self.error: Exception | None = None  # from the gateway, for the caller's thread to raise
        self.forwards_to: str | None = None
        self.script_errors: list[str] = []  # that were thrown and not caught, or written to the console
        self._cookies: set[Cookie] = set()  # the browser's, when it was last asked

    def close(self) -> None:
        """Wait for a request that is still out, so that the host's next one does not overlap it."""
        self._lane.shutdown(cancel_futures=True)
        self._gateway.close()
        if self.error:
            raise self.error

    @asynccontextmanager
    async def showing(self, page: "Page", url: str, seconds: float) -> AsyncIterator[None]:
        """Requests are intercepted through DevTools, since Playwright's routes do not see a redirect's later hops."""
        self.page, self._deadline = page, time.monotonic() + seconds
        devtools = self._devtools = await page.context.new_cdp_session(page)
        devtools.on("Fetch.requestPaused", self._on_request)
        devtools.on("Runtime.exceptionThrown", self._on_exception)
        devtools.on("Runtime.consoleAPICalled", self._on_console)
        options = {"origin": self._gateway.origin, "storage": self._storage or {}, "submitsForms": not self._stays}
        options |= {"morePattern": MORE, "shortChars": SHORT_PAGE_CHARS}
        source = f"({_script('page')})({json.dumps(options)}, {_script('lists')}, {_script('sections')})"
        await asyncio.gather(
            devtools.send("Page.enable"),
            devtools.send("Page.addScriptToEvaluateOnNewDocument", {"source": source}),
            devtools.send("Fetch.enable"),
            devtools.send("Runtime.enable"),
        )
        self._top_frame = (await devtools.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        await self._share_cookies()
        await page.goto(url, wait_until="commit")
        yield
        await devtools.detach()

    async def wait_until_idle(self, *, expects_content: bool = True) -> tuple[int, ...] | None:
        """Wait until requests and changes have ended. Returns its text, links and height, or None at the deadline."""
        began = changed_at = time.monotonic()
        seen = None
        while (now := time.monotonic()) < self._deadline:
            state = await self.call("measure")
            size = (state["size"], state["links"], state["height"]) if state else None
            if size != seen or size is None:
                seen, changed_at = size, now
            idle = 0 if self._pending else now - max(self._answered_at, began)
            is_waiting, patience = not state or state["busy"], PATIENCE_SECONDS
            if state and expects_content and not self.forwards_to:
                if state["spins"] or any(map(says_loading, state["lines"])):
                    is_waiting, patience = True, PATIENCE_SECONDS * _PLACEHOLDER_PATIENCE
                is_waiting = is_waiting or state["own"] < _EMPTY_CHARS
            if seen and (idle > patience or (not is_waiting and min(idle, now - changed_at) > QUIET_SECONDS)):
                return seen
            await asyncio.sleep(_POLL_SECONDS)
        return None

    async def load_all(self, max_loads: int) -> str:
        """Once the page is idle, extend it while it grows. Returns why it may not be whole, if so."""
        size, loads = await self.wait_until_idle(), 0
        while size and max_loads and await self._extend():
            before, size = size, await self.wait_until_idle(expects_content=False)
            if size and all(now <= then for now, then in zip(size, before, strict=True)):
                break
            if size and (loads := loads + 1) >= max_loads:
                return f"its list was cut after {max_loads} loads (render.max_loads)"
        return "" if size else "it was still loading at render.deadline"

    async def unfold(self, groups: Sequence[list[str]]) -> None:
        """Press the links of each group in turn, as far as the deadline allows."""
        for group in groups:
            for href in group:
                if time.monotonic() >= self._deadline:
                    return
                await self.call("noteSection", {"href": href, "group": group})  # it may be open, and fold
                await self._act("pressLink", href)
                await self.call("noteSection", {"href": href, "group": group})
        if groups:
            await self.wait_until_idle(expects_content=False)

    async def _extend(self) -> bool:
        """Scroll to where the page now ends, and press "load more". Returns whether there was either to do."""
        has_scrolled = False
        await self.call("beginPass")
        while time.monotonic() < self._deadline and await self._act("scrollStep"):
            has_scrolled = True
        return bool(await self.call("pressMore")) or has_scrolled

    async def _act(self, name: str, argument: object = None) -> Any:
        """Call a function, and wait for the answers if it has led to requests."""
        began = time.monotonic()
        result = await self.call(name, argument)
        if self._pending or self._answered_at > began:
            await self.wait_until_idle(expects_content=False)
        return result

    async def html(self, max_bytes: int) -> bytes:
        html = await self.call("html", {"forwardsTo": self.forwards_to, "maxChars": max_bytes})
        if not isinstance(html, str):
            raise RenderFailure("too_large", f"over {max_bytes:,} characters once rendered")
        return html.encode(errors="replace")

    async def keep_session(self) -> None:
        """Hand back the cookies and the stored items that scripts have set."""
        if self._storage is not None:
            self._storage.update(await self.call("storage") or {})
        before, self._cookies = self._cookies, await self._browser_cookies()
        self._gateway.keep_cookies(list(self._cookies - before), deleted=list(before - self._cookies))

    async def _share_cookies(self) -> None:
        """Give the browser our cookies, in place of those that its last page left."""
        context = self.page.context
        await context.clear_cookies()
        for cookie in self._gateway.cookies():
            try:
                await context.add_cookies([msgspec.to_builtins(cookie.as_text())])
            except Exception:  # Chromium finds it malformed, so our client adds it to each request
                self._gateway.unshared.add(cookie.name)
        self._cookies = await self._browser_cookies()

    async def _browser_cookies(self) -> set[Cookie]:
        return {cookie.as_bytes() for cookie in msgspec.convert(await self.page.context.cookies(), list[Cookie])}

    def _on_exception(self, event: dict[str, Any]) -> None:
        details = event["exceptionDetails"]
        self._note_error(details.get("exception") or {"value": details["text"]})

    def _on_console(self, event: dict[str, Any]) -> None:
        if event["type"] == "error" and event["args"]:
            self._note_error(event["args"][0])

    def _note_error(self, thrown: dict[str, Any]) -> None:
        message = str(thrown.get("description") or thrown.get("value")).partition("\n")[0]
        if message not in self.script_errors and len(self.script_errors) < _MAX_ERRORS:
            self.script_errors.append(message)

    async def call(self, name: str, argument: object = None) -> Any:
        """Call a function of page.js, lists.js or sections.js. Returns None between two documents."""
        try:
            return await self.page.evaluate(f"argument => window.__threshr?.{name}(argument)", argument)
        except Exception as error:
            if "context was destroyed" not in str(error):
                raise
            return None

    async def _on_request(self, event: dict[str, Any]) -> None:
        asked = event["request"]
        address = _MOMENT.sub("", asked["url"])
        is_new = address not in self._seen  # a poll would otherwise never let the page be idle
        if len(self._seen) < _MAX_SEEN:
            self._seen.add(address)
        self._pending += 1
        try:
            reply = await self._reply_to(event) if self._pending <= _MAX_SEEN else None
            command = "Fetch.fulfillRequest" if reply else "Fetch.failRequest"
            await self._devtools.send(
                command, {"requestId": event["requestId"], **(reply or {"errorReason": "Aborted"})}
            )
        except Exception:  # the page was closed meanwhile
            log.debug("A request of %s was dropped.", self._gateway.origin)
        finally:
            self._pending -= 1
            if is_new or asked["method"] != "GET":
                self._answered_at = time.monotonic()

    async def _reply_to(self, event: dict[str, Any]) -> dict[str, Any] | None:
        asked, kind = event["request"], event["resourceType"].lower()
        url = asked["url"] + asked.get("urlFragment", "")
        if kind == "document":
            if event["frameId"] != self._top_frame:
                return None  # a frame is a page of its own, which the crawl follows as a link
            if self._document:
                document, self._document = self._document, None
                return self._reply(document, 200)
            if self._stays:
                self.forwards_to = url if asked["method"] == "GET" else self.forwards_to
                return {"responseCode": 204}  # which leaves the page as it is
        headers = {name.lower(): value for name, value in asked["headers"].items()}
        body = b"".join(b64decode(part.get("bytes", "")) for part in asked.get("postDataEntries", ()))
        request = BrowserRequest(asked["url"], kind, asked["method"], headers, body or None)
        response = await asyncio.wrap_future(self._lane.submit(self._answer, request))
        return self._reply(response, response.http_status or 200) if response else None

    def _answer(self, request: BrowserRequest) -> Response | None:
        try:
            return self._gateway.answer(request)
        except Exception as error:
            self.error = error
            return None

    def _reply(self, response: Response, status: int) -> dict[str, Any]:
        is_own = origin_of(response.url) == self._gateway.origin
        # As bytes, since a cookie's value is opaque.
        headers = "\0".join(
            f"{name}: {_BREAKS.sub(' ', value)}"
            for name, value in response.headers
            if name.lower() not in _DROPPED_HEADERS and (name.lower() != "set-cookie" or (is_own and is_text(value)))
        )
        parts = {"binaryResponseHeaders": headers.encode("latin-1", "replace"), "body": response.body or b""}
        encoded = {name: b64encode(part).decode() for name, part in parts.items()}
        return {"responseCode": status, "responsePhrase": "-", **encoded}
