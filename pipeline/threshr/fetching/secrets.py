"""Each origin's secrets, whatever credential they came from. None may be stored, or sent to another origin."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from urllib.parse import unquote

from threshr.records.fetching import WITHHELD, Response, origin_of, rehash
from threshr.records.randomness import MIN_RANDOM_CHARS, UUID, looks_random

MAX_FOUND = 500  # values that one origin's cookies and storage have had; the oldest are forgotten
_MAX_CHARS = 16_384  # of a value that can be a key, and of stored JSON that is searched for one
_MAX_BROKEN_CHARS = 200  # of a secret that is sought across tags, since its regex is slow to compile
_MIN_CHARS, _MIN_LETTERS, _MIN_DIGITS = 6, 12, 8
_KEY_WORDS = "sess(?:ion)?|sid|token|auth(?:orization)?|jwt|csrf|xsrf|secret|passw(?:or)?d|bearer|credentials?"
_IS_KEY_NAME = re.compile(rf"(?:{_KEY_WORDS}|api.?key)[\W_]?(?:id|key)?\d*$", re.I)
_HINTS_AT_KEY = re.compile(rf"(?:{_KEY_WORDS})(?!or\b)|key|ticket|remember|logged|identity", re.I)
_IS_RECORD_NAME = re.compile(r"id$|last|recent|current|selected", re.I)
_PART = re.compile(r"(?!eyJ)[0-9A-Za-z_-]{20,}")  # all JSON web tokens begin alike
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;", " ": "+"}
_TAG = re.compile(rb"</?[A-Za-z][^<>]*+>")  # as of a line break or a highlight, which may stand within a secret
_TEXT_TYPES = re.compile(r"text/|xml|json|javascript")


class Secrets:
    """What the user gave is secret. Of what a site sets, only keys are: a slug or a user's name is not."""

    def __init__(self) -> None:
        self._given: dict[str, set[str]] = {}
        self._found: dict[str, dict[str, str]] = {}  # by origin and value, the cookie's or item's name
        self._recipients: dict[str, set[str]] = {}
        self.verdicts: dict[str, dict[str, bool]] = {}  # by origin and cookie: whether a trial showed it to be a key

    def __contains__(self, origin: str) -> bool:
        return origin in self._given

    def give(self, origin: str, values: Iterable[str], recipients: Iterable[str] = ()) -> None:
        """`recipients` are the other origins that may be sent them."""
        self._given.setdefault(origin, set()).update(filter(is_distinct, values))
        self._recipients.setdefault(origin, set()).update(recipients)

    def note(self, origin: str, pairs: Iterable[tuple[str, str]]) -> None:
        """Remember those of these cookies or stored items that may be keys."""
        found = self._found.setdefault(origin, {})
        for name, value in (leaf for pair in pairs for leaf in _leaves(*pair)):
            if looks_random(unquote(value)) or (_HINTS_AT_KEY.search(name) and is_distinct(value)):
                found[value] = found.pop(value, name)
        for value in list(found)[:-MAX_FOUND]:
            del found[value]

    def in_doubt(self, origin: str, response: Response) -> set[str]:
        """The names of the values that the response repeats, and that only a trial can tell from keys."""
        verdicts, texts = self.verdicts.get(origin, {}), list(_texts_of(response))
        return {
            name
            for value, name in self._found.get(origin, {}).items()
            if name not in verdicts and not _is_surely_key(name, value) and _occurs(_forms(value), texts)
        }

    def of(self, origin: str) -> set[str]:
        verdicts = self.verdicts.get(origin, {})
        keys = (
            value
            for value, name in self._found.get(origin, {}).items()
            if _is_surely_key(name, value) or verdicts.get(name, _is_likely_key(name, value))
        )
        return self._given.get(origin, set()).union(*map(_forms, keys))

    def would_leak(self, origin: str, sent: Iterable[str | bytes]) -> bool:
        """Whether a request to the origin, with this in it, holds a secret that is not meant for it."""
        owners = [owner for owner, others in self._recipients.items() if origin != owner and origin not in others]
        if not owners:
            return False
        own = [owner for owner in self._recipients if owner not in owners]
        foreign = set().union(*map(self.of, owners)).difference(*map(self.of, own))
        texts = [text.encode(errors="replace") if isinstance(text, str) else text for text in sent]
        return _occurs(foreign, texts) or any(secret.lower() in origin for secret in foreign)

    def withhold(self, response: Response) -> None:
        """Take every secret out of a response that is to be stored."""
        if not self._given:
            return
        if origin_of(response.url) in self:
            response.headers = [(n, "(withheld)" if n.lower() == "set-cookie" else v) for n, v in response.headers]
        secrets, is_text = self._all(), _TEXT_TYPES.search(response.header("content-type") or "") is not None
        response.headers = [(name, _without_in_header(secrets, value)) for name, value in response.headers]
        response.http_reason = response.http_reason and _without_in_header(secrets, response.http_reason)
        response.detail = response.detail and self.withheld(response.detail)
        response.body = response.body and _without(secrets, response.body, keep_length=not is_text)
        response.rendered = response.rendered and _without(secrets, response.rendered)
        rehash(response)  # so that a new key is no change

    def withheld(self, text: str) -> str:
        return _without(self._all(), text.encode(errors="replace")).decode(errors="replace")

    def _all(self) -> list[str]:
        """The longest first, since one may hold another."""
        return sorted(set().union(*map(self.of, self._given)), key=lambda secret: (-len(secret), secret))


