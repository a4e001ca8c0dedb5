"""Apply a host's regions to one page."""

from threshr.noise.judgement import Judgement
from threshr.noise.model import ANY_NAME, NoiseModel
from threshr.noise.regions import ROOT, SEPARATOR, children_of, edge_leads, key_of, names_of, step_of
from threshr.noise.scorer import drop_plain_furniture
from threshr.records.documents import Document

MAX_NAMES = 200


def judge_by_regions(document: Document, model: NoiseModel) -> Judgement:
    judgement = Judgement.keeping_all(document, "in no region of the template")
    boxes, blocks = document.boxes, document.blocks
    regions_met, names_met = {ROOT}, set()
    matched = False
    to_open = [(0, ROOT)]
    while to_open:
        parent, parent_region = to_open.pop()
        children = children_of(boxes, parent)
        leads = edge_leads(boxes, blocks, children) if parent_region in model.leads else {}
        known: dict[tuple[str, str, str], str] = {}
        for index in children:
            box = boxes[index]
            region = known.get((box.tag, box.classes, box.id))
            if region is None:
                names = names_of(box.classes, box.id)
                region = parent_region + SEPARATOR + step_of(box.tag, names, model.common_names)
                known[box.tag, box.classes, box.id] = region
                names_met.update(names)
                regions_met.add(region)
            rule = model.regions.get(region) or (index in leads and model.regions.get(region + leads[index]))
            if rule:
                matched = True
                if sum(len(block.text) - block.link_size for block in blocks[box.start : box.end]) <= rule.most_text:
                    judgement.drop(document, index, rule.reason)
                    continue
                judgement.kept_reasons |= dict.fromkeys(
                    range(index, box.stop), "far more text than the template has here"
                )
            if region in model.ancestors:
                to_open.append((index, region))
    if not matched:
        drop_plain_furniture(document, judgement)
    judgement.depends_on.update(map(key_of, regions_met))
    judgement.depends_on.update(map(key_of, names_met) if len(names_met) <= MAX_NAMES else [ANY_NAME])
    return judgement
