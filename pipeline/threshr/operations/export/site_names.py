"""Find each exported host's home page, and what the site calls itself."""

import re
from collections import Counter
from collections.abc import Sequence

from threshr.operations.export.contents import content_at
from threshr.operations.export.described import MAX_TITLE, Described
from threshr.operations.export.sections import by_host, common_folder
from threshr.operations.export.selection import Exported
from threshr.outline.text import words_of
from threshr.output.llms_txt import one_line
from threshr.output.wording import shortened
from threshr.pages.stored import stored_model

_JOINTS = re.compile(r"^[\s,:]*(?:[^\w\s]+\s+|[|｜：—–])?|(?:\s+[^\w\s]+|[,:|｜：—–])?\s*$")
# What a home page's title says of the page rather than of the site.
_HOME_WORDS = re.compile(r"^(?:home|index|welcome)\W*$|^home\s*[-–—|:]\s+|\W*\bhome ?page$|\s[-–—|]\s*home$", re.I)


def home_pages(pages: Sequence[Described]) -> list[Described]:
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


def is_front_page(home: Described, pages: Sequence[Described]) -> bool:
    """Whether it speaks for its site, as the best of some articles does not."""
    others = [page for page in pages if page.host == home.host and page is not home]
    is_above = any(page.path[: len(home.path)] == home.path for page in others)
    return bool(home.host) and (is_above or not home.path or not others)


def site_name(exported: Exported, home: Described, pages: Sequence[Described]) -> str:
    """The name that the home page declares, or that most titles hold, or the home page's title, or the host's."""
    titles = [page.html_title for page in pages if page.host == home.host]
    names = [_declared_name(exported, home), _name_in_titles(exported, home.host, titles)]
    if is_front_page(home, pages):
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
