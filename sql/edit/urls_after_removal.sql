-- All URLs, without the chosen ones' pages. If that is for good, they are not fetched again.
-- Grain: one row per url.
-- Reads: chosen_urls, crawldb
-- Materialized: view
select * from crawldb anti join chosen_urls using (url)
union all by name
select * replace (
    if($for_good, 'removed', filtered) as filtered,
    if($for_good, 'removed', excluded) as excluded,
    if($for_good, 'new', status) as status,
    null as held_since,
    null as outage_since,
    0 as paid
)
from crawldb
semi join chosen_urls using (url)
