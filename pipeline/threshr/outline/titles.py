"""Name a page as a person would: by the block that names it, or else by its `<title>` without the site's name."""

import re
from collections import Counter
from collections.abc import Collection, Container, Iterator
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from threshr.outline.text import is_link, words_of
from threshr.records.documents import Block, Document
from threshr.records.fetching import origin_of

MAX_NAME = 200  # characters
MIN_REPEATS = 3
MAX_HEADINGS = 40  # that are weighed
# A name's score is its agreement with what the page is called elsewhere, from 0 to 1, plus these.
AS_H1, AS_HEADING, AS_LINK, IN_NAMING_SLOT = 0.7, 0.4, -0.2, 1.4
LIKELY = 0.7  # the score at which it is the page's heading
SURE, SURE_IN_ARTICLE = 1.36, 0.95  # and its title too

_JOINT = re.compile(r"(\s+(?:[-–—|·•»«›‹/~]+|::|>>|(?<=[^\W\d] )>(?= [A-Z]))(?:\s+|$)|\s*[|｜]\s*)")
# Marks that may set a site's name off, though they are part of many a page's name too.
_ANY_JOINT = re.compile(r"\s+[^\w\s]+\s*|[:,\]]\s+|[：|｜—–]\s*")
_TRAIL = re.compile(r"\s*[»›>→]\s+")
_SLUG_WORDS = 3


class Name(NamedTuple):
    score: float
    at: int
    text: str


class Title(NamedTuple):
    text: str
    origin: str


def written_title(document: Document) -> str:
    return str(document.fields.get("html_title") or "")


def affixes_of(title: str) -> tuple[list[str], list[str]]:
    """The beginnings and the endings of a title that may name the site, each with its joint, the longest first."""
    joints = [found for found in _ANY_JOINT.finditer(title) if found.start()]
    starts = {joint.start() for joint in joints}
    # "Rye on Valley Wiki" has no mark.
    starts.update(at for at, char in enumerate(title) if char == " " and title.count(" ", at) >= _SLUG_WORDS)
    return [title[: joint.end()] for joint in reversed(joints)], [title[at:] for at in sorted(starts)]


