"""One attempt to log in: by sending the form ourselves, or else in the browser. None of it is stored."""

import re
from typing import TYPE_CHECKING
from urllib.parse import unquote, unquote_plus, urlencode

from urllib3 import encode_multipart_formdata

from threshr.fetching.credentials import login_credentials
from threshr.fetching.host_queue import MAX_HOPS
from threshr.fetching.http import OVERLOADED, PASSING_FAILURES, WebStorage
from threshr.fetching.visit import HostStopped, Visit
from threshr.login.forms import PASSWORD_FIELD, USER_FIELD, FilledForm, filled_form
from threshr.login.signs import LoginSigns, signs_of, signs_of_page
from threshr.records.fetching import Outcome, Response, origin_of
from threshr.records.reasons import in_words
from threshr.rendering.browser import RenderFailure, locale_of
from threshr.rendering.fetcher import RenderingFetcher
from threshr.rendering.gateway import BrowserRequest, Gateway, redirect_target, web_address
from threshr.rendering.markup import tree_of
from threshr.rendering.tab import Tab
from threshr.settings import LoginSettings
from threshr.urls.normalise import host_of

if TYPE_CHECKING:
    from playwright.async_api import Locator, Page

_WORD, _REVEALS = re.compile(r"\S"), re.compile("show|hide|forgot|reset|cancel|register|sign up", re.I)


