"""Find what a stored page is processed from: its body, and its host's template."""

from collections.abc import Mapping, Sequence
from typing import Any

from threshr.errors import DamagedCrawlError
from threshr.noise import NoiseModel
from threshr.store.batches import RowAddress
from threshr.store.manifest import StoredFile
from threshr.store.sql_files import Relation
from threshr.store.tables import Source, Tables


def locate_bodies(tables: Tables, wanted: Relation, uncommitted: Sequence[StoredFile] = ()) -> Relation:
    """Where the bodies of the `wanted` documents are. It reads only the segments that they point to."""
    segments = tables.distinct(wanted, "body_segment")
    responses = tables.in_segments("responses", segments, uncommitted)
    located = tables.make("body_locations", wanted=wanted, stored_responses=responses)
    if lacking := tables.count(wanted) - tables.count(located):
        cause = f"has lost the stored responses of {lacking:,} of its pages."
        fix = "run `threshr verify --repair`, and then `threshr crawl` to fetch them again."
        raise DamagedCrawlError(cause, fix, str(tables.folder.location))
    return located


def address_of(row: Mapping[str, Any]) -> RowAddress:
    return RowAddress(row["file"], row["file_row"])


def stored_model(tables: Tables, host: str, models: Source = "models") -> NoiseModel | None:
    found = tables.column(models, "model", "host = $host and model is not null", host=host)
    return NoiseModel.from_json(found[0]) if found else None
