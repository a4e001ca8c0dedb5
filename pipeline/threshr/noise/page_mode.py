"""Clean a page on its own: trees weigh trafilatura's choice with the page's type and each block's surroundings."""

import logging
import re
import warnings
from functools import cache
from importlib import import_module
from itertools import pairwise
from types import ModuleType

import numpy as np

from threshr.noise.comments import comment_boxes
from threshr.noise.features import Column, block_features, block_paths
from threshr.noise.judgement import Judgement
from threshr.noise.records import find_records
from threshr.noise.scorer import boilerplate_hints, score_blocks
from threshr.noise.trees import Trees, shipped_trees
from threshr.records.documents import TAB_LABEL, Document

log = logging.getLogger(__name__)

# trafilatura cannot be interrupted, so a larger page is left to the scorer.
MAX_MARKUP = 2_000_000
MAX_BOXES = 10_000
MAX_BLOCKS = 20_000  # that the trees judge
FEW_BLOCKS = 40
POST_SIZE = 40  # characters of a short post
PROBE = 40  # characters by which a long block is found in trafilatura's text
MAX_SLIP = 3  # characters that may come before a short one, such as its number in a list
MAX_GAP = 6  # blocks between two kept ones that may be kept along with them

_LIKELY = ("is likely content on a page of this type", "is likely content, and trafilatura chose it")
_MARKS = re.compile(r"[\W_]+")


def judge_alone(document: Document, min_score: float) -> Judgement:
    blocks = document.blocks
    try:
        extracted, failure = extract(document), ""
    except MemoryError:
        raise
    except Exception as error:  # odd markup must not cost the page: the scores stand in
        log.info("trafilatura failed on %s", document.url, exc_info=True)
        extracted, failure = "", f"cleaner: trafilatura raised {error!r}"
    reasons = choose(document, chosen_by_trafilatura(document, extracted), min_score, shipped_trees())

    judgement = Judgement(["holds no content"] * len(document.boxes), "", failure=failure, judges_wrappers=False)
    for block, reason in zip(blocks, reasons, strict=True):
        if reason:
            judgement.kept_reasons[block.box] = reason
        else:
            judgement.dropped[block.box] = "is unlikely to be content on a page of this type"
    # A box with no text of its own, such as a linked picture's, goes with the text around it.
    worded = {block.box for block in blocks}
    for index, box in enumerate(document.boxes):
        around = reasons[max(box.start - 1, 0) : box.end + 1]
        if index in judgement.kept_reasons or (index not in worded and all(around)):
            judgement.dropped[index] = ""
    return judgement


def choose(document: Document, chosen: list[bool], min_score: float, trees: Trees) -> list[str]:
    """For each block, why it stays, or an empty string."""
    blocks, scores, hints = document.blocks, score_blocks(document), boilerplate_hints(document)
    if not any(chosen):
        chosen = [score >= min_score for score in scores]
    plain = [hints[block.box] <= 0 and block.link_size * 2 < len(block.text) for block in blocks]
    reasons = [""] * len(blocks)
    if len(blocks) <= MAX_BLOCKS:
        likely = _likely(document, trees.likelihoods(block_features(document, chosen, scores)), min_score)
        reasons = [_LIKELY[taken] if stays else "" for stays, taken in zip(likely, chosen, strict=True)]
    # The trees learnt from pages with much template. One with little has more to lose than to gain.
    if not FEW_BLOCKS < len(blocks) <= MAX_BLOCKS:
        reasons = [why or "chosen by trafilatura" * taken for why, taken in zip(reasons, chosen, strict=True)]
        _join_neighbours(document, reasons, scores, min_score)
    _add_posts(document, reasons)
    _fill_gaps(document, reasons, plain)
    _add_records(document, reasons, hints)
    _add_headings(document, reasons, hints)
    _add_tab_labels(document, reasons)
    return reasons


def _add_tab_labels(document: Document, reasons: list[str]) -> None:
    for at, block in enumerate(document.blocks[:-1]):
        if reasons[at + 1] and document.boxes[block.box].classes == TAB_LABEL:
            reasons[at] = reasons[at] or "is the label of a tab that has content"


def _likely(document: Document, likelihoods: Column, min_score: float) -> list[bool]:
    """Take the likeliest blocks, as many as make the expected F1 highest. Like blocks are judged much alike."""
    sizes, paths = np.array([len(block.text) for block in document.blocks]), block_paths(document)
    alike = np.bincount(paths, likelihoods * sizes)[paths] / np.bincount(paths, sizes)[paths]
    likelihoods = (likelihoods + alike) / 2
    order, expected = np.argsort(-likelihoods), likelihoods * sizes
    f1 = np.cumsum(expected[order]) / (np.cumsum(sizes[order]) + expected.sum())
    return list(likelihoods >= min(likelihoods[order[f1.argmax()]], min_score))


def _add_posts(document: Document, reasons: list[str]) -> None:
    """Keep what is marked as comments on a page that has no other text: they are a thread's posts."""
    boxes, blocks = document.boxes, document.blocks
    posts = {at for index in comment_boxes(document) for at in range(boxes[index].start, boxes[index].end)}
    others = (block for at, block in enumerate(blocks) if reasons[at] and at not in posts and not block.level)
    if posts and sum(len(block.text) - block.link_size for block in others) < POST_SIZE * 2:
        for at in posts:
            if blocks[at].level or len(blocks[at].text) - blocks[at].link_size >= POST_SIZE // 2:
                reasons[at] = reasons[at] or "is a post of a thread"


