-- The refiltered URLs, and the new ones that a rewrite makes of them. What a seed is rewritten to is a seed.
-- Grain: one row per url.
-- Reads: crawldb, new_urls, refiltered_urls
-- Takes: refilter_results
-- Only with: rewrite_targets
-- Otherwise: refiltered_urls
-- Materialized: view
with rewritten_seeds as (
    select rewritten_to as url from refilter_results join crawldb using (url) where is_seed and rewritten_to is not null
),
together as (
    select * replace (is_seed or url in (select url from rewritten_seeds) as is_seed)
    from (select * from refiltered_urls union all by name select * from new_urls)
)
select * replace ({{excluded}} as excluded) from together
