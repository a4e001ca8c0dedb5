"""Load one response in the browser: as it is, at another of its routes, or with its sections unfolded."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from threshr.documents import read_document
from threshr.fetching.http import HttpClient
from threshr.fetching.visit import Visit
from threshr.records.fetching import Response, origin_of
from threshr.rendering.browser import Browser, RenderFailure, locale_of
from threshr.rendering.gateway import Gateway, Rules
from threshr.rendering.tab import Tab
from threshr.urls.harm.links import judge_links
from threshr.urls.normalise import Normaliser, host_of

if TYPE_CHECKING:
    from playwright.async_api import Page

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Loaded:
    html: bytes
    loss: str  # why it may not be whole
    forwards: bool
    script_errors: list[str]
    gateway: Gateway

    @property
    def unloaded(self) -> dict[str, str]:
        """Why, by URL."""
        return self.gateway.failed | self.gateway.refused | self.gateway.errors


class Loader:
    _first: Loaded

    def __init__(
        self, browser: Browser, owner: object, rules: Rules, client: HttpClient, visit: Visit, response: Response
    ) -> None:
        """Pages of one `owner` share their cookies."""
        self._browser, self._owner, self._rules, self._client = browser, owner, rules, client
        self._visit, self._response = visit, response
        self._normaliser = Normaliser(rules.settings.scope.rewrite)
        self._harmless = lru_cache(maxsize=1)(self._harmless_links)

    def load(self) -> Loaded:
        """Raises RenderFailure."""
        self._first = self._load(self._response.url)
        return self._first

    def may_open(self, url: str, html: bytes) -> bool:
        target = self._normaliser.resolve_route(url, url)
        return target in self._harmless(html) and not self._rules.urls.reason_against(target or "")

    def at_route(self, url: str) -> bytes | None:
        return self._load_again(url)

    def unfolded(self, groups: list[list[str]]) -> bytes | None:
        return self._load_again(self._response.url, groups)

    def _harmless_links(self, html: bytes) -> set[str]:
        settings, resolve = self._rules.settings, self._normaliser.resolve_route
        document = read_document(self._response.url, html, "text/html; charset=utf-8", settings, resolve)
        verdicts = judge_links(document, lambda url: settings.has_credentials(host_of(url)))
        return {url for url, verdict in verdicts.items() if not verdict.refuses}

    def _load_again(self, url: str, groups: Sequence[list[str]] = ()) -> bytes | None:
        self._visit.wait_for_turn()
        denied = self._visit.denied
        try:
            loaded = self._load(url, groups)
        except RenderFailure as failure:
            log.info("A route of %s could not be tried: %s.", origin_of(url), failure.reason)
            return None
        finally:
            self._visit.denied = denied  # what a route is refused says nothing of the page
        has_new_fault = loaded.unloaded.keys() - self._first.unloaded.keys() or loaded.forwards
        is_in_doubt = has_new_fault or set(loaded.script_errors) - set(self._first.script_errors)
        return None if is_in_doubt and not groups else loaded.html

    def _load(self, url: str, groups: Sequence[list[str]] = ()) -> Loaded:
        settings, response = self._rules.settings, self._response
        gateway = Gateway(self._rules, self._client, self._visit, response.url)
        tab = Tab(gateway, self._client.storage.get(origin_of(url)), response)

        async def job(page: "Page") -> Loaded:
            async with tab.showing(page, url, settings.render.deadline):
                loss = await tab.load_all(settings.render.max_loads)
                await tab.unfold(groups)
                if tab.forwards_to == url:
                    tab.forwards_to = None
                await tab.keep_session()
                html = await tab.html(settings.fetch.max_bytes)
                return Loaded(html, loss, bool(tab.forwards_to), tab.script_errors, gateway)

        try:
            return self._browser.run(
                job, self._owner, locale_of(settings, host_of(url)), settings.render.deadline, self._visit.may_go_on
            )
        finally:
            tab.close()
