"""Read a page's sections: which one an offset lies in, the headings that lead to it, and its link."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from threshr.records.structure import Section

TOP = Section(0, "", depth=0, kind="rest")  # what stands above a page's first heading
Path = tuple[Section, ...]  # from the page's heading down to a section's own


def section_at(sections: Sequence[Section], offset: int) -> Section:
    place = bisect_right(sections, offset, key=lambda section: section.start)
    return sections[place - 1] if place else TOP


def with_paths(sections: Sequence[Section]) -> Iterator[tuple[Section, Path]]:
    """The sections from offset 0 on, each with its path."""
    path: Path = ()
    for section in sections if sections and not sections[0].start else [TOP, *sections]:
        is_continued = section.kind in ("rest", "page")
        path = path[: section.depth] if is_continued else (*path[: section.depth - 1], section)
        comments = next((at for at, one in enumerate(path) if one.kind == "comments"), 0)
        yield section, path[comments:]  # comments are on the page, and not on its last section


def headings_to(sections: Sequence[Section], section: Section | None) -> list[str]:
    return [one.heading for one in next((path for own, path in with_paths(sections) if own == section), ())]


def is_comment(path: Path) -> bool:
    return bool(path) and path[0].kind == "comments"


def trail(title: str, headings: Sequence[str]) -> str:
    """A page's title and a path of headings in one line. The first heading mostly says the title again."""
    title, first = " ".join(title.split()), "".join(headings[:1])
    names = headings if title in first else [title, *headings[title.startswith(first) :]]
    return " › ".join(dict.fromkeys(names))


def link_to(url: str, anchor: str) -> str:
    """A page that is known by a fragment, as a script's routes are, can take no second one."""
    return f"{url}#{quote(anchor, safe='/?:@!$&*+,;=')}" if anchor and "#" not in url else url
