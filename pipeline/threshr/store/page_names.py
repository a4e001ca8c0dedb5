"""Name a page's file by its URL alone, so that no other page's coming or going can change the name.

A name is plain if the URL can be read back from it, and otherwise ends in a hash of the URL. So no two URLs share one.
"""

import base64
import hashlib
import re
import unicodedata
from urllib.parse import quote, unquote

SUFFIX = ".md"
# In bytes. A whole name then has under 240, and fits every file system's limit for one part or for a path.
_MAX_PART, _MAX_FOLDERS = 100, 120
_HASH_LENGTH = 12
_INDEX = "index"
_ADDED = "doc"  # the folder of documents that were added, and have no host
_URL = re.compile(r"(?P<scheme>https?)://(?P<host>[^/?#]*)/?(?P<path>[^?#]*)(?P<rest>.*)", re.S)
_SITE = re.compile(r"(?P<name>.*?)(?:_(?P<port>\d+))?(?P<http>_http)?")
# Letters and marks that show as nothing, and that some file systems skip when they compare names.
_INVISIBLE = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_DEVICE = re.compile(r"^(?:con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")  # on Windows, whatever suffix follows
# Coding assistants read a file of such a name as their user's instructions.
_INSTRUCTIONS = ("agents", "agents.override", "claude", "claude.local", "gemini", "skill")


def file_name(url: str) -> str:
    """A relative path, with `/` between its parts."""
    if found := _URL.fullmatch(url):
        site = _site_folder(found["scheme"], found["host"])
        *steps, last = found["path"].split("/")
        last = f"{last or _INDEX} {found['rest']}"
    else:
        site, steps, last = _ADDED, [], url.removeprefix("doc:")
    folders = site
    for step in filter(None, map(_folder, steps)):
        if len(f"{folders}/{step}".encode()) > _MAX_FOLDERS:
            break
        folders += f"/{step}"
    name = f"{folders}/{_part(last) or 'page'}"
    is_plain = _url_of(name) == url and name.rpartition("/")[2] not in _INSTRUCTIONS
    return name + SUFFIX if is_plain else f"{name}~{_hash(url)}{SUFFIX}"


def site_folders(host: str) -> set[str]:
    """The first parts of the names that a host's pages can have."""
    return {_site_folder(scheme, host) for scheme in ("http", "https")} if host else {_ADDED}


def _site_folder(scheme: str, host: str) -> str:
    return _folder(host.replace(":", "_") + "_http" * (scheme == "http")) or "site"


def _folder(text: str) -> str:
    """No folder ends as a file does, or `/a` would be in the way of `/a.md/b`."""
    part = _part(text)
    return part.removesuffix(SUFFIX) + "_md" if part.endswith(SUFFIX) else part


def _part(text: str) -> str:
    """In one letter case and one Unicode form, since many file systems tell no others apart."""
    text = unicodedata.normalize("NFKC", unquote(text))
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text).upper().casefold())
    words = "".join(char if char in "-_.=" or unicodedata.category(char)[0] in "LMN" else " " for char in text).split()
    part = "-".join(words).lstrip(".-").encode()[:_MAX_PART].decode(errors="ignore").rstrip(".")
    return _DEVICE.sub(r"\g<0>_", part)


def _url_of(name: str) -> str:
    """The one URL that has this name without a hash."""
    site, *steps, last = name.split("/")
    if site == _ADDED and not steps:
        return f"doc:{quote(last)}"
    found = _SITE.fullmatch(site)
    assert found  # each of its groups may be empty
    origin = f"{'http' if found['http'] else 'https'}://{found['name']}{':' + found['port'] if found['port'] else ''}"
    return f"{origin}/{quote('/'.join([*steps, '' if last == _INDEX else last]), safe='/=')}"


def _hash(url: str) -> str:
    digest = hashlib.sha256(url.encode(errors="surrogatepass")).digest()
    return base64.b32encode(digest).decode().lower()[:_HASH_LENGTH]
