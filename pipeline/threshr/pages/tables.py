"""A page's cells, and the `attributes` among its fields, which hold the same values."""

import json

from threshr import noise
from threshr.pages.fields import Fields
from threshr.pages.offers import BESIDE_HEADING
from threshr.pages.shown import Shown
from threshr.records.schema import Schema
from threshr.settings import Settings
from threshr.tabular.cells import MAX_CELLS, PageTables
from threshr.tabular.readings import Style

TOO_MANY_CELLS = f"only its first {MAX_CELLS:,} cells are in tables"


def add_tables(
    shown: Shown, title: str, fields: Fields, model: noise.NoiseModel | None, settings: Settings, *, finds_facts: bool
) -> PageTables:
    document, style = shown.document, Style(shown.language, shown.habits.decimal_mark, shown.habits.date_order)
    tables = PageTables(shown.outline, model.schema if model else Schema(), settings.tables, style)
    if document.kind != "page" or document.problem:
        return tables
    # A page that is cleaned by itself may lose some of a list's entries, which look like teasers.
    kept = {block.box for block in shown.cleaned.blocks} if model or document.type != "html" else None
    is_only_a_list = tables.add_rows_within(kept, title, model.known_labels if model else ())
    finds_facts &= "attributes" not in {*fields.values, *document.ruled_fields}
    if is_only_a_list and not (finds_facts and len(shown.labelled) > 1):
        if fields.origins.get("price") == BESIDE_HEADING:  # it is the first entry's
            for name in fields.values.keys() & {"price", "currency"} - set(document.ruled_fields):
                del fields.values[name], fields.origins[name]
        return tables
    if attributes := tables.add_own_row(fields.values | {"title": title}, shown.labelled if finds_facts else None):
        fields.values["attributes"], fields.origins["attributes"] = attributes, "its row in the table of its type"
    return tables


def indexed_cells(tables: PageTables) -> str:
    """What the index takes from a page's cells that neither its text nor its fields show."""
    names = sorted({cell.column_name for cell in tables.cells})
    return json.dumps([names, tables.outline.document.ruled_rows], default=str)
