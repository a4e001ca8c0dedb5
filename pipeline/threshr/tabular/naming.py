"""Name tables and columns by a site's own words: in its classes, its addresses and its declared types."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from threshr.documents.properties import snake_case
from threshr.documents.written_dates import is_weekday
from threshr.outline.slots import SEPARATOR
from threshr.records import words
from threshr.records.cells import spelt
from threshr.tabular.readings import Style, read

MAX_WORDS = 3
OUTER_STEPS = 3  # of a slot, whose classes may name what it holds
MOST = 0.8
MAX_TRIED = 20  # values, to tell their type
ANY_PAGE = "page"

_FAMILIES = ("Event", "Article")  # whose subtypes differ in no column
_KINDS = {"datetime": "date", "money": "amount"}
_LOOKS = {
    "date": re.compile(r"\d.{0,20}\b(?:19|20)\d\d\b"),
    "time": re.compile(r"\d(?::\d\d| ?[ap]\.?m\b)", re.I),
    "email": re.compile(r"^\S+@\S+\.\w+$"),
    "phone": re.compile(r"^\+?(?:[ ().-]{0,2}\d){9,15}$"),
}
_TAG_NAMES = {"address": "address", "figcaption": "caption", "cite": "source"}


def markup_name(slot: str, inline: str) -> str:
    """From the innermost element whose `itemprop` or class says what it holds, or else an empty string."""
    elements = [*slot.split(SEPARATOR)[-OUTER_STEPS:], *inline.split()]
    return next(filter(None, map(_element_name, reversed(elements))), "")


@lru_cache(maxsize=4096)
def _element_name(element: str) -> str:
    element, _, itemprop = element.rstrip("]").rpartition("[") if element.endswith("]") else (element, "", "")
    if itemprop.isidentifier() and itemprop not in ("name", "item", "url"):
        return snake_case(itemprop)
    tag, *names = re.split("[.#]", element)
    return next(filter(None, map(_class_name, names)), _TAG_NAMES.get(tag, ""))


def is_of_looks(class_name: str) -> bool:
    return re.split("[-:]", class_name)[0] in words.listed("looks") or bool(re.fullmatch(r"[a-z-]+-\d+", class_name))


def _class_name(name: str) -> str:
    """`price_current` from `product-card__price-current`. Classes of looks, and made-up ones, give nothing."""
    parts = re.split("[-_]+", snake_case(name.rpartition("__")[2].partition("--")[0]))
    if not all(map(str.isalpha, parts)) or is_of_looks(name):
        return ""
    meant = [part for part in parts if len(part) > 2 and part not in words.listed("looks") | words.listed("boxes")]
    return "_".join(meant[-MAX_WORDS:]) if any(re.search("[aeiouy]", part) for part in meant) else ""


def kind_name(texts: Sequence[str], style: Style) -> str:
    """By the type of most values, or by what they look like, such as a span of hours."""
    tried = texts[:: 1 + len(texts) // MAX_TRIED]
    kinds = (read(text, style).type for text in tried)
    looks = (next((name for name, pattern in _LOOKS.items() if pattern.search(text)), "text") for text in tried)
    return (
        usual([look if kind == "text" else _KINDS.get(kind, kind) for kind, look in zip(kinds, looks, strict=True)])
        or "text"
    )


def usual(names: Sequence[str], share: float = 0.5) -> str:
    """The name that more than this share of them have, or an empty string."""
    [(name, count)] = Counter(names).most_common(1)
    return name if count > share * len(names) else ""


def type_name(declared: str) -> str:
    """`job_posting` for schema.org's JobPosting."""
    return spelt(snake_case(next((family for family in _FAMILIES if declared.endswith(family)), declared)))


def folders_of(url: str) -> tuple[str, ...]:
    """The steps of a page's path, but for the last. A script counts as the folder of its queries."""
    steps, parts = _steps(url), urlsplit(url)
    return tuple(steps if parts.query else steps[:-1])


def _steps(url: str) -> list[str]:
    path = re.sub(r"(?:/index)?\.(?:s?html?|php|aspx?|jsp)(?=/|$)", "", urlsplit(url).path)
    return [step for step in unquote(path).split("/") if step]


def folder_name(steps: Sequence[str]) -> str:
    """The last step that says more than a number, a language, a day or which page of a list this is."""
    for step in reversed(steps):
        meant = [word for word in spelt(step).split("_") if word and not any(map(str.isdigit, word))]
        meant = [word for word in meant if word not in words.listed("page") and not is_weekday(word)]
        if meant and not re.fullmatch(r"[a-z]{1,2}(?:[-_][a-z]{2})?", step, re.I):
            return "_".join(meant[:MAX_WORDS])
    return ""


def address_name(urls: Sequence[str]) -> str:
    """What most of these addresses are called, or else the folder that they share."""
    return folder_name(shared_start(map(_steps, urls)))


def shared_start(paths: Iterable[Sequence[str]]) -> list[str]:
    """The steps with which most paths begin, numbers apart."""
    among = [[re.sub(r"\d+", "0", step) for step in path] for path in paths]
    start: list[str] = []
    least = MOST * len(among)
    while steps := [path[len(start)] for path in among if len(path) > len(start)]:
        step = max(sorted(set(steps)), key=steps.count)
        if steps.count(step) < least:
            break
        among = [path for path in among if path[len(start) : len(start) + 1] == [step]]
        start.append(step)
    return start


def unused(name: str, taken: Iterable[str]) -> str:
    """The name, with a number if its spelling is taken."""
    taken = set(taken)
    numbered = (name if number == 1 else f"{name[:50]}_{number}" for number in range(1, len(taken) + 2))
    return next(one for one in numbered if spelt(one) not in taken)
