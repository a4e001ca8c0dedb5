-- The round's parses that take the place of what was stored, unless the deletion guard holds it.
-- Grain: one row per url.
-- Reads: fetch_results, parsed_pages
select parsed_pages.*
from parsed_pages
left join fetch_results using (url)
-- A new body that is refused leaves the stored page, which may still be parsed again.
where (is_dropped or (outcome = 'failed' and body_segment = parse_segment)) is not true
