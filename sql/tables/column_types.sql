-- The type of each column: one that four in five of its filled rows fit, or else text. Any list makes it a list.
-- `readings` are those of the cells that fit.
-- Grain: one row per table_name and column_name.
-- Reads: cell_groups
-- Materialized: view
with groups as materialized (
    select * from cell_groups
),
totals as (
    select
        table_name,
        column_name,
        sum(if(type = 'list', 0, cell_count)) as single_values,
        bool_or(type = 'list') as is_list,
        bool_or(origin = 'field') as is_field,
        bool_and(is_own) as is_own,
        bool_or(origin = 'label' and not is_own) as has_header,
        bool_and(origin != 'label') and bool_or(origin = 'line') as is_loosely_labelled,
        sum(position_sum) / sum(cell_count) as usual_position,
        2 * sum(if(origin in ('repeat', 'prose'), cell_count, 0)) >= sum(cell_count) as is_repeat_or_prose,
        min(least_text) = max(greatest_text) as has_one_value,
        min(first_cell).text as example
    from groups
    group by table_name, column_name
),
-- Each reading is tried as the column's, with the commonest of its units.
candidates as (
    select
        table_name, column_name, type, reading, unit, scale,
        case
            when type in ('number', 'money', 'duration') then list_sort(list_distinct(['number', type, reading]))
            when type = 'datetime' then ['date', 'datetime']
            else [reading]
        end as readings
    from groups
    where type not in ('text', 'list')
    group by table_name, column_name, type, reading, unit, scale
    qualify row_number() over (
        partition by table_name, column_name, reading order by sum(cell_count) desc, scale desc, unit
    ) = 1
),
trials as (
    select
        candidates.*,
        groups.cell_count, groups.origin, groups.is_whole, groups.says_more, groups.first_cell,
        list_contains(readings, groups.reading) as fits,
        if(groups.unit = '', 1, round(groups.scale / candidates.scale, 9)) as factor
    from candidates
    join groups using (table_name, column_name)
),
typed as (
    select
        table_name, column_name, type, unit, scale, readings,
        bool_and(is_whole and factor = round(factor) and factor between 1 and 1000) filter (fits) as is_whole,
        bool_or(not fits or (says_more and origin != 'field')) as needs_text,
        (min(first_cell) filter (fits)).text as example
    from trials
    group by table_name, column_name, type, reading, unit, scale, readings
    having 5 * sum(cell_count) filter (fits) >= 4 * sum(cell_count)
    -- One stray "3 min" must not turn a column of bare numbers into durations.
    qualify row_number() over (
        partition by table_name, column_name
        order by reading = 'number' desc, sum(cell_count) filter (fits) desc, reading
    ) = 1
)
select
    totals.* exclude (is_list, example),
    if(is_list, 'list', coalesce(type, 'text')) as type,
    case
        when is_list then 'text[]'
        when type in ('number', 'money', 'duration') then if(is_whole, 'bigint', 'double')
        when type in ('date', 'time', 'boolean') then type
        when type = 'datetime' then 'timestamp'
        else 'text'
    end as sql_type,
    coalesce(unit, '') as unit,
    coalesce(scale, 1) as scale,
    coalesce(readings, []) as readings,
    coalesce(needs_text, false) as needs_text,
    coalesce(typed.example, totals.example) as example
from totals
left join typed on typed.table_name = totals.table_name and typed.column_name = totals.column_name and not is_list
