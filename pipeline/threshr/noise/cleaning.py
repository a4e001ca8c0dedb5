"""Take the template out of one page, and say why each block stayed or went."""

from collections.abc import Container
from dataclasses import dataclass, field
from heapq import merge
from itertools import accumulate
from operator import itemgetter

from msgspec.structs import replace

from threshr.noise.decision import FEATURES, decide, reason_of, staying
from threshr.noise.judging import Judgement, judge
from threshr.noise.model import NoiseModel
from threshr.outline import Outline
from threshr.outline.records import Row
from threshr.outline.slots import readable_path
from threshr.output.markdown import to_markdown
from threshr.output.plain_text import PlainText, plain_text
from threshr.output.structure import structure_of
from threshr.records.documents import Block, Document, Span
from threshr.records.structure import Structure
from threshr.settings.parsing import NoiseSettings


@dataclass(frozen=True, slots=True)
class Cleaned:
    plain: PlainText
    excluded_text: str
    headings: list[str]
    link_is_content: list[bool]  # parallel to `Document.links`
    link_share: float  # of `text`
    depends_on: list[int]  # see `changed_keys`
    blocks: list[Block] = field(repr=False)  # those that stay
    outline: Outline = field(repr=False, compare=False)
    failure: str = ""  # an error that cleaning worked around, for the caller to count
    records: list[list[Row]] = field(default_factory=list, repr=False)  # those that stay
    pictures: list[tuple[int, Block]] = field(default_factory=list, repr=False)  # after how many of `blocks`

    @property
    def text(self) -> str:
        return self.plain.text

    @property
    def comments(self) -> set[int]:
        """The boxes of readers' comments."""
        document = self.document
        return {document.blocks[at].box for at in self.outline.comments} if document.type == "html" else set()

    @property
    def structure(self) -> Structure:
        return structure_of(self.document, self.blocks, self.plain, self.comments)

    @property
    def document(self) -> Document:
        return self.outline.document

    @property
    def illustrated_blocks(self) -> list[Block]:
        """The blocks that stay, with the images that stand between them."""
        placed = merge(self.pictures, enumerate(self.blocks), key=itemgetter(0))
        return [block for _, block in placed]

    @property
    def markdown(self) -> str:
        return to_markdown(self.document, self.illustrated_blocks)


@dataclass(frozen=True, slots=True)
class BlockVerdict:
    text: str
    kept: bool
    reason: str
    region: str
    kind: str
    features: tuple[str, ...] = ()  # all that it has, from the one that decided
    block: int = 0  # its index among the document's blocks


def clean(document: Document, model: NoiseModel | None, settings: NoiseSettings) -> Cleaned:
    """Remove the template from a page. With no model, the page is judged on its own."""
    judgement = judge(document, model, settings)
    stays = staying(judgement.features, len(document.boxes))
    kept, excluded = [], []
    for at, block in enumerate(document.blocks):
        if not stays[block.box]:
            excluded.append(block.text)
        elif at in judgement.split_blocks:
            rest, noise = judgement.split_blocks[at]
            kept.append(replace(block, text=rest, link_size=min(block.link_size, len(rest)), spans=_found(block, rest)))
            excluded.append(noise)
        else:
            kept.append(block)
    link_is_content = judgement.link_is_content
    if link_is_content is None:
        # Of the links outside the body, a feed is template; a refresh or a sitemap's entry is content.
        link_is_content = [stays[link.box] if link.box >= 0 else link.kind != "feed" for link in document.links]
    return Cleaned(
        plain=plain_text(document, kept),
        excluded_text="\n".join(excluded),
        headings=[block.text for block in kept if block.level],
        link_is_content=link_is_content,
        link_share=sum(block.link_size for block in kept) / max(1, sum(len(block.text) for block in kept)),
        depends_on=sorted(judgement.depends_on),
        blocks=kept,
        outline=judgement.outline,
        failure=judgement.failure,
        records=_kept_records(judgement, stays),
        pictures=_kept_pictures(document, stays, judgement.features.get("template", ())) if document.pictures else [],
    )


def _kept_pictures(document: Document, box_stays: list[bool], template: Container[int]) -> list[tuple[int, Block]]:
    """An image goes with the text beside it, in the nearest element that has any."""
    boxes, stays = document.boxes, [box_stays[block.box] for block in document.blocks]
    kept_before = [0, *accumulate(stays)]
    kept = []
    for at, picture in document.pictures:
        index = picture.box
        is_template = index in template and not box_stays[index]
        while index > 0 and boxes[index].start == boxes[index].end:
            index = boxes[index].parent
        if not is_template and any(stays[max(at - 1, boxes[index].start) : min(at + 1, boxes[index].end)]):
            kept.append((kept_before[at], picture))
    return kept


def _found(block: Block, rest: str) -> tuple[Span, ...]:
    """The marks of a block that was thinned, as far as their words are still in one place."""
    places = ((span, block.text[span.start : span.end]) for span in block.spans)
    return tuple(
        replace(span, start=rest.index(words), end=rest.index(words) + len(words))
        for span, words in places
        if words and rest.count(words) == 1
    )


def _kept_records(judgement: Judgement, stays: list[bool]) -> list[list[Row]]:
    outline = judgement.outline

    def is_own(row: Row) -> bool:
        return stays[outline.document.blocks[row.blocks[-1]].box] and row.blocks[-1] not in outline.comments

    return [kept for rows in judgement.records if (kept := list(filter(is_own, rows)))]


def explain(document: Document, model: NoiseModel | None, settings: NoiseSettings) -> list[BlockVerdict]:
    """One verdict for each block, or two where `ratio` takes out a part of it."""
    judgement = judge(document, model, settings)
    features, verdicts = judgement.features, []
    deciding = decide(features, len(document.boxes))
    for at, block in enumerate(document.blocks):
        name, region = deciding[block.box], readable_path(document.boxes, block.box)
        kept = not name or FEATURES[name].keeps
        reason = reason_of(features, name, block.box) if name else judgement.why_kept
        held = tuple(one for one in FEATURES if block.box in features.get(one, ()))
        text, noise = judgement.split_blocks.get(at, (block.text, "")) if kept else (block.text, "")
        verdicts.append(BlockVerdict(text, kept, reason, region, block.kind, held, at))
        if noise:
            why = "stands between two tags on most pages"
            verdicts.append(BlockVerdict(noise, False, why, region, block.kind, block=at))
    return verdicts
