"""Trees weigh trafilatura's choice with the page's type and each block's surroundings."""

import logging

import numpy as np

from threshr.noise.alone.extraction import chosen_by_trafilatura, extract
from threshr.noise.alone.features import Column, block_features, block_paths
from threshr.noise.alone.scorer import boilerplate_hints, score_blocks
from threshr.noise.alone.trees import Trees, shipped_trees
from threshr.noise.decision import Features
from threshr.outline import Outline
from threshr.outline.parts import ASIDES
from threshr.outline.records import Row
from threshr.outline.text import is_link, is_prose
from threshr.records.documents import Document

log = logging.getLogger(__name__)

MAX_BLOCKS = 20_000  # that the trees judge
FEW_BLOCKS = 40


def judge_alone(outline: Outline, min_score: float) -> tuple[Features, str]:
    """Return the boxes that are likely and unlikely to be content, and an error that was worked around."""
    document = outline.document
    try:
        extracted, failure = extract(document), ""
    except MemoryError:
        raise
    except Exception as error:  # odd markup must not cost the page: the scores stand in
        log.info("trafilatura failed on %s", document.url, exc_info=True)
        extracted, failure = "", f"cleaner: trafilatura raised {error!r}"
    return likely_boxes(outline, chosen_by_trafilatura(document, extracted), min_score, shipped_trees()), failure


def likely_boxes(outline: Outline, chosen: list[bool], min_score: float, trees: Trees) -> Features:
    document, scores = outline.document, score_blocks(outline)
    blocks = document.blocks
    if not any(chosen):
        chosen = [score >= min_score for score in scores]
    likely = list(chosen)
    if len(blocks) <= MAX_BLOCKS:
        likely = _likely(document, trees.likelihoods(block_features(outline, chosen, scores)), min_score)
    # The trees learnt from pages with much template. One with little has more to lose than to gain.
    if len(blocks) <= FEW_BLOCKS:
        # Of a very short page trafilatura gives all, with the menu.
        if any(is_prose(block.text) for block in blocks):
            chosen = [is_chosen and not _is_menu(outline, at) for at, is_chosen in enumerate(chosen)]
        likely = [any(each) for each in zip(likely, chosen, (score >= min_score for score in scores), strict=True)]
        taken, hints = [at for at, stays in enumerate(likely) if stays], boilerplate_hints(outline)
        for at in range(min(taken, default=0), max(taken, default=0)):
            likely[at] = likely[at] or (hints[blocks[at].box] <= 0 and not is_link(blocks[at]))
    # The trees and trafilatura leave comments out, which is for `noise.comments` to say.
    said = [at for at in outline.comments if outline.parts_around(at).isdisjoint(ASIDES - {"reviews"})]
    for at in said if any(is_prose(blocks[at].text) for at in said) else ():
        likely[at] = True
    verdicts = {block.box: bool(stays) for block, stays in zip(blocks, likely, strict=True)}
    # A box with no text of its own, such as a linked picture's, goes with the text around it.
    stays = [
        verdicts[index] if index in verdicts else all(likely[max(box.start - 1, 0) : box.end + 1])
        for index, box in enumerate(document.boxes)
    ]
    return {
        name: {box for box, one in enumerate(stays) if one == value}
        for name, value in (("likely", True), ("unlikely", False))
    }


def _is_menu(outline: Outline, at: int) -> bool:
    return is_link(outline.document.blocks[at]) and "navigation" in outline.parts_around(at)


def records_beside(outline: Outline, features: Features) -> list[list[Row]]:
    """The tables and lists of terms that stand in or beside what is likely content."""
    blocks, found = outline.document.blocks, []
    for rows in outline.records:
        start, stop = rows[0].blocks[0], rows[-1].blocks[-1] + 1
        is_beside = any(block.box in features["likely"] for block in blocks[max(start - 2, 0) : stop + 2])
        if rows[0].is_marked and is_beside and not outline.is_aside(start) and not all(row.is_link for row in rows):
            found.append(rows)
    return found


def _likely(document: Document, likelihoods: Column, min_score: float) -> list[bool]:
    """Take the likeliest blocks, as many as make the expected F1 highest. Like blocks are judged much alike."""
    sizes, paths = np.array([len(block.text) for block in document.blocks]), block_paths(document)
    alike = np.bincount(paths, likelihoods * sizes)[paths] / np.bincount(paths, sizes)[paths]
    likelihoods = (likelihoods + alike) / 2
    order, expected = np.argsort(-likelihoods), likelihoods * sizes
    f1 = np.cumsum(expected[order]) / (np.cumsum(sizes[order]) + expected.sum())
    return list(likelihoods >= min(likelihoods[order[f1.argmax()]], min_score))
