"""Turn sampled pages into the integer tables that `sql/noise/regions.sql` reads."""

from array import array
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, field

from threshr.noise.cards import find_cards
from threshr.noise.freshness import own_text, wordings
from threshr.noise.records import find_records, labelled_values
from threshr.noise.regions import ROOT, SEPARATOR, children_of, edge_openings, names_of, step_names, without_numbers
from threshr.noise.tables import Tables
from threshr.noise.thresholds import THRESHOLDS
from threshr.noise.titles import heading_in_title
from threshr.records.documents import Document

MAX_BOXES = 30_000  # a page with more is left out of the sample
EXAMPLE_SIZE = 80

Signature = tuple[str, str, str]  # tag, classes and id


@dataclass(slots=True)
class PageEvidence:
    order: tuple[str, int, int]
    title: int
    signatures: list[Signature]
    parents: Sequence[int]
    starts: Sequence[int]
    ends: Sequence[int]
    openings: dict[int, str]
    block_boxes: Sequence[int]
    block_columns: dict[str, Sequence[int]]
    examples: list[str]
    html_title: str
    heading: str  # the first that its title holds
    values: dict[str, int]  # by label
    records: list[tuple[set[str], list[int]]]  # the labels and the blocks of each


@dataclass(slots=True)
class Sample:
    """The regions of the sampled pages, numbered so that each comes after its parent."""

    paths: list[str] = field(default_factory=lambda: [ROOT])
    numbers: dict[str, int] = field(default_factory=lambda: {ROOT: 0})
    parents: list[int] = field(default_factory=lambda: [-1])
    child_names: dict[int, set[str]] = field(default_factory=dict)  # the common names among each region's children
    examples: list[str] = field(default_factory=list)  # by block
    tables: Tables = field(default_factory=dict)


def page_evidence(document: Document, shared: dict[Signature, Signature]) -> PageEvidence:
    """Reduce a page to what learning needs. `shared` interns the signatures, to save memory."""
    boxes, blocks = document.boxes, document.blocks
    texts = [block.text for block in blocks]
    sizes = [len(text) for text in texts]
    own, is_heading, plain = own_text(document)
    records, card = find_records(document), [0] * len(blocks)
    for at in (at for blocks_of_card in find_cards(document) for at in blocks_of_card):
        card[at] = 1
    columns = {
        "exact": [hash(text) for text in texts],
        "wording": wordings(document),
        "size": sizes,
        "plain": plain,
        "is_card": card,
        "own": own,
        "is_heading": is_heading,
    }
    openings: dict[int, str] = {}
    for index, box in enumerate(boxes):
        if (box.end - box.start) * 3 >= len(blocks) and box.stop > index + 2:
            openings |= edge_openings(boxes, blocks, children_of(boxes, index))
    return PageEvidence(
        order=(document.url, len(boxes), sum(sizes)),
        title=hash(without_numbers(document.title)),
        signatures=[shared.setdefault(signature := (box.tag, box.classes, box.id), signature) for box in boxes],
        parents=array("i", [box.parent for box in boxes]),
        starts=array("i", [box.start for box in boxes]),
        ends=array("i", [box.end for box in boxes]),
        openings=openings,
        block_boxes=array("i", [block.box for block in blocks]),
        block_columns={name: array("q", values) for name, values in columns.items()},
        examples=[text[:EXAMPLE_SIZE] for text in texts],
        html_title=document.title,
        heading=heading_in_title(document),
        values=labelled_values(records),
        records=[({row.label for row in rows}, [at for row in rows for at in row.blocks]) for rows in records],
    )


def common_names(pages: Sequence[PageEvidence], before: frozenset[str]) -> set[str]:
    """The class and id names that many pages have. One that was common before needs only half as many."""
    counts: Counter[str] = Counter()
    for page in pages:
        counts.update(
            {name for _, classes, element_id in set(page.signatures) for name in names_of(classes, element_id)}
        )
    threshold = THRESHOLDS.common_name_share * len(pages)
    common = {name for name, count in counts.items() if count >= max(2, threshold / 2 if name in before else threshold)}
    return common - _varying_names(pages, common, counts)


