-- The URLs that the user seeded, added or removed, with those of the open shards as they now are.
-- Grain: one row per url.
-- Reads: user_urls
-- Takes: later_urls
select * from user_urls anti join later_urls using (url)
union all by name
select url, host, is_seed, is_added, filtered, metadata from later_urls
where is_seed or is_added or filtered = 'removed'
