"""Learn a host's model from a sample of its pages."""

import re
from collections import Counter
from collections.abc import Container, Iterable
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from threshr.noise.evidence import (
    EXAMPLE_SIZE,
    MAX_BOXES,
    PageEvidence,
    Sample,
    Signature,
    build_sample,
    common_names,
    page_evidence,
)
from threshr.noise.measures import Measures
from threshr.noise.model import LANDMARK_TAGS, NoiseModel, Rule
from threshr.noise.ratio import learn_ratio
from threshr.noise.records import varying_labels
from threshr.noise.region_rules import find_template
from threshr.noise.regions import SEPARATOR, without_opening
from threshr.noise.tables import run_query
from threshr.noise.thresholds import THRESHOLDS
from threshr.noise.titles import site_names
from threshr.records.documents import Document
from threshr.settings.parsing import NoiseSettings

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_WITH_ID = re.compile(rf"(?:{'|'.join(LANDMARK_TAGS)})#[^.]+")
_MEASURING = {
    "least_novelty": THRESHOLDS.min_novelty,
    "rare_share": THRESHOLDS.rare_share,
    "core_share": THRESHOLDS.core_share,
    "amid_share": THRESHOLDS.amid_share,
    "least_prose": THRESHOLDS.min_prose,
}


def learn(
    documents: Iterable[Document], settings: NoiseSettings, previous: NoiseModel | None, db: "DuckDBPyConnection"
) -> NoiseModel | None:
    """Learn a host's template, unless the mode needs none or fewer than `min_pages` pages are distinct.

    The order of the pages does not matter. A verdict of `previous` stands until the evidence is clearly against it.
    """
    if settings.mode not in ("site", "ratio"):
        return None
    usable = (document for document in documents if document.type == "html" and document.blocks)
    if settings.mode == "ratio":
        return learn_ratio(usable, settings, db)
    if previous is None or previous.mode != "site":
        previous = NoiseModel("site", 0, ())
    shared: dict[Signature, Signature] = {}
    pages: list[PageEvidence] = []
    unlisted: list[PageEvidence] = []
    for document in usable:
        if len(document.boxes) <= MAX_BOXES:
            (unlisted if document.noindex else pages).append(page_evidence(document, shared))
    # A few pages that will not be indexed show their layout. Many would outvote the pages that matter.
    max_unlisted = max(len(pages) // 4, settings.min_pages) if len(pages) >= settings.min_pages else None
    pages += sorted(unlisted, key=lambda page: page.order)[:max_unlisted]
    if len(pages) < settings.min_pages:
        return None
    pages.sort(key=lambda page: page.order)
    labels = varying_labels([page.values for page in pages], previous.known_labels)
    sample = build_sample(pages, common_names(pages, previous.common_names), set(labels))
    measured = {row[0]: Measures(*row) for row in run_query(db, "regions", sample.tables, _MEASURING)}
    if not measured or measured[0].pages < settings.min_pages:
        return None
    names = site_names([(page.html_title, page.heading) for page in pages], previous.site_names)
    return replace(_model(sample, measured, previous), labels=tuple(labels), site_names=tuple(names))


def _model(sample: Sample, measured: dict[int, Measures], previous: NoiseModel) -> NoiseModel:
    template = find_template(sample, measured, previous.regions)
    names = set(sample.child_names.get(0, ()))
    for number in template:
        while (number := sample.parents[number]) > 0:
            names |= sample.child_names[number]
    pages = measured[0].pages
    rules = [_rule(sample, measured[number], pages, why, previous) for number, why in template.items()]
    rules.sort(key=lambda rule: rule.region)
    landmarks = _landmarks(sample, measured, template, previous.landmarks)
    return NoiseModel("site", pages, tuple(rules), tuple(sorted(names)), landmarks=landmarks)


def _landmarks(
    sample: Sample, measured: dict[int, Measures], template: Container[int], before: dict[str, int]
) -> dict[str, int]:
    """The ids by which parts of the template are known on a page of a rare layout, where their paths differ."""
    covered: set[int] = set()
    inside: dict[str, Measures] = {}
    outside: Counter[str] = Counter()
    for number, region in measured.items():
        if number in template or sample.parents[number] in covered:
            covered.add(number)
        path = sample.paths[number]
        if without_opening(path) == path and (found := _WITH_ID.match(path.rpartition(SEPARATOR)[2])):
            if number not in covered:
                outside[found[0]] += region.pages
            elif (
                region.fixed_share > THRESHOLDS.fixed_share
                and region.pages >= THRESHOLDS.usual_share * measured[0].pages
            ):
                inside[found[0]] = region
    return {
        name: _most_text(region, before.get(name))
        for name, region in sorted(inside.items())
        if outside[name] <= THRESHOLDS.rare_share * region.pages
    }


def _most_text(region: Measures, before: int | None) -> int:
    most_text = THRESHOLDS.overfull_factor * region.most_plain + THRESHOLDS.overfull_margin
    return before if before and most_text / 2 <= before <= most_text * 2 else most_text


def _rule(sample: Sample, region: Measures, pages: int, why: str, previous: NoiseModel) -> Rule:
    path = sample.paths[region.region]
    texts = sample.examples[region.example_first or 0 : region.example_past or 0][:20]
    example = " ".join(" ".join(texts).split())[:EXAMPLE_SIZE]
    before = previous.regions.get(path)
    most_text = _most_text(region, before.most_text if before else None)
    reason = f"stands on {region.pages} of {pages} pages, and {why}"
    cards: Any = (
        "changing" if region.card_variety > THRESHOLDS.card_variety else "fixed" if region.card_share else "none"
    )
    return Rule("region", example, region.pages, region.pages / pages, reason, path, most_text, cards)
