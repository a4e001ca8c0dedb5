-- The linked URLs that have no row in the open shards. One whose own shard `is_open` is new.
-- Grain: one row per url.
-- Reads: crawldb, linked_urls
select linked_urls.*, split_part(url, '/', 3) as host, {{is_open_url}} as is_open
from linked_urls
where url not in (select url from crawldb semi join linked_urls using (url))
