"""Results in the order of a date or a number. Pages with one value keep their rank, and those with none come last."""

from dataclasses import replace
from itertools import accumulate, chain, starmap

from threshr.search.backend import Backend, Plan, StoredPage, TagRange
from threshr.search.tags import sort_tag, tags_starting


def sorted_pages(
    backend: Backend, plan: Plan, prefix: str, limit: int, *, descending: bool
) -> tuple[list[StoredPage], bool]:
    """The first pages by their tags that start with `prefix`, and whether any has one."""
    counts = backend.first_tags(plan, prefix, max(limit, 1), descending=descending)
    tags = sorted(counts, reverse=descending)
    # Any number of pages may share the last value that is shown, so they are asked for apart.
    whole = [tag for tag, pages in zip(tags, accumulate(map(counts.__getitem__, tags)), strict=True) if pages <= limit]
    ranges = [TagRange(min(whole), max(whole))] if whole else []
    ranges += [TagRange(tag, tag) for tag in tags[len(whole) : len(whole) + 1]]
    plans = [replace(plan, required=[*plan.required, (one,)]) for one in ranges]
    plans.append(replace(plan, forbidden=[*plan.forbidden, (tags_starting(prefix),)]))
    pages: list[StoredPage] = []
    for part in plans:
        if len(pages) < limit:
            found, _ = backend.retrieve(part, limit - len(pages), with_text=False)
            pages += sorted(found, key=lambda page: _tag_of(page, prefix), reverse=descending)
    return pages, bool(tags)


def _tag_of(page: StoredPage, prefix: str) -> str:
    tags = chain(page.sort_tags, starmap(sort_tag, page.fields.items()))
    return next((tag for tag in tags if tag and tag.startswith(prefix)), "")
