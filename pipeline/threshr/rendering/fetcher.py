"""Fetch a page, and render it if it shows a sign of hidden content and its layout is not known to hide none."""

import time
from collections import Counter
from functools import partial

from threshr.fetching.host_queue import RETRYABLE
from threshr.fetching.http import HttpClient, user_agent
from threshr.fetching.visit import Visit
from threshr.records.fetching import RENDERED, UNRENDERED, Outcome, Response, body_hash, origin_of
from threshr.rendering.breakage import is_broken
from threshr.rendering.browser import Browser, RenderFailure
from threshr.rendering.files import withhold_from_file
from threshr.rendering.gateway import Rules
from threshr.rendering.gist import Gist
from threshr.rendering.loading import Loaded, Loader
from threshr.rendering.markup import is_html, tree_of
from threshr.rendering.routes import Sections
from threshr.rendering.shells import Sign, is_plainly_static, read_page
from threshr.rendering.trials import Trials, has_gained

_FORCED = Sign("render.mode", "forced", is_shell=False)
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
        self._page_groups: set[str] = set()  # of links whose routes have turned out to be pages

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
        elif origin_of(response.url) in self.client.secrets and response.body_hash != request.body_hash:
            withhold_from_file(response, self.client.secrets, self._settings)
        return response

    def _render_if_needed(self, visit: Visit, response: Response, is_forced: bool) -> None:
        if not is_html(response):
            return
        served, sign = read_page(tree_of(response.body or b"", response.header("content-type") or ""))
        if sign is None and not is_forced:
            return
        sign = sign or _FORCED
        trials = Trials(visit.state, sign.layout)
        # A static file server answers an application's routes with its shell, and status 404.
        if response.outcome is Outcome.GONE and not (sign.is_shell and (trials.has_paid or _was_rendered(visit))):
            return
        if is_forced or trials.is_due or _was_rendered(visit):
            began = time.monotonic()
            try:
                self._render(visit, response, served, sign, is_forced)
            except RenderFailure as failure:
                _note_failure(visit, response, sign, failure, is_forced)
            response.seconds = (response.seconds or 0) + time.monotonic() - began
        else:
            trials.note_no_gain()
        if response.rendered is None:
            response.body_hash = f"{response.body_hash}{UNRENDERED}"  # a 304 would leave nothing for a later trial

    def _render(self, visit: Visit, response: Response, served: Gist, sign: Sign, is_forced: bool) -> None:
        origin, trials = origin_of(response.url), Trials(visit.state, sign.layout)
        owner = (self, origin, self._sessions[origin])
        loader = Loader(self.renderer.browser, owner, self.renderer.rules, self.client, visit, response)
        loaded = loader.load()
        html, loss, gateway = loaded.html, loaded.loss, loaded.gateway
        rendered, sign_left = read_page(tree_of(html))
        is_empty = sign_left is not None and sign_left.is_shell
        response.detail = self._detail(loaded, loss)
        # An error message must not take a page's place. A page that lacks only a widget is kept, at the last try.
        stored = partial(self.renderer.rules.stored.page, response.url)
        faults = [*self._unloaded(loaded), *self._shown(loaded.script_errors)]
        if (
            (gateway.failed and (rendered.is_thin or not visit.is_last_try))
            or (_was_rendered(visit) and loss and is_empty)
            or (not visit.is_check and is_broken(html, rendered, faults, stored))
        ):
            raise RenderFailure("render_incomplete", response.detail or "it shows an error in place of its text")
        is_filled = sign.is_shell and (not is_empty or rendered.link_count > served.link_count)
        is_gain = loaded.forwards or is_filled or has_gained(response.url, sign, served, rendered)
        if response.outcome is Outcome.GONE and (rendered.is_thin or not is_gain):
            return
        if not (is_gain or is_forced):
            # A shell that asked for its data is an empty page of an application, and says nothing of the others.
            if not (sign.is_shell and (gateway.has_data or gateway.refused or loss or visit.denied)):
                trials.note_no_gain()
            return
        trials.note_gain()
        if b"#/" in html or b"#!" in html:
            html, folded = Sections(html, response.url, loader, self._page_groups).unfold()
            loss = loss or folded
        response.outcome, response.rendered, response.detail = Outcome.OK, html, self._detail(loaded, loss)
        response.reason = "partly_rendered" if loss or gateway.failed else None
        response.body_hash = body_hash(response)

    def _detail(self, loaded: Loaded, loss: str) -> str | None:
        notes = {"": [loss] if loss else [], "not loaded: ": self._unloaded(loaded)}
        notes["errors: "] = self._shown(loaded.script_errors)
        return "; ".join(label + ", ".join(said) for label, said in notes.items() if said) or None

    def _unloaded(self, loaded: Loaded) -> list[str]:
        return self._shown([f"{url} ({reason})" for url, reason in loaded.unloaded.items()])

    def _shown(self, faults: list[str]) -> list[str]:
        """Each is cut only once its secrets are out, since a part of one would not be recognised."""
        return [self.client.secrets.withheld(fault)[:_MAX_FAULT_CHARS] for fault in faults[:MAX_FAULTS]]


def _note_failure(visit: Visit, response: Response, sign: Sign, failure: RenderFailure, is_forced: bool) -> None:
    """A page is kept as it was served, unless that would replace what a browser gave, or it has nothing to keep."""
    response.reason, response.detail = failure.reason, str(failure)
    has_no_browser, is_needed = failure.reason == "needs_browser", sign.is_shell or is_forced
    will_retry = failure.reason in RETRYABLE and not visit.is_last_try
    if _was_rendered(visit) or response.outcome is not Outcome.OK or will_retry or (is_needed and not has_no_browser):
        response.outcome = Outcome.FAILED
    elif not is_needed:
        response.reason, response.detail = "not_rendered", f"it has {sign.kind}; {failure}"
        if not has_no_browser:
            Trials(visit.state, sign.layout).note_no_gain()


def _was_rendered(visit: Visit) -> bool:
    return (visit.request.body_hash or "").endswith(RENDERED)
