-- What the round leaves in the inbox: the way to each URL of a closed shard that it found, and the cash that it paid.
-- Grain: one row per url.
-- Reads: unknown_urls
-- Takes: transfers
-- Materialized: view
select * exclude (cash), host || ' ' || url as shard_key, $commit as commit, coalesce(cash, 0) as cash
from unknown_urls
left join (select url, sum(cash) as cash from transfers group by url) using (url)
where not is_open
