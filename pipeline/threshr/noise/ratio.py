"""The ratio rule: a text between two tags, or a link with its anchor, is noise if most of a host's pages have it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from threshr.noise.model import NoiseModel, Rule, bucket_of
from threshr.noise.tables import run_query
from threshr.records.documents import Document
from threshr.settings.parsing import NoiseSettings

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def learn_ratio(documents: Iterable[Document], settings: NoiseSettings, db: "DuckDBPyConnection") -> NoiseModel | None:
    numbers: dict[tuple[str, str], int] = {}  # by (URL, text); a text item has no URL
    items: list[int] = []
    pages: set[int] = set()
    for document in documents:
        found = {("", " ".join(piece.split())) for block in document.blocks for piece in block.pieces} - {("", "")}
        found |= {(link.url, link.anchor) for link in document.links}
        if (fingerprint := hash(frozenset(found))) not in pages:
            pages.add(fingerprint)
            items += (numbers.setdefault(item, len(numbers)) * 2 + bool(item[0]) for item in found)
    if len(pages) < settings.min_pages:
        return None
    tables = {"items": {"item": [item // 2 for item in items], "is_link": [item % 2 for item in items]}}
    ratios = {"pages": len(pages), "text_ratio": settings.text_ratio, "url_ratio": settings.url_ratio}
    by_number = list(numbers)
    rules = []
    for (url, text), count in sorted((by_number[item], n) for item, n in run_query(db, "ratio", tables, ratios)):
        reason = f"stands on {count} of {len(pages)} pages"
        rules.append(Rule("link" if url else "text", text, count, count / len(pages), reason, url))
    return NoiseModel("ratio", len(pages), tuple(rules))


class Noise(NamedTuple):
    """What the rule finds on one page. It alone judges anything smaller than a box."""

    boxes: dict[int, str]  # those that are all noise, with the reason
    split_blocks: dict[int, tuple[str, str]]  # what stays of a block, and what goes
    link_is_content: list[bool]
    keys: set[int]


def find_noise(document: Document, model: NoiseModel) -> Noise:
    is_content = [(link.url, link.anchor) not in model.links for link in document.links]
    found = Noise({}, {}, is_content, {bucket_of(link.url) for link in document.links})
    for at, block in enumerate(document.blocks):
        items = [" ".join(piece.split()) for piece in block.pieces]
        found.keys.update(map(bucket_of, items))
        noise = [item for item in items if item in model.texts]
        if not noise:
            continue
        rest = "".join(" " if item in model.texts else piece for item, piece in zip(items, block.pieces, strict=True))
        if rest.isspace():
            found.boxes[block.box] = model.texts[noise[0]].reason
        else:
            found.split_blocks[at] = (rest if block.kind == "code" else " ".join(rest.split()), " ".join(noise))
    return found
