"""One fetch task's Chromium: started when first needed, with no network of its own, and replaced if it dies."""

import asyncio
import logging
import os
import re
import shutil
import threading
import traceback
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

import psutil

from threshr.fetching.visit import Abandoned
from threshr.settings import RenderSettings, Settings

if TYPE_CHECKING:
    from playwright.async_api import Page

T = TypeVar("T")
log = logging.getLogger(__name__)

MAX_PAGES = 2  # at once
MAX_IDLE_WINDOWS = 2
MAX_USES = 50  # of one window, so that what pages leak does not add up
GRACE_SECONDS = 5  # for a page to be read or closed
START_SECONDS = 60
_POLL_SECONDS = 0.2
_PROGRAMS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)
# What is not intercepted, such as a WebSocket or a preconnection, must go to a proxy whose name does not resolve.
_NO_NETWORK = (
    "--proxy-server=http://no-network.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
)
_LEAN = ("--blink-settings=imagesEnabled=false", "--disable-remote-fonts", "--disable-gpu")
# The other variables may hold secrets.
_VARIABLES = ("PATH", "HOME", "TMPDIR", "LANG", "TZ", "LD_LIBRARY_PATH", "FONTCONFIG_PATH", "XDG_RUNTIME_DIR")


class RenderFailure(Exception):
    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


@dataclass
class _Window:
    context: Any = None
    page: Any = None
    uses: int = 0


@cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)


def locale_of(settings: Settings, host: str) -> str:
    """The first language that the host is asked for. A script must not find each worker's own."""
    headers = {name.lower(): value for name, value in settings.for_host(host).headers.items()}
    first = re.match(
        r" *([A-Za-z]{2,3}(?:-[A-Za-z0-9]{2,8})*)\b", headers.get("accept-language", settings.fetch.accept_language)
    )
    return first[1] if first else "en-US"


