-- What each shard that these rows fall into holds.
-- Grain: one row per shard.
-- Takes: rows
select {{number}} as number, count(*) as urls, count_if({{is_live}}) as live_urls, sum(cash) as cash
from (select {{shard_key}} as shard_key, excluded, is_sitemap, status, cash from rows)
group by number
