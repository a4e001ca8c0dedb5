"""The cells that a page gives to the crawl's tables, and how tables and columns are spelt."""

import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

MAX_NAME = 60
OWN_ROW = 0

CellType = Literal[
    "number", "money", "duration", "date", "datetime", "time", "boolean", "link", "image", "list", "text"
]  # fmt: skip
# A `field` is a usual one, a rule's or a seed's. A `repeat` says what such a field of its page says already.
# A `label` is marked as one by its elements, and a `line` is labelled only by a colon or by its style.
# `prose` is a label's value that is a sentence or more.
CellOrigin = Literal["field", "label", "line", "item", "slot", "repeat", "prose"]


class Reading(NamedTuple):
    """What one text may be. The type of a column is decided from the readings of all its cells."""

    type: CellType = "text"
    value: str | None = None  # in the form that SQL casts: 2.5, true, 2031-05-17, 09:30:00 or an address
    unit: str = ""  # of `value`, such as kg, EUR or min
    measure: str = ""  # the same for all units that can be converted into each other
    scale: float = 1.0  # how many of the measure's base unit the unit is


class Cell(NamedTuple):
    """One value. A list has a cell for each of its items."""

    table_name: str
    row_number: int  # `OWN_ROW` for the page's own, and from 1 for the rows within it
    row_key: int  # the same for a row that several pages of one list show
    column_name: str
    position: int  # among the cells of its row
    text: str  # as written
    type: CellType
    value: str | None
    unit: str
    measure: str
    scale: float
    origin: CellOrigin
    block: int | None  # where the page shows it


CELLS_TYPE = (
    "struct(table_name text, row_number integer, row_key bigint, column_name text, position integer, text text,"
    " type text, value text, unit text, measure text, scale double, origin text, block integer)[]"
)


@lru_cache(maxsize=8192)
def spelt(label: str) -> str:
    """The one spelling of a name in search, export and SQL: "Product Type" is `product_type`.

    It holds only letters, their marks, digits and single underscores, and may be empty.
    """
    plain = unicodedata.normalize("NFKC", label[: 4 * MAX_NAME]).lower()
    kept = "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in plain)
    return "_".join(kept.split())[:MAX_NAME].rstrip("_")