class Browser:
    """Any thread may call it. Playwright is bound to one thread, so it gets an event loop of its own."""

    def __init__(self, settings: RenderSettings, user_agent: str) -> None:
        self._settings, self._user_agent = settings, user_agent
        self._loop: asyncio.AbstractEventLoop | None = None
        self._lock, self._places = threading.Lock(), threading.Semaphore(MAX_PAGES)
        self._starting = asyncio.Lock()
        self._playwright: Any = None
        self._chromium: Any = None
        self._devtools: Any = None
        self._process: psutil.Process | None = None
        self._idle: dict[object, _Window] = {}
        self._unavailable = ""

    def run(
        self,
        job: Callable[["Page"], Awaitable[T]],
        owner: object,
        locale: str,
        seconds: float,
        may_go_on: Callable[[], bool],
    ) -> T:
        """Run the job in a blank page. Only jobs of one `owner` share cookies. Raises RenderFailure or Abandoned."""
        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
                self._thread.start()
        with self._places:
            if not may_go_on():
                raise Abandoned
            return asyncio.run_coroutine_threadsafe(
                self._run(job, owner, locale, seconds, may_go_on), self._loop
            ).result()

    def close(self) -> None:
        if loop := self._loop:
            asyncio.run_coroutine_threadsafe(self._stop(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            self._thread.join()
            loop.close()
            self._loop = None

    async def _run(
        self,
        job: Callable[[Any], Awaitable[T]],
        owner: object,
        locale: str,
        seconds: float,
        may_go_on: Callable[[], bool],
    ) -> T:
        async with self._starting:
            if not self._unavailable and not (self._chromium and self._chromium.is_connected()):
                await self._start()
        if self._unavailable:
            raise RenderFailure("needs_browser", self._unavailable)
        chromium, window = self._chromium, self._idle.pop(owner, None) or _Window()

        async def in_window() -> T:
            if window.page is None:
                options = {"user_agent": self._user_agent, "service_workers": "block", "accept_downloads": False}
                window.context = await chromium.new_context(**options, locale=locale)
                window.context.set_default_timeout(0)  # there is one deadline for everything
                window.page = await window.context.new_page()
            window.uses += 1
            return await job(window.page)

        task = asyncio.ensure_future(in_window())
        try:
            async with asyncio.timeout(seconds + GRACE_SECONDS):
                while not (await asyncio.wait([task], timeout=_POLL_SECONDS))[0]:
                    if not may_go_on():
                        raise Abandoned
                    await self._limit_memory()
            return task.result()
        except (RenderFailure, Abandoned):
            raise
        except TimeoutError:
            raise RenderFailure("render_timeout", f"no answer from the page after {seconds:g} s") from None
        except Exception as error:  # Playwright raises a bare one if its driver has died
            # Without its message, which may quote a password that was typed.
            log.debug("The browser failed, at\n%s", "".join(traceback.format_tb(error.__traceback__)))
            raise RenderFailure("browser_crashed", _first_line(error)) from None
        finally:
            task.cancel()
            [result] = await asyncio.gather(task, return_exceptions=True)
            if not await self._put_away(window, owner, may_reuse=not isinstance(result, BaseException)):
                async with self._starting:
                    if self._chromium is chromium:
                        await self._stop()

    async def _put_away(self, window: _Window, owner: object, *, may_reuse: bool) -> bool:
        """Keep the window, since a new one costs more than most pages do. Returns whether the browser still answers."""
        may_reuse = may_reuse and window.uses < MAX_USES and len(window.context.pages) == 1
        if may_reuse and await _succeeds(_blank(window.page)):
            self._idle[owner] = window
            if len(self._idle) <= MAX_IDLE_WINDOWS:
                return True
            window = self._idle.pop(next(iter(self._idle)))
        return window.context is not None and await _succeeds(window.context.close())

    async def _limit_memory(self) -> None:
        """A limit on the script heap would leave out buffers and the document itself."""
        for info in await self._processes():
            with suppress(psutil.Error):
                process = psutil.Process(info["id"])
                if info["type"] != "browser" and process.memory_info().rss > self._settings.megabytes * 2**20:
                    process.kill()

    async def _processes(self) -> list[dict[str, Any]]:
        return list((await self._devtools.send("SystemInfo.getProcessInfo"))["processInfo"])

    async def _start(self) -> None:
        from playwright.async_api import async_playwright

        await self._stop()
        is_root = os.geteuid() == 0
        program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
        try:
            async with asyncio.timeout(START_SECONDS):
                self._playwright = await async_playwright().start()
                self._chromium = await self._playwright.chromium.launch(
                    executable_path=shutil.which(self._settings.browser) or self._settings.browser or program,
                    args=[*_NO_NETWORK, *_LEAN],
                    chromium_sandbox=self._settings.sandbox and not is_root,
                    env={name: os.environ[name] for name in _VARIABLES if name in os.environ},
                    handle_sigint=False,
                )
                self._devtools = await self._chromium.new_browser_cdp_session()
                [own] = (info["id"] for info in await self._processes() if info["type"] == "browser")
                self._process = psutil.Process(own)
        except Exception as error:
            await self._stop()
            if "Executable doesn't exist" in str(error):
                self._unavailable = "no browser was found"
                return
            self._unavailable = f"the browser did not start: {_first_line(error)}"
            if "sandboxing failed" in str(error).lower() or "no usable sandbox" in str(error).lower():
                self._unavailable = "the browser's sandbox did not start: allow user namespaces, or see render.sandbox"
            _warn_once(f"warning: {self._unavailable}")
        else:
            if is_root and self._settings.sandbox:
                _warn_once("warning: Chromium has no sandbox as root. Crawl sites that you do not trust as a user.")

    async def _stop(self) -> None:
        chromium, playwright, process = self._chromium, self._playwright, self._process
        self._chromium = self._playwright = self._process = None
        self._idle.clear()
        if chromium and not await _succeeds(chromium.close()) and process:
            with suppress(psutil.Error):  # it has ended by itself
                process.kill()
        if playwright:
            await _succeeds(playwright.stop())


async def _blank(page: "Page") -> None:
    """Leave from within the page, which keeps its process for the next one."""
    async with page.expect_navigation(url="about:blank", wait_until="commit"):
        await page.evaluate("void queueMicrotask(() => location.replace('about:blank'))")


async def _succeeds(closing: Awaitable[None]) -> bool:
    try:
        await asyncio.wait_for(closing, GRACE_SECONDS)
    except Exception:
        log.debug("The browser did not close in good order.", exc_info=True)
        return False
    return True


def _first_line(error: Exception) -> str:
    """The lines after it are Playwright's log of calls, which may quote what was typed."""
    return str(error).partition("\n")[0][:200] or type(error).__name__
