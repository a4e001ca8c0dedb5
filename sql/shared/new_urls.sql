-- Rows of crawldb for URLs that were not known. Inject and update both start a URL here.
-- Grain: one row per url.
-- Takes: unfiltered_urls, filter_results
-- Materialized: view
with filtered_urls as (
    select
        url, filter_results.host, filtered, follow_only, is_named, is_allowed, patterns, is_sitemap, metadata, depth,
        barren, filter_results.link_verdict, 0.0::double as score, 0.0::double as cash,
        if(is_kept, 'keep', null) as due_reason
    from filter_results
    join unfiltered_urls using (url)
)
select
    * replace (if(filtered is null, {{scoring.initial_score}}, 0) as score),
    'new' as status, false as is_seed, false as is_added, $found_round as found_round, 0.0::double as paid,
    $now as next_fetch_at, false as interval_is_fixed, 0 as tries, 0 as failures
from filtered_urls
