"""Group the pages of llms.txt into sections, by their hosts and their folders."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from threshr.operations.export.described import Described, Steps
from threshr.output.llms_txt import OPTIONAL, one_line

MIN_PAGES = 3  # of a folder, for a section of its own
LONG_SECTION = 30  # pages. A longer one that holds most of its host is split by its own folders
_TOP, _ADDED = "Pages", "Documents"


class _Group(NamedTuple):
    host: str
    root: Steps  # the folder that all the host's pages are in
    folder: Steps
    pages: list[Described]


def common_folder(pages: Sequence[Described]) -> Steps:
    levels = map(set, zip(*(page.path for page in pages), strict=False))
    return tuple(steps.pop() for steps in takewhile(lambda steps: len(steps) == 1, levels))


def by_host(pages: Sequence[Described]) -> dict[str, list[Described]]:
    hosts = defaultdict(list)
    for page in pages:
        hosts[page.host].append(page)
    return hosts


def sections_of(pages: Sequence[Described], homes: Sequence[Described]) -> dict[str, list[Described]]:
    """The exported pages under their headings. `pages` has the best first, and `homes` the main host's first."""
    exported = [page for page in pages if page.is_exported]
    first = {home.url for home in homes}
    # Someone who asks for nothing but listings does not mean to skip them.
    has_content = not all(page.is_optional for page in exported)
    skipped = {page.url for page in exported if page.is_optional and has_content} - first
    hosts = by_host([page for page in exported if page.url not in skipped])
    groups: list[_Group] = []
    for own in filter(None, (hosts.get(home.host) for home in homes)):
        root = common_folder(own)
        groups += (_Group(own[0].host, root, *found) for found in _split(own, root, len(own)))
    sections = {
        name: sorted(group.pages, key=lambda page: (page.url not in first, not page.heads(group.folder)))
        for name, group in zip(_names(groups, pages), groups, strict=True)
    }
    return sections | ({OPTIONAL: [page for page in exported if page.url in skipped]} if skipped else {})


def _split(pages: list[Described], folder: Steps, total: int) -> Iterator[tuple[Steps, list[Described]]]:
    """The folder's own pages, and then those of each folder in it, in the order of their best pages."""
    below = defaultdict(list)
    for page in pages:
        below[page.path[: len(folder) + 1]].append(page)
    large = {path: inside for path, inside in below.items() if path != folder and len(inside) >= MIN_PAGES}
    if rest := [page for page in pages if page.path[: len(folder) + 1] not in large]:
        yield folder, rest
    for path, inside in large.items():
        if len(inside) > max(LONG_SECTION, total / 2):
            yield from _split(inside, common_folder(inside), total)
        else:
            yield path, inside


def _names(groups: Sequence[_Group], pages: Sequence[Described]) -> Iterator[str]:
    """The title of each folder's own page, or else its path. Parsers keep only one section of a name."""
    heads = {(page.host, page.path): page.title for page in reversed(pages) if page.heads(page.path)}
    titles = ["" if group.folder == group.root else heads.get((group.host, group.folder), "") for group in groups]
    placed = [(group.host, title) for group, title in zip(groups, titles, strict=True) if title]
    # Where titles repeat, as over a book's translations, only the paths tell the folders apart.
    by_path = {host for (host, _), uses in Counter(placed).items() if uses > 1}
    has_hosts = len({group.host for group in groups}) > 1
    taken = {OPTIONAL.casefold()}
    for group, title in zip(groups, titles, strict=True):
        path = one_line("/".join(group.folder[len(group.root) :]))
        name = title if title and group.host not in by_path else path.capitalize() if path.islower() else path
        if has_hosts or not group.host:
            name = ": ".join(filter(None, [group.host or _ADDED, name]))
        name = unique = name or _TOP
        number = 1
        while unique.casefold() in taken:
            number += 1
            unique = f"{name} ({number})"
        taken.add(unique.casefold())
        yield unique
