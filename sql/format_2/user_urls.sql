-- The URLs that the user seeded, added or removed. Format 1 kept no second copy of them.
-- Grain: one row per url.
-- Reads: copied_user_urls, crawldb
select * from copied_user_urls anti join crawldb using (url)
union all by name
select url, host, is_seed, is_added, filtered, metadata from crawldb where is_seed or is_added or filtered = 'removed'
