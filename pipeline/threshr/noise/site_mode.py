"""Apply a host's regions to one page."""

from threshr.noise.furniture import drop_furniture
from threshr.noise.judgement import Judgement
from threshr.noise.model import ANY_ID, ANY_NAME, LANDMARK_TAGS, NoiseModel, Rule
from threshr.noise.records import find_records
from threshr.noise.regions import ROOT, SEPARATOR, children_of, edge_openings, key_of, names_of, step_names
from threshr.noise.restoring import keep_entries, keep_headings, keep_records
from threshr.noise.scorer import drop_obvious_navigation
from threshr.noise.titles import affixes_of, heading_in_title, parts_of
from threshr.records.documents import Box, Document

MAX_NAMES = 200
MAX_WRAPPERS = 3
WRAPPER_SHARE = 0.9
_OVERFULL = "holds far more text than the template has here"


def judge_by_regions(document: Document, model: NoiseModel) -> Judgement:
    judgement = Judgement.keeping_all(document, "is in no region of the template")
    lookup = _Lookup(model)
    matched = _drop_regions(document, judgement, lookup, 0)
    wrapper, depth = 0, 0
    while not matched and depth < MAX_WRAPPERS and (wrapper := _main_child(document, wrapper)):
        matched, depth = _drop_regions(document, judgement, lookup, wrapper), depth + 1
    if not matched:
        drop_obvious_navigation(document, judgement)
    ids = _drop_landmarks(document, judgement, model)
    _keep_own_heading(document, judgement)
    records = find_records(document)
    judgement.records = [rows for rows in records if any(row.label in model.known_labels for row in rows)]
    keep_records(document, judgement, judgement.records)
    confirmed = set(map(id, judgement.records))
    judgement.records += [rows for rows in records if rows[0].form == "header" and id(rows) not in confirmed]
    keep_entries(document, judgement, matched)
    keep_headings(document, judgement)
    drop_furniture(document, judgement)
    words = {row.label for rows in records for row in rows}.union(
        parts_of(document.title), affixes_of(document.title, heading_in_title(document)), ids
    )
    judgement.depends_on = lookup.keys() | set(map(key_of, words))
    return judgement


def _drop_landmarks(document: Document, judgement: Judgement, model: NoiseModel) -> set[str]:
    """Drop the parts of the template that stand where no region has them. Return the ids that were looked up."""
    ids = set()
    for index, box in enumerate(document.boxes):
        if box.id and box.tag in LANDMARK_TAGS and not judgement.dropped[index]:
            ids.add(name := box.tag + names_of("", box.id)[0])
            if name in model.landmarks and _plain_size(document, box) <= model.landmarks[name]:
                judgement.drop(document, index, "has the id of a part of the template")
    return ids if len(ids) <= MAX_NAMES else {ANY_ID}


def _plain_size(document: Document, box: Box) -> int:
    return sum(len(block.text) - block.link_size for block in document.blocks[box.start : box.end])


def _main_child(document: Document, parent: int) -> int:
    """The child that holds nearly the whole page, as an extra wrapper around the usual layout does, or else 0."""
    boxes = document.boxes
    most = WRAPPER_SHARE * len(document.blocks)
    return next((at for at in children_of(boxes, parent) if boxes[at].end - boxes[at].start >= most), 0)


def _drop_regions(document: Document, judgement: Judgement, lookup: "_Lookup", root: int) -> dict[int, Rule]:
    """Drop the template's regions, taking the box `root` for `body`. Return the rule of each box that has one."""
    boxes, blocks, model = document.boxes, document.blocks, lookup.model
    matched = {}
    to_open = [(root, ROOT)]
    while to_open:
        parent, parent_region = to_open.pop()
        children = children_of(boxes, parent)
        openings = None
        for index in children:
            box = boxes[index]
            region, way_down = lookup.place(parent_region, box)
            rule = model.regions.get(region)
            if rule is None and region in model.known_by_opening:
                openings = openings or edge_openings(boxes, blocks, children)
                rule = model.regions.get(region + openings.get(index, ""))
            if rule:
                matched[index] = rule
                if _plain_size(document, box) <= rule.most_text:
                    judgement.drop(document, index, rule.reason)
                    continue
                judgement.kept_reasons |= dict.fromkeys(range(index, box.stop), _OVERFULL)
            if way_down:
                to_open.append((index, way_down))
    return matched


def _keep_own_heading(document: Document, judgement: Judgement) -> None:
    """Restore the heading that the title repeats, if every heading was dropped."""
    headings = [block for block in document.blocks if block.level]
    if all(judgement.dropped[block.box] for block in headings):
        for block in headings:
            if (
                not block.link_size
                and len(block.text) * 2 > len(document.title)
                and document.title.startswith(block.text)
            ):
                judgement.dropped[block.box] = ""
                judgement.kept_reasons[block.box] = "is the page's own heading"
                return


class _Lookup:
    """Finds each box's region, and records the keys that it looked up: the page depends on no others."""

    def __init__(self, model: NoiseModel) -> None:
        self.model = model
        self.regions = {ROOT}
        self.names: set[str] = set()
        self.placed: dict[tuple[str, str, str, str], tuple[str, str]] = {}

    def place(self, parent: str, box: Box) -> tuple[str, str]:
        """Return the box's region, and the region under which to look for template inside it, if any."""
        signature = (parent, box.tag, box.classes, box.id)
        if signature not in self.placed:
            names = names_of(box.classes, box.id)
            known = step_names(names, self.model.common_names)
            # An unfamiliar `div.post.sticky` is searched as a `div.post` would be.
            counts = range(len(known), 0, -1) if known else [0]
            regions = [parent + SEPARATOR + box.tag + "".join(known[:count]) for count in counts]
            self.names.update(names)
            self.regions.update(regions)
            self.placed[signature] = regions[0], next(filter(self.model.ancestors.__contains__, regions), "")
        return self.placed[signature]

    def keys(self) -> set[int]:
        names = map(key_of, self.names) if len(self.names) <= MAX_NAMES else [ANY_NAME]
        return {*map(key_of, self.regions), *names}
