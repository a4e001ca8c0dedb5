"""Narrow changes by a condition in SQL, which sees each as a row."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice

import duckdb

from threshr.errors import UsageError
from threshr.operations.export.selection import check_condition
from threshr.records.changes import PageChange
from threshr.store.arrow_tables import arrow_table
from threshr.store.database import connect
from threshr.urls.normalise import host_of

_COLUMNS = dict.fromkeys(["url", "host", "change", "reason", "title", "kind", "diff", "old", "new"], "text")
_ROWS = "select * replace (old::json as old, new::json as new) from changes"
_BATCH = 100


def check_change_condition(where: str | None) -> None:
    check_condition(where)
    if where:
        with connect(threads=1) as db:
            _places(db, [], where)


def meeting(changes: Iterable[PageChange], where: str | None) -> Iterator[PageChange]:
    if not where:
        yield from changes
        return
    remaining = iter(changes)
    with connect(threads=1) as db:
        while batch := list(islice(remaining, _BATCH)):
            yield from (batch[place] for place in _places(db, batch, where))


def _places(db: duckdb.DuckDBPyConnection, batch: list[PageChange], where: str) -> list[int]:
    rows = [
        (one.url, host_of(one.url), one.change, one.reason, one.title, one.kind, one.diff, *_sides(one), place)
        for place, one in enumerate(batch)
    ]
    db.register("changes", arrow_table(_COLUMNS | {"place": "integer"}, rows))
    try:
        # As one expression, it cannot end the query or add a statement.
        met = db.sql(_ROWS).filter(duckdb.SQLExpression(where)).select("place").fetchall()
    except duckdb.Error as error:
        cause = f"the condition cannot be used: {str(error).strip().splitlines()[0]}"
        fix = f'write SQL, such as "new.price is not null", over these columns: {", ".join(_COLUMNS)}.'
        raise UsageError(cause, fix) from None
    return sorted(place for (place,) in met)


def _sides(change: PageChange) -> list[str]:
    """The old values of the fields that differ, and the new ones."""
    return [json.dumps({name: values[side] for name, values in change.fields.items()}) for side in (0, 1)]
