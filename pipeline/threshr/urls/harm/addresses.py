"""What a URL says of itself: its verbs, which record it is about, and whether it holds a token."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import pairwise
from urllib.parse import unquote, unquote_plus

from threshr.records.randomness import looks_random
from threshr.urls.harm.words import (
    CHANGES,
    CHANGES_OR_THINGS,
    EDITS,
    FILLERS,
    READS,
    THINGS,
    VIEWS,
    Words,
    is_plural,
    listed,
    opens_with,
    words_of,
)

MANUALS, WRITINGS, TOOLS = listed("manual"), listed("writings"), listed("tools")
_ACTIONS, _ROUTES = listed("action_parameter"), listed("route_parameter")
_SUBJECTS, _RETURNS = listed("subject_parameter"), listed("return_parameter")
_ABBREVIATIONS = listed("abbreviation")
_OBJECTS = THINGS | VIEWS | FILLERS
MAX_COMPOUND_WORDS = 3  # more, with a verb in their midst, are a title
_MAX_PARTS = 100
_SCRIPT = re.compile(r"\.(?:php\d?|aspx?|ashx|jsp|cfm|cgi|do|action|pl|py)$", re.IGNORECASE)
_FILE = re.compile(r"\.(?:x?html?|pdf|md|txt|rst|csv|json|xml|docx?|xlsx?|pptx?|od[tsp]|zip|m?js)$", re.IGNORECASE)
_NUMBER = re.compile(r"\d+|[0-9a-f-]{16,}", re.IGNORECASE)
_YEAR = re.compile(r"(?:1[89]|20)\d\d(?:-\d\d){0,2}")
_MONTH = re.compile(r"0[1-9]|1[0-2]")
_TOKEN_NAME = re.compile(r"token|nonce|csrf|xsrf|sesskey|sectok|sesc|formkey|^(?:auth|hash|sig|signature|tk|tok)$")
_CURSOR_NAME = re.compile(r"page|cursor|next|continu|after|before")


class Role(Enum):
    PATH = auto()  # a segment of the path, or of a route in a parameter
    ACTION = auto()  # the value of a parameter such as `action`
    NAME = auto()  # of a parameter
    VALUE = auto()  # of any other parameter


@dataclass(frozen=True, slots=True)
class Part:
    raw: str  # the segment, name or value that holds it, as the URL spells it
    text: str
    role: Role
    words: Words  # without numbers, and without the ending of a script or a file
    name: str  # those words as one

    @classmethod
    def of(cls, raw: str, text: str, role: Role) -> "Part":
        text = _FILE.sub("", _SCRIPT.sub("", text))
        words = () if _NUMBER.fullmatch(text) else tuple(word for word in words_of(text) if not word.isdecimal())
        return cls(raw, text, role, words, "".join(words))

    @property
    def is_id(self) -> bool:
        """Dates and versions are none."""
        has_digit = any(map(str.isdecimal, self.text))
        return has_digit and not _YEAR.fullmatch(self.text) and not re.fullmatch(r"v\d+|v?\d+(?:\.[\dx]+)+", self.text)

    @property
    def is_collection(self) -> bool:
        return bool(self.words) and not self.is_id and self.name not in TOOLS and is_plural(self.words[-1])

    @property
    def is_special(self) -> bool:
        """Whether it is one of a wiki's tools."""
        return self.text.startswith("Special:")

    def has_verb(self, verbs: frozenset[str]) -> bool:
        """Whether it is one of the verbs, or a compound name around one, as `deleteUser` and `userdelete` are."""
        words = self.words
        if len(words) > 1 and (self.text[0].isdecimal() or (words[-1] in VIEWS and not opens_with(words, CHANGES))):
            return False  # a title behind its id, or such as `change-log`
        if opens_with(words, verbs) or "".join(words[-2:]) in verbs or (words and words[-1] in verbs):
            return True
        return len(words) <= MAX_COMPOUND_WORDS and any(word in verbs or _is_glued(word, verbs) for word in words)


def _is_glued(word: str, verbs: frozenset[str]) -> bool:
    cuts = ((word[:at], word[at:]) for at in range(3, len(word) - 2))
    return word not in _OBJECTS and any(
        verb in verbs and noun.removesuffix("s") in _OBJECTS
        for one, two in cuts
        for verb, noun in ((one, two), (two, one))
    )


