-- What the cells of each column have in common, so that its type can be decided without reading them again.
-- It has no distinct aggregate, for which DuckDB would hold every cell in memory.
-- Grain: one row per table_name, column_name, is_own, origin, reading, unit and scale.
-- Reads: cells
-- Materialized: view
with read_cells as (
    select
        *,
        {{reading}} as reading,
        if(type in ('link', 'image'), value, text) as shown,
        if(type in ('number', 'money', 'duration'), try_cast(value as double), null) as number
    from cells as cell
)
select
    table_name, column_name, row_number = 0 as is_own, origin, type, reading, unit, scale,
    count(*) as cell_count,
    sum(position) as position_sum,
    min(shown) as least_text,
    max(shown) as greatest_text,
    -- A double holds every whole number of 15 digits.
    bool_and(number = round(number) and abs(number) < 1e15) as is_whole,
    bool_or(text not in ('', value) and text || '.0' != value or abs(number) >= 1e15) as says_more,
    min({'url': url, 'row': row_number, 'position': position, 'text': shown}) as first_cell
from read_cells
group by table_name, column_name, is_own, origin, type, reading, unit, scale
