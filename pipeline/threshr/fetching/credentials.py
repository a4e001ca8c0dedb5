"""Build each host's secret headers from the environment, and track the seeds' hosts. Secrets are never stored."""

import base64
import os
import re
from collections.abc import Iterable

from msgspec.structs import replace

from threshr.errors import UsageError
from threshr.fetching.cookies import pairs_of
from threshr.records.randomness import looks_random
from threshr.settings import HostSettings, LoginSettings, Settings


class SeedHosts:
    """The origins that the user seeded. `also_reachable` URLs may be at private addresses, but gain no secrets."""

    def __init__(self, seeds: Iterable[str], also_reachable: Iterable[str] = ()) -> None:
        self._origins = set(map(_origin, seeds))
        self._hosts = {host for _, host in self._origins}
        self._names = set(map(_name, self._hosts))
        self._https_names = {_name(host) for scheme, host in self._origins if scheme == "https:"}
        self._reachable = self._hosts | {_origin(url)[1] for url in also_reachable}

    def __contains__(self, host: str) -> bool:
        return host.removeprefix("www.") in self._reachable

    def is_downgrade(self, url: str) -> bool:
        """Whether the URL is plain HTTP that was not seeded, on a name that was seeded with HTTPS on any port."""
        scheme, host = _origin(url)
        return scheme == "http:" and (scheme, host) not in self._origins and _name(host) in self._https_names

    def secrets_for(self, url: str, settings: Settings) -> dict[str, str]:
        """Return the secret headers that a request for the URL may carry."""
        own = self.trusted_settings(url, settings)
        return secret_headers(url.split("/", 3)[2], own) if own else {}

    def trusted_settings(self, url: str, settings: Settings) -> HostSettings | None:
        """Return the host's settings, if their secrets and log-in are meant for this URL."""
        scheme, site = _origin(url)
        host, name = url.split("/", 3)[2], _name(site)
        # Plain HTTP on a name that is no seed may have been reached from any HTTPS seed.
        if self.is_downgrade(url) or (scheme == "http:" and name not in self._names and self._https_names):
            return None
        if site in self._hosts:
            return settings.for_host(host)
        # A port that was not seeded needs a table of its own. A bare name's table means the seeded ports, if any.
        return settings.hosts.get(host) if site != name or name not in self._names else None


def _origin(url: str) -> tuple[str, str]:
    scheme, _, host, _ = url.split("/", 3)
    return scheme, host.removeprefix("www.")


def _name(host: str) -> str:
    return re.sub(r":\d+$", "", host)


def secret_headers(host: str, own: HostSettings) -> dict[str, str]:
    named = {"Cookie" if name.lower() == "cookie" else name: variable for name, variable in own.headers_env.items()}
    headers = {name: _secret(host, variable) for name, variable in named.items()}
    if own.basic_env:
        pair = _secret(host, own.basic_env, any_text=True)
        headers["Authorization"] = "Basic " + base64.b64encode(pair.encode()).decode()
    if own.bearer_env:
        headers["Authorization"] = "Bearer " + _secret(host, own.bearer_env)
    if own.cookies_env:
        headers["Cookie"] = _secret(host, own.cookies_env)
    return headers


def given_secrets(host: str, own: HostSettings) -> list[str]:
    """What the user's variables hold, in each form that a page could repeat. Several cookies are sifted later."""
    headers = secret_headers(host, own)
    cookies = pairs_of(headers.pop("Cookie", ""))
    values = [re.sub(r"^[A-Za-z-]+ (?=\S+$)", "", value) for value in headers.values()]  # without a scheme's name
    values += [value.rstrip("=") for value in values]
    values += [value for _, value in cookies] if len(cookies) == 1 and not (headers or own.login) else []
    if own.basic_env:
        pair = _secret(host, own.basic_env, any_text=True)
        user, _, password = pair.partition(":")
        values += [pair, password, *([user] if looks_random(user) else [])]  # some take a key for the name
    if own.login and own.login.password_env:
        values.append(login_credentials(host, own.login)[1])
    return values


def without_credentials(own: HostSettings) -> HostSettings:
    return replace(own, login=None, headers_env={}, basic_env="", bearer_env="", cookies_env="")


def login_credentials(host: str, login: LoginSettings) -> tuple[str, str]:
    """Return the user name and the password. Spaces around a password are part of it."""
    user = _secret(host, login.user_env, any_text=True) if login.user_env else ""
    _secret(host, login.password_env, any_text=True)
    return user, os.environ[login.password_env].rstrip("\r\n")


def _secret(host: str, variable: str, *, any_text: bool = False) -> str:
    value = os.environ.get(variable, "").strip()
    if not value:
        fix = "set it wherever the crawl runs, on Dask workers too."
        raise UsageError(f"the variable {variable}, which holds credentials for {host}, is not set.", fix)
    if not any_text and not re.fullmatch(r"[\x20-\x7e]+", value):
        raise UsageError(f"the variable {variable} cannot be sent as a header.", "use one line of printable ASCII.")
    return value
