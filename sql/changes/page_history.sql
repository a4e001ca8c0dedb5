-- One page's latest versions, the newest first.
-- Grain: one row per version.
-- Reads: page_readings, reading_bodies, version_spans
select
    version, first_seen_at as seen_at, replaced_at, host,
    {'title': title, 'text': text, 'fields': fields, 'body': body} as reading
from (select * from page_readings where url = $url) as readings
join (select * from version_spans where url = $url and is_last) as spans using (commit)
left join reading_bodies using (commit)
order by version desc
limit $max_rows
