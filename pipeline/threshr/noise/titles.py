"""Name a page as a person would: by its heading or its `<title>`, without the site's name."""

import html
import re
from collections import Counter
from collections.abc import Container, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from threshr.noise.thresholds import THRESHOLDS
from threshr.records.documents import Block, Document
from threshr.records.fetching import origin_of

MAX_HEADING = 200
MAX_HEADINGS = 8
HEADLINE_WORDS = 4
_BREAK = re.compile(r"(\s+(?:[-–—|·•»«›‹/~]+|::|(?<=[^\W\d] )>(?= [A-Z]))(?:\s+|$)|\s*[|｜]\s*)")
_PREFIX = re.compile(r"(?:\[[^\[\]]{2,60}\]|[^:]{2,60}:) (?=.)")
_SUFFIX = re.compile(r"(?<=.) (?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\])$")
_JOINT_AFTER = re.compile(r"\s*[^\w\s]+\s*(?=.)")
_JOINT_BEFORE = re.compile(r"(?<=.)(?: ?[^\w\s]{1,3} ?| \w{1,3} )$")
_ADDRESS_PARTS = re.compile(r"[/?&=]")
_TRAIL = re.compile(r"\s*[»›>→]\s+")
_ENDINGS = (" com", " org", " net", " io", " blog", " docs", " forum", " forums")
_DOMAIN = re.compile(r"(?:[a-z0-9-]+\.)+(?:com|org|net)")  # as a heading, it is the site's logo
_MARKS = re.compile(r"[\W_]+")


class Title(NamedTuple):
    text: str
    origin: str


def parts_of(title: str) -> list[str]:
    return [part for part in _BREAK.split(title)[::2] if part]


def heading_in_title(document: Document) -> str:
    """The first heading that the title holds: the page's name, or else the site's logo."""
    return next((block.text for block in document.blocks if block.level and block.text in document.title), "")


def affixes_of(title: str, heading: str) -> list[str]:
    """What may name the site, with its marks: in "Site: Page" and "Page (Site)", or the heading, however joined."""
    affixes = [found[0] for found in (_PREFIX.match(title), _SUFFIX.search(title)) if found]
    if heading and title.startswith(heading) and (joint := _JOINT_AFTER.match(title, len(heading))):
        affixes.append(heading + joint[0])
    if heading and title.endswith(heading) and (joint := _JOINT_BEFORE.search(title.removesuffix(heading))):
        affixes.append(joint[0] + heading)
    return list(dict.fromkeys(affixes))


def site_names(titles: Sequence[tuple[str, str]], before: Container[str]) -> list[str]:
    """The parts of a title that many of a host's pages share. One that was known before needs half as many.

    Each title comes with its page's heading: the many pages of one listing share a name that is their own.
    """
    is_logo = {part for part, count in Counter(heading for _, heading in titles).items() if count * 2 > len(titles)}
    counts = Counter(
        part for title, heading in titles for part in set(parts_of(title)) if part != heading or part in is_logo
    )
    # A colon or a bracket is part of many a name, so what it sets off must be on most pages.
    affixes = Counter(affix for title, heading in titles for affix in affixes_of(title, heading))
    counts.update({affix: count for affix, count in affixes.items() if count * 2 > len(titles)})
    least = THRESHOLDS.site_name_share * len(titles)
    return sorted(
        part
        for part, count in counts.items()
        if count >= max(THRESHOLDS.min_pages, least / 2 if part in before else least)
    )


def title_of(document: Document, kept: Sequence[Block], shared: Container[str]) -> Title:
    """`shared` holds the host's `site_names`, if they are known. Where they are, so is which headings are template."""
    written = document.title
    if document.type != "html":
        return Title(written or next((block.text for block in kept if block.level), ""), "the document")
    own_names = _own_names(document)
    bare = written
    for affix in filter(shared.__contains__, affixes_of(written, heading_in_title(document))):
        bare = bare.removeprefix(affix).removesuffix(affix)
    if (suffix := _SUFFIX.search(bare)) and _plain(suffix[0]) in own_names:
        bare = bare[: suffix.start()]
    pieces = _BREAK.split(bare)
    own = [at for at in range(0, len(pieces), 2) if pieces[at] and pieces[at] not in shared]
    own = [at for at in own if _plain(pieces[at]) not in own_names]
    rest = "".join(pieces[own[0] : own[-1] + 1]) if own else ""
    headings = [block for block in kept if block.level][:MAX_HEADINGS]
    if not shared:
        headings += [block for block in document.blocks if block.level == 1][:MAX_HEADINGS]
    names = [(block.level, _last_step(block)) for block in headings if len(block.text) <= MAX_HEADING]
    names = [(level, name) for level, name in names if _plain(name) and _plain(name) not in own_names]
    names = [(level, name) for level, name in names if name == rest or not _DOMAIN.fullmatch(name)]
    is_address = rest.islower() and " " not in rest and rest in _ADDRESS_PARTS.split(unquote(document.url))
    if not rest or (shared and is_address and any(level == 1 for level, _ in names)):
        first = next((name for level, name in names if level == 1), None) or next((name for _, name in names), None)
        return Title(first, "its heading") if first else Title(written, "its <title>")
    declared = {_plain(name) for name in _declared_names(document)}
    # An address is often made from the page's name.
    steps = {_plain(unquote(step)) for step in urlsplit(document.url).path.split("/")}
    declared |= {step for step in steps if step.count(" ") >= 2}
    ranked = [(_agreement(level, name, rest, declared), -at, name) for at, (level, name) in enumerate(names)]
    best = max(ranked, default=(0, 0, ""))
    # An article's headline is its name, though its title says it in other words. Another page's may be a slogan.
    is_headline = _is_article(document) and best[2].count(" ") >= HEADLINE_WORDS
    is_reworded = best[0] >= THRESHOLDS.reworded_overlap and best[2].count(" ") >= HEADLINE_WORDS
    if is_reworded or best[0] >= (THRESHOLDS.headline_overlap if is_headline else 1):
        pieces = _BREAK.split(best[2].partition(" | ")[0])
        ends_with_site = len(pieces) > 2 and _plain(pieces[-1]) in own_names
        return Title("".join(pieces[:-2] if ends_with_site else pieces), "its heading")
    if not shared:  # the page's name nearly always comes first, and the site's name and slogans after it
        parts = parts_of(rest)
        rest = parts[0] if " " in parts[0] or len(parts) == 1 or not parts[0].isascii() else max(parts, key=len)
    return Title(rest, "its <title>" if rest == written else "its <title>, less the site's name")