class Attempt:
    def __init__(self, pages: RenderingFetcher, visit: Visit, login: LoginSettings, storage: WebStorage) -> None:
        self._pages, self._visit, self._login, self._storage = pages, visit, login, storage
        self._client, self._rules = pages.client, pages.renderer.rules
        self.url = web_address(login.url, login.url) or login.url
        self._origin = origin_of(visit.request.url)
        self._user, self.password = login_credentials(visit.request.host, login)

    def run(self) -> LoginSigns:
        """Log in, and return what the next page shows of it. Raises HostStopped if it fails."""
        for origin in (self._origin, origin_of(self.url)):
            self._client.cookies.clear(origin)
        self._storage.clear()
        self._client.note_secrets(self._origin)
        named = (origin_of(self.url), self._origin)
        origins = {*named, *(f"https://{host_of(origin)}" for origin in named)}
        self._client.secrets.give(self._origin, [], (one for one in origins if self.may_receive_password(f"{one}/")))
        page = self._follow(self._send("GET", self.url))
        if page.reason == "carries_secret":
            self._check_destination(page.url)
        if page.outcome is not Outcome.OK and page.http_status not in (401, 403):
            raise self._unavailable(page)
        self._check_destination(page.url)
        tree = tree_of(page.body or b"", page.header("content-type") or "")
        form = filled_form(tree, page.url, self._login, self._user, self.password)
        signs = self._submit(form, page.url) if form and not self._login.use_browser else self._in_browser()
        if self.may_receive_password(f"{self._origin}/"):  # the form may be on a sister host that shares its cookies
            self._client.cookies.add(self._origin, self._client.cookies.of(origin_of(self.url)))
        self._client.note_secrets(self._origin)
        return signs

    def may_receive_password(self, url: str) -> bool:
        named = (origin_of(self.url), self._origin)
        is_named = origin_of(url) in named or (url.startswith("https:") and host_of(url) in map(host_of, named))
        is_downgrade = url.startswith("http:") and self.url.startswith("https:")
        return is_named and not is_downgrade and not self._rules.seed_hosts.is_downgrade(url)

    def _check_destination(self, url: str) -> None:
        if not self.may_receive_password(url):
            cause = f"the log-in leads to {origin_of(url)}, which is another host or lacks HTTPS."
            raise HostStopped("login_form_unusable", f"{cause} Name that form in login.url, or use login.cookies_file.")

    def _send(
        self, method: str, url: str, headers: dict[str, str] | None = None, body: bytes | None = None
    ) -> Response:
        self._visit.wait_for_turn()
        response = self._client.send(method, url, headers or {}, body)
        if response.http_status in OVERLOADED:
            self._visit.overloaded = response
        return response

    def _follow(self, response: Response) -> Response:
        for _ in range(MAX_HOPS):
            if (target := redirect_target(response)) is None or self._rules.urls.is_domain_refused(host_of(target)):
                break
            response = self._send("GET", target)
        return response

    def _submit(self, form: FilledForm, page_url: str) -> LoginSigns:
        self._check_destination(form.action)
        body, content_type = urlencode(form.fields).encode(), "application/x-www-form-urlencoded"
        if form.is_multipart:
            body, content_type = encode_multipart_formdata(form.fields)
        headers = {"Content-Type": content_type, "Origin": origin_of(page_url), "Referer": page_url}
        answer = self._send("POST", form.action, headers, body)
        if answer.http_status in (307, 308) and (target := redirect_target(answer)):
            self._check_destination(target)
            answer = self._send("POST", target, headers, body)
        if answer.reason in PASSING_FAILURES or not answer.http_status:
            raise self._unavailable(answer)
        signs = signs_of(self._follow(answer), self.url)
        if answer.http_status >= 400 or (signs.has_login_form and not signs.offers_logout):
            raise self.refused()
        # "Wrong password. Try again" has no form, but the page that it links to has.
        if signs.offers_login and not signs.offers_logout:
            again = signs_of(self._follow(self._send("GET", self.url)), self.url)
            if again.has_login_form and not again.offers_logout:
                raise self.refused()
        return signs

    def _in_browser(self) -> LoginSigns:
        settings = self._rules.settings
        gateway = _LoginGateway(self, self._pages, self._visit)
        tab, seconds = Tab(gateway, self._storage), settings.render.deadline + MAX_HOPS * self._visit.delay

        async def job(page: "Page") -> LoginSigns | None:
            async with tab.showing(page, self.url, seconds):
                await tab.wait_until_idle()
                if not await self._type_and_send(tab):
                    return None
                await tab.wait_until_idle()
                await tab.keep_session()
                if await _first(tab, self._login.password_selector or PASSWORD_FIELD):
                    return LoginSigns(has_login_form=True)
                landing = signs_of_page(tree_of(await tab.html(settings.fetch.max_bytes)))
                return LoginSigns(offers_logout=landing.offers_logout)

        try:
            signs = self._pages.renderer.browser.run(
                job, object(), locale_of(settings, host_of(self.url)), seconds, self._visit.may_go_on
            )
        except RenderFailure as failure:
            reason = "needs_browser" if failure.reason == "needs_browser" else "login_unavailable"
            detail = str(failure).replace(self.password, "(withheld)")
            raise HostStopped(reason, f"the log-in form needs a browser, but {detail}.") from None
        finally:
            tab.close()
        if signs is None or (signs.has_login_form and not gateway.has_posted):
            fix = "Check login.url, or name its fields in login.user_selector and login.password_selector."
            raise HostStopped("login_form_unusable", f"no log-in form could be sent from {self.url}. {fix}")
        if signs.has_login_form and gateway.failed:
            raise HostStopped("login_unavailable", f"the log-in failed: {in_words(min(gateway.failed.values()))}.")
        if signs.has_login_form:
            raise self.refused()
        return signs

    async def _type_and_send(self, tab: Tab) -> bool:
        login, passwords = self._login, self._login.password_selector or PASSWORD_FIELD
        beside_password = f"form:has({passwords}) :is({USER_FIELD})"
        name = await _first(tab, login.user_selector or beside_password)
        name = name or await _first(tab, login.user_selector or USER_FIELD)
        if self._user:
            if name is None or not self.may_receive_password(tab.page.url):
                return False
            await name.fill(self._user)
            if not await _first(tab, passwords):  # it is asked for in a second step
                await name.press("Enter")
                await tab.wait_until_idle()
        password = await _first(tab, passwords)
        if password is None or not self.may_receive_password(tab.page.url):
            return False
        await password.fill(self.password)
        button = await _first(tab, login.submit_selector) if login.submit_selector else None
        if not login.submit_selector and not await password.evaluate("field => Boolean(field.form)"):
            following = password.locator("xpath=following::*[self::button or self::input[@type='submit']]")
            wordy = following.filter(has_not_text=_REVEALS, has_text=_WORD).locator("visible=true")
            button = wordy.first if await wordy.count() else None
        await (button.click() if button else password.press("Enter"))
        return True

    def refused(self) -> HostStopped:
        names = " and ".join(filter(None, [self._login.user_env, self._login.password_env]))
        again = "It is not tried again until they change, or the crawl is run with --refetch."
        return HostStopped("login_refused", f"the log-in at {self.url} was refused. Check {names}. {again}")

    def _unavailable(self, response: Response) -> HostStopped:
        return HostStopped("login_unavailable", f"{self.url}: {in_words(response.reason or 'too_many_redirects')}.")


async def _first(tab: Tab, selector: str) -> "Locator | None":
    found = tab.page.locator(f"css={selector}").locator("visible=true")
    return found.first if await found.count() else None


class _LoginGateway(Gateway):
    """The user has asked for this form to be sent, so robots.txt and the limit on methods do not apply to its host."""

    def __init__(self, attempt: Attempt, pages: RenderingFetcher, visit: Visit) -> None:
        super().__init__(pages.renderer.rules, pages.client, visit, attempt.url)
        self._attempt = attempt
        self.has_posted = False

    def _reason_against_action(self, request: BrowserRequest) -> str | None:
        # Looked for here, since a password that is a plain word is not among the origin's secrets.
        sent = " ".join([request.url, *request.headers.values(), (request.body or b"").decode(errors="replace")])
        has_password = any(self._attempt.password in spelling for spelling in (sent, unquote(sent), unquote_plus(sent)))
        if not self._attempt.may_receive_password(request.url):
            if has_password:
                return "carries_secret"
            return super()._reason_against_action(request) if request.method == "GET" else "method_post"
        if request.kind == "document":
            self._visit.wait_for_turn()
        self.has_posted |= request.method != "GET" or has_password
        return None

    def _may_cache(self) -> bool:
        return False
