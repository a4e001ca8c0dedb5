"""Named profiles for personal ranking: one readable file each, in the crawl's folder and nowhere else."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec

from threshr.errors import UsageError, suggest
from threshr.search.backend import StoredPage
from threshr.search.models.feedback import READ_CHARS, page_terms
from threshr.store.lease import Lease
from threshr.store.storage import Storage

MAX_ENTRIES = 1000  # of each kind
TEXT_ENDINGS = (".txt", ".md", ".rst", ".html", ".htm")
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1>|$)|<[^<>]*>|&\w+;", re.DOTALL | re.IGNORECASE)


class Profile(msgspec.Struct):
    interests: dict[str, float] = {}  # words, or a path down a hierarchy such as `science/biology`, and its weight
    opened: list[str] = []  # URLs, the latest last
    documents: dict[str, list[str]] = {}  # each file's commonest stems; its text is not kept
    shares: bool = False  # exchanges its opened pages with the other profiles that share


class Profiles:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    def names(self) -> list[str]:
        names = (file.removeprefix("profiles/").removesuffix(".json") for file in self._storage.names("profiles"))
        return sorted(filter(_NAME.fullmatch, names))

    def get(self, name: str) -> Profile:
        file = self._existing(name)
        try:
            return msgspec.json.decode(self._storage.read(file), type=Profile)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise UsageError(f"not a profile: {error}", f"run `threshr profile erase {name}`.", file) from error

    def sharing(self, name: str) -> list[Profile]:
        """The other profiles that share their opened pages."""
        return [profile for other in self.names() if other != name and (profile := self.get(other)).shares]

    def add(
        self,
        name: str,
        *,
        interests: Mapping[str, float] | None = None,
        opened: Sequence[str] = (),
        documents: Path | None = None,
        language: str = "en",
        shares: bool | None = None,
    ) -> Profile:
        """Add to a profile, creating it if need be. An interest of weight 0 is dropped."""
        for topic, weight in (interests or {}).items():
            if not (0 <= weight <= 100 and 0 < len(topic.strip()) <= 200):
                raise UsageError(
                    f"{topic!r} = {weight} is no interest.", "give up to 200 characters, weighted 0 to 100."
                )
        read = _read_documents(documents, language) if documents else {}
        with self._editing(name) as profile:
            stated = [item for item in {**profile.interests, **(interests or {})}.items() if item[1]]
            profile.interests = dict(stated[-MAX_ENTRIES:])
            earlier = [url for url in profile.opened if url not in opened]
            profile.opened = [*earlier, *dict.fromkeys(opened)][-MAX_ENTRIES:]
            profile.documents = dict(list((profile.documents | read).items())[-MAX_ENTRIES:])
            profile.shares = profile.shares if shares is None else shares
        return profile

    def erase(self, name: str) -> None:
        self._storage.delete(self._existing(name))

    @contextmanager
    def _editing(self, name: str) -> Iterator[Profile]:
        file = self._file(name)
        with Lease(self._storage, "leases/profiles").held():
            profile = self.get(name) if self._storage.info(file) else Profile()
            yield profile
            with self._storage.writing(file) as scratch:
                scratch.touch(mode=0o600)  # it tells what a person reads
                scratch.write_bytes(msgspec.json.encode(profile))

    def _file(self, name: str) -> str:
        if not _NAME.fullmatch(name):
            fix = "use up to 64 lower-case letters, digits, dashes and underscores."
            raise UsageError(f"{name!r} cannot be a profile's name.", fix)
        return f"profiles/{name}.json"

    def _existing(self, name: str) -> str:
        if not self._storage.info(file := self._file(name)):
            fix = suggest(name, names, "Profiles") if (names := self.names()) else f"run `threshr profile add {name}`."
            raise UsageError(f'no profile is called "{name}".', fix)
        return file


def _read_documents(folder: Path, language: str) -> dict[str, list[str]]:
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in TEXT_ENDINGS and path.is_file())
    if not 0 < len(paths) <= MAX_ENTRIES:
        fix = f"name a folder with 1 to {MAX_ENTRIES:,} files that end in {', '.join(TEXT_ENDINGS)}."
        raise UsageError(f"it holds {len(paths):,} documents.", fix, str(folder))
    documents = {}
    for path in paths:
        with path.open("rb") as file:
            start = file.read(20 * READ_CHARS)
        text = start.decode("utf-16" if start[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8", errors="replace")
        text = _MARKUP.sub(" ", text) if path.suffix.lower().startswith(".htm") else text
        terms = page_terms(StoredPage("", "", text, language)).most_common(200)
        documents[ascii(str(path.absolute()))[1:-1]] = [term for term, _ in terms]
    return documents
