-- The links that a crawl in format 2 had not yet merged into their ranges.
-- Grain: one row per url and stamp.
-- Reads: link_deltas, url_ranges
select link_deltas.* replace (
    split_part(url, '/', 3) || ' ' || url as shard_key, 1 as commit, coalesce(cash, 0) as cash,
    coalesce(link_verdict, if(is_harmful, 10, null)) as link_verdict
)
from link_deltas
asof join url_ranges on url >= first_url
where stamp >= merged_in and depth is not null
