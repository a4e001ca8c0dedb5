"""Learn a host's model from a sample of its pages."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from threshr.noise.evidence import EXAMPLE_SIZE, MAX_BOXES, Sample, Signature, common_names, lay_out, page_evidence
from threshr.noise.model import NoiseModel, Rule
from threshr.noise.ratio import learn_ratio
from threshr.noise.regions import SEPARATOR
from threshr.noise.tables import run_query
from threshr.noise.verdicts import Measures, why_template
from threshr.records.documents import Document
from threshr.settings import NoiseSettings

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MEASURING = {"least_novelty": 0.1, "rare_share": 0.1, "core_share": 0.8, "amid_share": 0.05}


def learn(
    documents: Iterable[Document], settings: NoiseSettings, previous: NoiseModel | None, db: "DuckDBPyConnection"
) -> NoiseModel | None:
    """Return None if the mode needs no model, or if fewer than `min_pages` pages are really distinct.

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
    pages = [page_evidence(document, shared) for document in usable if len(document.boxes) <= MAX_BOXES]
    if len(pages) < settings.min_pages:
        return None
    pages.sort(key=lambda page: page.order)
    sample = lay_out(pages, common_names(pages, previous.common_names))
    measured = {row[0]: Measures(*row) for row in run_query(db, "regions", sample.tables, _MEASURING)}
    if not measured or measured[0].pages < settings.min_pages:
        return None
    return _model(sample, measured, previous)


def _model(sample: Sample, measured: dict[int, Measures], previous: NoiseModel) -> NoiseModel:
    core_pages: Counter[int] = Counter()
    for number, region in measured.items():
        if not sample.paths[number].endswith('")'):
            core_pages[sample.parents[number]] += region.core_pages
    frames = {-1}
    template: dict[int, Rule] = {}
    covered: set[int] = set()
    for number, region in measured.items():
        parent, path = sample.parents[number], sample.paths[number]
        if parent in frames and region.main_pages and core_pages[number] >= 0.7 * region.main_pages:
            frames.add(number)
        if parent in covered:
            covered.add(number)
        elif number:
            before = previous.regions.get(path)
            step = path.rpartition(SEPARATOR)[2]
            if why := why_template(region, measured[parent], step, parent in frames, before is not None):
                covered.add(number)
                template[number] = _rule(sample, region, measured[0].pages, why, before)
    TRACE[:] = [sample, measured, frames, template]
    names: set[str] = set(sample.child_names.get(0, ()))
    for number in template:
        while (number := sample.parents[number]) > 0:
            names |= sample.child_names[number]
    paths = {rule.region for rule in template.values()}
    rules = [
        r
        for r in template.values()
        if (r.region.rpartition(":first(")[0] or r.region.rpartition(":last(")[0]) not in paths
    ]
    return NoiseModel(
        "site", measured[0].pages, tuple(sorted(rules, key=lambda rule: rule.region)), tuple(sorted(names))
    )


TRACE: list = []


def _rule(sample: Sample, region: Measures, pages: int, why: str, before: Rule | None) -> Rule:
    first, past = region.example or (0, 0)
    example = " ".join(" ".join(sample.examples[first : min(past, first + 20)]).split())[:EXAMPLE_SIZE]
    most_text = 3 * region.most_plain + 300
    if before and most_text / 2 <= before.most_text <= most_text * 2:
        most_text = before.most_text
    reason = f"stands on {region.pages} of {pages} pages and {why}"
    return Rule("region", example, region.pages, region.pages / pages, reason, sample.paths[region.region], most_text)
