-- One batch of changed pages, each with its reading then and now, if it has one.
-- Grain: one row per url.
-- Reads: page_readings, reading_bodies
-- Takes: batch_pages
with wanted as (
    select url, earlier_commit as commit from batch_pages
    union all
    select url, {{present}} from batch_pages where change != 'removed'
),
readings as (
    select url, commit, {'title': title, 'text': text, 'fields': fields, 'kind': kind, 'body': body} as reading
    from page_readings
    semi join wanted using (url, commit)
    left join reading_bodies using (url, commit)
)
select
    url, change, reason, changed_at, coalesce(later.title, earlier.title, title, ''),
    coalesce(later.kind, earlier.kind, kind), host, earlier, later
from batch_pages
left join (select url, reading as later from readings where commit = {{present}}) using (url)
left join (select url, reading as earlier from readings where commit != {{present}}) using (url)
order by turn, host, url