class Address:
    def __init__(self, url: str) -> None:
        address, _, route = url.partition("#")
        rest = route.lstrip("!/") if route.startswith(("/", "!")) else address.split("/", 3)[-1]  # a route is a path
        path, _, query = rest.partition("?")
        segments = [segment for segment in path.split("/") if segment][:_MAX_PARTS]
        self.path = [Part.of(raw, unquote(raw), Role.PATH) for raw in segments]
        self.is_script = bool(segments and _SCRIPT.search(segments[-1]))
        self.is_file = bool(segments and _FILE.search(segments[-1]))
        self.pairs = [pair.partition("=")[::2] for pair in re.split("[&;]", query) if pair][:_MAX_PARTS]
        self.steps = list(self.path)  # with those of a route in a parameter
        self.parameters: list[tuple[Part, Part]] = []
        for raw_name, raw in self.pairs:
            self._add_parameter(Part.of(raw_name, unquote_plus(raw_name), Role.NAME), raw)

    def _add_parameter(self, name: Part, raw: str) -> None:
        value = unquote_plus(raw)
        is_action = name.name in _ACTIONS or name.name.endswith("action")
        is_route = (
            name.name in _ROUTES or (name.name in _SUBJECTS and re.search(r"\w[/:]\w", value)) or "/" in name.text
        )
        if name.name in _RETURNS or name.name.startswith(("return", "redirect")):
            value = ""
        elif is_route or (is_action and re.search(r"\w[/.]\w", value)):
            steps = re.split(r"[/.|]", value or name.text)[:_MAX_PARTS]
            self.steps += [Part.of(raw or name.raw, step, Role.PATH) for step in steps if step]
        elif name.name in _SUBJECTS:
            value = ""
        self.parameters.append((name, Part.of(raw, value, Role.ACTION if is_action else Role.VALUE)))

    @cached_property
    def parts(self) -> list[Part]:
        return [*self.steps, *(part for pair in self.parameters for part in pair)]

    @cached_property
    def tokens(self) -> frozenset[str]:
        """The values that a site puts in a link to know that the request is the user's own."""
        in_path = (pair for pair in pairwise(self.path) if pair[1].is_id and pair[0].name not in ("auth", "hash"))
        named = {value.raw for name, value in (*self.parameters, *in_path) if _is_token_name(name)}
        random = {
            value.raw
            for name, value in self.parameters
            if looks_random(value.text) and not name.name.endswith("id") and not _CURSOR_NAME.search(name.name)
        }
        has_other_object = any(part.is_id and part.raw not in random for part in self.parts)
        return frozenset(named | random if has_other_object else named)

    @cached_property
    def is_dated(self) -> bool:
        """Whether it lies under a year and a month, as a blog's posts do."""
        return any(_YEAR.fullmatch(year.text) and _MONTH.fullmatch(month.text) for year, month in pairwise(self.path))

    @cached_property
    def ids(self) -> frozenset[str]:
        of_query = (value for name, value in self.parameters if not _CURSOR_NAME.search(name.name))
        of_path = (part for part in self.path if not (self.is_dated and len(part.text) <= 2))
        return frozenset(part.text for part in (*of_path, *of_query) if part.is_id and part.raw not in self.tokens)

    @property
    def is_record(self) -> bool:
        """Whether it is only a record's address, as `/orders/7` is, which by custom is safe to request."""
        if self.pairs or len(self.path) < 2 or self.path[-1].text not in self.ids:
            return False
        kind = self.path[-2]
        is_verb = kind.name in CHANGES_OR_THINGS and any(part.is_collection for part in self.path[-3:-2])
        return kind.is_collection or (kind.name in THINGS and not is_verb)  # `/post/7`, but not `/users/trash/7`

    @property
    def names_a_record(self) -> bool:
        """Also where it is written as `ticket.php?id=7` or `/Tickets/Details/7`."""
        last = self._last_word
        is_noun = (
            last is not None and last.name in THINGS | {"detail", "details"} and last.name not in CHANGES_OR_THINGS
        )
        return self.is_record or (is_noun and len(self.ids) == 1)

    @cached_property
    def _unrouted_values(self) -> list[Part]:
        routed = {part.raw for part in self.steps[len(self.path) :]}
        return [value for _, value in self.parameters if value.raw not in routed]

    @cached_property
    def _last_word(self) -> Part | None:
        actions = [value for value in self._unrouted_values if value.role is Role.ACTION]
        return next((part for part in reversed([*self.steps, *actions]) if part.words and not part.is_id), None)

    @property
    def is_for_reading(self) -> bool:
        """Whether its last word only shows something, as in `/orders/7/history` or `viewtopic.php?t=7`."""
        last = self._last_word
        if last is None or last.name in ("read", "index", "go", "up", "next", "back", "first", "last"):
            return False
        words = last.words[:-1] if len(last.words) > 1 and last.words[-1] in THINGS else last.words  # `historyUser`
        is_view = len(words) <= 2 and words[-1] in VIEWS
        return last.words[0] in READS or is_view or _is_glued(last.name, READS)

    @property
    def names_a_list(self) -> bool:
        """Whether its last word is a plural, and nothing but a record is given: `/users/7/orders`."""
        last, given = self._last_word, [value for value in self._unrouted_values if value.role is Role.VALUE]
        return last is not None and is_plural(last.words[0]) and len(self.ids) <= 1 and all(one.is_id for one in given)

    def follows_record(self, at: int) -> bool:
        """Whether the step comes after an id, or after the name of one member of a collection."""
        before = self.steps[:at]
        if not before or (len(before) > 1 and before[-2].name in MANUALS):  # a manual's version
            return False
        is_name = len(before) > 1 and before[-2].is_collection and not _YEAR.fullmatch(before[-1].text)
        return before[-1].text in self.ids or is_name

    def changes(self) -> list[Part]:
        """The parts that are, or hold, a verb that can only order a change."""
        return [
            part
            for part in self.parts
            if part.raw not in self.tokens
            and not (part.role is Role.VALUE and len(part.words) > MAX_COMPOUND_WORDS)
            and (part.has_verb(CHANGES) or not _ABBREVIATIONS.isdisjoint(part.words[:1] if len(part.words) < 3 else ()))
        ]

    def possible_changes(self) -> list[Part]:
        """The parts that hold a word which is verb or noun, where a verb would stand."""
        placed = [part for at, part in enumerate(self.steps) if self.follows_record(at) or part.is_special]
        placed += [value for _, value in self.parameters if value.role is Role.ACTION]
        return [part for part in placed if not part.is_id and part.has_verb(CHANGES_OR_THINGS)]

    def editors(self) -> list[Part]:
        return [part for part in self.parts if not part.is_id and part.has_verb(EDITS)]


def _is_token_name(name: Part) -> bool:
    return bool(_TOKEN_NAME.search(name.name)) and not _CURSOR_NAME.search(name.name) and not name.name.endswith("s")


address_of = lru_cache(maxsize=4096)(Address)
