-- One page's latest versions, the newest first. One that its site never changed has none.
-- Grain: one row per version.
-- Reads: page_readings, version_spans
select version, commit, first_seen_at as seen_at, replaced_at, host, [title, text, fields] as reading
from (select * from page_readings where url = $url) as readings
join (select * from version_spans where url = $url and is_last) as spans using (commit)
order by version desc
limit $max_rows
