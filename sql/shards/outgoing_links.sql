-- What the round leaves in the inbox: the way to each URL of a closed shard that it found, and the cash that it paid.
-- Grain: one row per url.
-- Reads: scored_urls, unknown_urls
-- Only with: closed_targets
-- Columns: url text, cash double
-- Materialized: view
select unknown_urls.*, scored_urls.cash, $commit as commit
from unknown_urls
join scored_urls using (url)
where not is_open
