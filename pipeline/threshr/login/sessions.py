"""Keep sessions from one round to the next, in the user's cache folder. They never lie in the crawl's own files."""

import hashlib
import logging
import os
import tempfile
from pathlib import Path

import msgspec

from threshr.fetching.cookies import Cookie

log = logging.getLogger(__name__)
_unsaved: dict[str, bytes] = {}  # where the cache folder cannot be written, a session lasts as long as the process


class Session(msgspec.Struct):
    source: str = ""  # a hash of the credentials that it began with, less any password
    cookies: list[Cookie] = []
    storage: dict[str, dict[str, str]] = {}
    has_worked: bool = False
    keys: dict[str, bool] = {}  # by cookie, whether a trial showed it to be a key


class SessionStore:
    def __init__(self, crawl: object) -> None:
        """`crawl` is the crawl's path or address, since two crawls do not share a session. None keeps no session."""
        self._crawl = None if crawl is None else str(crawl)

    def load(self, origin: str) -> Session:
        if self._crawl is None:
            return Session()
        name = self._name(origin)
        try:
            return msgspec.json.decode(_unsaved.get(name) or (_folder() / name).read_bytes(), type=Session)
        except (OSError, RuntimeError, msgspec.DecodeError):
            return Session()

    def save(self, origin: str, session: Session) -> None:
        if self._crawl is None:
            return
        name, text = self._name(origin), msgspec.json.encode(session)
        try:
            _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=_folder(), delete=False) as file:  # which only its owner can read
                file.write(text)
            Path(file.name).replace(_folder() / name)
            _unsaved.pop(name, None)
        except (OSError, RuntimeError) as error:
            if name not in _unsaved:
                log.warning("warning: the session of %s cannot be saved, so each process logs in: %s", origin, error)
            _unsaved[name] = text

    def _name(self, origin: str) -> str:
        return hashlib.sha256(f"{self._crawl} {origin}".encode(errors="replace")).hexdigest()[:32] + ".json"


def _folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "threshr", "sessions")
