"""Read a taxonomy: topics as paths, each with example URLs or files, and which of them are good."""

import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from threshr.documents import read_document
from threshr.errors import UsageError, suggest
from threshr.settings import Settings
from threshr.settings.focusing import MAX_EXAMPLES
from threshr.textfiles import read_text
from threshr.urls.normalise import Normaliser
from threshr.urls.seeds import typed_url

UserFile = Callable[[str | Path], Path]  # gives a local path for a file that the user named
MAX_TOPICS = 200
MAX_BYTES = 4 * 2**20  # of the taxonomy, and of each example file
_SHAPE = 'write good = ["arts/music"], then [topics], then lines such as "arts/music" = ["https://...", "fugue.txt"].'


@dataclass(frozen=True, slots=True)
class Taxonomy:
    good: tuple[str, ...]
    urls: dict[str, str] = field(default_factory=dict)  # each example's topic
    files: dict[Path, str] = field(default_factory=dict)

    def is_good(self, topic: str) -> bool:
        """Whether the topic or one of its ancestors is."""
        return any(f"{topic}/".startswith(f"{good}/") for good in self.good)


def examples_of(settings: Settings, user_file: UserFile) -> Taxonomy:
    """The crawl's taxonomy. `focus.like` is one with a single, good topic."""
    normalise = Normaliser(settings.scope.rewrite)
    if settings.focus.taxonomy:
        return read_taxonomy(user_file(settings.focus.taxonomy), normalise, user_file)
    return Taxonomy(("",), {typed_url(url, normalise, "focus.like"): "" for url in settings.focus.like})


def read_taxonomy(path: Path, normalise: Normaliser, user_file: UserFile) -> Taxonomy:
    text = read_text(path, MAX_BYTES)

    def place(word: str) -> str:
        numbers = [number for number, line in enumerate(text.split("\n"), 1) if word in line]
        return f"{path}:{numbers[-1]}" if numbers else str(path)

    try:
        tree = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"not valid TOML: {error}.", _SHAPE, str(path)) from None
    good = [tree["good"]] if isinstance(tree.get("good"), str) else tree.get("good")
    if set(tree) != {"good", "topics"} or not isinstance(tree["topics"], dict) or not (good and _is_texts(good)):
        raise UsageError("needs a list `good` and then a table [topics], and nothing else.", _SHAPE, str(path))
    taxonomy, topics = Taxonomy(tuple(map(_tidy, good))), set()
    for topic, examples in _flattened(tree["topics"]):
        if not topic or not examples or not _is_texts(examples):
            raise UsageError(f'the topic "{topic}" needs a name and a list of examples.', _SHAPE, place(topic))
        topics.add(topic)
        for example in map(str.strip, examples):
            if re.match(r"(?i)[a-z]+://", example):
                earlier = taxonomy.urls.setdefault(typed_url(example, normalise, place(example)), topic)
            else:
                files = _files(path.parent, example, place(example), user_file)
                earlier = next((had for f in files if (had := taxonomy.files.setdefault(f, topic)) != topic), topic)
            if earlier != topic:
                raise UsageError(f'{example} is an example of "{earlier}" too.', "keep one.", place(example))
    if len(topics) > MAX_TOPICS or len(taxonomy.urls) + len(taxonomy.files) > MAX_EXAMPLES:
        raise UsageError(f"has over {MAX_TOPICS} topics or {MAX_EXAMPLES:,} examples.", "remove some.", str(path))
    known = {topic.rsplit("/", up)[0] for topic in topics for up in range(topic.count("/") + 1)}
    for name in taxonomy.good:
        if name not in known:
            raise UsageError(f'good: no topic is called "{name}".', suggest(name, known, "Topics"), place("good"))
    return taxonomy


def file_text(path: Path, settings: Settings) -> tuple[str, str]:
    """An example file's title and text, in any format that a crawl reads."""
    try:
        body = path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot be read: {error.strerror}.", "check its permissions.", str(path)) from None
    kind = "text/plain" if path.suffix.lower() in (".txt", ".md") else ""
    document = read_document(path.absolute().as_uri(), body, kind, settings, lambda base, link: None)
    if not (text := "\n".join(block.text for block in document.blocks)):
        raise UsageError("holds no text that can be read.", "take it out of the examples.", str(path))
    return document.title, text


def _files(folder: Path, example: str, where: str, user_file: UserFile) -> list[Path]:
    try:
        path = user_file(folder / Path(example).expanduser())
        files = sorted(f for f in path.iterdir() if f.name[0] != ".") if path.is_dir() and example else [path]
        sizes = {file: file.stat().st_size for file in files if file.is_file()}
    except (OSError, ValueError, RuntimeError):
        sizes = {}
    if not sizes:
        fix = "give a URL with its https://, or a file or a folder of files relative to the taxonomy."
        raise UsageError(f'there is no example "{example}".', fix, where)
    if max(sizes.values()) > MAX_BYTES:
        raise UsageError(f'"{example}" is or holds a file over {MAX_BYTES // 2**20} MiB.', "shorten it.", where)
    return list(sizes)


def _flattened(table: dict[str, Any], above: str = "") -> Iterator[tuple[str, Any]]:
    """TOML's own nesting, as in arts.music, makes a path too."""
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{above}/{name}")
        else:
            yield _tidy(f"{above}/{name}"), [value] if isinstance(value, str) else value


def _tidy(topic: str) -> str:
    return "/".join(part.strip() for part in topic.split("/") if part.strip())


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
