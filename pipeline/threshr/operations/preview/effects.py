"""Count a preview's changes by their sort, and choose the samples."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import msgspec

from threshr.output.wording import shortened
from threshr.pages.differences import comparable_fields, field_changes, line_changes
from threshr.records.previews import CHANGES, Effect, Sample
from threshr.store.database import as_dicts
from threshr.store.tables import Tables

MAX_SAMPLES, MAX_LINES, MAX_VALUES, MAX_CHARS = 5, 4, 6, 200


def effects_of(tables: Tables, pages_per_read: float) -> list[Effect]:
    """Each page that was read stands for `pages_per_read`."""
    found: dict[str, list[Sample]] = {change: [] for change in CHANGES}
    pages = dict.fromkeys(CHANGES, 0.0)
    for row in as_dicts(tables.run("preview/previewed_changes")):
        for change, sample in _changes(row):
            found[change].append(sample)
            pages[change] += pages_per_read if row["is_read"] else 1
    return [
        Effect(change, round(pages[change]), [one.url for one in samples], _chosen(samples))
        for change, samples in found.items()
        if samples
    ]


def _changes(row: dict[str, Any]) -> Iterator[tuple[str, Sample]]:
    url = row["url"]
    if row["searchable"] and not row["was_searchable"]:
        yield "enters", Sample(url, values={"reason": [row["old_reason"], None]})
    elif row["is_held"] or (row["was_searchable"] and not row["searchable"]):
        yield "held" if row["is_held"] else "leaves", Sample(url, values={"reason": [None, row["new_reason"]]})
    if not row["is_page"]:
        return
    if row["old_kind"] != row["new_kind"]:
        yield "kind", Sample(url, values={"kind": [row["old_kind"], row["new_kind"]]})
    if row["new_fields"] is None:  # it was not read
        return
    if hunks := line_changes(row["old_text"], row["new_text"]):
        lost = [line for hunk in hunks for line in hunk.removed if line.strip()]
        gained = [line for hunk in hunks for line in hunk.added if line.strip()]
        shown = [[shortened(line, MAX_CHARS) for line in lines[:MAX_LINES]] for lines in (lost, gained)]
        yield "text", Sample(url, shown[0], shown[1], len(lost) + len(gained) - sum(map(len, shown)))
    values = field_changes(*(comparable_fields(row[f"{when}_title"], row[f"{when}_fields"]) for when in ("old", "new")))
    if "title" in values:
        yield "title", Sample(url, values={"title": values.pop("title")})
    if values:
        yield (
            "fields",
            Sample(url, values={name: list(map(_short, values[name])) for name in list(values)[:MAX_VALUES]}),
        )
    if row["has_other_cells"]:
        yield "cells", Sample(url, values={"cells": [row["old_cells"] or 0, row["new_cells"]]})


def _short(value: Any) -> Any:
    return shortened(value, MAX_CHARS) if isinstance(value, str) else value


def _chosen(samples: list[Sample]) -> list[Sample]:
    """The commonest change is mostly the one that was meant, and the others are spread from there to the rarest."""
    groups: dict[bytes, list[Sample]] = {}
    for sample in samples:
        groups.setdefault(msgspec.json.encode([sample.lost, sample.gained, sample.values]), []).append(sample)
    ranked = sorted(groups.values(), key=len, reverse=True)
    places = sorted({round(step * (len(ranked) - 1) / (MAX_SAMPLES - 1)) for step in range(MAX_SAMPLES)})
    return [replace(ranked[at][0], alike=len(ranked[at]) - 1) for at in places]
