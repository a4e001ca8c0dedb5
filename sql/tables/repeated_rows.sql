-- The rows that an earlier page of a paged list shows too. The first page has the shortest URL.
-- Grain: one row per url, table_name and row_number.
-- Reads: page_cells
-- Materialized: view
with shown_rows as (
    select distinct url, cell.table_name, cell.row_number, cell.row_key
    from (select url, unnest(list_filter(cells, lambda cell: cell.row_number > 0)) as cell from page_cells)
)
select url, table_name, row_number
from shown_rows
qualify row_number() over (partition by table_name, row_key order by length(url), url, row_number) > 1