def _add_records(document: Document, reasons: list[str], hints: list[int]) -> None:
    """Keep the whole of a table or list of labelled values that stands in or beside the content."""
    for rows in find_records(document):
        start, stop = rows[0].blocks.start, rows[-1].blocks.stop
        is_marked = rows[0].form in ("header", "term") and hints[document.blocks[start].box] <= 0
        if is_marked and any(reasons[max(start - 2, 0) : stop + 2]) and not all(row.is_link for row in rows):
            for at in (at for row in rows for at in row.blocks):
                reasons[at] = reasons[at] or "is a record beside the content"


def chosen_by_trafilatura(document: Document, extracted: str) -> list[bool]:
    """Find trafilatura's text among our blocks, which keep their structure and their links."""
    lines = {_squeeze(line) for row in extracted.splitlines() for line in row.split("|")}
    text = _squeeze(extracted)
    is_line = [all(_squeeze(line) in lines for line in block.text.split("\n")) for block in document.blocks]
    squeezed = [_squeeze(block.text) for block in document.blocks]
    chosen = [False] * len(squeezed)
    cursor = 0
    for at, block in enumerate(squeezed):
        # An entry of a table of contents would be found at its heading, far ahead.
        if len(block) < PROBE or document.blocks[at].link_size * 2 > len(document.blocks[at].text):
            found = text.find(block, cursor, cursor + len(block) + MAX_SLIP) if block else -1
        elif (found := text.find(block, max(0, cursor - PROBE))) < 0 and (found := text.find(block, 0, cursor)) < 0:
            # trafilatura may have changed a part of it.
            size = PROBE // 2
            starts = [*range(0, len(block) - size, max(size, len(block) // 8)), len(block) - size]
            hits = [hit for start in starts if (hit := text.find(block[start : start + size], cursor)) >= 0]
            chosen[at] = len(hits) * 3 >= len(starts) * 2
            if chosen[at] and hits[-1] - hits[0] <= len(block):
                cursor = hits[-1] + size
        if found >= 0:
            chosen[at], cursor = True, found + len(block)
    # A short text that is out of step may be a menu's, so it counts only near a block that was found.
    for order in (range(len(chosen)), reversed(range(len(chosen)))):
        distance = MAX_GAP if any(chosen) else -len(chosen)
        for at in order:
            chosen[at] = chosen[at] or (distance < MAX_GAP and is_line[at])
            distance = min(distance, 0) if chosen[at] else distance + 1
    return chosen


def _squeeze(text: str) -> str:
    """Leave out spaces and marks, which trafilatura adds and drops as it lays out lists and tables."""
    return _MARKS.sub("", text)


def extract(document: Document) -> str:
    if len(document.markup) > MAX_MARKUP or len(document.boxes) > MAX_BOXES:
        return ""
    return _trafilatura().extract(document.markup, include_comments=False) or ""


@cache
def _trafilatura() -> ModuleType:
    """Imported on first use. It looks for SOCKS proxies, which it has no use for here, and urllib3 warns of that."""
    warnings.filterwarnings("ignore", message="SOCKS support in urllib3")
    return import_module("trafilatura")


def _join_neighbours(document: Document, reasons: list[str], scores: list[float], min_score: float) -> None:
    """Let the content grow over adjacent blocks that score well and stand in the same element."""
    parents = [document.boxes[block.box].parent for block in document.blocks]
    for step, order in ((-1, range(1, len(reasons))), (1, range(len(reasons) - 2, -1, -1))):
        for at in order:
            if not reasons[at] and reasons[at + step] and scores[at] >= min_score and parents[at] == parents[at + step]:
                reasons[at] = f"scores {scores[at]:.2f}, and stands beside content"


def _fill_gaps(document: Document, reasons: list[str], plain: list[bool]) -> None:
    """Keep the short runs of headings, items, cells and code that stand between kept blocks."""
    kept = [at for at, reason in enumerate(reasons) if reason]
    for before, after in pairwise(kept):
        gap = range(before + 1, after)
        if len(gap) <= MAX_GAP and all(plain[at] for at in gap):
            for at in gap:
                if document.blocks[at].kind != "paragraph":
                    reasons[at] = "stands between blocks of content"


def _add_headings(document: Document, reasons: list[str], hints: list[int]) -> None:
    """Keep the page's own heading: the one that its title repeats, or else the last `h1` before the content."""
    first = next((at for at, reason in enumerate(reasons) if reason and not document.blocks[at].level), None)
    if first is None:
        return
    candidates = [
        (block.text in document.title and len(block.text) * 3 > len(document.title), -block.level, at)
        for at, block in enumerate(document.blocks[:first])
        if block.level == 1 or (block.level and block.text in document.title and hints[block.box] <= 0)
    ]
    if candidates:
        at = max(candidates)[-1]
        reasons[at] = reasons[at] or "the page's own heading"
