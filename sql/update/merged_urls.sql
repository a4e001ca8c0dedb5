-- Every URL, with its new status and schedule and its old score. A live one's `cohort` is the round that found it.
-- Grain: one row per url.
-- Reads: crawldb, updated_urls
-- Materialized: if small
select *, if({{is_live}}, found_round, null) as cohort, 0.0::double as received, 0.0::double as spent
from (select * from crawldb anti join updated_urls using (url) union all by name select * from updated_urls)
