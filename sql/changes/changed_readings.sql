-- The changed pages, with the title, text and fields that they had and have.
-- Grain: one row per url.
-- Reads: page_readings, replaced_bodies, replaced_pages
-- Takes: changed
-- Materialized: view
with earlier as (
    select url, title, text, fields, kind from replaced_pages
    where (url, commit) in (select (url, earlier_commit) from changed)
),
later as (
    select url, title, text, fields from page_readings
    where replaced_at is null and url in (select url from changed where change != 'removed')
)
select
    changed.url, host, change, reason, changed_at,
    coalesce(later.title, earlier.title, changed.title, '') as title,
    if(change = 'removed', coalesce(earlier.kind, changed.kind), changed.kind) as kind,
    if(earlier.url is null, null, [earlier.title, earlier.text, earlier.fields]) as earlier_reading,
    if(later.url is null, null, [later.title, later.text, later.fields]) as later_reading,
    file, file_row
from changed
left join earlier on earlier.url = changed.url
left join later on later.url = changed.url
left join replaced_bodies on replaced_bodies.url = changed.url
