"""Describe each block of a page in numbers, for the trees that judge a page alone."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from threshr.noise.alone.scorer import boilerplate_hints
from threshr.outline import Outline
from threshr.outline.comments import is_forum
from threshr.outline.parts import parts_of
from threshr.outline.text import CUT_SHORT, ENDINGS
from threshr.records import software
from threshr.records.documents import Document
from threshr.records.prices import is_price_line

Column = NDArray[np.float64]

_TYPES = ("article|blogposting", "product", "itemlist|collectionpage", "faqpage", "service|localbusiness")
_ADDRESSES = (
    r"/products?/|/p/|/dp/|/itm/",
    r"/collections?/|/categor|/c/|/shop",
    r"/blogs?/|/news/|/20\d\d/",
    r"docs?[./]",
)
_KINDS = ("paragraph", "list item", "cell", "code", "heading")
_NONE = 9


def block_features(outline: Outline, chosen: Sequence[bool], scores: Sequence[float]) -> Column:
    """A row for each block. `chosen` says which of them trafilatura took."""
    document = outline.document
    blocks, boxes = document.blocks, document.boxes
    texts = [block.text for block in blocks]
    size = _column([len(text.encode(errors="replace")) for text in texts])
    links = size * _column([block.link_size / len(block.text) for block in blocks])
    taken, level = _column(chosen), _column([block.level for block in blocks])
    sentence = _column([text.rstrip('"”').endswith(ENDINGS) for text in texts])
    price, cards = _column([is_price_line(text) for text in texts]), [card for card in outline.cards if card.is_teaser]
    marked = (outline.in_teasers, outline.controls, outline.said, outline.comments, outline.repeats)
    card, *others = (_column([at in some for at in range(len(blocks))]) for some in marked)
    own = np.array([block.box for block in blocks])
    hints = _column(boilerplate_hints(outline))[own]
    prose = (size - links) * (size > 80) * (hints <= 0)
    counts, first = Counter(texts), {text: at for at, text in reversed(list(enumerate(texts)))}
    places = np.arange(len(blocks))
    heading = outline.heading or 0
    columns: list[Column] = [size, links / size, taken, level, sentence, price, card, hints, _column(scores), *others]
    columns += [
        _column([_KINDS.index(block.kind) for block in blocks]),
        _column([boxes[block.box].tag == "p" for block in blocks]),
        _column([sum(map(str.isdigit, text[:80])) / len(text[:80]) for text in texts]),
        _column([text.endswith(CUT_SHORT) for text in texts]),
        _column([text in document.title for text in texts]),
        _column([counts[text] for text in texts]),
        _column([first[text] < at for at, text in enumerate(texts)]),
        places / len(blocks),
        _column(places - heading),
        np.cumsum(size) - np.cumsum(size)[heading],
        np.cumsum(prose) / max(prose.sum(), 1),
        np.cumsum(size * taken) / max((size * taken).sum(), 1),
    ]
    for column in (size, links / size, taken, level):
        columns += [np.append(column[1:], 0), np.append(0, column[:-1])]
    totals = [np.append(0, np.cumsum(one)) for one in (size, links, size * taken, prose, price, size * card)]
    spans = [(np.maximum(places - reach, 0), np.minimum(places + reach + 1, len(blocks))) for reach in (3, 12)]
    for start, end in spans + _surroundings(document, own):
        held, linked, extracted, written, prices, carded = (total[end] - total[start] for total in totals)
        columns += [held / (end - start), linked / held, extracted / held, written / max(prose.sum(), 1)]
        columns += [prices / (end - start), carded / held, _column((start <= heading) & (heading < end))]
    columns += _by_path(document, size, taken, prose)
    page = [size.sum(), prose.sum(), (size * taken).sum(), (prose * taken).sum() / max(prose.sum(), 1), len(cards)]
    page += [price.sum(), (size * card).sum() / size.sum(), bool(outline.price), *_page_type(document)]
    return np.column_stack([*columns, _name_shares(document)[own], np.tile(_column(page), (len(blocks), 1))])


def _column(values: object) -> Column:
    return np.asarray(values, dtype=np.float64)


def _surroundings(document: Document, own: NDArray[np.int64]) -> list[tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """The blocks of the four nearest ancestors that each hold more than the last."""
    boxes = document.boxes
    larger = [0]
    for box in boxes[1:]:
        parent = boxes[box.parent]
        larger.append(box.parent if parent.end - parent.start > box.end - box.start else larger[box.parent])
    up, starts, ends = np.array(larger), np.array([box.start for box in boxes]), np.array([box.end for box in boxes])
    spans = []
    for _ in range(4):
        own = up[own]
        spans.append((starts[own], ends[own]))
    return spans


def block_paths(document: Document) -> NDArray[np.int64]:
    """A number for each block's path of tags and first classes."""
    numbers: dict[tuple[int, str, str], int] = {}
    paths = [0]
    for box in document.boxes[1:]:
        paths.append(numbers.setdefault((paths[box.parent], box.tag, box.classes.partition(" ")[0]), len(numbers) + 1))
    return np.array([paths[block.box] for block in document.blocks])


def _by_path(document: Document, size: Column, taken: Column, prose: Column) -> list[Column]:
    """What the blocks with the same path of tags and classes are like, such as the texts of all a thread's posts."""
    path = block_paths(document)
    count, held, extracted, written = (np.bincount(path, one)[path] for one in (None, size, size * taken, prose))
    return [_column(count), held / count, extracted / held, written / max(prose.sum(), 1)]


def _name_shares(document: Document) -> Column:
    """For each box and each part of software.toml, the share of the page's blocks in the nearest box so named."""
    boxes, columns = document.boxes, {part: at for at, part in enumerate(dict.fromkeys(software.parts().values()))}
    shares = np.full((len(boxes), len(columns)), float(_NONE))
    for index, box in enumerate(boxes[1:], 1):
        for part in parts_of(box):
            shares[index : box.stop, columns[part]] = (box.end - box.start) / len(document.blocks)
    return shares


def _page_type(document: Document) -> list[bool]:
    """The signs of a forum, an article, a product, a listing and so on, which the trees treat differently."""
    types = " ".join(document.declared.types).lower()
    signs = [re.search(one, types) for one in _TYPES] + [re.search(one, document.url) for one in _ADDRESSES]
    return [is_forum(document), *map(bool, signs)]
