"""Write llms.txt, a site's contents for a language model, or llms-full.txt, which has the pages' whole text."""

import tempfile
from collections.abc import Sequence
from typing import IO

from threshr.frontier.url_filters import seeds_of
from threshr.operations.export.described import Described, described_pages
from threshr.operations.export.records import pages_with_markdown
from threshr.operations.export.sections import sections_of
from threshr.operations.export.selection import Exported
from threshr.operations.export.site_names import home_pages, is_front_page, site_name
from threshr.output.inline import Style
from threshr.output.llms_txt import full_page, heading, link_line, opening
from threshr.output.wording import counted
from threshr.urls.normalise import host_of

_MAX_NAMED = 3  # sites, in the title and the summary


def write_llms_txt(exported: Exported, out: IO[bytes], full: Style | None) -> int:
    """With a style, each page's Markdown stands in place of its link. Returns the number of pages."""
    pages = described_pages(exported)
    homes = home_pages(pages)
    sections = sections_of(pages, homes)
    listed = [page for section in sections.values() for page in section]
    details = f"This file {'holds the text of' if full else 'lists'} {counted(len(listed), 'page')}."
    out.write(_encoded(opening(*_name_and_summary(exported, homes, pages), details)))
    if full:
        return _write_texts(exported, out, full, listed)
    for name, section in sections.items():
        out.write(_encoded(f"\n{heading(name, 2)}\n"))
        out.writelines(_encoded(link_line(page.title, page.url, page.notes)) for page in section)
    return len(listed)


def _name_and_summary(exported: Exported, homes: Sequence[Described], pages: Sequence[Described]) -> tuple[str, str]:
    if not homes:
        hosts = sorted(set(map(host_of, seeds_of(exported.tables))))
        return _listed(hosts, len(hosts)) or "No pages", "No page was exported."
    # The hosts that a seed's links led to do not name the whole.
    seeded = {page.host for page in pages if page.is_seed}
    main = [home for home in homes if home.host in seeded] or [home for home in homes if home.host] or homes
    names = list(dict.fromkeys(site_name(exported, home, pages) for home in main[:_MAX_NAMED]))
    name = _listed(names, len(names) + len(main[_MAX_NAMED:]))
    if len(names) == 1 and main[0].summary and is_front_page(main[0], pages):
        return name, main[0].summary
    hosts = [home.host or "added documents" for home in homes]
    return name, f"Pages from {_listed(hosts, len(hosts))}."


def _listed(names: Sequence[str], total: int) -> str:
    named = [*names[:_MAX_NAMED]]
    named += [counted(total - len(named), "other site")] * (total > len(named))
    return " and ".join(filter(None, [", ".join(named[:-1]), *named[-1:]]))


def _write_texts(exported: Exported, out: IO[bytes], style: Style, listed: Sequence[Described]) -> int:
    """Bodies are quick to read only in the order that they are stored in, so the texts wait on disk for their turn."""
    places: dict[str, tuple[int, int]] = {}
    with tempfile.TemporaryFile() as waiting:
        for page in pages_with_markdown(exported, style):
            places[page.url] = waiting.tell(), waiting.write(_encoded(full_page(page.title, page.url, page.markdown)))
            del page  # before the next is read
        for start, size in (places[one.url] for one in listed if one.url in places):
            waiting.seek(start)
            out.write(waiting.read(size))
    return len(places)


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")