def names_in(
    document: Document, affixes: Container[str], naming: Collection[int], template: Container[int]
) -> list[Name]:
    """The blocks that may name the page, the likeliest first."""
    bare, site = _bare_title(document, affixes)
    called = list(_called(document, bare, site))
    whole = {" ".join(words) for words, _ in called}
    lengths = range(len(bare) // 3, len(bare) + 1)
    onward = {link.box for link in document.links if link.url != document.url}
    counts = Counter(block.text for block in document.blocks if not block.link_size and block.kind == "paragraph")
    names, headings, top, first_h1 = [], 0, 0, ""
    for at, block in enumerate(document.blocks):
        is_heading = block.level > 0 and (headings < MAX_HEADINGS or block.level == 1)
        in_slot = block.box in naming
        is_in_menu = block.link_size > 0 and (block.kind != "paragraph" or block.box in onward)
        is_in_title = len(block.text) in lengths and block.text in bare and not is_in_menu
        if len(block.text) > MAX_NAME or not (is_heading or in_slot or is_in_title):
            continue
        text = _without_trimmings(block, whole, site)
        words = words_of(text)
        if not words or ("".join(words) in site and not in_slot):
            continue
        agreement = max((weight * _likeness(words, other) for other, weight in called), default=1 / 3)
        if block.box in template and not in_slot and (block.link_size or text != bare):
            continue
        # An entry's heading leads to its page, and a plain label that comes again and again is each entry's.
        leads_away = is_link(block) and text == block.text and block.box in onward and agreement < 1 / 2
        if leads_away or (not block.level and counts[block.text] >= MIN_REPEATS):
            continue
        headings += is_heading
        # A slot of plain paragraphs has many on a page, of which one at most is its name.
        in_slot = in_slot and (is_heading or agreement > 1 / 2 or len(naming) == 1)
        # The level only breaks ties.
        by_tag = AS_H1 if block.level == 1 else AS_HEADING - block.level / 1000 if is_heading else 0
        score = agreement + by_tag + IN_NAMING_SLOT * in_slot
        # Below a heading that agrees or holds its text, a smaller one opens a section, however well it fits the title.
        is_section = 0 < top < block.level or (block.level > 1 and text in first_h1)
        if block.level == 1 and not first_h1:
            first_h1 = text
        if block.level and agreement >= 1 / 2 and not is_section:
            top = block.level
        names.append(Name(score + AS_LINK * (block.link_size > 0) - LIKELY * is_section, at, text))
    return sorted(names, key=lambda name: (-name.score, name.at))


def title_of(document: Document, name: Name | None, affixes: Container[str] | None) -> Title:
    """`affixes` is None for a page alone."""
    written = written_title(document)
    first = next((block.text for block in document.blocks if block.level), "")
    if document.type != "html" or document.title not in (written, first):  # a processor may have set it
        return Title(document.title or first, "the document")
    bare, _ = _bare_title(document, affixes or ())
    # An article's headline is its name, though its title says it in other words. Another page's may be a slogan.
    is_article = any(one.lower().endswith(("article", "posting")) for one in document.declared.types)
    if name and (name.score >= (SURE_IN_ARTICLE if is_article else SURE) or not bare):
        return Title(name.text, "its heading")
    if affixes is None and (parts := _parts(bare)):
        # The page's name nearly always comes first, and the site's name and slogans after it.
        bare = parts[0] if " " in parts[0] or not parts[0].isascii() else max(parts, key=len)
    bare = bare or document.title
    return Title(bare, "its <title>" if bare == document.title else "its <title>, less the site's name")


def _parts(title: str) -> list[str]:
    return [part for part in _JOINT.split(title)[::2] if part]


def _bare_title(document: Document, affixes: Container[str]) -> tuple[str, set[str]]:
    """The `<title>` without the site's name, and the spellings of that name without spaces."""
    title, site = written_title(document), _site_names(document)
    if title and title in affixes:
        return "", site
    beginnings, endings = affixes_of(title)

    def names_site(affix: str) -> bool:
        has_mark = not (affix.startswith(" ") and affix[1:2].isalnum())
        return affix in affixes or (has_mark and _squeezed(affix) in site)

    start = len(next(filter(names_site, beginnings), ""))
    end = len(title) - len(next((one for one in endings if names_site(one) and len(one) < len(title) - start), ""))
    return title[start:end].strip(), site


def _site_names(document: Document) -> set[str]:
    """What the page says that its site is called, the host's name, and a heading that links to the home page."""
    host = (urlsplit(document.url).hostname or "").removeprefix("www.")
    labels = [label for label in host.split(".")[:-1] if len(label) > 2 and not label.isdigit()]
    names = {document.declared.site_name, host, *labels, *(f"the{label}" for label in labels)}
    home = origin_of(document.url) + "/"
    logos = {block.box for block in document.blocks if block.level == 1 and block.link_size == len(block.text)}
    if logos and document.url != home:
        homes = {home, origin_of(document.canonical or home) + "/"}
        is_bracketed = written_title(document).endswith(("]", ")"))
        for link in document.links:
            if link.box in logos and (link.url in homes or (is_bracketed and link.anchor in document.title[1:])):
                names.add(link.anchor)
    return set(map(_squeezed, names)) - {""}


def _called(document: Document, bare: str, site: Container[str]) -> Iterator[tuple[list[str], float]]:
    """The words by which the title, the structured data and the address call the page, each with its weight."""
    for text in dict.fromkeys([bare, *document.declared.names]):
        pieces = _JOINT.split(text)
        runs = [*("".join(pieces[: end + 1]) for end in range(0, len(pieces), 2)), *pieces[2::2]]
        for run in [*runs, text.rpartition(": ")[2], text.rpartition(" [")[0]]:
            if (words := words_of(run)) and "".join(words) not in site:
                # A short part at the end is more often a section or the site.
                yield words, 1.0 if text.startswith(run) or text.endswith(f": {run}") else len(run) / len(text)
    steps = (words_of(unquote(step)) for step in urlsplit(document.url).path.split("/"))
    yield from ((words, 1.0) for words in steps if len(words) >= _SLUG_WORDS)


def _without_trimmings(block: Block, called: Container[str], site: Container[str]) -> str:
    """A heading may open with a trail of links, and end with a number, further links or the site's name."""
    has_links = 0 < block.link_size < len(block.text)
    text = _TRAIL.split(block.text)[-1] if has_links else block.text
    *parts, last = _JOINT.split(text)
    if parts and _squeezed(last) in site:
        return "".join(parts[:-1])
    name, _, number = text.rpartition(" #")
    opening = block.pieces[0].strip() if has_links and block.pieces else name * number.isdigit()
    return opening if " ".join(words_of(opening)) in called else text


def _likeness(words: list[str], others: list[str]) -> float:
    return 2 * len(set(words).intersection(others)) / (len(set(words)) + len(set(others)))


def _squeezed(text: str) -> str:
    return "".join(words_of(text))
