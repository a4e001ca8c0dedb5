"""Read a session that a browser saved: a Netscape `cookies.txt`, or a Playwright storage state."""

import re
from pathlib import Path

import msgspec

from threshr.errors import UsageError
from threshr.fetching.cookies import Cookie
from threshr.textfiles import numbered_lines, read_text

MAX_BYTES = 16 * 2**20
_FIX = "save it as a Netscape cookies.txt, or with `playwright open --save-storage=FILE URL`."


class _Item(msgspec.Struct):
    name: str
    value: str


class _Origin(msgspec.Struct, rename="camel"):
    origin: str
    local_storage: list[_Item] = []


class SavedSession(msgspec.Struct):
    cookies: list[Cookie] = []
    origins: list[_Origin] = []

    def storage_of(self, origin: str) -> dict[str, dict[str, str]]:
        items = {item.name: item.value for one in self.origins if one.origin == origin for item in one.local_storage}
        return {"localStorage": items} if items else {}


def read_cookie_file(path: Path) -> SavedSession:
    """No error quotes the file, since it holds secrets."""
    text = read_text(path, MAX_BYTES)
    if text.lstrip().startswith("{"):
        try:
            saved = msgspec.json.decode(text, type=SavedSession)
        except (msgspec.DecodeError, RecursionError):
            raise UsageError("is not a Playwright storage state.", _FIX, str(path)) from None
    else:
        lines = ((number, line) for number, line in numbered_lines(text) if line.strip())
        rows = ((number, line) for number, line in lines if line.startswith("#HttpOnly_") or line[0] != "#")
        saved = SavedSession([_cookie(line, f"{path}:{number}") for number, line in rows])
    if not saved.cookies and not saved.origins:
        raise UsageError("holds no cookie.", _FIX, str(path))
    return SavedSession([cookie.as_bytes() for cookie in saved.cookies], saved.origins)


def _cookie(line: str, where: str) -> Cookie:
    """http.cookiejar would drop those that expire at 0, as session cookies do, and quote a bad line."""
    fields = line.removeprefix("#HttpOnly_").split("\t")
    if len(fields) != 7:
        raise UsageError("is not a line of a cookies.txt, which has seven fields.", _FIX, where)
    domain, subdomains, path, secure, expires, name, value = fields
    if not re.fullmatch(r"(-?[0-9]{1,15}([.,][0-9]*)?)?", expires.strip()):
        raise UsageError("has an expiry, its fifth field, that is no number of seconds.", _FIX, where)
    moment = float(expires.strip().replace(",", ".") or 0) or -1
    domain = ("." if subdomains.upper() == "TRUE" else "") + domain.lstrip(".").lower()
    return Cookie(name, value, domain, path, moment, secure.upper() == "TRUE", line.startswith("#HttpOnly_"))
