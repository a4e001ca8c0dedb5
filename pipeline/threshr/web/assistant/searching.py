"""The answer of the tool `search`."""

from collections.abc import Mapping
from typing import Any

from threshr.errors import UsageError
from threshr.output.sections import trail
from threshr.search.results import Hit
from threshr.web.assistant.writing import dates, link, quoted
from threshr.web.shown import ShownCrawl

MAX_PASSAGES = 20


def search(shown: ShownCrawl, query: str, filters: Mapping[str, Any], limit: int, offset: int) -> str:
    if not (query.strip() or filters):
        raise UsageError("there is no query.", "give some words, or call `sites` to see what is here.")
    results = shown.crawl.search(query, filters=filters, limit=limit, offset=offset, passages=True)
    corrections = (f'Searched for "{new}", not "{old}".' for old, new in results.corrections.items())
    notes = [quoted(note) for note in [*results.notices, *corrections]]
    if not results.total:
        notes.append(
            f"Nothing matches. Try {'fewer filters or ' * bool(filters)}other words; `sites` says what is here."
        )
    elif not results.hits:
        notes.append(f"There are only {results.total} passages. Give a lower offset, or other words.")
    elif offset + limit < results.total:
        notes.append(f"For more, give offset={offset + limit}, or `read` a link.")
    return "\n\n---\n\n".join([*map(_passage, results), *filter(None, [" ".join(notes)])])


def _passage(hit: Hit) -> str:
    about = ", ".join(dates(hit.fields))
    return f"{link(trail(hit.title, hit.headings), hit.link)}{f' ({about})' if about else ''}\n\n{hit.markdown}"
