-- The URLs, with the samples marked, which makes them due.
-- Grain: one row per url.
-- Reads: aliased_urls, samples
-- Only with: samples
-- Otherwise: aliased_urls
-- Materialized: view
select * replace (if(url in (select url from samples), $now, sampled_at) as sampled_at) from aliased_urls