def is_distinct(value: str) -> bool:
    """A word or a short number also stands in pages by chance, where blanking it would give it away."""
    shortest = _MIN_LETTERS if value.isalpha() else _MIN_DIGITS if value.isdecimal() else _MIN_CHARS
    return len(value) >= shortest


def _is_surely_key(name: str, value: str) -> bool:
    return bool(_HINTS_AT_KEY.search(name)) and looks_random(unquote(value))


def _is_likely_key(name: str, value: str) -> bool:
    return bool(_IS_KEY_NAME.search(name)) or (looks_random(unquote(value)) and not _IS_RECORD_NAME.search(name))


def _leaves(name: str, value: object, depth: int = 0) -> Iterator[tuple[str, str]]:
    """The value, or if it is JSON, the texts in it. Each has the name of its own member."""
    if isinstance(value, str) and len(value) <= _MAX_CHARS:
        try:
            inner = json.loads(unquote(value)) if value.startswith(("{", "[", '"', "%7B")) else None
        except (ValueError, RecursionError):
            inner = None  # it only begins as JSON does
        yield from [(name, value)] if inner is None else _leaves(name, inner, depth + 1)
    elif isinstance(value, dict | list) and depth < 10:
        for member, inner in value.items() if isinstance(value, dict) else ((name, one) for one in value):
            yield from _leaves(name if member == "value" else member, inner, depth + 1)


@lru_cache(maxsize=4096)
def _forms(value: str) -> frozenset[str]:
    """A page may repeat a key decoded, or without its signature. A record's id within a key is no secret."""
    plain = unquote(value)
    parts = (part for part in re.split(r"[^\w-]", plain) if _PART.fullmatch(part) and not UUID.fullmatch(part))
    return frozenset([value, plain, *filter(looks_random, parts)])


@lru_cache(maxsize=4096)
def _spellings(secret: str) -> tuple[bytes, re.Pattern[bytes]]:
    """A stretch that every spelling has, and a regex for the secret as a URL, HTML or JSON may write it."""
    chars = (char.encode() if char.isascii() and char.isalnum() else _escapes(char) for char in secret)
    pattern = (b"(?:%b)*" % _TAG.pattern if len(secret) <= _MAX_BROKEN_CHARS and "<" not in secret else b"").join(chars)
    if len(secret) < MIN_RANDOM_CHARS:  # which may be a part of another word
        pattern = rb"(?:(?<![0-9A-Za-z])|(?<=%[0-9A-Fa-f]{2}))" + pattern + rb"(?![0-9A-Za-z])"
    return max(re.findall("[0-9A-Za-z]*", secret), key=len).encode(), re.compile(pattern)


def _escapes(char: str) -> bytes:
    code, encodings = ord(char), {char.encode(errors="replace"), char.encode("latin-1", "ignore")} - {b""}
    percents = ["".join(f"%(?:25)*{byte:02x}" for byte in encoded) for encoded in encodings]
    units = "".join(rf"\\u{unit}" for unit in re.findall("....", char.encode("utf-16-be", "replace").hex()))
    coded = "|".join([*percents, f"&#0*{code};", f"&#x0*{code:x};", units, rf"\\x{code:02x}"])
    plain = [*encodings, f"\\{char}".encode(errors="replace"), *filter(None, [_ENTITIES.get(char, "").encode()])]
    return b"(?:(?i:" + coded.encode() + b")|" + b"|".join(map(re.escape, sorted(plain, key=len, reverse=True))) + b")"


def _occurs(secrets: Iterable[str], texts: list[bytes]) -> bool:
    return any(stretch in text and regex.search(text) for stretch, regex in map(_spellings, secrets) for text in texts)


def _without(secrets: list[str], text: bytes, *, keep_length: bool = False) -> bytes:
    """`keep_length` is for a binary file, whose offsets must hold."""
    blank, is_wide = WITHHELD.encode(), b"\0" in text[:100]
    shown = text if keep_length else _TAG.sub(b"", text)

    def blanked(hit: re.Match[bytes]) -> bytes:
        if keep_length:
            return blank.ljust(len(hit[0]), b"-")[: len(hit[0])]
        return blank + b"".join(_TAG.findall(hit[0]) if "<" not in secret else ())

    for secret in secrets:
        stretch, regex = _spellings(secret)
        if stretch in text or stretch in shown:
            text = regex.sub(blanked, text)
        if is_wide:  # UTF-16 of either byte order
            fitted = WITHHELD.ljust(len(secret), "-")[: len(secret)] if keep_length else WITHHELD
            text = text.replace(secret.encode("utf-16-le", "replace")[:-1], fitted.encode("utf-16-le")[:-1])
    return text


def _without_in_header(secrets: list[str], value: str) -> str:
    return _without(secrets, value.encode("latin-1", "replace")).decode("latin-1")


def _texts_of(response: Response) -> Iterator[bytes]:
    headers = " ".join(value for name, value in response.headers if name.lower() != "set-cookie")
    yield from (headers.encode("latin-1", "replace"), response.body or b"", response.rendered or b"")