def _agreement(level: int, name: str, title: str, declared: Container[str]) -> float:
    """How surely a heading is the page's name. Above 1, the title, the address or the structured data agrees."""
    plain, whole, parts = _plain(name), _plain(title), [_plain(part) for part in parts_of(title)]
    if plain == whole:
        return 5
    if plain == parts[0] and (level == 1 or " " in plain):
        return 4
    if ": " in title and plain == _plain(title.rpartition(": ")[2]) and (level > 1 or " " in plain):
        return 2.5  # "Site: Section: Page"
    if level > 1:
        return 2 if plain == max(parts, key=len) else 0
    if plain in declared:
        return 3
    is_sites = len(parts) > 1 and plain == parts[-1] and len(plain) < len(parts[0])
    return 0 if is_sites else 1.5 if plain in parts else _overlap(name, title)


def _is_article(document: Document) -> bool:
    structured = document.fields.get("structured")
    if not isinstance(structured, dict):
        return False
    types = " ".join(str(item.get("@type")) for item in structured.get("json_ld", ()))
    return bool(re.search("Article|Posting", types)) or structured.get("opengraph", {}).get("og:type") == "article"


def _declared_names(document: Document) -> list[str]:
    structured = document.fields.get("structured")
    if not isinstance(structured, dict):
        return []
    names = [item.get("headline") or item.get("name") for item in structured.get("json_ld", ())]
    shown = structured.get("opengraph", {}).get("og:title", "")
    names += [shown, *parts_of(shown)[:1]]
    return [html.unescape(name) for name in names if isinstance(name, str)]


def _overlap(heading: str, title: str) -> float:
    words = set(_plain(heading).split())
    return len(words.intersection(_plain(title).split())) / len(words)


def _last_step(heading: Block) -> str:
    """A heading may open with a trail of links: "Forums » Help » Printer will not start"."""
    return _TRAIL.split(heading.text)[-1] if heading.link_size else heading.text


def _own_names(document: Document) -> set[str]:
    """What the page itself calls its site, and the spellings in its title of the host's name."""
    structured = document.fields.get("structured")
    declared = structured.get("opengraph", {}).get("og:site_name", "") if isinstance(structured, dict) else ""
    host = urlsplit(document.url).hostname or ""
    labels = {label.replace("-", "") for label in host.split(".")[:-1] if len(label) > 2}
    names = {_plain(declared), host.removeprefix("www.").replace(".", " ")}
    # A heading that links to the home page is the site's logo.
    home = origin_of(document.url) + "/"
    logos = {block.box for block in document.blocks if block.level == 1 and block.link_size == len(block.text)}
    if logos and document.url != home:
        homes = {home, origin_of(document.canonical or home) + "/"}
        names.update(_plain(link.anchor) for link in document.links if link.box in logos and link.url in homes)
    # So is one that links anywhere, if the title ends with it in brackets.
    if logos and (suffix := _SUFFIX.search(document.title)):
        names |= {_plain(suffix[0])} & {_plain(block.text) for block in document.blocks if block.box in logos}
    for part in map(_plain, parts if len(parts := parts_of(document.title)) > 1 else ()):
        words = part.removeprefix("the ").split()
        if not labels.isdisjoint(
            {part.replace(" ", ""), "".join(words), "".join(words[:-1]) * part.endswith(_ENDINGS)}
        ):
            names.add(part)
    return names


@lru_cache(maxsize=1024)
def _plain(text: str) -> str:
    return _MARKS.sub(" ", text).strip().casefold()
