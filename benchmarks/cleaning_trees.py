"""Measure page mode on single pages by cross-validation, and train the trees that it ships with.

    python benchmarks/cleaning_trees.py FOLDER [--write]

FOLDER holds `wcxb.jsonl.xz`: a page a line, with `url`, `type`, `html` and `text`, from the development set of
https://github.com/Murrough-Foley/web-content-extraction-benchmark (CC BY 4.0).
"""

import argparse
import json
import lzma
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from urllib.parse import urlsplit
from zlib import crc32

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from threshr.documents import read_document
from threshr.noise.alone.choice import likely_boxes, records_beside
from threshr.noise.alone.extraction import chosen_by_trafilatura, extract
from threshr.noise.alone.features import block_features
from threshr.noise.alone.scorer import score_blocks
from threshr.noise.alone.trees import TREES_FILE, Trees
from threshr.noise.decision import staying
from threshr.noise.features import outline_features
from threshr.outline import Outline, outline_of
from threshr.settings import Settings
from threshr.urls.normalise import Normaliser

FOLDS = 5
DEPTH = 7
LONG_BLOCK = 5  # words: a shorter block may be in the right text by chance
SETTINGS = Settings()


@dataclass
class Example:
    type: str
    fold: int
    outline: Outline
    right: Counter[str]
    extracted: str  # by trafilatura
    chosen: list[bool]
    features: np.ndarray
    labels: np.ndarray
    weights: np.ndarray


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def labels_of(blocks: list[list[str]], text: str) -> np.ndarray:
    """Which blocks the right text holds. Of equal blocks, those nearest to the long ones count."""
    right = words(text)
    runs, flat = set(zip(right, right[1:], right[2:], strict=False)), f" {' '.join(right)} "
    lines = Counter(tuple(words(line)) for line in text.splitlines())
    held = (sum(run in runs for run in zip(b, b[1:], b[2:], strict=False)) for b in blocks)
    labels = np.array([len(b) >= LONG_BLOCK and 2 * n >= len(b) - 2 for b, n in zip(blocks, held, strict=True)])
    sure = np.flatnonzero(labels)
    distances = [np.abs(sure - at).min() if len(sure) else 0 for at in range(len(blocks))]
    seen: Counter[tuple[str, ...]] = Counter()
    for at in np.argsort(distances, kind="stable"):
        block = tuple(blocks[at])
        seen[block] += 1
        times = flat.count(f" {' '.join(block)} ")
        if len(block) >= LONG_BLOCK:
            labels[at] &= seen[block] <= max(times, 1)
        elif block:
            labels[at] = seen[block] <= (times if distances[at] <= 4 else lines[block])
    return labels


def example_of(page: dict) -> Example | None:
    url, body = page["url"] or "http://site/", page["html"].encode(errors="replace")
    document = read_document(url, body, "text/html; charset=utf-8", SETTINGS, Normaliser().resolve)
    if not document.blocks:
        return None
    extracted = extract(document)
    chosen, document.markup = chosen_by_trafilatura(document, extracted), ""
    blocks, right = [words(block.text) for block in document.blocks], Counter(words(page["text"]))
    # Each page counts alike, as in the measure, and no one block decides it.
    weights = np.minimum(list(map(len, blocks)), 150) / (right.total() + 100)
    outline = outline_of(document)
    features, labels = block_features(outline, chosen, score_blocks(outline)), labels_of(blocks, page["text"])
    fold = crc32((urlsplit(url).hostname or "").encode()) % FOLDS if page["url"] else len(body) % FOLDS
    return Example(page["type"], fold, outline, right, extracted, chosen, features, labels, weights)


def train(examples: list[Example]) -> dict:
    features = np.vstack([one.features for one in examples])
    labels, weights = (np.concatenate([getattr(one, name) for one in examples]) for name in ("labels", "weights"))
    # Most blocks are menu items that weigh next to nothing, so a weighted draw of them does as well as all.
    chance = np.minimum(1, weights / np.quantile(weights, 0.8))
    drawn = np.random.default_rng(0).random(len(weights)) < chance
    model = HistGradientBoostingClassifier(
        max_iter=300,
        learning_rate=0.04,
        max_leaf_nodes=20,
        max_depth=DEPTH,
        min_samples_leaf=60,
        max_features=0.15,
        l2_regularization=10,
        max_bins=63,
        early_stopping=False,
        random_state=0,
    ).fit(features[drawn], labels[drawn], weights[drawn] / chance[drawn] / weights[drawn].mean())
    trees = [
        [
            [0, 0, at, at, round(float(node["value"]), 4)]
            if node["is_leaf"]
            else [
                int(node["feature_idx"]),
                float(f"{node['num_threshold']:.5g}"),
                int(node["left"]),
                int(node["right"]),
                0,
            ]
            for at, node in enumerate(predictor.nodes)
        ]
        for [predictor] in model._predictors
    ]
    return {"base": float(model._baseline_prediction[0, 0]), "depth": DEPTH, "trees": trees}


def f1(text: str, right: Counter[str]) -> float:
    found = Counter(words(text))
    return 2 * (found & right).total() / max(1, found.total() + right.total())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", action="store_true", help="train on every page, and replace the shipped trees")
    args = parser.parse_args()
    with lzma.open(args.folder / "wcxb.jsonl.xz") as lines:
        examples = [example for line in lines if (example := example_of(json.loads(line)))]
    if args.write:
        TREES_FILE.write_text(json.dumps(train(examples), separators=(",", ":")).replace("]],", "]],\n") + "\n")
        return
    scores = defaultdict(list)
    for fold in range(FOLDS):
        trees = Trees(train([one for one in examples if one.fold != fold]))
        for one in (one for one in examples if one.fold == fold):
            document, likely = (
                one.outline.document,
                likely_boxes(one.outline, one.chosen, SETTINGS.noise.min_score, trees),
            )
            stays = staying(
                outline_features(one.outline, likely, records_beside(one.outline, likely)), len(document.boxes)
            )
            text = " ".join(block.text for block in document.blocks if stays[block.box])
            for group in (one.type, "all"):
                scores[group].append((f1(text, one.right), f1(one.extracted, one.right)))
    print("| Pages | Count | `page` | trafilatura |\n| --- | --- | --- | --- |")
    for group, pairs in sorted(scores.items()):
        print(f"| {group} | {len(pairs)} |", *(f"{fmean(column):.3f} |" for column in zip(*pairs, strict=True)))


if __name__ == "__main__":
    main()
