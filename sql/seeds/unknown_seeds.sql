-- The given URLs that the crawl does not know, as `new_urls` takes them.
-- Grain: one row per url.
-- Reads: crawldb
-- Takes: seeds
select url, false as is_sitemap, metadata, 0 as depth, 0 as barren, null::text as anchor
from seeds anti join crawldb using (url)
