"""Learn a host's model from a sample of its pages."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from threshr.noise import shared
from threshr.noise.evidence import EXAMPLE_SIZE, PageEvidence, Signature, page_evidence
from threshr.noise.for_tables import SampledSlots, sampled_pages
from threshr.noise.model import TEMPLATE_ROLES, NoiseModel, Role, Rule
from threshr.noise.ratio import learn_ratio
from threshr.noise.sample import Sample, common_names
from threshr.noise.slot_rules import judge_slots
from threshr.noise.slot_traits import MEASURING, Measures
from threshr.noise.tables import run_query
from threshr.records.documents import Document
from threshr.settings.parsing import NoiseSettings
from threshr.tabular.learning import learn_schema

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MAX_BOXES = 30_000  # a page with more is left out of the sample
# A slot of the template is content on a page where it holds this many times its usual plain text, plus the margin.
OVERFULL_FACTOR, OVERFULL_MARGIN = 3, 300


def learn(
    documents: Iterable[Document | PageEvidence],
    settings: NoiseSettings,
    previous: NoiseModel | None,
    db: "DuckDBPyConnection",
    *,
    keeps_names: bool = True,
) -> NoiseModel | None:
    """Learn a host's template, unless the mode needs none or fewer than `min_pages` pages are distinct.

    In `site` mode, a page may be given as its `evidence_of`. The order of the pages does not matter.
    A verdict of `previous` stands until the evidence is clearly against it.
    Its tables and columns keep their names, unless `keeps_names` is off.
    """
    if settings.mode not in ("site", "ratio"):
        return None
    if settings.mode == "ratio":
        return learn_ratio((one for one in documents if isinstance(one, Document) and _has_layout(one)), settings, db)
    if previous is None or previous.mode != "site":
        previous = NoiseModel("site", 0, ())
    pages = _evidence(documents, settings.min_pages)
    if len(pages) < settings.min_pages:
        return None
    sample, labels = Sample(pages, common_names(pages, previous.common_names)), shared.varying_labels(pages, previous)
    headings = shared.headings(sample)
    rows = run_query(db, "slots", sample.tables(headings, set(labels)), MEASURING)
    measured = {row[0]: Measures(*row) for row in rows}
    if 0 not in measured or measured[0].pages < settings.min_pages:
        return None
    was_template = {slot for slot, rule in previous.slots.items() if rule.is_template}
    roles = {slot: (role, why) for slot, role, why in judge_slots(sample, measured, was_template)}
    template = _within(sample, {slot for slot, (role, _) in roles.items() if role != "own"})
    found: list[tuple[Iterable[int], Role, str]] = [
        (shared.usual_slots(sample, [page.price for page in pages]), "price", "holds their prices"),
        (shared.usual_slots(sample, [name and name.at for name in headings]), "title", "names them"),
    ]
    roles |= {
        slot: (role, why) for slots, role, why in found for slot in slots if slot in measured and slot not in template
    }
    examples = [text for page in pages for text in page.examples]
    rules = [
        _rule(sample.paths[slot], measured[slot], measured[0].pages, examples, *roles[slot], previous) for slot in roles
    ]
    return NoiseModel(
        "site",
        measured[0].pages,
        tuple(sorted(rules, key=lambda rule: rule.region)),
        names=tuple(sorted(_names_on_the_way(sample, roles))),
        labels=tuple(labels),
        affixes=tuple(shared.site_affixes(pages, previous)),
        constants=tuple(shared.constant_values(pages, previous)),
        usual_texts=tuple(shared.usual_texts(sample, template, previous)),
        habits=shared.habits(pages, previous),
        schema=learn_schema(
            sampled_pages(sample, headings, measured, set(labels)),
            SampledSlots(sample, template),
            previous.schema,
            keeps_names=keeps_names,
        ),
    )


def evidence_of(document: Document, signatures: dict[Signature, Signature]) -> PageEvidence | None:
    """All that `site` mode needs of a page, or None if it is no use. The pages of one sample share `signatures`."""
    return page_evidence(document, signatures) if _has_layout(document) and len(document.boxes) <= MAX_BOXES else None


def _has_layout(document: Document) -> bool:
    return document.type == "html" and bool(document.blocks)


def _evidence(documents: Iterable[Document | PageEvidence], min_pages: int) -> list[PageEvidence]:
    signatures: dict[Signature, Signature] = {}
    pages: list[PageEvidence] = []
    unlisted: list[PageEvidence] = []
    for document in documents:
        if page := evidence_of(document, signatures) if isinstance(document, Document) else document:
            (unlisted if page.noindex else pages).append(page)
    # A few pages that will not be indexed show their layout. Many would outvote the pages that matter.
    max_unlisted = max(len(pages) // 4, min_pages) if len(pages) >= min_pages else None
    pages += sorted(unlisted, key=lambda page: page.order)[:max_unlisted]
    return sorted(pages, key=lambda page: page.order)


def _within(sample: Sample, outermost: set[int]) -> set[int]:
    inside = set(outermost)
    for slot, parent in enumerate(sample.parents):
        if parent in inside:
            inside.add(slot)
    return inside


def _names_on_the_way(sample: Sample, slots: Iterable[int]) -> set[str]:
    names = set(sample.child_names.get(0, ()))
    for slot in slots:
        while (slot := sample.parents[slot]) > 0:
            names |= sample.child_names[slot]
    return names


def _rule(path: str, slot: Measures, pages: int, texts: list[str], role: Role, why: str, previous: NoiseModel) -> Rule:
    held = texts[slot.example_first or 0 : slot.example_past or 0][:EXAMPLE_SIZE]
    example = " ".join(" ".join(held).split())[:EXAMPLE_SIZE]
    most_text = OVERFULL_FACTOR * slot.most_plain + OVERFULL_MARGIN if role in TEMPLATE_ROLES else 0
    if (before := previous.slots.get(path)) and most_text / 2 <= before.most_text <= most_text * 2:
        most_text = before.most_text
    reason = f"stands on {slot.pages} of {pages} pages, and {why}"
    return Rule("region", example, slot.pages, slot.pages / pages, reason, path, most_text, role, slot.facts > 0)
