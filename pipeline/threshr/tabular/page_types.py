"""Sort a host's pages into types: by what they declare and by their layout, and by folder where their facts differ."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from threshr.outline.slots import ROOT, key_of
from threshr.tabular.evidence import SampledPage
from threshr.tabular.naming import ANY_PAGE, folder_name, folders_of, shared_start, type_name
from threshr.tabular.phrases import element_of
from threshr.tabular.places import family_of

MIN_PAGES = 3
MIN_FOLDER_PAGES = 5
MAX_DEPTH = 4  # of the folders that may set a type apart
MIN_TRAITS = 2  # slots or labels, which nearly all pages on one side have and few on the other
FEW, MOST = 0.1, 0.8


class PageType(NamedTuple):
    key: int
    name: str
    pages: list[SampledPage]


def type_keys(url: str, subject: str, heading_slot: str) -> list[int]:
    """The keys under which a page's type may be known, the narrowest first."""
    layout, folders = _layout(subject, heading_slot), folders_of(url)[:MAX_DEPTH]
    return [_key(layout, folders[:depth]) for depth in range(len(folders), -1, -1)]


def page_types(pages: Sequence[SampledPage]) -> Iterator[PageType]:
    layouts: dict[str, list[SampledPage]] = {}
    for page in pages:
        layouts.setdefault(_layout(page.evidence.declared.subject, page.heading_slot), []).append(page)
    for layout, alike in layouts.items():
        declared = type_name(alike[0].evidence.declared.subject)
        parts = {(): alike} if alike[0].evidence.declared.is_specific else _by_folder(alike)
        for folder, held in parts.items():
            by_address = folder_name(shared_start(folders_of(page.url) for page in held))
            is_priced = 2 * sum(page.evidence.has_price for page in held) > len(held)
            name = (by_address if folder else "") or declared or by_address or ("product" if is_priced else ANY_PAGE)
            if len(held) >= MIN_PAGES:
                yield PageType(_key(layout, folder), name, held)


def _layout(subject: str, heading_slot: str) -> str:
    return f"{type_name(subject)} {family_of(heading_slot or ROOT)}"


def _key(layout: str, folder: Sequence[str]) -> int:
    return key_of("/".join([layout, *folder]))


def _traits(page: SampledPage) -> set[str]:
    """Its labels, its slots, and the inline elements that have a class. Any text may have a link or a stressed word."""
    inlines = {inline for line, _ in page.lines for inline in line.block.inlines if "." in inline}
    return {*page.labelled, *(family_of(slot) for _, slot in page.lines), *map(element_of, inlines)}


def _by_folder(pages: list[SampledPage]) -> dict[tuple[str, ...], list[SampledPage]]:
    """The empty folder has the pages that no other sets apart."""
    traits = {page.url: _traits(page) for page in pages}
    paths = {page.url: folders_of(page.url) for page in pages}
    sizes = Counter(path[:depth] for path in paths.values() for depth in range(1, min(len(path), MAX_DEPTH) + 1))
    parts: dict[tuple[str, ...], list[SampledPage]] = {}
    for folder in sorted(sizes, key=lambda folder: (len(folder), -sizes[folder], folder)):
        if sizes[folder] < MIN_FOLDER_PAGES or not folder_name(folder[-1:]):
            continue
        inside = [page for page in pages if paths[page.url][: len(folder)] == folder]
        rest = [page for page in pages if paths[page.url][: len(folder)] != folder]
        if len(inside) >= MIN_FOLDER_PAGES and rest:
            own, others = (Counter(trait for page in some for trait in traits[page.url]) for some in (inside, rest))
            telling = [
                name for name, count in own.items() if count >= MOST * len(inside) and others[name] <= FEW * len(rest)
            ]
            if len(telling) >= MIN_TRAITS:
                parts[folder], pages = inside, rest
    return parts | {(): pages}
