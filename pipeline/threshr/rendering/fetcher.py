"""Fetch a page, and render it if it needs that. What rendering gave is remembered for each layout of a host."""

from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

from threshr.fetching.http import HttpClient, user_agent
from threshr.fetching.visit import Visit
from threshr.records.fetching import RENDERED, UNRENDERED, Outcome, Response, body_hash, origin_of
from threshr.rendering.breakage import is_broken
from threshr.rendering.browser import Browser, RenderFailure
from threshr.rendering.gateway import Gateway, Rules
from threshr.rendering.shells import Outline, is_html, is_plainly_static, tree_of
from threshr.rendering.tab import Tab

if TYPE_CHECKING:
    from playwright.async_api import Page

TRIES_PER_LAYOUT = 3  # pages to which a browser adds nothing, before it is spared the rest
MAX_LAYOUTS = 100  # of each kind, for one host
MIN_GAIN_CHARS = 20
MAX_FAULTS = 20  # that `detail` names
_MAX_FAULT_CHARS = 200


class Renderer:
    """What the queues of one fetch task share."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.browser = Browser(rules.settings.render, user_agent(rules.settings.fetch))

    def close(self) -> None:
        self.browser.close()


class RenderingFetcher:
    def __init__(self, renderer: Renderer, client: HttpClient) -> None:
        self.renderer, self.client, self._settings = renderer, client, renderer.rules.settings
        self._sessions: Counter[str] = Counter()

    def forget(self, origin: str) -> None:
        """Let no later page see what was loaded or stored under a session that has ended."""
        self.renderer.rules.cache.forget(origin)
        self._sessions[origin] += 1

    def fetch(self, visit: Visit) -> Response:
        request, state, mode = visit.request, visit.state, self._settings.render_mode_for(visit.request.host)
        is_forced = mode == "always" or (mode == "auto" and "#" in request.url)
        has_data = is_forced or (request.body_hash or "").endswith((RENDERED, UNRENDERED))
        visit.wait_for_turn()
        response = self.client.get(
            request.url,
            {} if has_data else visit.conditions(),
            reads_missing=mode != "never" and bool(state.rendered_layouts),
        )
        if mode != "never" and response.body and (is_forced or not is_plainly_static(response.body)):
            self._render_if_needed(visit, response, is_forced)
        if response.outcome is not Outcome.OK:
            response.body = response.body_hash = response.rendered = None
        return response

    def _render_if_needed(self, visit: Visit, response: Response, is_forced: bool) -> None:
        if not is_html(response):
            return
        state, before = visit.state, Outline(tree_of(response.body or b"", response.header("content-type") or ""))
        is_known = before.layout in state.rendered_layouts or _was_rendered(visit)
        if response.outcome is Outcome.GONE:
            # A static file server answers an application's routes with its shell, and status 404.
            if not (before.is_shell and is_known):
                return
        elif not is_forced and not (
            before.is_shell and (is_known or state.static_layouts.count(before.layout) < TRIES_PER_LAYOUT)
        ):
            return
        try:
            self._render(visit, response, before, is_forced)
        except RenderFailure as failure:
            response.reason, response.detail = failure.reason, str(failure)
            if failure.reason == "needs_browser" and not _was_rendered(visit) and response.outcome is Outcome.OK:
                response.body_hash = f"{response.body_hash}{UNRENDERED}"  # its text and links count meanwhile
            else:
                response.outcome = Outcome.FAILED

    def _render(self, visit: Visit, response: Response, before: Outline, is_forced: bool) -> None:
        gateway = Gateway(self.renderer.rules, self.client, visit, response.url)
        html, loss, tab = self._in_browser(visit, response, gateway)
        after, missing, forwards = Outline(tree_of(html)), gateway.failed | gateway.refused, bool(tab.forwards_to)
        unloaded = self._shown([f"{url} ({reason})" for url, reason in (missing | gateway.errors).items()])
        errors = self._shown(tab.script_errors)
        notes = {"": [loss] if loss else [], "not loaded: ": unloaded, "errors: ": errors}
        response.detail = "; ".join(label + ", ".join(said) for label, said in notes.items() if said) or None
        # An error message must not take a page's place. A page that lacks only a widget is kept, at the last try.
        stored = partial(self.renderer.rules.stored.page, response.url)
        if (
            (gateway.failed and (after.is_thin or not visit.is_last_try))
            or (_was_rendered(visit) and loss and after.is_shell)
            or (not visit.is_check and is_broken(html, after, [*unloaded, *errors], stored))
        ):
            raise RenderFailure("render_incomplete", response.detail or "it shows an error in place of its text")
        has_gained = len(after.text) >= len(before.text) + MIN_GAIN_CHARS or after.links > before.links or forwards
        has_gained = has_gained or (before.is_shell and not after.empty_region)
        if response.outcome is Outcome.GONE and (after.is_thin or not has_gained):
            return
        if has_gained or is_forced:
            response.outcome, response.rendered = Outcome.OK, html
            response.reason = "partly_rendered" if loss or gateway.failed else None
            response.body_hash = body_hash(response)
            _remember(visit.state.rendered_layouts, before.layout, times=1)
        elif not (loss or missing or visit.denied):
            _remember(visit.state.static_layouts, before.layout, times=TRIES_PER_LAYOUT)

    def _shown(self, faults: list[str]) -> list[str]:
        """Each is cut only once its secrets are out, since a part of one would not be recognised."""
        return [self.client.secrets.withheld(fault)[:_MAX_FAULT_CHARS] for fault in faults[:MAX_FAULTS]]

    def _in_browser(self, visit: Visit, response: Response, gateway: Gateway) -> tuple[bytes, str, Tab]:
        limits, origin = self._settings.render, origin_of(response.url)
        tab = Tab(gateway, self.client.storage.get(origin), response)

        async def job(page: "Page") -> tuple[bytes, str, Tab]:
            async with tab.showing(page, response.url, limits.deadline):
                loss = await tab.load_all(limits.max_loads)
                if tab.forwards_to == response.url:
                    tab.forwards_to = None
                await tab.keep_session()
                return await tab.html(self._settings.fetch.max_bytes), loss, tab

        try:
            return self.renderer.browser.run(
                job, (self, origin, self._sessions[origin]), limits.deadline, visit.may_go_on
            )
        finally:
            tab.close()


def _was_rendered(visit: Visit) -> bool:
    return (visit.request.body_hash or "").endswith(RENDERED)


def _remember(layouts: list[str], layout: str, times: int) -> None:
    if layouts.count(layout) < times:
        layouts[:] = [*layouts, layout][-MAX_LAYOUTS * times :]
