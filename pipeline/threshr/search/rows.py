"""Make one row of a table meet all the filters on its columns. A back end knows only that some row meets each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from threshr.search.backend import Backend, Clause, Plan, TagRange
from threshr.search.column_tags import ROW_MARK, Row, read_row_tag
from threshr.search.tags import shared_start

MAX_ROWS = 60_000  # that are listed for one filter. OpenSearch lists, and takes, 65,535 tags


def in_one_row(plan: Plan, on_columns: Sequence[Clause], backend: Backend, notices: list[str]) -> Plan:
    """Forbid the pages that meet these clauses of the plan only with different rows of a table."""
    if len(on_columns) < 2:
        return plan
    candidates = replace(plan, open_ended=True)
    pages: dict[str, dict[int, set[Row]]] = defaultdict(lambda: defaultdict(set))
    for number, clause in enumerate(on_columns):
        room = MAX_ROWS
        for low, high in (part for part in clause if isinstance(part, TagRange)):
            prefix = ROW_MARK + shared_start(low, high) + " " * (low == high)
            listed = backend.first_tags(candidates, prefix, room + 1, descending=False)
            if (room := room - len(listed)) < 0:
                notices.append(
                    f"Over {MAX_ROWS:,} rows would have to be compared, so different rows of a page may meet the"
                    " filters. Add a filter, or use `threshr sql`."
                )
                return plan
            for tag, page, row in map(read_row_tag, listed):
                if low <= tag <= high:
                    pages[page][number].add(row)
    split = tuple(TagRange(page, page) for page, meeting in pages.items() if _is_split(meeting.values()))
    return replace(plan, forbidden=[*plan.forbidden, split]) if split else plan


def _is_split(meeting: Iterable[set[Row]]) -> bool:
    """`meeting` has the rows of one page that meet each filter. What the page's own row says holds for all of them."""
    filters = [rows for rows in meeting if all(row.table for row in rows)]
    tables = [{row.table for row in rows} for rows in filters]

    def has_one_row(table: int) -> bool:
        within = ({row for row in rows if row.table == table} for rows in filters)
        return bool(set.intersection(*filter(None, within)))

    return not all(any(map(has_one_row, of_filter)) for of_filter in tables)
