-- The columns of each table, in their order, with what its query needs to know of them.
-- `source` is the `column_name` of the cells that fill a column.
-- Grain: one row per table_name and column_name.
-- Reads: column_types, page_cells
-- Materialized: view
with row_parts as materialized (
    -- Each row's single values, and each of its lists.
    select
        cell.table_name, cell.row_key, cell.row_number = 0 as is_own,
        if(cell.type = 'list', cell.column_name, null) as column_name,
        min(url) as url, sum(hash(cell.text)) as items_hash
    from (select url, unnest(cells) as cell from page_cells)
    group by all
),
sizes as materialized (
    select table_name, count(*) as table_rows, count(*) filter (is_own) as own_rows, min(url) as first_url
    from (select table_name, is_own, min(url) as url from row_parts group by table_name, row_key, is_own)
    group by table_name
),
lists as (
    select table_name, column_name, count(*) as list_count, min(items_hash) = max(items_hash) as has_one_list
    from row_parts
    group by table_name, column_name
),
types as materialized (
    select
        column_types.* replace (has_one_value or (single_values = 0 and has_one_list) as has_one_value),
        (single_values + coalesce(list_count, 0))::bigint as filled_rows
    from column_types
    left join lists using (table_name, column_name)
),
-- Of what pages say of themselves, some repeats a field, is prose, belongs to the template, or is too rare to compare.
useful as materialized (
    select
        types.*,
        row_number() over (
            partition by table_name order by filled_rows desc, is_field desc, usual_position, column_name
        ) <= 200 as has_room
    from types
    join sizes using (table_name)
    where is_field or has_header or not (
        is_repeat_or_prose
        or (has_one_value and filled_rows >= 5 and 10 * filled_rows >= 9 * if(is_own, own_rows, table_rows))
        or (is_own and filled_rows < least(3, own_rows))
        or (is_loosely_labelled and 10 * filled_rows < own_rows)
    )
),
crowded_out as (
    select table_name, count(*) as columns_left_out from useful where not has_room group by table_name
),
laid_out as (
    select
        table_name, 'url' as column_name, 'link' as type, 'text' as sql_type, '' as unit, table_rows as filled_rows,
        first_url as example, -1 as usual_position
    from sizes
    union all by name
    select
        table_name, column_name, column_name as source, type, sql_type, unit, scale, readings, filled_rows, example,
        usual_position
    from useful
    where has_room
    union all by name
    -- No spelt name has two underscores in a row.
    select
        useful.table_name,
        useful.column_name || if(taken.column_name is null, '_text', '__text') as column_name,
        useful.column_name as source, useful.column_name as text_of, 'text' as type, 'text' as sql_type, '' as unit,
        useful.filled_rows, useful.example, useful.usual_position
    from useful
    left join types as taken
        on taken.table_name = useful.table_name and taken.column_name = useful.column_name || '_text'
    where has_room and useful.needs_text
)
select
    laid_out.* exclude (usual_position),
    row_number() over (partition by table_name order by usual_position, source, text_of nulls first) as position,
    table_rows,
    coalesce(columns_left_out, 0) as columns_left_out
from laid_out
join sizes using (table_name)
left join crowded_out using (table_name)
