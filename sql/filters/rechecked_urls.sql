-- The URLs, with those due on which robots.txt now has another verdict.
-- Grain: one row per url.
-- Reads: with_rewrite_targets
-- Takes: flipped_urls
-- Only with: flipped_urls
-- Otherwise: with_rewrite_targets
-- Materialized: view
select known.* replace (
    if(flipped_urls.url is null, next_fetch_at, fetched_at) as next_fetch_at,
    if(flipped_urls.url is null, due_reason, 'user') as due_reason
)
from with_rewrite_targets as known
left join flipped_urls on flipped_urls.url = known.url
