"""Results in the order of a date or a number. Pages with one value keep their rank, and those with none come last."""

from dataclasses import replace
from itertools import accumulate

from threshr.search.backend import Backend, Plan, StoredPage, TagRange
from threshr.search.tags import LAST, SORT_MARK, sort_tag


def sorted_pages(backend: Backend, plan: Plan, sort: str, limit: int) -> tuple[list[StoredPage], bool]:
    """The first pages by `sort`, a field's name with `-` before it to descend, and whether any has a value."""
    name, descending = sort.removeprefix("-"), sort.startswith("-")
    prefix = name + SORT_MARK
    counts = backend.first_tags(plan, prefix, max(limit, 1), descending=descending)
    tags = sorted(counts, reverse=descending)
    # Any number of pages may share the last value that is shown, so they are asked for apart.
    whole = [tag for tag, pages in zip(tags, accumulate(map(counts.__getitem__, tags)), strict=True) if pages <= limit]
    ranges = [TagRange(min(whole), max(whole))] if whole else []
    ranges += [TagRange(tag, tag) for tag in tags[len(whole) : len(whole) + 1]]
    plans = [replace(plan, required=[*plan.required, (one,)]) for one in ranges]
    plans.append(replace(plan, forbidden=[*plan.forbidden, (TagRange(prefix, prefix + LAST),)]))
    pages: list[StoredPage] = []
    for part in plans:
        if len(pages) < limit:
            found, _ = backend.retrieve(part, limit - len(pages), with_text=False)
            pages += sorted(found, key=lambda page: sort_tag(name, page.fields.get(name)) or "", reverse=descending)
    return pages, bool(tags)
