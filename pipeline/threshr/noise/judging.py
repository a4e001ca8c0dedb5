"""Gather the features of a page's boxes, by the cleaning mode that applies to it."""

from dataclasses import dataclass, field

from threshr.noise.alone.choice import judge_alone, records_beside
from threshr.noise.decision import Features, staying
from threshr.noise.evidence import stated_values
from threshr.noise.features import confirmed_records, only_text, outline_features, site_features
from threshr.noise.model import NoiseModel
from threshr.noise.placing import place
from threshr.noise.ratio import find_noise
from threshr.outline import Outline, outline_of
from threshr.outline.records import Row
from threshr.outline.slots import key_of
from threshr.outline.titles import affixes_of, written_title
from threshr.records.documents import Document
from threshr.settings.parsing import NoiseSettings


@dataclass(slots=True)
class Judgement:
    outline: Outline
    why_kept: str  # of a box with no feature
    features: Features = field(default_factory=dict)
    records: list[list[Row]] = field(default_factory=list)  # those that can be trusted
    depends_on: set[int] = field(default_factory=set)
    failure: str = ""  # an error that the mode worked around
    # Only `ratio` judges anything smaller than a box.
    split_blocks: dict[int, tuple[str, str]] = field(default_factory=dict)  # by block: what stays, and what goes
    link_is_content: list[bool] | None = None


def judge(document: Document, model: NoiseModel | None, settings: NoiseSettings) -> Judgement:
    has_template = document.type == "html" and bool(document.blocks)
    if not has_template:
        judgement = Judgement(outline_of(document), "only HTML pages have a template")
    elif settings.mode == "off":
        judgement = _with_plain_records(Judgement(outline_of(document), "noise.mode is off"))
    elif model is None or settings.mode == "page":
        judgement = _alone(document, settings.min_score)
    elif model.mode == "ratio":
        judgement = _by_ratio(document, model)
    else:
        judgement = _by_slots(document, model)
    if has_template and settings.mode != "off":
        stays = staying(judgement.features, len(document.boxes))
        if not any(stays[block.box] for block in document.blocks):
            judgement.features["all there is"] = range(len(document.boxes))
        comments = {document.blocks[at].box for at in judgement.outline.comments}
        judgement.features["comment" if settings.comments else "unwanted comment"] = comments
    _apply_selectors(document, judgement)
    return judgement


def _by_slots(document: Document, model: NoiseModel) -> Judgement:
    placed = place(document, model)
    outline = outline_of(document, placed.known(model))
    confirmed = confirmed_records(outline, placed, model.known_labels)
    features = outline_features(outline, site_features(outline, placed, model), confirmed, placed.boxes("own"))
    features["all there is"] = only_text(outline, placed, model, features)
    taken = {rows[0].blocks[0] for rows in confirmed}
    tables = [rows for rows in outline.records if rows[0].form == "header" and rows[0].blocks[0] not in taken]
    title = written_title(document)
    words = {title, *(row.label for rows in outline.records for row in rows), *stated_values(document)}
    keys = placed.keys | set(map(key_of, words.union(*affixes_of(title))))
    return Judgement(outline, "stands outside the site's template", features, confirmed + tables, keys)


def _alone(document: Document, min_score: float) -> Judgement:
    outline = outline_of(document)
    likely, failure = judge_alone(outline, min_score)
    features = outline_features(outline, likely, records_beside(outline, likely))
    return _with_plain_records(Judgement(outline, "", features, failure=failure))


def _by_ratio(document: Document, model: NoiseModel) -> Judgement:
    noise = find_noise(document, model)
    judgement = Judgement(outline_of(document), "stands on too few pages to be noise", {"template": noise.boxes})
    judgement.split_blocks, judgement.link_is_content = noise.split_blocks, noise.link_is_content
    judgement.depends_on = noise.keys
    return _with_plain_records(judgement)


def _with_plain_records(judgement: Judgement) -> Judgement:
    """With no other pages to confirm a record, its markup must be plain."""
    plain = ([row for row in rows if row.form != "pair"] for rows in judgement.outline.records)
    judgement.records = [rows for rows in plain if len(rows) > 1 or (rows and rows[0].is_marked)]
    return judgement


def _apply_selectors(document: Document, judgement: Judgement) -> None:
    forced = {index: box.forced for index, box in enumerate(document.boxes) if box.forced is not None}
    if not forced:
        return
    judgement.features["included"] = {index for index, keep in forced.items() if keep}
    judgement.features["excluded"] = {index for index, keep in forced.items() if not keep}
    for at in [at for at in judgement.split_blocks if document.blocks[at].box in forced]:
        del judgement.split_blocks[at]
    if judgement.link_is_content is not None:
        flags = zip(document.links, judgement.link_is_content, strict=True)
        judgement.link_is_content = [forced.get(link.box, flag) for link, flag in flags]
