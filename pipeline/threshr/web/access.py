"""Access control for `threshr serve`: loopback only, or anyone with the token."""

import re
from base64 import b64decode
from dataclasses import dataclass, field
from hmac import compare_digest
from ipaddress import ip_address

from fastapi import HTTPException, Request

from threshr.errors import UsageError

_TOKEN = re.compile(r"[!-~]{16,256}")
_ORIGIN = re.compile(r"\*|https?://(?:[a-z0-9.-]{1,253}|\[[0-9a-f:]+\])(?::\d{1,5})?")


@dataclass(frozen=True)
class Access:
    token: str = field(default="", repr=False)
    origins: tuple[str, ...] = ()  # the sites whose pages may read /api/search
    has_public_search: bool = False

    def __post_init__(self) -> None:
        if self.token and not _TOKEN.fullmatch(self.token):
            fix = "use 16 to 256 ASCII characters with no space, such as the output of `openssl rand -hex 16`."
            raise UsageError("THRESHR_TOKEN is no usable token.", fix)
        for origin in self.origins:
            if not _ORIGIN.fullmatch(origin):
                raise UsageError(
                    f"{origin[:100]!r} is not an origin.", "write it as https://example.org, with no path."
                )

    def check(self, request: Request) -> None:
        if not self.token:
            # Another site can point its own name at 127.0.0.1, and would then be our origin.
            if not _is_loopback(request.headers.get("host", "")):
                raise HTTPException(403, "Without a token, only localhost and loopback addresses are served.")
        elif not self.is_token_offered(request):
            detail = "This needs the token: as the password in a browser, or as `Authorization: Bearer TOKEN`."
            raise HTTPException(401, detail, {"WWW-Authenticate": 'Basic realm="threshr"'})

    def is_token_offered(self, request: Request) -> bool:
        return bool(self.token) and compare_digest(_offered_token(request), self.token.encode())

    def check_program(self, request: Request) -> None:
        """A program sends no origin. A browser does, and may add a password that it has kept to any site's request."""
        self.check(request)
        origin = request.headers.get("origin")
        if origin is not None and origin.partition("://")[2] != request.headers.get("host"):
            raise HTTPException(403, "The pages of other sites may not call this route.")

    def check_search(self, request: Request) -> None:
        if not (self.token and self.has_public_search):
            self.check(request)


def _is_loopback(host: str) -> bool:
    name = re.sub(r":\d+$", "", host).strip("[]").lower()
    try:
        return name == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False


def _offered_token(request: Request) -> bytes:
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    try:
        return b64decode(value).partition(b":")[2] if scheme.lower() == "basic" else value.encode()
    except ValueError:
        return b""
