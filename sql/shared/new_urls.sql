-- Rows of crawldb for URLs that were not known. Inject and update both start a URL here.
-- Grain: one row per url.
-- Reads: hot_urls
-- Takes: unknown_urls, filter_results
with filtered_urls as (
    select url, host, filtered, follow_only, is_named, is_allowed, patterns, is_sitemap, metadata, depth, barren,
        filter_results.link_verdict, 0.0 as score, 0.0 as cash
    from filter_results
    join unknown_urls using (url)
)
select * from (select * from hot_urls limit 0)
union all by name
select
    * replace (if(filtered is null, {{initial_score}}, 0) as score),
    'new' as status, false as is_seed, false as is_added, $round as found_round, 0.0 as paid, $now as next_fetch_at,
    false as interval_is_fixed, 0 as tries, 0 as failures
from filtered_urls
