-- The URLs, with the chosen ones no longer seeds.
-- Grain: one row per url.
-- Reads: chosen_urls, crawldb
-- Materialized: view
select * replace (is_seed and url not in (select url from chosen_urls) as is_seed) from crawldb
