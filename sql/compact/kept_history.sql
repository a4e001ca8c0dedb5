-- The earlier fetches that a compaction keeps, without their bodies.
-- Grain: one row per url and fetched_at.
-- Reads: kept_responses, responses
-- Materialized: view
select * replace (null as body, null as rendered, if(is_sheet, styles, null) as styles, false as has_body)
from responses
semi join (select * from kept_responses where not is_live) using (file, file_row)
