"""Settings of the browser, and of logging in."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from threshr.settings.section import BadSetting, Section

RenderMode = Literal["auto", "always", "never"]


class RenderSettings(Section, frozen=True):
    mode: Annotated[
        RenderMode, Meta(description="`auto` renders where a trial shows that it adds something; `always`; or `never`.")
    ] = "auto"
    browser: Annotated[
        str, Meta(description="The path of Chromium or Chrome. Empty takes the one on the PATH, or else Playwright's.")
    ] = ""
    deadline: Annotated[float, Meta(ge=1, le=600, description="Seconds that rendering one page may take.")] = 30
    max_loads: Annotated[
        int, Meta(ge=0, le=1000, description='How often a list is extended, by scrolling or by "load more".')
    ] = 20
    megabytes: Annotated[int, Meta(ge=256, le=2**16, description="The most memory that one page may use.")] = 1024
    sandbox: Annotated[
        bool, Meta(description="Chromium's sandbox. Turn it off only in a container that cannot provide it.")
    ] = True


class LoginSettings(Section, frozen=True):
    url: Annotated[str, Meta(description="The page with the log-in form.")] = ""
    user_env: Annotated[str, Meta(description="The variable that holds the user name.")] = ""
    password_env: Annotated[str, Meta(description="The variable that holds the password.")] = ""
    user_selector: Annotated[str, Meta(description="A CSS selector of the user name's field.")] = ""
    password_selector: Annotated[str, Meta(description="A CSS selector of the password's field.")] = ""
    submit_selector: Annotated[str, Meta(description="A CSS selector of the button to press.")] = ""
    use_browser: Annotated[bool, Meta(description="Fill in the form in the browser, even if it looks plain.")] = False
    cookies_file: Annotated[
        str, Meta(description="A `cookies.txt` or a Playwright storage state, relative to the crawl's folder.")
    ] = ""

    def __post_init__(self) -> None:
        if self.url and not re.match(r"https?://[^\s/?#@]+([/?#]|$)", self.url):
            raise BadSetting("url", "not an http or https address.", "write it as https://example.org/login.")
        for key in ("user_env", "password_env"):
            # The value is not shown, since it may be the secret itself.
            if not re.fullmatch(r"([A-Za-z_]\w*)?", getattr(self, key)):
                raise BadSetting(key, "not the name of a variable.", "put the value in a variable, and name that.")
        if self.user_env or self.password_env or not self.cookies_file:
            for key in ("url", "password_env"):
                if not getattr(self, key):
                    raise BadSetting(key, "is missing.", "give url, user_env and password_env, or else cookies_file.")
