-- Where the parses of the pages to send lie, in the order of the files, with their anchors.
-- Grain: one row per url.
with wanted as (
    select * from owed where action = 'upsert'
),
anchored as (
    select wanted.url, anchors
    from inlink_anchors
    join wanted on wanted.url = inlink_anchors.url and anchor_segment = segment
)
select wanted.url, boost, anchors, file, file_row
from parses
join wanted on wanted.url = parses.url and parse_segment = segment
left join anchored on anchored.url = wanted.url
order by file, file_row
