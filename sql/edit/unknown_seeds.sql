-- The seeds that the crawl has not met, in the shape that update/new_urls expects.
-- Grain: one row per url.
create or replace table found as
select url, false as is_sitemap, metadata, 0 as depth, 0 as barren from seeds anti join crawldb using (url)
