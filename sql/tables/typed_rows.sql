-- The rows of the table $table_name, each with a list for every part of its cells, in the order of the page.
-- $sources names the columns; $readings and $scales say what each takes. `places` are indexes of these.
-- A page's list is cut into rows where it lies, since a grouping would hold every cell of the table in memory.
-- Grain: one row per url and row_number.
-- Reads: page_cells, repeated_rows
-- Materialized: view
with own_cells as (
    select url, list_filter(cells, lambda cell: cell.table_name = $table_name) as cells from page_cells
),
ordered as (
    select url, list_select(cells, list_grade_up([cell.row_number * 1e9 + cell.position for cell in cells])) as cells
    from own_cells
    where len(cells) > 0
),
listed as (
    select
        url,
        cells,
        [cell.row_number for cell in cells] as numbers,
        [list_position($sources::text[], cell.column_name) for cell in cells] as places
    from ordered
),
converted as (
    select
        url,
        cells,
        numbers,
        places,
        list_transform(cells, lambda cell, nth: case
            when cell.unit != '' and cell.scale != ($scales::double[])[places[nth]]
                then try_cast(cell.value as double) * cell.scale / ($scales::double[])[places[nth]]
        end) as amounts,
        list_filter(range(1, len(numbers) + 1), lambda nth: numbers[nth] is distinct from numbers[nth + 1]) as ends
    from listed
),
valued as (
    select
        url,
        numbers,
        places,
        ends,
        [coalesce(nullif(cell.text, ''), cell.value, '') for cell in cells] as texts,
        [cell.block for cell in cells] as blocks,
        list_transform(cells, lambda cell, nth: case
            when list_contains(($readings::text[][])[places[nth]], {{reading}}) is not true then null
            -- A converted amount keeps six digits, or all that stand before the point.
            when amounts[nth] is not null then printf(if(abs(amounts[nth]) < 1e5, '%.6g', '%.0f'), amounts[nth])
            else cell.value
        end) as typed
    from converted
),
cut as (
    select *, range(unnest(list_prepend(0, ends[:-2])) + 1, unnest(ends) + 1) as own from valued
),
shown_rows as (
    -- A slice would copy the page's whole list for each row.
    select
        url,
        numbers[own[1]] as row_number,
        list_select(places, own) as places,
        list_select(texts, own) as texts,
        list_select(typed, own) as typed,
        list_select(blocks, own) as blocks
    from cut
)
select *
from shown_rows
anti join (select url, row_number from repeated_rows where table_name = $table_name) using (url, row_number)