def _varying_names(pages: Sequence[PageEvidence], common: set[str], counts: Counter[str]) -> set[str]:
    """The names that describe a page and not a part of it, as in `div.wrapper.category-sport.tag-rowing`.

    Elements are of one family if they share their tag and their id or commonest name. Where a family has one element
    a page, but many sets of names, those names tell no two parts apart.
    """
    families: dict[Signature, tuple[tuple[str, str], frozenset[str]] | None] = {}
    variants: dict[tuple[str, str], set[frozenset[str]]] = {}
    for page in pages:
        members: dict[tuple[str, str], list[frozenset[str]]] = {}
        for signature in set(page.signatures):
            if signature not in families:
                names = [name for name in names_of(*signature[1:]) if name in common]
                family = (signature[0], max(names, key=lambda name: (name[0] == "#", counts[name]), default=""))
                families[signature] = (family, frozenset(names)) if names else None
            if found := families[signature]:
                members.setdefault(found[0], []).append(found[1])
        for family, sets in members.items():
            variants.setdefault(family, set()).update(sets if len(sets) == 1 else ())
    varying: set[str] = set()
    for (_, name), sets_seen in variants.items():
        if len(sets_seen) >= (2 if name[0] == "#" else THRESHOLDS.varying_name_sets):
            varying |= frozenset.union(*sets_seen) - frozenset.intersection(*sets_seen)
    return varying - {name for _, name in variants}


def build_sample(pages: Sequence[PageEvidence], common: set[str], labels: Container[str]) -> Sample:
    sample = Sample()
    by_signature: dict[tuple[int, Signature], int] = {}

    def number(parent: int, path: str) -> int:
        if path not in sample.numbers:
            sample.numbers[path] = len(sample.paths)
            sample.paths.append(path)
            sample.parents.append(parent)
        return sample.numbers[path]

    def child_region(parent: int, signature: Signature) -> int:
        names = names_of(*signature[1:])
        sample.child_names.setdefault(parent, set()).update(common.intersection(names))
        path = sample.paths[parent] + SEPARATOR + signature[0] + "".join(step_names(names, common))
        by_signature[parent, signature] = region = number(parent, path)
        return region

    blocks = {name: array("q") for name in ("page", "title", "region", "is_record", *pages[0].block_columns)}
    boxes = {name: array("q") for name in ("page", "region", "first", "past", "parent_first", "parent_past")}
    for page_number, page in enumerate(pages):
        regions = [0]
        for parent, signature in zip(page.parents[1:], page.signatures[1:], strict=True):
            regions.append(by_signature.get((regions[parent], signature)) or child_region(regions[parent], signature))
        count, offset = len(page.block_boxes), len(sample.examples)
        blocks["page"].extend([page_number] * count)
        blocks["title"].extend([page.title] * count)
        blocks["region"].extend([regions[box] for box in page.block_boxes])
        for name, values in page.block_columns.items():
            blocks[name].extend(values)
        recorded = {at for names, ats in page.records if any(name in labels for name in names) for at in ats}
        blocks["is_record"].extend([at in recorded for at in range(count)])
        sample.examples += page.examples

        rows = [*range(len(regions)), *page.openings]
        regions += [
            number(regions[page.parents[i]], sample.paths[regions[i]] + opening) for i, opening in page.openings.items()
        ]
        parents = [max(page.parents[row], 0) for row in rows]
        boxes["page"].extend([page_number] * len(rows))
        boxes["region"].extend(regions)
        for column, bounds in (("first", page.starts), ("past", page.ends)):
            boxes[column].extend([offset + bounds[row] for row in rows])
            boxes[f"parent_{column}"].extend([offset + bounds[parent] for parent in parents])
    sample.tables = {"blocks": {**blocks, "position": range(len(sample.examples))}, "boxes": boxes}
    return sample
