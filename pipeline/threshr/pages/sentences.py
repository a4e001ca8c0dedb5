"""Cut a page's clean text into the sentences and short lines by which it is compared with the rest of its host."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from typing import Literal
from urllib.parse import unquote_plus

from threshr import noise
from threshr.outline.parts import tag_paths
from threshr.outline.text import UNPUNCTUATED_WORDS, is_link, is_log_line, is_prose, words_of
from threshr.pages.entries import Entries
from threshr.pages.signatures import text_hash
from threshr.records.documents import Block, Document
from threshr.records.pages import Sentence
from threshr.records.prices import is_price_line
from threshr.urls.normalise import host_of
from threshr.urls.shapes import patterns_of

Role = Literal["prose", "fact", "price", "phrase", "link", "title", "entry", "masked"]
MAX_SENTENCES = 20_000  # a page with more is taken to have text of its own
_SHORT_TOKEN = 6
_LINKS_PER_ENTRY = 2  # a path with more is a script's, and its query names the page
_WRAPPED_LINE = 45  # the break after a shorter line was meant
_QUOTE = re.compile(r'\\["“”]|"|“|”')  # it ends a sentence, since it bounds a value in JSON and CSV
# One class opens it, which lets the search skip all other characters.
_ENDING = re.compile(r"[.!?…।؟。！？](?:(?<=[。！？])|[')\]’*_]{0,3}(?=\s))")
_ITEM = re.compile(r"\n(?= *[-*+] )")
_WORD = re.compile(r"[^\W_]+")
_SOURCE_MARKUP = re.compile(r"\]\([^()\s]*\)|:[\w:]{2,20}:(?=`)|</?\w+>|\\n")
_FACT = re.compile(r"[\d:](?:(?<=\d)|(?<=\w:) +\w)")  # a figure, or `label: value`
_TOKEN = re.compile(r"[^\W_]+(?:[-_.][^\W_]+)*")


def sentences_of(
    document: Document, cleaned: noise.Cleaned, entries: Entries, title: str, offer: str
) -> list[Sentence]:
    """Each different one, once. The hashes are of one host alone. `offer` is its price and SKU, if it has any."""
    url, host = document.url, host_of(document.url)
    echoes = set(_TOKEN.findall(address := unquote_plus(url.partition(host)[2])))
    found: dict[int, Sentence] = {}

    def add(text: str, role: Role, key: str, slot: int | None = None, is_in_entry: bool = False) -> None:
        hashed = text_hash(f"{host} {key}")
        if hashed in found and (is_in_entry or not found[hashed].is_in_entry):
            return
        without_echoes = None
        tokens = _TOKEN.findall(text) if role not in ("prose", "entry") else []
        if len(others := [token for token in tokens if not _is_echo(token, echoes, address)]) < len(tokens):
            # The numbers in a long query are echoes too.
            is_all_echo = not others or (len(tokens) > UNPUNCTUATED_WORDS // 2 and "".join(others).isdigit())
            without_echoes = 0 if is_all_echo and (role == "title" or not others) else text_hash(f"{host} \0{others}")
        found[hashed] = Sentence(url, hashed, without_echoes, role, len(text), len(found), slot, is_in_entry)
        if without_echoes:
            found[without_echoes] = Sentence(url, without_echoes, None, "masked", 0, len(found), slot, is_in_entry)

    add(title, "title", _key(title, is_sentence=False))
    if offer:
        add(offer, "price", offer)
    inside, slots = entries.possible, tag_paths(document.boxes)
    pieces = _pieces(document, cleaned.blocks)
    for block, text, role in islice(pieces, MAX_SENTENCES):
        if role == "prose" and text in address:  # a long query is no sentence of the page
            role = "phrase"
        slot = slots[block.box] if block.kind != "code" else None
        add(text, role, _key(text, role == "prose"), slot, block.box in inside)
    if next(pieces, None):
        add(cleaned.text, "prose", cleaned.text)
    # Cleaning drops a heading that many orders of a list share.
    heading = "".join(block.text for block in document.blocks if block.level == 1 and block.box not in inside)
    for name in _entry_names(url, heading or title, entries.links[:MAX_SENTENCES]):
        add("", "entry", name)
    return list(found.values())


def _entry_names(url: str, heading: str, links: list[tuple[str, str]]) -> Iterator[str]:
    """The orders, filters and pages of one list share a heading and a shape, and are compared by what they list."""
    path = url.partition("?")[0]
    shape = patterns_of(path)[:1]
    family = "".join([*filter(str.isalpha, heading), *shape])
    # Without its query, in which a link may carry the list's state.
    targets = {(text, target.partition("?")[0]): None for text, target in links}
    # Beside links to other paths, those to its own only sort, filter or turn the page.
    onward = [link for link in targets if link[1] != path] or [*targets]
    texts, paths = Counter(text for text, _ in onward), Counter(target for _, target in onward)
    for text, target in onward:
        is_named_by_path = target != path and paths[target] <= _LINKS_PER_ENTRY and patterns_of(target)[:1] != shape
        yield f"{family} {target if is_named_by_path or texts[text] > 1 else text}"


def _is_echo(token: str, echoes: set[str], address: str) -> bool:
    """A plain number is none, since it may be all that tells two records apart. A short hash or a version is one."""
    if token.isalpha():
        return token in echoes
    return not token.isdigit() and (token in echoes or (len(token) > _SHORT_TOKEN and token in address))


def _pieces(document: Document, blocks: list[Block]) -> Iterator[tuple[Block, str, Role]]:
    boxes = document.boxes
    for row, run in groupby(blocks, lambda block: boxes[block.box].parent if block.kind == "cell" else None):
        cells = []
        for block in run:
            if block.link_size and is_link(block) and row is None and block.kind != "code":
                yield block, block.text, "link"
                continue
            for text in _split(block.text):
                if boxes[block.box].tag == "option":
                    yield block, text, "phrase"
                elif is_prose(text):
                    yield block, text, "prose"
                elif row is None:
                    yield block, text, _role_of_line(text, boxes[block.box].tag == "dd")
                else:
                    cells.append(text)
        if cells:  # a short cell means something only in its row
            yield block, (text := " ".join(cells)), _role_of_line(text, len(cells) > 1)


def _split(text: str) -> Iterator[str]:
    if "\n" in text:
        lines = _ITEM.sub("\t", text).split("\n")
        text = "".join(line + ("\t" if len(line) < _WRAPPED_LINE or is_log_line(line) else " ") for line in lines)
    cut = _ENDING.sub(lambda ending: f"{ending[0]}\t", _QUOTE.sub("\t", text))
    return filter(_WORD.search, map(str.strip, cut.split("\t")))


def _role_of_line(text: str, is_value: bool) -> Role:
    if is_price_line(text):
        return "price"
    return "fact" if (is_value or _FACT.search(text)) and not is_log_line(text) else "phrase"


def _key(text: str, is_sentence: bool) -> str:
    """A sentence is the same in any markup. In a short line, each sign counts."""
    if is_sentence:
        plain = _SOURCE_MARKUP.sub(" ", text)
        return " ".join(words_of(plain) if plain.isascii() else _WORD.findall(plain.casefold()))
    return " ".join(text.lstrip("#*+> ").casefold().split())
