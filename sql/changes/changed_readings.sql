-- The changed pages, each with its reading then and now, if it has one.
-- Grain: one row per url.
-- Reads: page_readings, reading_bodies
-- Takes: changed
-- Materialized: view
with wanted as (
    select url, earlier_commit as commit from changed
    union all
    select url, {{present}} from changed where change != 'removed'
),
readings as not materialized (
    select url, commit, {'title': title, 'text': text, 'fields': fields, 'kind': kind, 'body': body} as reading
    from page_readings
    semi join wanted using (url, commit)
    left join reading_bodies using (url, commit)
),
paired as (
    select * from changed
    left join (select url, reading as later from readings where commit = {{present}}) using (url)
    left join (select url, reading as earlier from readings where commit != {{present}}) using (url)
)
select * replace (
    coalesce(later.title, earlier.title, title, '') as title, coalesce(later.kind, earlier.kind, kind) as kind
)
from paired
