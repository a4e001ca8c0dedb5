-- Every URL that has a row, with what the rounds since its shard was written have made of its score and cash.
-- Grain: one row per url.
-- Reads: shard_urls, shards
-- Only with: shards
-- Otherwise: shard_urls
select shard_urls.* replace (
    greatest(score * kept + case when {{is_live}} then score_dividend else 0 end, 0) as score,
    shard_urls.cash + case when {{is_live}} then dividend else 0 end as cash,
    paid * kept as paid
)
from shard_urls
join shards on number = shard
