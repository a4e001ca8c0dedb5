"""Write llms.txt, a site's contents for a language model, or llms-full.txt, which has the pages' whole text."""

import re
import tempfile
from collections import Counter
from collections.abc import Sequence
from typing import IO

from threshr.frontier.url_filters import seeds_of
from threshr.operations.export.contents import content_at
from threshr.operations.export.described import MAX_TITLE, Described, described_pages
from threshr.operations.export.records import pages_with_markdown
from threshr.operations.export.sections import by_host, common_folder, sections_of
from threshr.operations.export.selection import Exported
from threshr.outline.text import words_of
from threshr.output.inline import Style
from threshr.output.llms_txt import full_page, heading, link_line, one_line, opening
from threshr.output.wording import counted, shortened
from threshr.pages.stored import stored_model
from threshr.urls.normalise import host_of

_MAX_NAMED = 3  # sites, in the title and the summary
_JOINTS = re.compile(r"^[\s,:]*(?:[^\w\s]+\s+|[|｜：—–])?|(?:\s+[^\w\s]+|[,:|｜：—–])?\s*$")
# What a home page's title says of the page rather than of the site.
_HOME_WORDS = re.compile(r"^(?:home|index|welcome)\W*$|^home\s*[-–—|:]\s+|\W*\bhome ?page$|\s[-–—|]\s*home$", re.I)


def write_llms_txt(exported: Exported, out: IO[bytes], full: Style | None) -> int:
    """With a style, each page's Markdown stands in place of its link. Returns the number of pages."""
    pages = described_pages(exported)
    homes = _home_pages(pages)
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
    names = list(dict.fromkeys(_site_name(exported, home, pages) for home in main[:_MAX_NAMED]))
    name = _listed(names, len(names) + len(main[_MAX_NAMED:]))
    if len(names) == 1 and main[0].summary and _is_front_page(main[0], pages):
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


def _home_pages(pages: Sequence[Described]) -> list[Described]:
    """One for each host: those with seeds first, and then the larger."""
    hosts = by_host(pages).values()
    ranked = sorted(hosts, key=lambda own: (-any(p.is_seed for p in own), -sum(p.is_exported for p in own)))
    return list(map(_home, ranked))


def _home(pages: list[Described]) -> Described:
    """A page that all the exported ones lie under, or else the seed, or else the one nearest the top."""
    exported = [page for page in pages if page.is_exported]
    root = common_folder(exported)
    [(language, _)] = Counter(page.language for page in exported).most_common(1)
    above = [page for page in pages if page.heads(root[: len(page.path)])]
    return min(above or exported, key=lambda page: (not page.is_seed, len(page.path), page.language != language))


def _is_front_page(home: Described, pages: Sequence[Described]) -> bool:
    """Whether it speaks for its site, as the best of some articles does not."""
    others = [page for page in pages if page.host == home.host and page is not home]
    is_above = any(page.path[: len(home.path)] == home.path for page in others)
    return bool(home.host) and (is_above or not home.path or not others)


def _site_name(exported: Exported, home: Described, pages: Sequence[Described]) -> str:
    """The name that the home page declares, or that most titles hold, or the home page's title, or the host's."""
    titles = [page.html_title for page in pages if page.host == home.host]
    names = [_declared_name(exported, home), _name_in_titles(exported, home.host, titles)]
    if _is_front_page(home, pages):
        names += [_HOME_WORDS.sub("", title) for title in (home.html_title[:MAX_TITLE], home.title)]
    name = next((name for name in map(one_line, names) if words_of(name)), home.host or "Documents")
    return shortened(name, MAX_TITLE)


def _declared_name(exported: Exported, home: Described) -> str:
    found = content_at(exported.workspace, exported.tables, home.url)
    return found[1].document.declared.site_name if found else ""


def _name_in_titles(exported: Exported, host: str, titles: Sequence[str]) -> str:
    """The template knows the parts of titles that name the site. Those on few pages name a section."""
    model = stored_model(exported.tables, host)
    usual = [
        affix
        for affix in (model.affixes if model else ())
        if 2 * sum(title.startswith(affix) or title.endswith(affix) for title in titles) >= len(titles)
    ]
    # An ending without a mark before it may be any words that the titles share.
    marked = [affix for affix in usual if not (affix.startswith(" ") and affix[1:2].isalnum())]
    return _JOINTS.sub("", max(marked, key=len, default=""))
