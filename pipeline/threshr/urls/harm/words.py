"""The lists of words.toml, and what a link's label says by them."""

import re
import tomllib
import unicodedata
from enum import Enum, auto
from functools import lru_cache
from importlib.resources import files

Words = tuple[str, ...]

MAX_ORDER_WORDS = 8  # a longer label is a sentence
_MAX_PHRASE_WORDS = 5  # that a list has joined into one
_MAX_CHARS = 200
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_SYLLABLES = re.compile("[\u3040-\u30ff\uac00-\ud7af]")  # which Chinese lacks
_MAX_IDEOGRAPHS = 6  # of a Japanese order that has nothing else
_ASIDE = re.compile(r"(?<=\S)\s*[(（][^()（）]*[)）]$")  # such as a format or a count
_PAGING = re.compile(r"[\d\s«»‹›<>←→⟨⟩❮❯….|]+")


@lru_cache(maxsize=16_384)
def words_of(text: str) -> Words:
    """Split at separators, digits and capitals, without case and accents: `deleteUser2` is delete, user and 2."""
    text = _CAMEL_CASE.sub(" ", text[:_MAX_CHARS]).casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return tuple(_WORD.findall(text))


_TABLES = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))


def listed(*names: str, where: str = "") -> frozenset[str]:
    """The words of these lists: of every table, or of those that set the key `where`."""
    tables = (table for table in _TABLES.values() if not where or table.get(where))
    written = " ".join(table.get(name, "") for table in tables for name in names)
    return frozenset("".join(words_of.__wrapped__(word)) for word in written.split())


LOG_OUTS, VOTES, BUYS, EDITS = listed("log_out"), listed("vote"), listed("buy"), listed("edit")
DESTROYS, NOUN_COMMANDS = listed("destroy"), listed("noun_command")
READS, VIEWS, THINGS, FILLERS = listed("read"), listed("view"), listed("thing"), listed("filler")
COMMANDS = LOG_OUTS | VOTES | BUYS
CHANGES = COMMANDS | DESTROYS | listed("change")
CHANGES_OR_THINGS = NOUN_COMMANDS | listed("change_or_thing")
_ORDERS, _CONJUNCTIONS = CHANGES | CHANGES_OR_THINGS | EDITS, listed("conjunction")
_NEGATIONS = [re.compile(table["negation"]) for table in _TABLES.values() if "negation" in table]
_LAST_VERBS = listed("destroy", "edit", "change", where="verb_is_last")
_FIRST_VERBS = tuple(sorted(listed("destroy", "edit", "change", where="verb_is_first")))
_FIRST_READS = tuple(sorted(listed("read", where="verb_is_first")))
_LAST_READS = listed("read", where="verb_is_last")
_UNSPACED_ORDERS, _UNSPACED_READS, _UNSPACED_FILLERS = (
    tuple(filter(_UNSPACED.match, sorted(words))) for words in (CHANGES | EDITS, READS | VIEWS, FILLERS)
)


class Meaning(Enum):
    CHANGE = auto()
    MAYBE_CHANGE = auto()  # its verb is a noun too, as in "Block user" and "Block party"
    READ = auto()
    UNKNOWN = auto()


def opens_with(words: Words, phrases: frozenset[str]) -> bool:
    return any("".join(words[:count]) in phrases for count in range(1, min(len(words), _MAX_PHRASE_WORDS) + 1))


def without_fillers(words: Words) -> Words:
    """From the first word on that may be a verb."""
    while len(words) > 1 and words[0] in FILLERS and not opens_with(words, COMMANDS):
        words = words[1:]
    return words


@lru_cache(maxsize=8192)
def meaning_of(label: str) -> Meaning:
    if _PAGING.fullmatch(label):
        return Meaning.READ
    label = _ASIDE.sub("", label)
    words = without_fillers(words_of(label))
    if not words or len(words) > MAX_ORDER_WORDS:
        return Meaning.UNKNOWN
    if any(negation.search(label) for negation in _NEGATIONS):
        return Meaning.CHANGE
    if _UNSPACED.search(label):
        return _unspaced_meaning("".join(words))
    if opens_with(words, CHANGES) or words[-1] in _LAST_VERBS:
        return Meaning.CHANGE
    is_view = len(words) > 1 and words[-1] in VIEWS  # "Order history", "Change log"
    if not EDITS.isdisjoint(words[:1] if words[0] not in READS else words) and not is_view:
        return Meaning.CHANGE
    if len(words) > 1 and words[0] + words[1] in CHANGES_OR_THINGS and not is_view:  # "Back up", "Check in"
        return Meaning.MAYBE_CHANGE
    if opens_with(words, READS) or words[-1] in _LAST_READS or words_of(label)[0] in READS:
        further = (words[at + 1 :] for at, word in enumerate(words) if word in _CONJUNCTIONS)
        return Meaning.CHANGE if any(opens_with(one, _ORDERS) for one in further) else Meaning.READ
    is_numbered = len(words) > 1 and words[1].isdecimal()  # "Order 1007"
    if (words[0] in CHANGES_OR_THINGS or words[0] in EDITS) and not is_view and not is_numbered:
        return Meaning.MAYBE_CHANGE
    return Meaning.CHANGE if words[0] == "edit" else Meaning.UNKNOWN


def _unspaced_meaning(text: str) -> Meaning:
    """Japanese and Korean end with the verb, and Chinese begins with it."""
    for filler in sorted(_UNSPACED_FILLERS, key=len, reverse=True):
        text = text.removesuffix(filler)
    if text.endswith(_UNSPACED_ORDERS) and (len(text) <= _MAX_IDEOGRAPHS or _SYLLABLES.search(text)):
        return Meaning.CHANGE
    if text.startswith(_FIRST_VERBS):
        return Meaning.MAYBE_CHANGE
    return Meaning.READ if text.endswith(_UNSPACED_READS) or text.startswith(_FIRST_READS) else Meaning.UNKNOWN


def is_plural(word: str) -> bool:
    return len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")) and word not in CHANGES


def is_known_noun(words: Words) -> bool:
    nouns = [word.removesuffix("s") if word not in VIEWS and word not in THINGS else word for word in words]
    return "".join(words) in VIEWS or all(noun in VIEWS or noun in THINGS or noun.isdecimal() for noun in nouns)


def looks_like_order(label: str, language: str) -> bool:
    """Guess from its grammar, in the language that the page declares."""
    tables = (_TABLES.get(language[:2].lower(), {}), _TABLES["en"], _TABLES["ja"])  # those two show by themselves
    shapes = filter(None, (table.get("order_shape") for table in tables))
    return len(words_of(label)) <= MAX_ORDER_WORDS and any(re.search(shape, label) for shape in shapes)


def looks_like_noun(words: Words, language: str) -> bool:
    """Guess from the endings of words that no list has. `language` is the one that the page declares."""
    table = _TABLES.get(language[:2].lower(), {})
    if endings := tuple(table.get("verb_endings", "").split()):
        verb = words[-1 if table.get("verb_is_last") else 0]
        return not verb.endswith(endings) or verb.endswith(tuple(table.get("noun_endings", "").split()))
    endings = tuple(_TABLES["en"]["noun_endings"].split())
    return words[-1] in VIEWS or is_plural(words[0]) or words[0].endswith(endings) or is_known_noun(words[:1])
